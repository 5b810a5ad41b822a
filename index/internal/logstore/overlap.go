package logstore

import (
	"cmp"
	"slices"
)

// A Rank says which of the files of one container or unit counts where they overlap: the lowest.
type Rank int

// The ranks.
const (
	CurrentRank Rank = iota
	PreviousRank
	RotatedRank
	RetryRank
	CopyRank // a loose file that repeats another
	cutRank  // a file that ends in mid-line, and whose retry holds more
)

// An overlap is a stretch of time that a better file of the same stream covers, for its nodes.
type overlap struct {
	Interval
	by    *Log
	nodes []string // nil for all
}

// HideOverlaps hides from each file of one container or unit the time that
// better files cover. It leaves the files sorted, oldest first.
func HideOverlaps(stream []*Log) {
	for _, log := range stream {
		isFullerRetry := func(other *Log) bool {
			return other.Rank == RetryRank && other.Previous == log.Previous &&
				other.First <= log.First && other.File.Size > log.File.Size
		}
		if log.Rank <= PreviousRank && log.lastBlock().Unterminated && slices.ContainsFunc(stream, isFullerRetry) {
			log.Rank = cutRank
		}
	}
	slices.SortStableFunc(stream, func(a, b *Log) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(b.Last, a.Last), cmp.Compare(b.File.Size, a.File.Size))
	})
	for i, log := range stream {
		for _, better := range stream[:i] {
			o := overlap{Interval: Interval{First: better.First, Last: better.Last}, by: better}
			if log.Journal {
				o.nodes = better.Nodes
			}
			isCovered := func(node string) bool { return slices.Contains(o.nodes, node) }
			if (o.nodes == nil || slices.ContainsFunc(log.Nodes, isCovered)) && repeats(better, log) {
				log.hidden = append(log.hidden, o)
			}
		}
	}
	slices.SortStableFunc(stream, func(a, b *Log) int { return cmp.Compare(a.First, b.First) })
}

// repeats reports whether log holds lines of other, as far as times and the lines at their ends show.
func repeats(log, other *Log) bool {
	switch {
	case log.First == 0 || log.First > other.Last || log.Last < other.First:
		return false
	case other.First < log.First && other.Last == log.First: // lines on both sides of a rotation can share a time
		return other.lastBlock().LastLine == log.Blocks[0].FirstLine
	case other.Previous && !log.Previous && log.Rank != RotatedRank:
		return other.First >= log.First // it is the same instance only if that died during the gather
	}
	return true
}
