package collector

import (
	"runtime"
	"testing"
)

var kept [][]byte

func collectionsWhileAllocating(megabytes int) uint64 {
	before := read("/gc/cycles/total:gc-cycles")
	for range megabytes {
		kept = append(kept, make([]byte, 1<<20))
		runtime.Gosched() // for the cleanup that sets the headroom
	}
	return read("/gc/cycles/total:gc-cycles") - before
}

func TestCollectingStopsOnlyForABurst(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	t.Cleanup(func() { kept = nil })
	runtime.GC()
	Tune()
	done := Expect(200 << 20)
	if n := collectionsWhileAllocating(200); n != 0 {
		t.Errorf("%d collections during the burst", n)
	}
	done()
	if n := collectionsWhileAllocating(200); n == 0 {
		t.Error("no collection after the burst")
	}
}
