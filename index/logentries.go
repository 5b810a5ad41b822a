package index

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"inquest/index/internal/grammar"
	"inquest/index/internal/layout"
	"inquest/index/internal/logline"
	"inquest/index/internal/logstore"
)

// Reasons of log entries that are worse than an error.
const (
	ReasonFatal = "Fatal"
	// ReasonPanic marks a panic that ended its process.
	ReasonPanic = "Panic"
	// ReasonObservedPanic marks one that a handler logged, and may have recovered from.
	ReasonObservedPanic = "ObservedPanic"
)

// milestones is what ordinary log lines told of.
type milestones struct {
	events []*Entry // in time order
	steps  []step
	boots  []Entry
}

// addLogEntries joins the bursts of each stream into entries, and returns the milestones of all logs.
func addLogEntries(a *assembly) (all milestones) {
	var streams [][]*Log
	if len(a.ix.audits) > 0 { // a client's requests go to any server
		streams = append(streams, a.ix.audits)
	}
	for _, log := range a.ix.Logs {
		if len(log.stream) > 0 && log.stream[0] == log {
			streams = append(streams, log.stream)
		}
	}
	entries, found := make([][]*Entry, len(streams)), make([]milestones, len(streams))
	a.each(len(streams), func(w worker, i int) {
		entries[i] = joinBursts(a, w, streams[i])
		for _, log := range streams[i] {
			found[i].collect(log)
		}
	})
	dropRepeatedUnits(streams, entries)
	a.timeline.entries = slices.Concat(append([][]*Entry{a.timeline.entries}, entries...)...)
	for _, f := range found {
		all.events = append(all.events, f.events...)
		all.steps = append(all.steps, f.steps...)
		all.boots = append(all.boots, f.boots...)
	}
	all.events = sortEntries(all.events, a.ix.workers)
	return all
}

// dropRepeatedUnits takes from the entries of whole journals those that the journal of a unit gives too.
func dropRepeatedUnits(streams [][]*Log, entries [][]*Entry) {
	whole := slices.IndexFunc(streams, func(stream []*Log) bool { return stream[0].Unit == layout.WholeJournal })
	if whole < 0 {
		return
	}
	ofUnits := map[ID]bool{}
	key := func(e *Entry) ID { return identify(SourceLog, e.Time, e.Object, e.PatternID()) }
	for i, stream := range streams {
		if i != whole && stream[0].Unit != "" {
			for _, e := range entries[i] {
				ofUnits[key(e)] = true
			}
		}
	}
	entries[whole] = slices.DeleteFunc(entries[whole], func(e *Entry) bool { return ofUnits[key(e)] })
}

// unitOf returns the unit whose lines have an identifier in the journal.
func unitOf(identifier string) string {
	if identifier == "hyperkube" || identifier == "kubenswrapper" {
		return "kubelet"
	}
	return strings.TrimSuffix(identifier, ".sh")
}

func (all *milestones) collect(log *Log) {
	for _, b := range log.store.Blocks {
		for _, m := range b.Milestones {
			node := log.store.NodeOf(m.Host)
			if e := loggedEvent(log, m); e != nil {
				all.events = append(all.events, e)
			} else if parsed, ok := grammar.ParseLoggedStep(m.Text); ok {
				if parsed.Node == "" && parsed.Pool == "" {
					parsed.Node = node
				}
				all.steps = append(all.steps, step{Step: parsed, at: Time(m.Time), origin: log.at(m.Line)})
			} else if m.Text == "" && node != "" {
				all.boots = append(all.boots, Entry{
					Time: Time(m.Time), Object: RefTo("Node", "", node), Node: node, Actor: log.Unit,
					Reason: "Rebooted", Message: "The journal starts again after a reboot",
					Origin: log.at(m.Line), Source: SourceNode, Severity: Warning, Derived: true,
				})
			}
		}
		b.Milestones = nil
	}
}

// A loggedBurst is a burst of one block of a log.
type loggedBurst struct {
	*logstore.Burst
	log *Log
}

// joinBursts makes one entry of the bursts that go on from block to block, and from file to file.
func joinBursts(a *assembly, w worker, stream []*Log) (entries []*Entry) {
	count := 0
	for _, log := range stream {
		for _, b := range log.store.Blocks {
			count += len(b.Bursts)
		}
	}
	bursts := make([]loggedBurst, 0, count)
	entries = make([]*Entry, 0, count)
	for _, log := range stream {
		for _, b := range log.store.Blocks {
			for i := range b.Bursts {
				bursts = append(bursts, loggedBurst{Burst: &b.Bursts[i], log: log})
			}
			b.Bursts = nil
		}
	}
	slices.SortFunc(bursts, func(x, y loggedBurst) int {
		return cmp.Or(cmp.Compare(x.First, y.First), x.log.store.Ordinal-y.log.store.Ordinal, x.Line-y.Line)
	})
	open := make(map[uint64]int32, len(bursts)) // by the hash of a key, one more than the position of its last entry
	seed := maphash.MakeSeed()
	for _, b := range bursts {
		key := b.BurstKey
		if b.Request == nil {
			key.Host = b.log.store.NodeOf(b.Host)
		}
		var before *Entry
		hash := maphash.Comparable(seed, key)
		if at := open[hash]; at > 0 {
			before = entries[at-1]
		}
		if before != nil && Time(b.First).Sub(before.End) <= logstore.BurstGap && b.Level != logline.Panic {
			before.End = max(before.End, Time(b.Last))
			before.Count += b.Count
			before.Severity = max(before.Severity, severityOf(b.Level))
			continue
		}
		e := burstEntry(a, w, b, key.Host)
		e.Time, e.End, e.Count, e.pattern = Time(b.First), Time(b.Last), b.Count, b.Pattern
		e.ID = identify(e.Source, e.Time, e.Object, e.Actor, e.PatternID())
		if b.Unit != "" {
			e.Actor = unitOf(b.Unit)
		}
		if before != nil && before.Time == e.Time {
			e.ID = identify(e.Source, e.Time, e.Object, before.ID.String())
		}
		if n := len(entries) - 1; b.Cause != 0 && n >= 0 && entries[n].Time == e.Time && entries[n].pattern == e.pattern {
			e.ID = identify(e.Source, e.Time, e.Object, e.Actor, e.Message) // two traces may be announced alike
		}
		entries = append(entries, e)
		open[hash] = int32(len(entries))
	}
	return entries
}

func burstEntry(a *assembly, w worker, b loggedBurst, node string) *Entry {
	at := b.log.at(b.Line)
	if b.Request != nil {
		request := newRequest(a.ix, b.Request, at)
		e := request.Entry()
		e.Message = w.strings.Copy(e.Message)
		return &e
	}
	e := &Entry{
		Object: b.log.subject(node), Node: node, Actor: b.log.actor(), Message: b.Message,
		Origin: at, Source: SourceLog, Severity: severityOf(b.Level),
	}
	if pod, container, ok := strings.Cut(b.Container, "/"); ok {
		e.Object, e.Actor = podNamed(a.ix, "", pod), container
		placeOnNode(a.ix, e)
	}
	switch {
	case b.Level == logline.Panic:
		e.Reason = ReasonPanic
	case b.IsPanic():
		e.Reason = ReasonObservedPanic
	case b.Level == logline.Fatal:
		e.Reason = ReasonFatal
	}
	if b.IsPanic() {
		stack, err := logstore.StackAfter(b.log.store, b.Line, node)
		a.unreadable(at, err)
		e.Message = w.strings.Copy(logstore.Clip(e.Message + stack))
	}
	return e
}
