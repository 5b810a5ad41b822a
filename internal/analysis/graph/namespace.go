package graph

import (
	"inquest/index"
)

// namespaceHealth ignores events, as operators hang theirs on a namespace.
func namespaceHealth(g *Graph, o *index.Object) Health {
	h, troubled := troubledHealth(g, o)
	if !troubled {
		return Health{State: Healthy}
	}
	h.Problem = NamespaceTerminating
	return h
}

// namespaceNeeds is for a namespace that is being deleted: every API must answer, and all that is in it must go.
func namespaceNeeds(n *needList) {
	if n.Health(n.from).State < Progressing {
		return
	}
	for _, failed := range n.Failed() {
		if failed.Kind == "APIService" {
			n.infer(failed, "cannot be emptied without", Certain)
		} else if failed.Namespace == n.from.Name && n.Value(failed).Text("metadata", "deletionTimestamp") != "" {
			n.infer(failed, "still holds", Certain)
		}
	}
}
