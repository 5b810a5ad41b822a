package index

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"inquest/index/internal/grammar"
	"inquest/index/internal/logline"
)

// sightings is what ordinary log lines told of.
type sightings struct {
	events []*Entry // in time order
	steps  []step
	boots  []Entry
}

// addLogEntries joins the bursts of each stream into entries.
func (l *loader) addLogEntries() (all sightings) {
	var streams [][]*Log
	if len(l.audits) > 0 { // a client's requests go to any server
		streams = append(streams, l.audits)
	}
	for _, log := range l.Logs {
		if len(log.stream) > 0 && log.stream[0] == log {
			streams = append(streams, log.stream)
		}
	}
	entries, found := make([][]*Entry, len(streams)), make([]sightings, len(streams))
	l.each(len(streams), func(w *worker, i int) {
		entries[i] = l.joinBursts(w, streams[i])
		for _, log := range streams[i] {
			found[i].collect(w, log)
		}
	})
	l.Entries = append(l.Entries, slices.Concat(entries...)...)
	for _, f := range found {
		all.events, all.steps, all.boots = append(all.events, f.events...), append(all.steps, f.steps...), append(all.boots, f.boots...)
	}
	all.events = sortEntries(all.events, l.workers)
	return all
}

func (s *sightings) collect(w *worker, log *Log) {
	node := log.nodeOfLine("")
	for _, b := range log.blocks {
		for _, n := range b.sightings {
			if e := w.loggedEvent(log, n); e != nil {
				s.events = append(s.events, e)
			} else if parsed, ok := grammar.ParseLoggedStep(n.text); ok {
				if parsed.Node == "" && parsed.Pool == "" {
					parsed.Node = node
				}
				s.steps = append(s.steps, step{Step: parsed, at: n.at, origin: log.at(n.line)})
			} else if node := log.nodeOfLine(n.host); n.text == "" && node != "" {
				s.boots = append(s.boots, Entry{
					Time: n.at, Object: RefTo("Node", "", node), Node: node, Actor: log.Unit, Reason: "Rebooted", Origin: log.at(n.line),
					Message: "The journal starts again after a reboot", Source: SourceNode, Severity: Warning, Derived: true,
				})
			}
		}
		b.sightings = nil
	}
}

func (l *loader) joinBursts(w *worker, stream []*Log) (entries []*Entry) {
	type part struct {
		*burst
		log *Log
	}
	var parts []part
	for _, log := range stream {
		for _, b := range log.blocks {
			for i := range b.bursts {
				parts = append(parts, part{&b.bursts[i], log})
			}
			b.bursts = nil
		}
	}
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.first, b.first), a.log.ordinal-b.log.ordinal, a.line-b.line)
	})
	open := map[burstKey]*Entry{}
	for _, p := range parts {
		key := p.burstKey
		if !p.log.audit {
			key.host = p.log.nodeOfLine(p.host)
		}
		before := open[key]
		if before != nil && p.first.Sub(before.End) <= burstGap && p.level != logline.Panic {
			before.End, before.Count = max(before.End, p.last), before.Count+p.count
			before.Severity = max(before.Severity, severityOf(p.level))
			continue
		}
		var e *Entry
		if p.log.audit {
			e = l.requestEntry(w, p.request, p.log.at(p.line))
		} else {
			e = l.burstEntry(w, p.burst, p.log, key.host)
		}
		e.Time, e.End, e.Count, e.pattern = p.first, p.last, p.count, p.pattern
		e.ID = identify(e.Source, e.Time, e.Object, e.Actor, e.PatternID())
		if before != nil && before.Time == e.Time {
			e.ID = identify(e.Source, e.Time, e.Object, before.ID.String())
		}
		open[key], entries = e, append(entries, e)
	}
	return entries
}

func severityOf(level logline.Level) Severity { return Severity(min(level, logline.Error)) }

// Reasons of log entries that are worse than an error.
const (
	ReasonFatal = "Fatal"
	// ReasonPanic marks a panic that ended its process.
	ReasonPanic = "Panic"
	// ReasonObservedPanic marks one that a handler logged, and may have recovered from.
	ReasonObservedPanic = "ObservedPanic"
)

func (l *loader) burstEntry(w *worker, b *burst, log *Log, node string) *Entry {
	e := &Entry{
		Object: log.Object, Node: node, Actor: cmp.Or(log.Container, log.Unit), Message: b.message,
		Origin: log.at(b.line), Source: SourceLog, Severity: severityOf(b.level),
	}
	if log.Unit != "" && node != "" {
		e.Object = RefTo("Node", "", node)
	}
	e.Reason = b.panicReason()
	if e.Reason != "" {
		e.Message = w.keep(clip(e.Message + stackAfter(w, log, b.line, node)))
	} else if b.level == logline.Fatal {
		e.Reason = ReasonFatal
	}
	return e
}

// stackAfter returns the lines of the first goroutine's stack that follow a line.
func stackAfter(w *worker, log *Log, number int, node string) string {
	const mostLines = 80
	var stack strings.Builder
	goroutines := 0
	for line, err := range log.Read(number + 1) {
		if err != nil {
			w.unreadable(log.at(number), err)
			break
		}
		text := line.Payload
		if strings.HasPrefix(text, "goroutine ") {
			goroutines++
		}
		if line.Number > number+mostLines || goroutines > 1 || line.Node == node && !inStack(text) {
			break
		}
		if line.Node == node {
			stack.WriteString("\n" + text)
		}
	}
	return strings.TrimRight(stack.String(), "\n")
}

func inStack(text string) bool {
	for _, start := range []string{"\t", " ", "/", "goroutine ", "[signal ", "created by ", "panic(", "runtime stack:"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	call, _, _ := strings.Cut(text, "(")
	if file, line, ok := strings.Cut(text, ".go:"); ok && !strings.Contains(file, " ") {
		_, err := strconv.Atoi(strings.Fields(line + " x")[0])
		return err == nil
	}
	return text == "" || strings.HasSuffix(text, ")") && strings.Contains(call, ".") && !strings.Contains(call, " ")
}
