package graph

import (
	"time"

	"inquest/index"
)

// A State is how an object is doing.
type State int

// The states. Missing needs proof; without it, an object that the archive lacks is Unknown.
const (
	Unknown State = iota
	Healthy
	Progressing
	Failed
	Missing
)

func (s State) String() string {
	return [...]string{"unknown", "healthy", "progressing", "failed", "missing"}[s]
}

// Broken reports whether the state is Failed or Missing.
func (s State) Broken() bool { return s >= Failed }

// Health is an object's state, and what shows it.
type Health struct {
	State State
	// Since is when the state began, or 0. Earliest is how long before that the fault may have
	// begun, as pods are replaced and conditions reset; 0 is any time.
	Since, Earliest index.Time
	// Problem is how it is not healthy. Detail completes those that say so.
	Problem Problem
	Detail  string
	// Reason and Message are the cluster's own words, at Origin.
	Reason, Message string
	Origin          index.Origin
	Entry           *index.Entry
	// Latent is set on a failure that harms nobody by itself, such as a Service without pods.
	// It counts only as the need of something that fails.
	Latent bool
}

// How long an object may be on its way before it counts as failed.
const (
	moment         = 30 * time.Second
	patience       = 10 * time.Minute
	updatePatience = 30 * time.Minute
	// Slack is how much later than its symptom a cause may seem to begin, as each is noticed with a delay.
	Slack = 10 * time.Minute
)

// clock knows where the cluster stands in its life, which decides how much patience it gets.
type clock struct {
	now, installEnd                 index.Time
	installing, installed, updating bool
}

func newClock(ix *index.Index) clock {
	c := clock{now: ix.Horizon, installEnd: ix.Cluster.InstallEnd(), installing: ix.Installing()}
	if history := ix.Cluster.History; len(history) > 0 {
		c.installed = history[len(history)-1].Done()
		c.updating = len(history) > 1 && !history[0].Done()
	}
	for _, node := range ix.Nodes {
		c.updating = c.updating || node.IsUpdating()
	}
	return c
}

// lasted reports whether something has held since t for d. An unknown start counts as long ago.
func (c clock) lasted(t index.Time, d time.Duration) bool { return t == 0 || c.now.Sub(t) >= d }

// await decides whether an object that is not as it should be is still Progressing, or has Failed.
func (c clock) await(h Health) Health {
	limit := patience
	if c.updating {
		limit = updatePatience
	}
	h.State = Progressing
	if !c.installing && c.lasted(h.Since, limit) {
		h.State = Failed
	}
	return h
}

// awaitBriefly is await for what cannot pass by itself, unless the cluster is changing under it.
func (c clock) awaitBriefly(h Health) Health { return c.awaitFor(h, moment) }

func (c clock) awaitFor(h Health, d time.Duration) Health {
	if h = c.await(h); !c.installing && !c.updating && (d == 0 || c.lasted(h.Since, d)) {
		h.State = Failed
	}
	return h
}

// awaitUndated is for a wrong setting, which nothing dates: h.Since decides the state, and is not given as its start.
func (c clock) awaitUndated(h Health) Health {
	h = c.awaitBriefly(h)
	h.Since = 0
	return h
}

// fromEntry starts a Health from what an entry says.
func fromEntry(e *index.Entry, problem Problem) Health {
	return Health{
		Since:    e.Time,
		Earliest: e.Time,
		Problem:  problem,
		Reason:   e.Reason,
		Message:  e.Message,
		Origin:   e.Origin,
		Entry:    e,
	}
}

// fromCondition starts a Health from a condition.
func fromCondition(c *index.Condition, problem Problem) Health {
	return Health{
		Since:    c.Since,
		Earliest: c.Since,
		Problem:  problem,
		Reason:   c.Reason,
		Message:  c.Message,
		Origin:   c.Origin,
		Entry:    c.Entry,
	}
}

// quoting returns h with the words of an entry, which may be nil, in place of its own.
func (h Health) quoting(e *index.Entry) Health {
	if e != nil {
		h.Reason, h.Message, h.Origin, h.Entry = e.Reason, e.Message, e.Origin, e
	}
	return h
}

// InOrder reports whether a cause did not begin clearly after its symptom.
func InOrder(causeEarliest, symptomSince index.Time) bool {
	return causeEarliest == 0 || symptomSince == 0 || causeEarliest <= symptomSince.Add(Slack)
}
