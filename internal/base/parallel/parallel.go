// Package parallel spreads independent pieces of work over goroutines.
package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to n-1, started in order, and returns when all have
// returned. Calls with the same worker number never overlap. A panic in any of them is the caller's to recover from.
func Each(workers, n int, do func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(worker, int(i))
		}
	}
	var others sync.WaitGroup
	var failure atomic.Pointer[any]
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			work(worker)
		})
	}
	defer func() {
		others.Wait()
		if cause := failure.Load(); cause != nil {
			panic(*cause)
		}
	}()
	work(0)
}

// run is how many small pieces of work a worker takes at a time.
const run = 4096

// Many is Each for pieces so small that handing them out one by one would cost more than they do.
func Many(workers, n int, do func(worker, i int)) {
	Each(workers, (n+run-1)/run, func(worker, part int) {
		for i := part * run; i < min((part+1)*run, n); i++ {
			do(worker, i)
		}
	})
}

// Filter returns the items that keep accepts, in their order. It uses all cores.
func Filter[T any](items []T, keep func(T) bool) []T {
	parts := make([][]T, (len(items)+run-1)/run)
	Each(runtime.GOMAXPROCS(0), len(parts), func(_, i int) {
		for _, item := range items[i*run : min((i+1)*run, len(items))] {
			if keep(item) {
				parts[i] = append(parts[i], item)
			}
		}
	})
	return slices.Concat(parts...)
}

// Map returns what convert makes of each item. It uses all cores.
func Map[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	Each(runtime.GOMAXPROCS(0), len(items), func(_, i int) { results[i] = convert(items[i]) })
	return results
}
