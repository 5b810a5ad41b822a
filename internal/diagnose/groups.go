package diagnose

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
)

// groupBy splits items by a key, keeping the order in which keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := positions[k]; !seen {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}

// inRuns splits items, which are in time order, wherever none is seen for longer than gap.
func inRuns[T any](items []T, gap time.Duration, span func(T) (from, to index.Time)) (runs [][]T) {
	var end index.Time
	for _, item := range items {
		from, to := span(item)
		if len(runs) == 0 || from.Sub(end) > gap {
			runs = append(runs, nil)
		}
		runs[len(runs)-1], end = append(runs[len(runs)-1], item), max(end, to)
	}
	return runs
}

// A tally sums up entries.
type tally struct {
	count    int
	from, to index.Time
}

func tallyOf(entries []*index.Entry) (t tally) {
	for _, e := range entries {
		t = tally{t.count + e.Count, min(cmp.Or(t.from, e.Time), e.Time), max(t.to, e.End)}
	}
	return t
}

func (t tally) length() time.Duration { return t.to.Sub(t.from) }

func mostFrequentFirst(entries []*index.Entry) []*index.Entry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b *index.Entry) int { return b.Count - a.Count })
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		var none T
		if item != none && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func boolRank(b bool) int {
	if b {
		return 1
	}
	return 0
}
