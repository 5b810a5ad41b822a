package collector

import (
	"runtime"
	"testing"
)

// room is how far the heap may grow before a collection. A count of collections would race with the one under way.
func room() uint64 { return read("/gc/heap/goal:bytes") - heapSize() }

func TestCollectingStopsOnlyForABurst(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	const size = 200 << 20
	runtime.GC()
	Tune()
	first, second := Expect(size), Expect(size)
	burst := make([]byte, size)
	if first(); room() < 1<<40 {
		t.Errorf("a collection is due in %d bytes, while a burst is under way", room())
	}
	if second(); room() < firstHeap || room() > size {
		t.Errorf("after the bursts, a collection is due in %d bytes", room())
	}
	Expect(4 * size)()
	if setHeadroom(); room() < 4*size || room() > 6*size { // as the news of an earlier collection may come late
		t.Errorf("a collection is due in %d bytes, while %d are still to come", room(), 4*size)
	}
	runtime.KeepAlive(burst)
}
