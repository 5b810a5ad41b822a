package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector lets the heap grow by a fixed headroom between collections
// while it is small, and by a third once it is large. Go's default, to double,
// collects needlessly often at first and wastes a gigabyte later.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const headroom, leastPercent = 80 << 20, 33
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*headroom/max(live[0].Value.Uint64(), 8<<20)), leastPercent))
	// The cleanup runs after the next collection, and so sets the one after.
	runtime.AddCleanup(new([64]byte), func(struct{}) { tuneCollector() }, struct{}{})
}
