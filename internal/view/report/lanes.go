package report

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
)

// State is what a lane shows at one time. Where several hold, the highest is drawn.
type State int

// The states, from the least to the most pressing.
const (
	Healthy State = iota
	// Updated and Outdated are healthy nodes that have, and have not yet, reached the config of their pool's update.
	Updated
	Outdated
	Unknown
	Busy
	Degraded
	Down
)

func (s State) String() string {
	return [...]string{"healthy", "updated", "outdated", "unknown", "changing", "degraded", "down"}[s]
}

// A Lane is one object's state over time.
type Lane struct {
	Name   string
	Object index.Ref
	// Nested is set on a node under its pool.
	Nested bool
	// Segments are in time order. Time outside them is unknown.
	Segments []Segment
	// Settled is the time from which it is healthy and at rest to its end, and a static pod at its last revision.
	// It is 0 for a lane that ends otherwise.
	Settled index.Time
}

// A Segment is a stretch of one state.
type Segment struct {
	From, To index.Time
	State    State
	Label    string // the condition behind it, or a revision
}

// Now returns the lane's last state.
func (l *Lane) Now() State {
	if len(l.Segments) == 0 {
		return Unknown
	}
	return l.Segments[len(l.Segments)-1].State
}

// settled returns when a lane last came to rest, or 0. That an object has stopped progressing dates it too,
// though the time before is not drawn as a change where the archive does not show one.
func settled(l Lane, spans []index.Span) index.Time {
	if l.Now() > Updated {
		return 0
	}
	at := l.Segments[len(l.Segments)-1].From
	for _, s := range spans {
		if (s.Condition == "Progressing" || s.Condition == index.Updating) && s.Status == index.False {
			at = max(at, s.From)
		}
	}
	return at
}

// BySettling orders lanes by when they settled, with those that have not at the end. Nodes stay under their pool.
func BySettling(lanes []Lane) []Lane {
	compare := func(a, b Lane) int {
		if a.Settled == 0 || b.Settled == 0 {
			return cmp.Or(cmp.Compare(b.Settled, a.Settled), cmp.Compare(a.Now(), b.Now()))
		}
		return cmp.Compare(a.Settled, b.Settled)
	}
	var groups [][]Lane
	for _, lane := range lanes {
		if !lane.Nested {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], lane)
	}
	for _, group := range groups {
		slices.SortStableFunc(group[1:], compare)
	}
	slices.SortStableFunc(groups, func(a, b []Lane) int { return compare(a[0], b[0]) })
	return slices.Concat(groups...)
}

// Word names a state of this lane: a node that is changing is updating.
func (l *Lane) Word(s State) string {
	if s == Busy && l.Object.Kind == "Node" {
		return "updating"
	}
	return s.String()
}

// Worst returns the most pressing segment that overlaps from up to to. Its state is Unknown where there is none.
func (l *Lane) Worst(from, to index.Time) Segment {
	worst := Segment{State: Unknown}
	first, _ := slices.BinarySearchFunc(
		l.Segments,
		from,
		func(s Segment, t index.Time) int { return cmp.Compare(s.To, t) },
	)
	for i, s := range l.Segments[first:] {
		if s.From > to {
			break
		}
		if i == 0 || s.State >= worst.State {
			worst = s
		}
	}
	return worst
}

// Lanes returns the lanes of the cluster version, operators, pools with their nodes, and static pods, the unhealthy first.
func Lanes(ix *index.Index) []Lane {
	var groups [][]Lane
	lane := func(r index.Ref, nested bool) Lane {
		name := r.Short()
		if r.Kind == "Node" || r.Kind == "Pod" { // a static pod's name ends in its node's
			name = WithoutDomain(name, r.Name)
		}
		l := Lane{Name: name, Object: r, Nested: nested, Segments: segments(ix.SpansOf(r))}
		l.Settled = settled(l, ix.SpansOf(r))
		return l
	}
	if o := ix.Cluster.Object; o != nil {
		groups = append(groups, []Lane{lane(o.Ref, false)})
	}
	for _, op := range ix.Operators {
		groups = append(groups, []Lane{lane(op.Ref, false)})
	}
	for _, pool := range ix.Pools {
		group := []Lane{lane(pool.Ref, false)}
		for _, n := range pool.Nodes {
			group = append(group, lane(n.Ref, true))
		}
		slices.SortStableFunc(group[1:], func(a, b Lane) int { return urgency(b) - urgency(a) })
		groups = append(groups, group)
	}
	for _, n := range ix.Nodes {
		if ix.Pool(n.Pool) == nil {
			groups = append(groups, []Lane{lane(n.Ref, false)})
		}
	}
	for i, s := range ix.Spans {
		if s.Condition == index.Revision && (i == 0 || ix.Spans[i-1].Object != s.Object) {
			groups = append(groups, []Lane{lane(s.Object, false)})
		}
	}
	worst := func(group []Lane) int {
		return urgency(slices.MaxFunc(group, func(a, b Lane) int { return urgency(a) - urgency(b) }))
	}
	slices.SortStableFunc(groups, func(a, b []Lane) int { return worst(b) - worst(a) })
	return slices.Concat(groups...)
}

func urgency(l Lane) int {
	if l.Now() == Unknown || l.Now() == Updated {
		return 0
	}
	return int(l.Now())
}

// stateOf reads one span. Conditions that say nothing of health are not counted.
func stateOf(s index.Span) (state State, counts bool) {
	switch is := s.Condition + "=" + s.Status; {
	case s.Condition == index.Revision:
		return unknownIf(s.Reason == index.NoRecord), true
	case s.Condition == index.Config:
		state, known := configStates[s.Status]
		if !known {
			return Unknown, true
		}
		return state, true
	case is == "Available=False", s.Condition == "Ready" && s.Status != index.True && s.Reason != index.NoRecord:
		return Down, true
	case is == "Degraded=True",
		is == "Failing=True",
		is == index.ConfigDegraded+"=True",
		strings.HasSuffix(is, "Pressure=True"):
		return Degraded, true
	case is == "Progressing=True", is == "Updating=True":
		return Busy, true
	case slices.Contains([]string{"Available", "Degraded", "Failing", "Ready"}, s.Condition):
		return unknownIf(s.Status == index.Unknown), true
	}
	return Healthy, false
}

var configStates = map[string]State{index.Outdated: Outdated, index.Updating: Busy, index.Updated: Updated}

func unknownIf(unknown bool) State {
	if unknown {
		return Unknown
	}
	return Healthy
}

// segments overlays the spans of one object.
func segments(spans []index.Span) (out []Segment) {
	type edge struct {
		at    index.Time
		span  int
		opens bool
	}
	var edges []edge
	for i, s := range spans {
		if _, counts := stateOf(s); counts {
			edges = append(edges, edge{at: s.From, span: i, opens: true}, edge{at: s.To, span: i, opens: false})
		}
	}
	slices.SortStableFunc(
		edges,
		func(a, b edge) int { return cmp.Or(cmp.Compare(a.at, b.at), boolToInt(b.opens)-boolToInt(a.opens)) },
	)
	var open []int
	for i, e := range edges[:max(len(edges)-1, 0)] {
		open = append(open, e.span)
		if !e.opens {
			open = slices.DeleteFunc(open, func(span int) bool { return span == e.span })
		}
		next := edges[i+1]
		// A state that lasts no time still shows, as a change whose end is not known.
		if instant := e.opens && spans[e.span].From == spans[e.span].To; next.at == e.at && !instant {
			continue
		}
		segment, first := Segment{From: e.at, To: next.at, State: Unknown}, true
		for _, span := range open {
			if s := spans[span]; s.To == e.at && s.From < s.To && s.Reason == index.NoRecord {
				continue // the time without a record is over, and must not hide what is known at its end
			}
			if state, _ := stateOf(spans[span]); first || state > segment.State {
				segment.State, segment.Label, first = state, label(spans[span], state), false
			}
		}
		if last := len(out) - 1; last >= 0 && out[last].State == segment.State && out[last].Label == segment.Label {
			out[last].To = segment.To
		} else {
			out = append(out, segment)
		}
	}
	return out
}

func label(s index.Span, state State) string {
	switch {
	case state == Healthy && s.Condition == index.Revision:
		return s.Status
	case state <= Unknown, s.Condition == index.Config, s.Condition == index.Updating && s.Object.Kind == "Node":
		return ""
	}
	return strings.TrimSpace(s.Condition + "=" + s.Status + " " + s.Reason)
}

// Opening is where a picture of the timeline starts, so that a few old entries
// do not squeeze the rest into its last column: the last update, the oldest Event
// object or the last hour, whichever is earliest within reason.
func Opening(ix *index.Index) index.Time {
	const hour = index.Time(3600e9)
	from := ix.Now - hour
	if history := ix.Cluster.History; len(history) > 0 && history[0].Started != 0 &&
		(!history[0].Done() || ix.Now-history[0].Completed < 12*hour) {
		from = min(history[0].Started, ix.Now-hour/6)
	}
	for _, e := range ix.Entries()[index.FirstAt(ix.Entries(), ix.Now-4*hour):] {
		if e.Source == index.SourceEvent || e.Source == index.SourceLog {
			return min(from, e.Time)
		}
	}
	return from
}
