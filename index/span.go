package index

import (
	"cmp"
	"slices"
	"time"
)

// A Span is the status of one condition of an object over a stretch of time.
type Span struct {
	Object                    Ref
	Condition, Status, Reason string
	From, To                  Time
}

// NoRecord is the Reason of a Span, with status Unknown, about which the archive says nothing.
const NoRecord = "NoRecord"

// Conditions of spans that no object states as such.
const (
	// Updating is True while the cluster installs or updates, or a node moves to a new config.
	Updating = "Updating"
	// ConfigDegraded is True on a node whose machine config daemon reports a failure.
	ConfigDegraded = "ConfigDegraded"
	// Config says where a node stands in its pool's rollouts: Outdated, Updating or Updated.
	Config = "Config"
	// Revision has, as its status, the revision of a static pod.
	Revision = "Revision"
)

// Statuses of Config, beside Updating.
const (
	// Outdated is a node that waits for its turn.
	Outdated = "Outdated"
	Updated  = "Updated"
)

type series struct {
	object    Ref
	condition string
}

// A change is a record that a series took a status. The status is known to
// last until the next change only if that change says it came from there.
type change struct {
	at       Time
	from, to string // from is "" where the record does not say
	reason   string
	lossy    bool // changes after it are known to be missing
	until    Time // if set, it is known to have lasted this long
	current  bool // it is the object's present state
}

// A stateHistory collects the changes that spans are made of.
type stateHistory map[series][]change

func (h stateHistory) record(object Ref, condition string, c change) {
	key := series{object, condition}
	h[key] = append(h[key], c)
}

func (h stateHistory) recordEvent(e event, object Ref, condition string, c change) {
	times, complete := e.occurrences()
	for i, at := range times {
		c.at, c.lossy = at, !complete && i == 0
		h.record(object, condition, c)
	}
}

func (h stateHistory) recordCurrent(o *Object, conditions Conditions, now Time) {
	for _, c := range conditions {
		h.record(o.Ref, c.Type, change{at: cmp.Or(c.Since, now), to: c.Status, reason: c.Reason, current: true})
	}
}

func buildSpans(a *assembly) {
	for _, o := range a.ix.Operators {
		a.history.recordCurrent(o.Object, o.Conditions, a.ix.Now)
	}
	for _, p := range a.ix.Pools {
		a.history.recordCurrent(p.Object, p.Conditions, a.ix.Now)
	}
	for _, n := range a.ix.Nodes {
		a.history.recordCurrent(n.Object, n.Conditions, a.ix.Now)
	}
	if a.ix.Cluster.Object != nil {
		a.history.recordCurrent(a.ix.Cluster.Object, a.ix.Cluster.Conditions, a.ix.Now)
	}
	for key, changes := range a.history {
		var born Time
		if o := a.ix.Object(key.object); o != nil && key.condition != Revision {
			born = o.Created
		}
		spans := spansOf(key, changes, born, a.ix.Now)
		if n := a.ix.Node(key.object.Name); n != nil && key.object == n.Ref && key.condition == Updating {
			spans = append(spans, configSpans(a.ix, n, spans)...)
		}
		a.ix.Spans = append(a.ix.Spans, spans...)
	}
	slices.SortStableFunc(a.ix.Spans, func(a, b Span) int {
		return cmp.Or(a.Object.Compare(b.Object), cmp.Compare(a.Condition, b.Condition))
	})
}

// spansOf covers the time from born, or the first change, to now without a gap.
func spansOf(key series, changes []change, born, now Time) (spans []Span) {
	changes = endWithCurrent(changes)
	extend := func(status, reason string, from, to Time) {
		if n := len(spans); n > 0 && spans[n-1].Status == status && (spans[n-1].Reason == NoRecord) == (reason == NoRecord) &&
			(spans[n-1].Reason == reason || spans[n-1].Reason == "") {
			spans[n-1].To, spans[n-1].Reason = to, reason
		} else {
			spans = append(spans, Span{
				Object: key.object, Condition: key.condition, Status: status, Reason: reason, From: from, To: to,
			})
		}
	}
	if born != 0 && born < changes[0].at {
		extend(Unknown, NoRecord, born, changes[0].at)
	}
	for i, c := range changes {
		end, known := max(now, c.at), c.current
		if i+1 < len(changes) {
			next := changes[i+1]
			end, known = next.at, !c.lossy && next.from == c.to
		}
		knownUntil := min(max(c.at, c.until), end)
		if known {
			knownUntil = end
		}
		extend(c.to, c.reason, c.at, knownUntil)
		if knownUntil < end {
			extend(Unknown, NoRecord, knownUntil, end)
		}
	}
	return spans
}

// endWithCurrent sorts changes, and folds the records of the last transition into the present state.
func endWithCurrent(changes []change) []change {
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	i := slices.IndexFunc(changes, func(c change) bool { return c.current })
	if i < 0 {
		return changes
	}
	current := changes[i]
	const sameTransition = 2 * time.Second
	isSame := func(c change) bool {
		return c.at == current.at || c.to == current.to && current.at.Sub(c.at) <= sameTransition
	}
	for i > 0 && isSame(changes[i-1]) {
		i--
	}
	if at := slices.IndexFunc(changes[i:], func(c change) bool { return c.from != "" }); at >= 0 && current.from == "" {
		current.from = changes[i+at].from
	}
	return append(changes[:i], current)
}

// opposite is the status that a two-state series leaves to reach status.
func opposite(status string) string {
	if status == True {
		return False
	}
	return True
}
