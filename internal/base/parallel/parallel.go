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
	run := func(worker int) {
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
			run(worker)
		})
	}
	defer func() {
		others.Wait()
		if cause := failure.Load(); cause != nil {
			panic(*cause)
		}
	}()
	run(0)
}

// Filter returns the items that keep accepts, in their order. It uses all cores.
func Filter[T any](items []T, keep func(T) bool) []T {
	const chunk = 4096
	parts := make([][]T, (len(items)+chunk-1)/chunk)
	Each(runtime.GOMAXPROCS(0), len(parts), func(_, i int) {
		for _, item := range items[i*chunk : min((i+1)*chunk, len(items))] {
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
