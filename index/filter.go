package index

import (
	"context"
	"slices"
	"strings"

	"inquest/internal/parallel"
)

// Matcher returns the test of q for entries of ix. It is safe for concurrent use.
func (ix *Index) Matcher(q *Query) func(*Entry) bool {
	tests := make([]test, len(q.terms))
	for i, t := range q.terms {
		tests[i] = t.bind(ix)
	}
	return func(e *Entry) bool {
		for i, test := range tests {
			if test(e) == q.terms[i].negated {
				return false
			}
		}
		return true
	}
}

// chunk is how many entries or values a worker takes at a time.
const chunk = 4096

// Filter returns the entries that match q, in time order. Its only error is that of ctx.
func (ix *Index) Filter(ctx context.Context, q *Query) ([]*Entry, error) {
	if len(q.terms) == 0 {
		return ix.Entries, nil
	}
	var matches func(i int) bool
	if table := ix.table.Load(); table != nil {
		matches = table.matcher(ctx, ix, q)
	} else {
		test := ix.Matcher(q)
		matches = func(i int) bool { return test(ix.Entries[i]) }
	}
	parts := make([][]*Entry, (len(ix.Entries)+chunk-1)/chunk)
	parallel.Each(ix.workers, len(parts), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		var room [chunk]*Entry
		found := room[:0]
		for at := i * chunk; at < min((i+1)*chunk, len(ix.Entries)); at++ {
			if matches(at) {
				found = append(found, ix.Entries[at])
			}
		}
		parts[i] = slices.Clone(found)
	})
	return slices.Concat(parts...), ctx.Err()
}

// Names reports whether q has a term field:value that is not negated.
func (q *Query) Names(field, value string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool {
		return t.field == field && !t.negated && slices.ContainsFunc(t.values, func(v string) bool { return strings.EqualFold(v, value) })
	})
}

// Uses reports whether q has a term of the field.
func (q *Query) Uses(field string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.field == field })
}

// SearchFor returns the Search for the raw log lines, of every level, that match q.
func (ix *Index) SearchFor(q *Query) Search {
	var perLog Query // the terms that all lines of a pod's log answer alike
	var sieves []func(string) bool
	for _, t := range q.terms {
		if t.aboutSubject() {
			perLog.terms = append(perLog.terms, t)
		} else if t.sieve != nil && !t.negated && !slices.ContainsFunc(ix.Logs, func(log *Log) bool {
			return t.sieve(log.Object.Name) || slices.ContainsFunc(log.Nodes, t.sieve)
		}) {
			sieves = append(sieves, t.sieve)
		}
	}
	matches, mayMatch := ix.Matcher(q), ix.Matcher(&perLog)
	s := Search{Match: func(l *Line) bool { return matches(new(l.Entry())) }}
	if len(sieves) > 0 {
		s.Sieve = func(text string) bool {
			return !slices.ContainsFunc(sieves, func(in func(string) bool) bool { return !in(text) })
		}
	}
	for _, log := range ix.Logs {
		if slices.ContainsFunc(append([]string{log.nodeOfLine("")}, log.Nodes...), func(node string) bool {
			return mayMatch(new((&Line{Log: log, Node: node}).Entry()))
		}) {
			s.Logs = append(s.Logs, log)
		}
	}
	return s
}
