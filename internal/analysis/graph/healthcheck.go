package graph

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/kube"
)

// remediationsIn returns the events of the last hours in which a MachineHealthCheck says that it deleted a Machine.
func remediationsIn(ix *index.Index) (events []*index.Entry) {
	all := ix.From(index.SourceEvent)
	for _, e := range all[index.FirstAt(all, ix.Horizon.Add(-3*time.Hour)):] {
		if e.Reason == "MachineDeleted" {
			events = append(events, e)
		}
	}
	return events
}

func healthCheckHealth(g *Graph, o *index.Object) Health {
	ofAnother := func(e *index.Entry) bool { return !strings.Contains(e.Message, "/"+o.Name+"/") }
	events := slices.DeleteFunc(slices.Clone(g.remediations()), ofAnother)
	isLate := func(e *index.Entry) bool { return !g.clock.lasted(e.End, time.Hour) }
	if len(events) < 3 || !slices.ContainsFunc(events, isLate) {
		return latentHealth(g, o)
	}
	h := fromEntry(events[0], KeepsReplacing).quoting(events[len(events)-1])
	h.State, h.Earliest = Failed, 0
	return h
}

// healthCheckNeeds adds, for a Machine, the health checks that may delete it.
func healthCheckNeeds(n *needList) {
	for _, check := range n.OfKind(machineGroup, "MachineHealthCheck", n.from.Namespace) {
		if kube.Selects(n.Value(check).Get("spec", "selector"), LabelsOf(n.Graph, n.from)) {
			n.infer(check, "is watched by", Certain).Irrelevant = n.Health(check).Problem != KeepsReplacing
		}
	}
}
