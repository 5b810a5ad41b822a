package index

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/grammar"
	"inquest/index/internal/logline"
	"inquest/index/internal/logstore"
	"inquest/index/internal/scan"
	"inquest/internal/base/parallel"
)

// newEvent makes the entry for the Event object o.
func newEvent(o *Object, s *scan.Event) *Entry {
	e := &Entry{
		ID: ID(s.ID), Time: Time(s.First), End: Time(s.Last), Object: Ref(s.Object), Node: s.Node, Actor: s.Sender,
		Reason: s.Reason, Message: s.Message, Count: s.Count,
		Origin: o.Origin, Source: SourceEvent, Severity: eventSeverity(s.Type), pattern: s.Pattern,
	}
	// An Event's name ends in the nanoseconds at which it was made.
	e.order, _ = strconv.ParseInt(o.Name[strings.LastIndexByte(o.Name, '.')+1:], 16, 64)
	return e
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
	object := e.Object
	object.Group = ""
	return identify(SourceEvent, 0, object, e.Reason, strings.TrimSpace(message))
}

const (
	// An Event's times are whole seconds, and taken a moment before its log line is written.
	eventLead = 5 * time.Second
	// The spam filter can hold back the update of an Event for five minutes.
	eventLag = 6 * time.Minute
)

// addEvents adds the Event objects, and the logged events that no object accounts for. It returns those that tell of state.
func addEvents(a *assembly, logged []*Entry) (ofState []event) {
	objects := a.ix.Objects("Event")
	events := make([]event, 0, len(objects)+len(logged))
	for _, o := range objects {
		if e := o.Event(); e != nil {
			events = append(events, event{Entry: e})
		}
	}
	keys := make([]ID, len(events))
	parallel.Many(a.ix.workers, len(events), func(_, i int) { keys[i] = eventKey(events[i].Entry) })
	stored := newChains(keys)
	recovered := map[ID]int{} // the latest derived event of each key
	for _, line := range logged {
		key := line.ID
		if i := accountsFor(events, stored.of(key), line.Time); i >= 0 {
			events[i].logged = append(events[i].logged, line.Time)
		} else if i, ok := recovered[key]; ok && line.Time.Sub(events[i].End) <= logstore.BurstGap {
			if e := &events[i]; line.Time != e.End {
				if e.logged == nil {
					e.logged = []Time{e.Time}
				}
				e.End, e.Count, e.logged = line.Time, e.Count+1, append(e.logged, line.Time)
			}
		} else {
			line.ID = identify(SourceEvent, line.Time, Ref{}, key.String())
			recovered[key] = len(events)
			events = append(events, event{Entry: line})
		}
	}
	events = append(events, lostEvents(a.snapshots.events, events)...)
	parallel.Many(a.ix.workers, len(events), func(_, i int) {
		e := events[i].Entry
		if e.Time == 0 {
			e.Time, e.End = a.ix.Now, a.ix.Now
		}
		placeOnNode(a.ix, e)
	})
	a.timeline.entries = slices.Grow(a.timeline.entries, len(events))
	for _, e := range events {
		a.timeline.entries = append(a.timeline.entries, e.Entry)
		if tellsOfState[e.Reason] {
			ofState = append(ofState, e)
		}
	}
	slices.SortFunc(ofState, func(a, b event) int { return a.Compare(b.Entry) })
	return ofState
}

// chains list the positions of each key, without a slice for each of a million.
type chains struct {
	first map[ID]int32 // plus 1, as are the next
	next  []int32
}

func newChains(keys []ID) chains {
	c := chains{first: make(map[ID]int32, len(keys)), next: make([]int32, len(keys))}
	for i, key := range slices.Backward(keys) {
		c.next[i], c.first[key] = c.first[key], int32(i+1)
	}
	return c
}

func (c chains) of(key ID) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := c.first[key]; at != 0 && yield(int(at-1)); {
			at = c.next[at-1]
		}
	}
}

var tellsOfState = map[string]bool{
	"OperatorStatusChanged": true, "OperatorVersionChanged": true,
	"SetDesiredConfig": true, "SetDesiredConfigAndOSImage": true, "AnnotationChange": true,
	"Drain": true, "Reboot": true, "NodeDone": true, "Updating": true, "Completed": true,
	"NodeReady": true, "NodeNotReady": true, "Rebooted": true,
	"RevisionTriggered": true, "StartingNewRevision": true, "NodeCurrentRevisionChanged": true,
	"ScalingReplicaSet": true, "SuccessfulRescale": true, "SuccessfulDelete": true,
}

// accountsFor returns the position of the candidate that covers an occurrence at t, or -1.
func accountsFor(events []event, candidates iter.Seq[int], t Time) int {
	best := -1
	for i := range candidates {
		if e := events[i]; t >= e.Time.Add(-eventLead) && t <= e.End.Add(eventLead) {
			return i
		} else if t > e.End && t <= e.End.Add(eventLag) && (e.Count > len(e.logged) || e.Count > 1) {
			best = i
		}
	}
	return best
}

func placeOnNode(ix *Index, e *Entry) {
	switch {
	case e.Object.Kind == "Node":
		e.Node = e.Object.Name
	case e.Node == "" && e.Object.Kind == "Pod":
		if pod := ix.Pod(e.Object); pod != nil {
			e.Node = pod.Node
		}
	}
}

// loggedEvent makes the entry for one log line that records an event. Its ID is its eventKey for now.
func loggedEvent(log *Log, m logstore.Milestone) *Entry {
	logged, ok := grammar.ParseLoggedEvent(m.Text)
	if !ok {
		return nil
	}
	e := &Entry{
		Time: Time(m.Time), End: Time(m.Time), Object: normalRef(logged.APIVersion, logged.Kind, logged.Namespace, logged.Name),
		Actor: cmp.Or(log.Container, log.Unit), Reason: logged.Reason, Message: logged.Message, Count: 1,
		Origin: log.at(m.Line), Source: SourceEvent, Severity: eventSeverity(logged.Type), Derived: true,
	}
	e.ID, e.pattern = eventKey(e), logline.EventPattern(e.Reason, e.Message)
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
