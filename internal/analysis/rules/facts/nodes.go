package facts

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// HasReadyWorker reports whether a node that takes workloads is ready. In a compact cluster the masters do.
func HasReadyWorker(p *diagnose.Pass) bool {
	return slices.ContainsFunc(p.Nodes, func(n *index.Node) bool {
		return (slices.Contains(n.Roles, "worker") || !RunsEtcd(n)) && !IsDown(n)
	})
}

// RunsEtcd reports whether n is a master or an arbiter.
func RunsEtcd(n *index.Node) bool { return n.IsMaster() || slices.Contains(n.Roles, "arbiter") }

// MCOPrefix starts the annotations and labels of the machine config operator.
const MCOPrefix = "machineconfiguration.openshift.io/"

// MCOAnnotation returns an annotation of the machine config operator, by its name without the prefix.
func MCOAnnotation(p *diagnose.Pass, o *index.Object, name string) *index.Value {
	return p.Annotations(o).Get(MCOPrefix + name)
}

// IsDown reports whether n has a Ready condition that is not True.
func IsDown(n *index.Node) bool {
	ready := n.Conditions.Get("Ready")
	return ready != nil && !ready.Is(index.True)
}

// StepsOf returns the steps of a node's updates, in time order.
func StepsOf(p *diagnose.Pass, n *index.Node) []*index.Entry { return poolEntries(p)[n.Ref] }

var poolEntries = diagnose.Shared(func(p *diagnose.Pass) map[index.Ref][]*index.Entry {
	entries := map[index.Ref][]*index.Entry{}
	for _, e := range p.From(index.SourcePool) {
		entries[e.Object] = append(entries[e.Object], e)
	}
	return entries
})

// ReadySince returns when a node's Ready condition last changed, or 0.
func ReadySince(p *diagnose.Pass, n *index.Node) index.Time {
	if n == nil || n.Conditions.Get("Ready") == nil {
		return 0
	}
	return n.Conditions.Get("Ready").Since
}
