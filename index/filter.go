package index

import (
	"context"
	"slices"

	"inquest/internal/base/parallel"
)

func matcher(ix *Index, q *Query) func(*Entry) bool {
	tests := make([]test, len(q.terms))
	for i, t := range q.terms {
		tests[i] = t.bind(ix)
	}
	return func(e *Entry) bool {
		for i, test := range tests {
			if test(e) == q.terms[i].Negated {
				return false
			}
		}
		return true
	}
}

// chunk is how many entries or values a worker takes at a time.
const chunk = 4096

func filterEntries(ctx context.Context, ix *Index, q *Query) ([]*Entry, error) {
	entries := ix.Entries()
	if len(q.terms) == 0 {
		return entries, nil
	}
	var matches func(i int) bool
	if table := ix.table.Load(); table != nil {
		matches = table.matcher(ctx, ix, q)
	} else {
		test := ix.Matcher(q)
		matches = func(i int) bool { return test(entries[i]) }
	}
	parts := make([][]*Entry, (len(entries)+chunk-1)/chunk)
	parallel.Each(ix.workers, len(parts), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		var room [chunk]*Entry
		found := room[:0]
		for at := i * chunk; at < min((i+1)*chunk, len(entries)); at++ {
			if matches(at) {
				found = append(found, entries[at])
			}
		}
		parts[i] = slices.Clone(found)
	})
	return slices.Concat(parts...), ctx.Err()
}

func searchFor(ix *Index, q *Query) Search {
	var perLog Query // the terms that all lines of a pod's log answer alike
	var sieves []func(string) bool
	for _, t := range q.terms {
		if t.aboutSubject() {
			perLog.terms = append(perLog.terms, t)
		} else if t.Prefilter != nil && !t.Negated && !slices.ContainsFunc(ix.Logs, func(log *Log) bool {
			return t.Prefilter(log.Object.Name) || slices.ContainsFunc(log.Nodes, t.Prefilter)
		}) {
			sieves = append(sieves, t.Prefilter)
		}
	}
	matches, mayMatch := ix.Matcher(q), ix.Matcher(&perLog)
	s := Search{Match: func(l *Line) bool { return matches(new(l.Entry())) }}
	if len(sieves) > 0 {
		s.Prefilter = func(text string) bool {
			return !slices.ContainsFunc(sieves, func(in func(string) bool) bool { return !in(text) })
		}
	}
	for _, log := range ix.Logs {
		if slices.ContainsFunc(append([]string{log.store.NodeOf("")}, log.Nodes...), func(node string) bool {
			return mayMatch(new((&Line{Log: log, Node: node}).Entry()))
		}) {
			s.Logs = append(s.Logs, log)
		}
	}
	return s
}
