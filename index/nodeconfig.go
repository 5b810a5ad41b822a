package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"inquest/index/internal/grammar"
)

// addConfigNodeEntries puts the conditions of MachineConfigNodes on the timeline, and returns
// the steps that they date. Unlike a node's annotations they have times, and they outlive events.
func addConfigNodeEntries(a *assembly) (steps []step) {
	a.decodeAll("MachineConfigNode", func(o *Object, v *Value) {
		conditions := ConditionsOf(o, v)
		var began Time
		if updated := conditions.Get("Updated"); updated != nil {
			began = updated.Since
		}
		for _, c := range conditions {
			if c.Is(False) && c.Type != "Updated" { // a step that the node has not come to, or that was reset
				continue
			}
			e := Entry{
				Time: c.Since, Object: o.Ref, Node: o.Name, Reason: c.Reason, Message: c.Message,
				Condition: c.Type, Status: c.Status, Origin: c.Origin, Source: SourcePool, Severity: poolSeverity(c.Type, c.Status),
			}
			a.timeline.addNew(a.timeline.complete(e, c.Type, c.Status))
			if name := grammar.StepOfCondition(c.Type, c.Status); name != "" && c.Since != 0 && c.Since >= began {
				parsed := grammar.Step{Step: name, Node: o.Name, Config: v.Text("spec", "configVersion", "desired")}
				steps = append(steps, step{Step: parsed, at: c.Since, origin: c.Origin})
			}
		}
	})
	return steps
}

// recordRollouts ends each node's steps with the state in its annotations, which have no time of their own.
func recordRollouts(a *assembly) {
	degraded := degradedSince(a)
	for _, n := range a.ix.Nodes {
		if n.State == "" {
			continue
		}
		if n.State == "Degraded" || n.State == "Unreconcilable" {
			since := cmp.Or(degraded[n.Name], soleDegradedSince(a.ix, n), a.ix.Now)
			a.history.record(n.Ref, ConfigDegraded, change{at: since, to: True, reason: n.State, current: true})
			a.timeline.addOnce(Entry{
				Time: since, Object: n.Ref, Node: n.Name, Condition: ConfigDegraded, Status: True, Reason: n.State,
				Message: cmp.Or(n.Reason, "The machine config daemon gives no reason"),
				Origin:  n.stateAt, Source: SourcePool, Severity: Error,
			}, n.DesiredConfig)
		}
		c := change{at: a.ix.Now, to: False, reason: n.State, current: true}
		if n.IsUpdating() {
			c.to = True
		}
		changes := a.history[series{object: n.Ref, condition: Updating}]
		var last change
		if len(changes) > 0 {
			last = changes[len(changes)-1]
		}
		if last.to == c.to {
			changes[len(changes)-1].current = true
			continue
		}
		if since := inStateSince(a.ix, n, degraded[n.Name]); since > last.at && since < c.at {
			c.at = since
			if c.to == True && grammar.DrainWait(n.Reason) > 0 {
				a.timeline.addOnce(Entry{
					Time: since, Object: n.Ref, Node: n.Name, Reason: grammar.NodeDrain,
					Message: "The node was draining for its update by this time, as its daemon gave up after waiting",
					Origin:  n.stateAt, Source: SourcePool, Derived: true,
				}, n.DesiredConfig)
			}
		}
		a.history.record(n.Ref, Updating, c)
	}
}

// degradedSince dates each node's latest failure by its MachineConfigNode, else by its daemon's log.
func degradedSince(a *assembly) map[string]Time {
	stated, since := map[string]Time{}, map[string]Time{}
	for _, e := range a.timeline.entries {
		switch {
		case e.Source == SourcePool && e.Object.Kind == "MachineConfigNode" && e.Condition == "NodeDegraded" && e.Status == True:
			stated[e.Node] = max(stated[e.Node], e.Time)
		case e.Source == SourceLog && grammar.MarksDegraded(e.Message):
			since[e.Node] = max(since[e.Node], e.Time)
		}
	}
	maps.Copy(since, stated)
	return since
}

// soleDegradedSince dates a node's failure by its pool, which can only where no other node of the pool has failed.
func soleDegradedSince(ix *Index, n *Node) Time {
	if pool := ix.Pool(n.Pool); pool != nil && pool.DegradedMachineCount == 1 {
		if c := pool.Conditions.Get("NodeDegraded"); c.Is(True) && strings.Contains(c.Message, n.Name) {
			return c.Since
		}
	}
	return 0
}

// inStateSince returns since when the node is known to have been updating, or not to, without a record of its steps.
func inStateSince(ix *Index, n *Node, degraded Time) Time {
	if n.IsUpdating() {
		if n.State != "Degraded" {
			return 0
		}
		// The daemon gives up on a drain only after it has waited.
		return cmp.Or(degraded, soleDegradedSince(ix, n), ix.Now).Add(-grammar.DrainWait(n.Reason))
	}
	pool := ix.Pool(n.Pool)
	if pool == nil || n.CurrentConfig != pool.CurrentConfig {
		return 0
	}
	// It has the config that all nodes of its pool last reached, so it has not moved since the pool last changed course.
	if c := pool.Conditions.Get("Updated"); c != nil && c.Since != 0 {
		return max(c.Since, n.Created)
	}
	return 0
}

// configSpans retells a node's Updating spans in the terms of its pool's rollouts.
func configSpans(ix *Index, n *Node, updating []Span) (spans []Span) {
	add := func(status, reason string, from, to Time) {
		spans = append(spans, Span{Object: n.Ref, Condition: Config, Status: status, Reason: reason, From: from, To: to})
	}
	pool := ix.Pool(n.Pool)
	for i, s := range updating {
		switch s.Status {
		case True:
			if last := len(spans) - 1; last >= 0 && spans[last].Status == Updating {
				spans[last].To = s.To
			} else {
				add(Updating, "", s.From, s.To)
			}
		case False:
			// A node that rests falls behind when its pool gets another config, until its turn comes.
			behind := i+1 < len(updating) && updating[i+1].Status == True ||
				i+1 == len(updating) && pool != nil && pool.DesiredConfig != "" && pool.DesiredConfig != n.CurrentConfig
			since := s.To
			if behind {
				since = max(s.From, retargeted(ix, n.Pool, s.To))
				if i+1 == len(updating) && n.CurrentConfig == pool.CurrentConfig { // it has sat out every config of this rollout
					since = max(s.From, min(since, cmp.Or(inStateSince(ix, n, 0), since)))
				}
			}
			if !behind || since > s.From {
				add(Updated, "", s.From, since)
			}
			if behind {
				add(Outdated, "", since, s.To)
			}
		default:
			add(Unknown, NoRecord, s.From, s.To)
		}
	}
	return spans
}

// retargeted returns when a pool last got another config, up to a moment. Without a record it returns that moment.
func retargeted(ix *Index, pool string, until Time) Time {
	entries := ix.From(SourcePool)
	for _, e := range slices.Backward(entries[:FirstAt(entries, until+1)]) {
		ofPool := e.Object.Kind == "MachineConfigPool" && e.Object.Name == pool
		switch {
		case ofPool && (e.Condition == "Updated" && e.Status == False || e.Derived && e.Reason == grammar.PoolUpdating),
			e.Reason == "Rendered" && poolOfRendered(e.Object.Name) == pool:
			return e.Time
		case ofPool && e.Derived && e.Reason == grammar.PoolUpdated:
			return until
		}
	}
	return until
}
