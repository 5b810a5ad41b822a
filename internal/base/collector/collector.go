// Package collector paces Go's garbage collector for a program that builds one large index and then ends.
package collector

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// firstHeap is how far the heap grows before its first collection.
const firstHeap = 64 << 20

var (
	mu     sync.Mutex
	tuned  bool
	bursts int // those under way
	// allowedAfter is how many collections came before the last allow, which the late news of one of them must not undo.
	allowedAfter uint64
)

// Tune replaces Go's default, to collect whenever the heap has doubled, which collects needlessly often at first and wastes a
// gigabyte later.
func Tune() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	tuned = true
	stop()
	allow(firstHeap)
	afterNextCollection(setHeadroom)
}

// ExpectPass saves the page faults of the first heap, which a pass over an archive fills. It costs the first collection, and is
// no part of Tune, as Go would then clear all that a later Expect asks for. It needs Tune, and a heap that is still small.
func ExpectPass() {
	mu.Lock()
	defer mu.Unlock()
	if tuned && read("/gc/heap/allocs:bytes") < firstHeap/4 {
		askForHugePages(firstHeap)
	}
}

// Expect is for a burst of about so many bytes that will all stay. It stops collecting until done is called and the bytes
// have come, and saves page faults. It does nothing unless Tune has been called.
func Expect(bytes int) (done func()) {
	mu.Lock()
	defer mu.Unlock()
	if !tuned {
		return func() {}
	}
	if bursts++; bursts == 1 {
		stop()
		askForHugePages(bytes)
	}
	full := heapSize() + uint64(bytes)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if bursts--; bursts == 0 {
			size := heapSize()
			full = max(full, size)
			allow(full - size + max(firstHeap, headroom(full)))
		}
	}
}

func stop() {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(math.MaxInt64)
}

// allow puts off the next collection until the heap has grown by some bytes.
func allow(bytes uint64) {
	const runtimesOwn = 12 << 20
	allowedAfter = collections()
	debug.SetMemoryLimit(int64(heapSize() + bytes + runtimesOwn))
}

// headroom is how far a heap may grow between collections. A small one is cheap to mark, and a large one dear to double.
func headroom(live uint64) uint64 {
	const least, ample = 32 << 20, 192 << 20
	return max(least, min(live-min(live, firstHeap), ample), live/4)
}

func setHeadroom() {
	mu.Lock()
	defer mu.Unlock()
	if bursts == 0 && collections() > allowedAfter {
		live := max(read("/gc/heap/live:bytes"), 8<<20)
		debug.SetGCPercent(int(100 * headroom(live) / live))
		debug.SetMemoryLimit(math.MaxInt64)
	}
	afterNextCollection(setHeadroom)
}

func collections() uint64 { return read("/gc/cycles/total:gc-cycles") }

func heapSize() uint64 { return read("/memory/classes/heap/objects:bytes") }

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func afterNextCollection(do func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { do() }, struct{}{})
}
