package parallel_test

import (
	"slices"
	"sync"
	"testing"

	"inquest/internal/base/parallel"
)

func TestFilterKeepsTheOrder(t *testing.T) {
	var all, want []int
	for i := range 20_000 {
		if all = append(all, i); i%3 == 0 {
			want = append(want, i)
		}
	}
	if got := parallel.Filter(all, func(i int) bool { return i%3 == 0 }); !slices.Equal(got, want) {
		t.Errorf("got %d items, want %d in order", len(got), len(want))
	}
}

func TestAnotherWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	var started sync.WaitGroup
	started.Add(2)
	parallel.Each(2, 2, func(worker, _ int) {
		started.Done()
		if started.Wait(); worker == 1 {
			panic("broken")
		}
	})
}
