// Package collect groups and filters slices.
package collect

import (
	"slices"
	"time"

	"inquest/index"
)

// GroupBy splits items by a key, keeping the order in which keys first appear.
func GroupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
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

// InRuns splits items, which are in time order, wherever none is seen for longer than gap.
func InRuns[T any](items []T, gap time.Duration, span func(T) (from, to index.Time)) (runs [][]T) {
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

// AppendNew appends the items that are neither zero nor in the list.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		var none T
		if item != none && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Rank is 1 for true and 0 for false, for sorting and counting.
func Rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Without returns the items that drop does not accept, and leaves items as it is.
func Without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Concat(items), drop)
}
