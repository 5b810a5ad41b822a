package index

import (
	"cmp"
	"slices"
	"time"

	"inquest/index/internal/logstore"
)

// A logEnd is the first or last line of a log.
type logEnd struct {
	at   Time
	line uint64
}

func (log scannedLog) ends() [2]logEnd {
	blocks := log.store.Blocks
	return [2]logEnd{{log.First, blocks[0].FirstLine}, {log.Last, blocks[len(blocks)-1].LastLine}}
}

// rough allows for a copy without the times that the kubelet adds, as the program's own are a little earlier.
func (e logEnd) rough() logEnd { return logEnd{e.at / Time(time.Minute), e.line} }

// How well it is known whose a log is.
const (
	unowned = iota
	ownedByName
	ownedByPlace
)

func (log scannedLog) ownership() int {
	switch {
	case log.place.Container != "" || log.Unit != "":
		return ownedByPlace
	case log.Object.Kind != "Log":
		return ownedByName
	}
	return unowned
}

// isCopyOf asks for more than one common line, which replicas that start together have too.
func (log scannedLog) isCopyOf(other scannedLog) bool {
	if log.ownership() == ownedByName && log.Object != other.Object {
		return false
	}
	mine, theirs := log.ends(), other.ends()
	if mine[0].rough() == theirs[0].rough() && mine[1].rough() == theirs[1].rough() && log.store.File.Size == other.store.File.Size {
		return true
	}
	for i := range mine {
		precise := mine[i] == theirs[i] && mine[i].at%Time(time.Second) != 0
		if precise || mine[i].rough() == theirs[i].rough() && log.ownership() == ownedByName && log.Container == "" {
			return true
		}
	}
	return false
}

// adoptCopies gives each loose log that repeats another to that one's container, so that their common lines count once.
// It returns the original of each copy.
func adoptCopies(logs []scannedLog) map[*Log]scannedLog {
	ranked := slices.DeleteFunc(slices.Clone(logs), func(log scannedLog) bool { return log.First == 0 || log.store.Mode.Audit })
	slices.SortStableFunc(ranked, func(x, y scannedLog) int { return cmp.Compare(y.ownership(), x.ownership()) })
	byEnd, originals := map[logEnd][]scannedLog{}, map[*Log]scannedLog{}
	for _, log := range ranked {
		first, last := log.ends()[0].rough(), log.ends()[1].rough()
		if log.ownership() != ownedByPlace {
			alike := slices.Concat(byEnd[first], byEnd[last])
			if i := slices.IndexFunc(alike, log.isCopyOf); i >= 0 {
				original := alike[i]
				log.Object, log.Container, log.Unit, log.Nodes = original.Object, original.Container, original.Unit, original.Nodes
				log.store.Nodes, log.store.Journal, log.store.Rank = log.Nodes, log.Unit != "", logstore.CopyRank
				originals[log.Log] = original
				continue
			}
		}
		byEnd[first], byEnd[last] = append(byEnd[first], log), append(byEnd[last], log)
	}
	return originals
}
