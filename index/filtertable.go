package index

import (
	"context"
	"slices"

	"inquest/internal/base/parallel"
)

// A filterTable makes repeated filtering fast. Entries share most of their texts
// and subjects, so a term is tested once for each distinct value, and the pass
// over the entries reads only small numbers that lie side by side.
type filterTable struct {
	labels, messages []string
	subjects         []*Entry // one entry for each
	rows             []tableRow
}

type tableRow struct{ reason, name, message, subject int32 }

// distinct numbers values in the order in which they first appear.
type distinct[K comparable, V any] struct {
	numbers map[K]int32
	values  []V
}

func (d *distinct[K, V]) number(key K, value V) int32 {
	n, seen := d.numbers[key]
	if !seen {
		if d.numbers == nil {
			d.numbers = map[K]int32{}
		}
		n = int32(len(d.values))
		d.numbers[key], d.values = n, append(d.values, value)
	}
	return n
}

func newFilterTable(entries []*Entry) *filterTable {
	type subject struct {
		object      Ref
		node, actor string
		source      Source
	}
	var labels, messages distinct[string, string]
	var subjects distinct[subject, *Entry]
	rows := make([]tableRow, len(entries))
	for i, e := range entries {
		rows[i] = tableRow{
			reason:  labels.number(e.Reason, e.Reason),
			name:    labels.number(e.Object.Name, e.Object.Name),
			message: messages.number(e.Message, e.Message),
			subject: subjects.number(subject{object: e.Object, node: e.Node, actor: e.Actor, source: e.Source}, e),
		}
	}
	return &filterTable{labels: labels.values, messages: messages.values, subjects: subjects.values, rows: rows}
}

func testAll[V any](ctx context.Context, workers int, values []V, test func(V) bool) []bool {
	results := make([]bool, len(values))
	const share = chunk / 8
	parallel.Each(workers, (len(values)+share-1)/share, func(_, part int) {
		for i := part * share; i < min((part+1)*share, len(values)) && (i%share > 0 || ctx.Err() == nil); i++ {
			results[i] = test(values[i])
		}
	})
	return results
}

// matcher returns the test of q for the entry at a position.
func (t *filterTable) matcher(ctx context.Context, ix *Index, q *Query) func(int) bool {
	var tests []func(int) bool
	for _, term := range q.terms {
		switch negated := term.Negated; {
		case term.InMessage != nil:
			labels, messages := testAll(ctx, ix.workers, t.labels, term.InLabel), testAll(ctx, ix.workers, t.messages, term.InMessage)
			tests = slices.Insert(tests, 0, func(i int) bool {
				row := t.rows[i]
				return negated != (messages[row.message] || labels[row.name] || labels[row.reason])
			})
		case term.aboutSubject():
			subjects := testAll(ctx, ix.workers, t.subjects, term.bind(ix))
			tests = slices.Insert(tests, 0, func(i int) bool { return negated != subjects[t.rows[i].subject] })
		default: // these go last, as they must fetch the entry
			test, entries := term.bind(ix), ix.Entries()
			tests = append(tests, func(i int) bool { return negated != test(entries[i]) })
		}
	}
	return func(i int) bool {
		for _, test := range tests {
			if !test(i) {
				return false
			}
		}
		return true
	}
}
