package graph

import (
	"slices"

	"inquest/index"
)

// lacksStatus reports whether nothing has yet said how an object is doing. One that is only data, and has
// neither spec nor status, is well by being there, as is one that is judged by what it names.
func lacksStatus(g *Graph, o *index.Object) bool {
	switch o.Kind {
	case "Secret", "ConfigMap", "Service", "MachineConfig", "Lease", "CSINode", "CronJob":
		return false
	case "ClusterOperator":
		operator := g.Index.Operator(o.Name)
		return operator != nil && !operator.Conditions.Get("Available").Is(index.True) && !operator.Conditions.Get("Disabled").Is(index.True)
	case "Pod": // there are too many to decode each
		if pod := g.Index.Pod(o.Ref); pod != nil && pod.Phase != "" {
			return false
		}
	case "ClusterVersion", "MachineConfigPool":
		return len(g.Value(o.Ref).Each("status", "conditions")) == 0
	}
	v := g.Value(o.Ref)
	return o.Group != configGroup && v.Get("spec") != nil && saysNothing(v.Get("status"))
}

func saysNothing(v *index.Value) bool {
	return v.Text() == "" && !slices.ContainsFunc(v.Each(), func(part *index.Value) bool { return !saysNothing(part) })
}
