package facts

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
)

// A Tally sums up entries.
type Tally struct {
	Count    int
	From, To index.Time
}

// TallyOf sums up entries.
func TallyOf(entries []*index.Entry) (t Tally) {
	for _, e := range entries {
		t = Tally{Count: t.Count + e.Count, From: min(cmp.Or(t.From, e.Time), e.Time), To: max(t.To, e.End)}
	}
	return t
}

// Length is the time from the first entry to the last.
func (t Tally) Length() time.Duration { return t.To.Sub(t.From) }

// MostFrequentFirst returns the entries by falling count.
func MostFrequentFirst(entries []*index.Entry) []*index.Entry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b *index.Entry) int { return b.Count - a.Count })
}

// RepeatLimit is the count past which OpenShift CI calls an event pathological.
const RepeatLimit = 20
