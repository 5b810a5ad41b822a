package diagnose

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// Examined counts what a diagnosis had to go by.
type Examined struct {
	Operators, Nodes, Pools, Pods, Others, Events, Logs, Alerts int
}

// IsLittle reports whether so little has a state that finding no fault in it says nothing of the cluster.
func (e Examined) IsLittle() bool {
	const enough = 3
	return e.Operators+e.Nodes+e.Pools+e.Pods+min(e.Events, 1)+min(e.Logs, 1)+min(e.Alerts, 1) < enough
}

func examinedIn(ix *index.Index) Examined {
	e := Examined{
		Operators: len(ix.Operators), Nodes: len(ix.Nodes), Pools: len(ix.Pools), Pods: len(ix.Pods),
		Events: ix.EventCount, Logs: len(ix.Logs), Alerts: len(ix.Alerts),
	}
	for _, kind := range ix.StateKinds() {
		e.Others += len(ix.OfKind(kind))
	}
	e.Others -= e.Operators + e.Nodes + e.Pools + e.Pods
	return e
}

// stillSettling returns the topmost objects that are on their way.
func stillSettling(g *graph.Graph) (refs []index.Ref) {
	for _, r := range g.Settling() {
		refs = append(refs, graph.WorkloadOf(g, r))
	}
	slices.SortFunc(refs, index.Ref.Compare)
	return slices.Compact(refs)
}
