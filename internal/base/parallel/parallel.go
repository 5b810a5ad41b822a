// Package parallel spreads independent pieces of work over goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to n-1, started in order, and returns when all have
// returned. Calls with the same worker number never overlap.
func Each(workers, n int, do func(worker, i int)) {
	var next atomic.Int64
	run := func(worker int) {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(worker, int(i))
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() { run(worker) })
	}
	run(0)
	others.Wait()
}
