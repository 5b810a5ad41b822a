package index

import (
	"cmp"
	"slices"
)

// An overlap is a stretch of time that a better file of the same stream covers, for its nodes.
type overlap struct {
	by       *Log
	from, to Time
	nodes    []string // nil for all
}

// findOverlaps hides from each file of a stream the time that better files cover.
func findOverlaps(stream []*Log) {
	for _, log := range stream {
		retried := func(other *Log) bool {
			return other.rank == insecureRank && other.Previous == log.Previous && other.First <= log.First && other.file.Size > log.file.Size
		}
		if log.rank <= previousRank && log.lastBlock().unterminated && slices.ContainsFunc(stream, retried) {
			log.rank = cutRank
		}
	}
	slices.SortStableFunc(stream, func(a, b *Log) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(b.Last, a.Last), cmp.Compare(b.file.Size, a.file.Size))
	})
	for i, log := range stream {
		log.stream = stream
		for _, better := range stream[:i] {
			o := overlap{by: better, from: better.First, to: better.Last}
			if log.Unit != "" {
				o.nodes = better.Nodes
			}
			shared := o.nodes == nil || slices.ContainsFunc(log.Nodes, func(n string) bool { return slices.Contains(o.nodes, n) })
			if shared && better.repeats(log) {
				log.hidden = append(log.hidden, o)
			}
		}
	}
	slices.SortStableFunc(stream, func(a, b *Log) int { return cmp.Compare(a.First, b.First) })
}

// repeats reports whether log holds lines of other, as far as times and the lines at their ends show.
func (log *Log) repeats(other *Log) bool {
	switch {
	case log.First == 0 || log.First > other.Last || log.Last < other.First:
		return false
	case other.First < log.First && other.Last == log.First: // lines on both sides of a rotation can share a time
		return other.lastBlock().lastLine == log.blocks[0].firstLine
	case other.Previous && !log.Previous && log.rank != rotatedRank: // it is the same instance only if that died during the gather
		return other.First >= log.First
	}
	return true
}

func (log *Log) lastBlock() *logBlock { return log.blocks[len(log.blocks)-1] }

// overlapsWith returns the overlaps with the files that are read along with log.
func (log *Log) overlapsWith(read func(*Log) bool) []overlap {
	return slices.DeleteFunc(slices.Clone(log.hidden), func(o overlap) bool { return !read(o.by) })
}

func (log *Log) hides(overlaps []overlap, t Time, host string) bool {
	for _, o := range overlaps {
		if t >= o.from && t <= o.to && (o.nodes == nil || slices.Contains(o.nodes, log.nodeOfLine(host))) {
			return true
		}
	}
	return false
}

func (l *loader) rescanOverlaps(w *worker, log *Log) {
	for i, b := range log.blocks {
		touches := func(o overlap) bool { return o.from <= b.span().last && o.to >= b.span().first }
		covers := func(o overlap) bool {
			return o.from <= b.span().first && o.to >= b.span().last && (o.nodes == nil || slices.Equal(o.nodes, log.Nodes))
		}
		if slices.ContainsFunc(log.hidden, covers) {
			b.bursts, b.sightings = nil, nil
		} else if len(b.bursts)+len(b.sightings) > 0 && slices.ContainsFunc(log.hidden, touches) {
			again := l.rescan(w, log, i, b.start)
			b.bursts, b.sightings, log.blocks[i] = again.bursts, again.sightings, b
		}
	}
}
