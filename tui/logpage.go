package tui

import (
	"context"
	"slices"

	"inquest/index"
)

// A pageKey says which lines to fetch.
type pageKey struct {
	stream *index.Log // any file of it; nil for all logs
	node   string     // within a journal; "" for all
	query  string     // the timeline's filter, for all logs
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
}

type logPage struct {
	pageKey
	rows           []logRow
	atStart, atEnd bool
}

const (
	// reach is how many rows a page holds on each side of its position.
	reach = 200
	// longestFold bounds the lines that are read for a page.
	longestFold = 1000
)

func (k pageKey) search(ix *index.Index, direction int, from index.Position) index.Search {
	s := index.Search{Logs: ix.Logs}
	if k.stream != nil {
		s.Logs = k.stream.Stream()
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
	return &logPage{
		pageKey: k,
		rows:    slices.Concat(before, after),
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
		key := k.fold.key(&line)
		if n := len(rows); n > 0 && k.fold != foldNone && key == previous && rows[n-1].takes(&line) {
			rows[n-1].add(line, direction)
			continue
		}
		if len(rows) == reach {
			break
		}
		rows, previous = append(rows, logRow{Line: line, count: 1, last: line.Position()}), key
	}
	return rows, nil
}

func (r *logRow) takes(line *index.Line) bool {
	return r.count < longestFold && r.Log == line.Log && r.Node == line.Node && r.Severity == line.Severity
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
