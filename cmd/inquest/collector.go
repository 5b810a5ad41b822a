package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// firstHeap is how far the heap grows before its first collection. A real gather is diagnosed within it.
const firstHeap = 144 << 20

// tuneCollector replaces Go's default, to collect whenever the heap has doubled, which
// collects needlessly often at first and wastes a gigabyte later.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// With a limit in place of a percentage, the runtime leaves the unused part of the first heap alone.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstHeap + 16<<20)
	afterNextCollection(setHeadroom)
}

// setHeadroom lets the heap grow by a fixed amount between collections while it is small, and by a third once it is large.
func setHeadroom() {
	const headroom, leastPercent = 80 << 20, 33
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*headroom/max(live[0].Value.Uint64(), 8<<20)), leastPercent))
	debug.SetMemoryLimit(math.MaxInt64)
	afterNextCollection(setHeadroom)
}

func afterNextCollection(do func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { do() }, struct{}{})
}
