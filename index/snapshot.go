package index

import (
	"errors"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index/internal/grammar"
	"inquest/index/internal/layout"
	"inquest/index/internal/scan"
)

// The Insights archives in a must-gather are snapshots of the cluster at earlier
// times. They add to its history, and never to its state.

// snapshotHistory is what the snapshots hold beside objects.
type snapshotHistory struct {
	events []*Entry
	alerts []*Alert
}

// readSnapshots opens them apart from the gather, so that they count as one file each.
func readSnapshots(a *assembly) {
	if only := a.opts.Only; only != nil && !only.Logs {
		return
	}
	var packed []sourceFile
	for position, holder := range a.ix.Archives {
		for _, f := range holder.Files {
			if f.Size > 0 && layout.IsSnapshot(f.Path) {
				packed = append(packed, sourceFile{File: f, archive: position})
			}
		}
	}
	scanned := make([]scannedArchive, len(packed))
	a.each(len(packed), func(_ worker, i int) { scanned[i] = scanSnapshot(a, packed[i]) })
	for i, s := range scanned {
		if s.archive != nil {
			addSnapshot(a, packed[i], s.archive, s.Result)
		}
	}
}

// snapshotMemory bounds the text of one snapshot in memory.
const snapshotMemory = 8 << 20

// scanSnapshot lists a failure, and then returns no archive.
func scanSnapshot(a *assembly, packed sourceFile) scannedArchive {
	read := archive.Options{Stdin: packed.Open(), Workers: 1, MaxSize: a.opts.Read.MaxSize, Memory: snapshotMemory}
	snapshot, result, err := scan.Archive(a.ctx, "-", scan.Options{Read: read, Want: layout.HoldsHistory, Only: (*scan.Selection)(a.opts.Only)})
	if input, ok := errors.AsType[*archive.InputError](err); ok {
		err = input.Err
	}
	a.unreadable(packed.at(0), err)
	return scannedArchive{archive: snapshot, Result: result}
}

func addSnapshot(a *assembly, packed sourceFile, snapshot *archive.Archive, result *scan.Result) {
	holder := a.ix.Archives[packed.archive]
	holder.snapshots = append(holder.snapshots, snapshot)
	for _, f := range snapshot.Files {
		f.Path = packed.Path + "!/" + f.Path
	}
	for _, p := range snapshot.Problems {
		a.ix.Problems = append(a.ix.Problems, Problem{Origin: packed.at(0), Damage: p.Damage, Message: p.Message})
	}
	var taken Time
	for _, f := range result.Files {
		taken = max(taken, Time(f.Latest))
	}
	g := newGather(taken, taken)
	for _, f := range result.Files {
		file := sourceFile{File: snapshot.Files[f.Position], archive: packed.archive, gather: g}
		addNotes(a.ix, f, file)
		if f.Log != nil {
			addLog(a, f, file).Earlier = true
		}
		for _, alert := range f.Alerts {
			a.snapshots.alerts = append(a.snapshots.alerts, newAlert(alert, file))
		}
		for _, o := range newObjects(f.Objects, file) {
			if e := o.Event(); e != nil {
				e.Derived = true
				a.snapshots.events = append(a.snapshots.events, e)
			} else {
				o.past = true
				a.earlier = append(a.earlier, o)
			}
		}
	}
}

// lostEvents returns the events of the snapshots that are not among known. Insights names no
// object and gives only the last time, so an event is known by its words.
func lostEvents(snapshots []*Entry, known []event) (lost []event) {
	if len(snapshots) == 0 {
		return nil
	}
	type words struct{ reason, message string }
	wordsOf := func(e *Entry) words {
		message, _, _ := strings.Cut(strings.TrimPrefix(e.Message, grammar.CombinedPrefix), "\n")
		return words{reason: e.Reason, message: strings.TrimSpace(message)}
	}
	told := map[words][]*Entry{}
	for _, e := range snapshots {
		told[wordsOf(e)] = nil
	}
	for _, e := range known {
		if others, wanted := told[wordsOf(e.Entry)]; wanted {
			told[wordsOf(e.Entry)] = append(others, e.Entry)
		}
	}
	for _, e := range snapshots {
		covers := func(other *Entry) bool {
			return e.Time >= other.Time.Add(-eventLead) && e.Time <= other.End.Add(eventLead)
		}
		if key := wordsOf(e); !slices.ContainsFunc(told[key], covers) {
			told[key] = append(told[key], e)
			lost = append(lost, event{Entry: e})
		}
	}
	return lost
}
