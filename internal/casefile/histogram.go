package casefile

import (
	"maps"
	"slices"

	"inquest/index"
	"inquest/internal/base/timebin"
)

// A Histogram counts over time.
type Histogram struct {
	timebin.Scale[index.Time]
	// Counts has an element for each bin.
	Counts []int
	// Undated counts what has no time.
	Undated int
}

// bySecond counts moments before their range is known. 0 stands for no time.
type bySecond map[index.Time]int

func (s bySecond) add(t index.Time) { s[t-t%1e9]++ }

func (s bySecond) histogram() *Histogram {
	const mostBins = 40
	h := new(Histogram)
	if seconds := slices.DeleteFunc(slices.Collect(maps.Keys(s)), func(t index.Time) bool { return t == 0 }); len(seconds) > 0 {
		last := slices.Max(seconds)
		h.Scale = timebin.Over(slices.Min(seconds), last, mostBins)
		h.Counts = make([]int, h.Bin(last)+1)
	}
	return s.on(h)
}

// on counts in the bins of another histogram, which must span s.
func (s bySecond) on(other *Histogram) *Histogram {
	h := &Histogram{Scale: other.Scale, Counts: make([]int, len(other.Counts)), Undated: s[0]}
	for second, n := range s {
		if second != 0 {
			h.Counts[h.Bin(second)] += n
		}
	}
	return h
}
