package tui

import (
	"context"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
)

// A pageKey says which lines to fetch.
type pageKey struct {
	stream *index.Log    // any file of it; nil for all logs
	merged *[]*index.Log // the files of several streams, in place of one
	value  string        // to follow through all logs and the audit records
	node   string        // within a journal; "" for all
	query  string        // the timeline's filter, for all logs
	least  index.Severity
	filter *lineFilter
	fold   folding
	around index.Position
}

// A lineFilter keeps or hides lines. It is never changed: adding one makes a new head for the list.
type lineFilter struct {
	earlier *lineFilter
	keep    bool
	label   string
	matches func(*index.Line) bool
}

// passes reports whether a line matches none of the filters that hide, and one of those that keep, if there are any.
func (f *lineFilter) passes(line *index.Line) bool {
	anyKeeps, kept := false, false
	for ; f != nil; f = f.earlier {
		if f.keep {
			anyKeeps, kept = true, kept || f.matches(line)
		} else if f.matches(line) {
			return false
		}
	}
	return kept || !anyKeeps
}

func (f *lineFilter) String() string {
	if f == nil {
		return ""
	}
	if f.keep {
		return f.earlier.String() + ", keeping " + f.label
	}
	return f.earlier.String() + ", hiding " + f.label
}

// A folding says which neighbouring lines of one log share a row.
type folding int

const (
	foldEqual folding = iota
	foldAlike
	foldNone
	foldings
)

// key is equal for lines that fold.
func (f folding) key(line *index.Line) string {
	switch f {
	case foldEqual:
		return line.Message()
	case foldAlike:
		return line.Pattern()
	}
	return ""
}

// A logRow is a line, and the repeats that are folded into it.
type logRow struct {
	index.Line
	count int
	last  index.Position
	// frames counts the lines of the stack trace that follows it, and cause is the deepest of those.
	frames int
	cause  string
}

type logPage struct {
	pageKey
	rows           []logRow
	atStart, atEnd bool
	// precise is set where lines have fractions of a second.
	precise bool
}

const (
	// reach is how many rows a page holds on each side of its position.
	reach = 200
	// longestFold bounds the lines that are read for a page.
	longestFold = 1000
)

func (k pageKey) title() string {
	title := streamName(k.stream)
	if k.merged != nil {
		var names []string
		for _, log := range *k.merged {
			names = append(names, log.Name())
		}
		title = "Merged: " + prose.List(slices.Compact(names))
	} else if k.value != "" {
		title = "All logs and audit records, with " + k.value
	}
	if k.node != "" {
		title += " on " + k.node
	}
	if k.query != "" {
		title += ", within " + k.query
	}
	return title + [...]string{"", ", warnings and errors", ", errors"}[k.least] + k.filter.String()
}

func (k pageKey) search(ix *index.Index, direction int, from index.Position) index.Search {
	s := index.Search{Logs: ix.Logs}
	if k.stream != nil {
		s.Logs = k.stream.Stream()
	} else if k.merged != nil {
		s.Logs = *k.merged
	} else if k.value != "" {
		s.Logs, s.Prefilter = slices.Concat(ix.Logs, ix.AuditLogs()), func(text string) bool { return strings.Contains(text, k.value) }
		s.Match = func(l *index.Line) bool { return holdsValue(l.Payload, k.value) }
	} else if q, err := index.ParseQuery(k.query); err == nil && k.query != "" {
		s = ix.SearchFor(q)
	}
	inQuery := s.Match
	s.From, s.Backward = from, direction < 0
	s.Match = func(l *index.Line) bool {
		return l.Severity >= k.least && (k.node == "" || l.Node == k.node) && (inQuery == nil || inQuery(l)) &&
			k.filter.passes(l)
	}
	return s
}

func (k pageKey) fetch(ctx context.Context, ix *index.Index) (*logPage, error) {
	before, err := k.read(ctx, ix, -1)
	if err != nil {
		return &logPage{pageKey: k, atStart: true, atEnd: true}, err
	}
	after, err := k.read(ctx, ix, 1)
	slices.Reverse(before)
	rows := slices.Concat(before, after)
	if n := len(before); n > 0 && len(after) > 0 && k.fold != foldNone && rows[n-1].takesIntoTrace(rows[n], 1) { // the position is within a trace
		rows = slices.Delete(rows, n, n+1)
	}
	return &logPage{
		pageKey: k,
		rows:    rows,
		precise: slices.ContainsFunc(rows, func(r logRow) bool { return r.Time%1e9 != 0 }),
		atStart: len(before) < reach,
		atEnd:   len(after) < reach,
	}, err
}

// read returns the rows on one side of the page's position, the nearest first.
func (k pageKey) read(ctx context.Context, ix *index.Index, direction int) (rows []logRow, err error) {
	var previous string
	for line, err := range ix.Search(ctx, k.search(ix, direction, k.around)) {
		if err != nil {
			return rows, err
		}
		key, row := k.fold.key(&line), logRow{Line: line, count: 1, last: line.Position()}
		if n := len(rows); n > 0 && k.fold != foldNone && rows[n-1].takesIntoTrace(row, direction) {
			continue
		}
		if n := len(rows); n > 0 && k.fold != foldNone && key == previous && rows[n-1].takes(&line) {
			rows[n-1].add(line, direction)
			continue
		}
		if len(rows) == reach {
			break
		}
		rows, previous = append(rows, row), key
	}
	return rows, nil
}

func (r *logRow) takes(line *index.Line) bool {
	return r.count < longestFold && r.frames == 0 && r.Log == line.Log && r.Node == line.Node && r.Severity == line.Severity
}

// add folds in a line. A row always shows the earliest of its lines.
func (r *logRow) add(line index.Line, direction int) {
	r.count++
	if direction < 0 {
		r.Line = line
	} else {
		r.last = line.Position()
	}
}
