package index

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"inquest/index/internal/grammar"
	"inquest/index/internal/logline"
)

const eventFields = `metadata.uid involvedObject regarding reason message note type source deprecatedSource count deprecatedCount
	series eventTime firstTimestamp lastTimestamp deprecatedFirstTimestamp deprecatedLastTimestamp
	reportingComponent reportingController reportingInstance`

func (w *worker) decodeEvent(o *Object, v *Value) {
	about, source := cmp.Or(v.Get("involvedObject"), v.Get("regarding")), cmp.Or(v.Get("source"), v.Get("deprecatedSource"))
	last := cmp.Or(w.time(v, "lastTimestamp"), w.time(v, "deprecatedLastTimestamp"))
	e := &Entry{
		Time:    cmp.Or(w.time(v, "firstTimestamp"), w.time(v, "deprecatedFirstTimestamp"), w.time(v, "eventTime"), last, o.Created),
		End:     cmp.Or(w.time(v, "series", "lastObservedTime"), last),
		Object:  w.keepRef(about.Text("apiVersion"), about.Text("kind"), about.Text("namespace"), about.Text("name")),
		Node:    w.keep(source.Text("host")),
		Actor:   w.keep(cmp.Or(source.Text("component"), v.Text("reportingComponent"), v.Text("reportingController"))),
		Reason:  w.keep(v.Text("reason")),
		Message: w.keep(cmp.Or(v.Text("message"), v.Text("note"))),
		Count:   max(v.Int("series", "count"), v.Int("count"), v.Int("deprecatedCount"), 1),
		Origin:  o.Origin, Source: SourceEvent, Severity: eventSeverity(v.Text("type")),
	}
	e.End = cmp.Or(e.End, e.Time)
	if e.Node == "" && e.Actor == "kubelet" {
		e.Node = w.keep(v.Text("reportingInstance"))
	}
	if e.Object == (Ref{}) {
		e.Object.Namespace = o.Namespace
	}
	if uid := v.Text("metadata", "uid"); uid != "" {
		e.ID = identify(SourceEvent, 0, Ref{}, uid)
	} else {
		e.ID = identify(SourceEvent, 0, o.Ref)
	}
	e.order, _ = strconv.ParseInt(o.Name[strings.LastIndexByte(o.Name, '.')+1:], 16, 64)
	e.pattern = w.eventPattern(e)
	o.detail = e
}

func eventSeverity(eventType string) Severity {
	switch eventType {
	case "Warning":
		return Warning
	case "Error":
		return Error
	}
	return Info
}

func (w *worker) eventPattern(e *Entry) uint64 {
	const enough = 200
	w.pattern = logline.AppendPattern(append(w.pattern[:0], e.Reason...), e.Message[:min(len(e.Message), enough)])
	return xxhash.Sum64(w.pattern)
}

// An event is an entry with the times at which logs say that it occurred.
type event struct {
	*Entry
	logged []Time
}

// occurrences returns the known times of e. complete is false where others lie between them.
func (e event) occurrences() (times []Time, complete bool) {
	switch {
	case e.Combined():
		return []Time{e.End}, true
	case e.Count == 1:
		return []Time{e.Time}, true
	case len(e.logged) >= e.Count:
		return e.logged, true
	}
	return []Time{e.Time, e.End}, e.Count == 2
}

// eventKey is what an Event object and a log line about it have in common. Only
// the first line of a message is on the log line.
func eventKey(e *Entry) ID {
	message, _, _ := strings.Cut(strings.TrimPrefix(e.Message, grammar.CombinedPrefix), "\n")
	return identify(SourceEvent, 0, Ref{Kind: e.Object.Kind, Name: e.Object.Name, Namespace: e.Object.Namespace}, e.Reason, strings.TrimSpace(message))
}

const (
	// An Event's times are whole seconds, and taken a moment before its log line is written.
	eventLead = 5 * time.Second
	// The spam filter can hold back the update of an Event for five minutes.
	eventLag = 6 * time.Minute
)

// addEvents adds the Event objects, and the logged events that no object accounts for.
func (l *loader) addEvents(logged []*Entry) []event {
	var events []event
	for _, o := range l.Objects("Event") {
		if e := o.Event(); e != nil {
			events = append(events, event{Entry: e})
		}
	}
	keys := make([]ID, len(events))
	l.each(len(events), func(_ *worker, i int) { keys[i] = eventKey(events[i].Entry) })
	stored := make(map[ID][]int32, len(events))
	for i, key := range keys {
		stored[key] = append(stored[key], int32(i))
	}
	recovered := map[ID]int{} // the latest derived event of each key
	for _, line := range logged {
		key := line.ID
		if i := accountsFor(events, stored[key], line.Time); i >= 0 {
			events[i].logged = append(events[i].logged, line.Time)
		} else if i, ok := recovered[key]; ok && line.Time.Sub(events[i].End) <= burstGap {
			if e := &events[i]; line.Time != e.End {
				if e.logged == nil {
					e.logged = []Time{e.Time}
				}
				e.End, e.Count, e.logged = line.Time, e.Count+1, append(e.logged, line.Time)
			}
		} else {
			line.ID = identify(SourceEvent, line.Time, Ref{}, key.String())
			recovered[key], events = len(events), append(events, event{Entry: line})
		}
	}
	for _, e := range events {
		if e.Time == 0 {
			e.Time, e.End = l.Now, l.Now
		}
		l.placeOnNode(e.Entry)
		l.Entries = append(l.Entries, e.Entry)
	}
	// Only a few reasons tell of state; the rest need not be looked at again.
	events = slices.DeleteFunc(events, func(e event) bool { return !tellsOfState[e.Reason] })
	slices.SortFunc(events, func(a, b event) int { return a.Compare(b.Entry) })
	return events
}

var tellsOfState = map[string]bool{
	"OperatorStatusChanged": true, "OperatorVersionChanged": true,
	"SetDesiredConfig": true, "Drain": true, "Reboot": true, "NodeDone": true, "Updating": true, "Completed": true,
	"NodeReady": true, "NodeNotReady": true, "Rebooted": true,
	"RevisionTriggered": true, "StartingNewRevision": true, "NodeCurrentRevisionChanged": true,
}

// accountsFor returns the position of the candidate that covers an occurrence at t, or -1.
func accountsFor(events []event, candidates []int32, t Time) int {
	best := -1
	for _, i := range candidates {
		if e := events[i]; t >= e.Time.Add(-eventLead) && t <= e.End.Add(eventLead) {
			return int(i)
		} else if t > e.End && t <= e.End.Add(eventLag) && (e.Count > len(e.logged) || e.Count > 1) {
			best = int(i)
		}
	}
	return best
}

func (l *loader) placeOnNode(e *Entry) {
	switch {
	case e.Object.Kind == "Node":
		e.Node = e.Object.Name
	case e.Node == "" && e.Object.Kind == "Pod":
		if pod := l.Pod(e.Object); pod != nil {
			e.Node = pod.Node
		}
	}
}

// loggedEvent makes the entry for one log line that records an event. Its ID is its eventKey for now.
func (w *worker) loggedEvent(log *Log, n sighting) *Entry {
	logged, ok := grammar.ParseLoggedEvent(n.text)
	if !ok {
		return nil
	}
	e := &Entry{
		Time: n.at, End: n.at, Object: normalRef(logged.APIVersion, logged.Kind, logged.Namespace, logged.Name),
		Actor: cmp.Or(log.Container, log.Unit), Reason: logged.Reason, Message: logged.Message, Count: 1,
		Origin: log.at(n.line), Source: SourceEvent, Severity: eventSeverity(logged.Type), Derived: true,
	}
	e.ID, e.pattern = eventKey(e), w.eventPattern(e)
	return e
}

// derive starts an entry for something that e tells of.
func (e event) derive(source Source, object Ref) Entry {
	d := Entry{
		Time: e.Time, End: e.End, Count: e.Count, Object: object, Reason: e.Reason, Message: e.Message,
		Origin: e.Origin, Source: source, Derived: true, order: e.order + 1,
	}
	if e.Combined() {
		d.Time, d.Count = e.End, 1
	}
	if object.Kind == "Node" {
		d.Node = object.Name
	}
	return d
}
