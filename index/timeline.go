package index

import (
	"cmp"
	"slices"

	"inquest/internal/base/parallel"
)

// A timeline collects the entries of an Index, in any order.
type timeline struct {
	ix      *Index
	entries []*Entry
	stated  map[ID]bool // conditions and other facts that have their entry
}

func newTimeline(ix *Index) timeline { return timeline{ix: ix, stated: map[ID]bool{}} }

// add puts e on the timeline. Its id hashes its source, time and object, and parts.
func (t *timeline) add(e Entry, parts ...string) *Entry {
	added := t.complete(e, parts...)
	t.entries = append(t.entries, added)
	return added
}

// complete gives e its id, and fills in what is missing.
func (t *timeline) complete(e Entry, parts ...string) *Entry {
	e.ID = identify(e.Source, e.Time, e.Object, parts...)
	e.Time = cmp.Or(e.Time, t.ix.Now)
	e.End, e.Count = max(e.End, e.Time), max(e.Count, 1)
	return &e
}

// addNew adds a complete entry, unless it has added one of that id before.
func (t *timeline) addNew(e *Entry) bool {
	if t.stated[e.ID] {
		return false
	}
	t.stated[e.ID] = true
	t.entries = append(t.entries, e)
	return true
}

// addOnce adds the entry for a fact that happens once, whichever record gives its time.
func (t *timeline) addOnce(e Entry, fact string) bool {
	e.Count, e.End = 1, e.Time
	once := t.complete(e)
	once.ID = identify(e.Source, 0, e.Object, e.Reason, fact)
	return t.addNew(once)
}

// dateUndated is for the entries that were added before Now was known: state without a time holds as of now.
func (t *timeline) dateUndated() {
	for _, e := range t.entries {
		if e.Time == 0 {
			e.Time, e.End = t.ix.Now, t.ix.Now
		}
	}
}

// sortEntries puts entries in time order and keeps one of each id.
func sortEntries(entries []*Entry, workers int) []*Entry {
	type keyed struct {
		at Time
		e  *Entry
	}
	compare := func(a, b keyed) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return a.e.Compare(b.e)
	}
	var halves [2][]keyed
	parallel.Each(workers, 2, func(_, half int) {
		part := entries[half*len(entries)/2 : (half+1)*len(entries)/2]
		halves[half] = make([]keyed, len(part))
		for i, e := range part {
			halves[half][i] = keyed{at: e.Time, e: e}
		}
		slices.SortFunc(halves[half], compare)
	})
	sorted := entries[:0]
	var last keyed
	for len(halves[0])+len(halves[1]) > 0 {
		from := &halves[0]
		if len(halves[0]) == 0 || len(halves[1]) > 0 && compare(halves[1][0], halves[0][0]) < 0 {
			from = &halves[1]
		}
		if next := (*from)[0]; last.e == nil || next.at != last.at || next.e.ID != last.e.ID {
			sorted, last = append(sorted, next.e), next
		}
		*from = (*from)[1:]
	}
	return sorted
}
