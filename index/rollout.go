package index

import (
	"cmp"
	"slices"
	"time"

	"inquest/index/internal/grammar"
)

// A step is a record of a rollout's progress, from an event or a log line.
type step struct {
	grammar.Step
	at     Time
	origin Origin
	order  int64
}

// sameStep is how far apart the controller, the daemon and an event may record one step.
const sameStep = 2 * time.Minute

// joining is how long a new node may take to get its first annotations.
const joining = 30 * time.Minute

func addPoolEntries(a *assembly, events []event, steps []step) {
	for _, o := range a.ix.Objects("MachineConfig") {
		e := Entry{
			Time: o.Created, Object: o.Ref, Reason: "Created", Message: "MachineConfig " + o.Name + " was created",
			Origin: o.Origin, Source: SourcePool,
		}
		if pool := poolOfRendered(o.Name); pool != "" {
			e.Reason, e.Message = "Rendered", o.Name+" was rendered for pool "+pool
		}
		a.timeline.add(e)
	}
	for _, e := range events {
		s, ok := grammar.ParseEventStep(e.Reason, e.Message)
		if e.Object.Kind == "Node" {
			s.Node = e.Object.Name
		}
		if times, _ := e.occurrences(); ok {
			for _, at := range times {
				steps = append(steps, step{Step: s, at: at, origin: e.Origin, order: e.order + 1})
			}
		}
	}
	steps = append(steps, addConfigNodeEntries(a)...)
	slices.SortFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order), a.origin.compare(b.origin))
	})
	last := map[Ref]map[string]step{}
	for _, s := range steps {
		object := RefTo("Node", "", s.Node)
		if s.Step.Step == grammar.PoolUpdating || s.Step.Step == grammar.PoolUpdated {
			object = RefTo("MachineConfigPool", "", s.Pool)
		}
		if n := a.ix.Node(s.Node); s.Annotated && n != nil && s.at.Sub(n.Created) < joining {
			continue
		}
		if last[object] == nil {
			last[object] = map[string]step{}
		}
		if object.Name != "" && isNewStep(s, last[object]) {
			addStep(a, object, s)
		}
	}
	recordRollouts(a)
}

// isNewStep tells a step from another record of the same one, and notes it in last.
func isNewStep(s step, last map[string]step) bool {
	before, seen := last[s.Step.Step]
	otherConfig := s.Config != "" && before.Config != "" && s.Config != before.Config
	finished := max(last[grammar.NodeDone].at, last[grammar.PoolUpdated].at)
	begun := max(last[grammar.NodeTargeted].at, last[grammar.NodeReboot].at, last[grammar.PoolUpdating].at)
	sinceThen := finished > before.at
	if before.at == finished {
		sinceThen = begun > before.at
	}
	if seen && !otherConfig && (!sinceThen || s.at.Sub(before.at) <= sameStep) {
		return false
	}
	last[s.Step.Step] = s
	return true
}

func addStep(a *assembly, object Ref, s step) {
	config := cmp.Or(s.Config, "a new config")
	e := Entry{
		Time: s.at, Object: object, Node: s.Node, Reason: s.Step.Step,
		Origin: s.origin, Source: SourcePool, Derived: true, order: s.order,
	}
	status := True
	switch s.Step.Step {
	case grammar.PoolUpdating:
		e.Message = "The pool is updating to " + config
	case grammar.PoolUpdated:
		e.Message, status = "All nodes of the pool are at "+config, False
	case grammar.NodeTargeted:
		e.Message = "The node is targeted with " + config
	case grammar.NodeDrain:
		e.Message = "The node is draining for its update"
	case grammar.NodeReboot:
		e.Message = "The node is rebooting into " + config
	default:
		e.Message, status = "The node is done, at "+config, False
	}
	a.timeline.add(e, s.Step.Step)
	c := change{at: s.at, from: opposite(status), to: status, reason: s.Step.Step}
	if changes := a.history[series{object, Updating}]; len(changes) > 0 && changes[len(changes)-1].to == True && status == True {
		c.from = True // a later step of the same update
	} else if s.Step.Step == grammar.NodeDrain || s.Step.Step == grammar.NodeReboot {
		c.from = ""
	}
	a.history.record(object, Updating, c)
}
