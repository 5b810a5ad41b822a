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
	least  index.Severity
	around index.Position
}

type logPage struct {
	pageKey
	lines          []index.Line
	atStart, atEnd bool
}

// reach is how many lines a page holds on each side of its position.
const reach = 200

func (k pageKey) search(ix *index.Index, direction int, from index.Position, wanted func(*index.Line) bool) index.Search {
	s := index.Search{Logs: ix.Logs, From: from, Backward: direction < 0, Match: func(l *index.Line) bool {
		return l.Severity >= k.least && (k.node == "" || l.Node == k.node) && (wanted == nil || wanted(l))
	}}
	if k.stream != nil {
		s.Logs = k.stream.Stream()
	}
	return s
}

func (k pageKey) fetch(ctx context.Context, ix *index.Index) (*logPage, error) {
	var sides [2][]index.Line
	for side := range sides {
		for line, err := range ix.Search(ctx, k.search(ix, 2*side-1, k.around, nil)) {
			if err != nil {
				return &logPage{k, nil, true, true}, err
			}
			sides[side] = append(sides[side], line)
			if len(sides[side]) == reach {
				break
			}
		}
	}
	slices.Reverse(sides[0])
	return &logPage{k, slices.Concat(sides[0], sides[1]), len(sides[0]) < reach, len(sides[1]) < reach}, nil
}
