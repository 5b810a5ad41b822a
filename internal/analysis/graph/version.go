package graph

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
)

func versionHealth(g *Graph, _ *index.Object) Health {
	if c := g.Index.Cluster.Conditions.Get("Failing"); c.Is(index.True) {
		h := g.clock.await(fromCondition(c, Failing))
		if !g.clock.lasted(c.Since, 15*time.Minute) {
			h.State = Progressing
		}
		h.Since = 0 // it stays Failing while the operators that it blames change
		return h
	}
	if c := g.Index.Cluster.Conditions.Get("Progressing"); c.Is(index.True) {
		h := fromCondition(c, Updating)
		h.State, h.Since = Progressing, 0
		return h
	}
	return Health{State: Healthy}
}

// versionNeeds counts only the operators that the cluster version names, where it names any.
func versionNeeds(n *needList) {
	message := n.Health(n.from).Message
	operators := n.all(configGroup, "ClusterOperator")
	for r := range n.alerts {
		if r.Kind == "ClusterOperator" && n.Object(r) == nil {
			operators = append(operators, r)
		}
	}
	slices.SortFunc(operators, index.Ref.Compare)
	for _, operator := range operators {
		edge := n.infer(operator, "waits for", Certain)
		edge.Named = strings.Contains(strings.ToLower(message), "operator") &&
			slices.Contains(errtext.Words(message), operator.Name)
		edge.Irrelevant = !edge.Named
	}
}
