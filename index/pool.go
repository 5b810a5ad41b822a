package index

import (
	"cmp"
	"slices"
	"strings"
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

func poolOfRendered(config string) string {
	rest, ok := strings.CutPrefix(config, "rendered-")
	if !ok {
		return ""
	}
	return rest[:max(strings.LastIndexByte(rest, '-'), 0)]
}

func readPools(a *assembly) {
	a.decodeAll("MachineConfigPool", func(o *Object, v *Value) {
		spec, status := v.Get("spec"), v.Get("status")
		p := &Pool{
			Object: o, Paused: spec.Bool("paused"), selector: spec.Get("nodeSelector"),
			CurrentConfig: status.Text("configuration", "name"), DesiredConfig: spec.Text("configuration", "name"),
			MachineCount: status.Int("machineCount"), UpdatedMachineCount: status.Int("updatedMachineCount"),
			DegradedMachineCount: status.Int("degradedMachineCount"), Conditions: readConditions(a, SourcePool, o, v, poolSeverity),
		}
		for _, source := range slices.Concat(status.Each("configuration", "source"), spec.Each("configuration", "source")) {
			p.Sources = append(p.Sources, source.Text("name"))
		}
		slices.Sort(p.Sources)
		p.Sources = slices.Compact(p.Sources)
		if !o.past {
			a.ix.Pools = append(a.ix.Pools, p)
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
func poolFor(ix *Index, n *Node, labels *Value) string {
	var name string
	for _, p := range ix.Pools {
		if selects(p.selector, labels) && (name == "" || name == "worker" || p.Name == "master") {
			name = p.Name
		}
	}
	if labels.Text("kubernetes.io/os") == "windows" {
		return ""
	}
	return cmp.Or(name, poolOfRendered(n.DesiredConfig), poolOfRendered(n.CurrentConfig))
}

// Updated counts the nodes that have the pool's config. The pool's own count, which lags, stands in where nodes were not collected.
func (p *Pool) Updated() (count int) {
	if len(p.Nodes) != p.MachineCount || p.DesiredConfig == "" {
		return p.UpdatedMachineCount
	}
	for _, n := range p.Nodes {
		if n.CurrentConfig == p.DesiredConfig && !n.IsUpdating() {
			count++
		}
	}
	return count
}
