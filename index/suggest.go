package index

import (
	"slices"
	"strings"

	"inquest/internal/base/match"
)

// suggestedFields are those whose values are names, which a person may not know in full.
var suggestedFields = []string{"ns", "kind", "name", "node", "operator", "pool", "reason", "container", "condition"}

func suggest(ix *Index, q *Query) (terms []string) {
	const most = 3
	for _, t := range q.terms {
		if t.Negated || !slices.Contains(suggestedFields, t.Field) || slices.ContainsFunc(ix.Entries(), t.bind(ix)) {
			continue
		}
		known := ix.QueryValues(t.Field)
		for _, value := range t.Values {
			near := nearValues(strings.Trim(value, "*"), known)
			for _, name := range near[:min(len(near), most)] {
				terms = append(terms, t.Field+":"+QuoteValue(name))
			}
		}
	}
	return terms
}

// nearValues returns the known values that hold value, the shortest first, or else the one that it may be a slip for.
func nearValues(value string, known []string) (near []string) {
	word := match.NewWord(value)
	for _, name := range known {
		if word.In(name) && !strings.EqualFold(name, value) {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return len(a) - len(b) })
	if meant := match.Closest(value, known); len(near) == 0 && meant != "" && !strings.EqualFold(meant, value) {
		return []string{meant}
	}
	return near
}
