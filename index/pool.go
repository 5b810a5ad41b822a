package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index/internal/grammar"
)

// A Pool is a MachineConfigPool.
type Pool struct {
	*Object
	Paused bool
	// CurrentConfig is what all nodes last reached, and DesiredConfig the target.
	CurrentConfig, DesiredConfig string
	// Sources names the MachineConfigs that either was rendered from.
	Sources []string

	MachineCount, UpdatedMachineCount, DegradedMachineCount int

	Nodes      []*Node
	Conditions Conditions

	selector *Value
}

// Pool returns the pool of a name, or nil.
func (ix *Index) Pool(name string) *Pool {
	return findNamed(ix.Pools, name, func(p *Pool) string { return p.Name })
}

// PoolsOf returns the names of the pools that r is, is a node of, or is a MachineConfig of.
func (ix *Index) PoolsOf(r Ref) (names []string) {
	switch r.Kind {
	case "MachineConfigPool":
		return []string{r.Name}
	case "Node", "MachineConfigNode":
		if n := ix.Node(r.Name); n != nil && n.Pool != "" {
			return []string{n.Pool}
		}
	case "MachineConfig":
		if pool := poolOfRendered(r.Name); pool != "" {
			return []string{pool}
		}
		for _, p := range ix.Pools {
			if slices.Contains(p.Sources, r.Name) {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

func poolOfRendered(config string) string {
	rest, ok := strings.CutPrefix(config, "rendered-")
	if !ok {
		return ""
	}
	return rest[:max(strings.LastIndexByte(rest, '-'), 0)]
}

func (l *loader) readPools() {
	l.decodeAll("MachineConfigPool", func(o *Object, v *Value) {
		spec, status := v.Get("spec"), v.Get("status")
		p := &Pool{
			Object: o, Paused: spec.Bool("paused"), selector: spec.Get("nodeSelector"),
			CurrentConfig: status.Text("configuration", "name"), DesiredConfig: spec.Text("configuration", "name"),
			MachineCount: status.Int("machineCount"), UpdatedMachineCount: status.Int("updatedMachineCount"),
			DegradedMachineCount: status.Int("degradedMachineCount"), Conditions: l.readConditions(SourcePool, o, v, poolSeverity),
		}
		for _, source := range slices.Concat(status.Each("configuration", "source"), spec.Each("configuration", "source")) {
			p.Sources = append(p.Sources, source.Text("name"))
		}
		slices.Sort(p.Sources)
		p.Sources = slices.Compact(p.Sources)
		if !o.Past {
			l.Pools = append(l.Pools, p)
		}
	})
}

func poolSeverity(condition, status string) Severity {
	if strings.HasSuffix(condition, "Degraded") && status == True {
		return Error
	}
	return Info
}

// selects applies a label selector. An empty one selects nothing, as for pools.
func selects(selector, labels *Value) bool {
	exact, expressions := selector.Each("matchLabels"), selector.Each("matchExpressions")
	for _, want := range exact {
		if got := labels.Get(want.Key()); got == nil || got.Text() != want.Text() {
			return false
		}
	}
	for _, e := range expressions {
		got, operator := labels.Get(e.Text("key")), e.Text("operator")
		holds := got != nil && (strings.Contains(operator, "Exist") ||
			slices.ContainsFunc(e.Each("values"), func(v *Value) bool { return v.Text() == got.Text() }))
		if holds != (operator == "In" || operator == "Exists") {
			return false
		}
	}
	return len(exact)+len(expressions) > 0
}

// poolFor follows the controller: master wins, then a custom pool, then worker.
func (l *loader) poolFor(n *Node, labels *Value) string {
	var name string
	for _, p := range l.Pools {
		if selects(p.selector, labels) && (name == "" || name == "worker" || p.Name == "master") {
			name = p.Name
		}
	}
	if labels.Text("kubernetes.io/os") == "windows" {
		return ""
	}
	return cmp.Or(name, poolOfRendered(n.DesiredConfig), poolOfRendered(n.CurrentConfig))
}

// A step is a record of a rollout's progress, from an event or a log line.
type step struct {
	grammar.Step
	at     Time
	origin Origin
	order  int64
}

// sameStep is how far apart the controller, the daemon and an event may record one step.
const sameStep = 2 * time.Minute

func (l *loader) addPoolEntries(events []event, steps []step) {
	for _, o := range l.Objects("MachineConfig") {
		e := Entry{Time: o.Created, Object: o.Ref, Reason: "Created", Message: "MachineConfig " + o.Name + " was created", Origin: o.Origin, Source: SourcePool}
		if pool := poolOfRendered(o.Name); pool != "" {
			e.Reason, e.Message = "Rendered", o.Name+" was rendered for pool "+pool
		}
		l.add(e)
	}
	for _, e := range events {
		s, ok := grammar.ParseEventStep(e.Reason, e.Message)
		if e.Object.Kind == "Node" {
			s.Node = e.Object.Name
		}
		if times, _ := e.occurrences(); ok {
			for _, at := range times {
				steps = append(steps, step{s, at, e.Origin, e.order + 1})
			}
		}
	}
	slices.SortFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order), a.origin.compare(b.origin))
	})
	last := map[Ref]map[string]step{}
	for _, s := range steps {
		object := RefTo("Node", "", s.Node)
		if s.Step.Step == grammar.PoolUpdating || s.Step.Step == grammar.PoolUpdated {
			object = RefTo("MachineConfigPool", "", s.Pool)
		}
		if last[object] == nil {
			last[object] = map[string]step{}
		}
		if object.Name != "" && isNewStep(s, last[object]) {
			l.addStep(object, s)
		}
	}
	l.recordRollouts()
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

func (l *loader) addStep(object Ref, s step) {
	config := cmp.Or(s.Config, "a new config")
	e := Entry{Time: s.at, Object: object, Node: s.Node, Reason: s.Step.Step, Origin: s.origin, Source: SourcePool, Derived: true, order: s.order}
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
	l.add(e, s.Step.Step)
	c := change{at: s.at, from: opposite(status), to: status, reason: s.Step.Step}
	if changes := l.changes[series{object, Updating}]; len(changes) > 0 && changes[len(changes)-1].to == True && status == True {
		c.from = True // a later step of the same update
	} else if s.Step.Step == grammar.NodeDrain || s.Step.Step == grammar.NodeReboot {
		c.from = ""
	}
	l.record(object, Updating, c)
}

// recordRollouts ends each node's steps with the state in its annotations, which have no time of their own.
func (l *loader) recordRollouts() {
	for _, n := range l.Nodes {
		if n.State == "" {
			continue
		}
		if n.State == "Degraded" || n.State == "Unreconcilable" {
			l.record(n.Ref, ConfigDegraded, change{at: l.Now, to: True, reason: n.State, current: true})
		}
		c := change{at: l.Now, to: False, reason: n.State, current: true}
		if n.IsUpdating() {
			c.to = True
		}
		if changes := l.changes[series{n.Ref, Updating}]; len(changes) > 0 && changes[len(changes)-1].to == c.to {
			changes[len(changes)-1].current = true
		} else {
			l.record(n.Ref, Updating, c)
		}
	}
}
