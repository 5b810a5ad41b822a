package graph

import (
	"maps"
	"slices"

	"inquest/index"
)

// findTroubled looks only at the objects that show a sign of trouble without being read.
func findTroubled(g *Graph) map[State][]index.Ref {
	suspects := map[index.Ref]bool{}
	suspect := func(refs ...index.Ref) {
		for _, r := range refs {
			suspects[r] = true
		}
	}
	suspect(slices.Collect(maps.Keys(g.troubles))...)
	suspect(slices.Collect(maps.Keys(g.alerts))...)
	for r, warnings := range g.warnings() {
		if slices.ContainsFunc(warnings, func(e *index.Entry) bool { return g.Index.Ongoing(e.End) }) {
			suspect(r)
		}
	}
	running := map[index.Ref]bool{}
	for _, pod := range g.Index.Pods {
		owners := g.Index.OwnersOf(pod.Ref)
		if g.Health(pod.Ref).State >= Progressing {
			suspect(pod.Ref)
			suspect(owners...)
		}
		for _, owner := range owners {
			running[owner] = running[owner] || pod.Ready
		}
	}
	for _, objects := range g.kinds {
		for _, o := range objects {
			if r := o.Ref; isReadAlways(r) || r.Group == "apps" && r.Kind != "ReplicaSet" && !running[r] {
				suspect(r)
			}
		}
	}
	troubled := map[State][]index.Ref{}
	sorted := slices.SortedFunc(maps.Keys(suspects), index.Ref.Compare)
	g.ReadAhead(slices.DeleteFunc(slices.Clone(sorted), func(r index.Ref) bool { return r.Kind == "Pod" && g.Health(r).State < Progressing }))
	for _, r := range sorted {
		if h := g.Health(r); h.State >= Progressing && !h.Latent {
			troubled[h.State] = append(troubled[h.State], r)
		}
	}
	return troubled
}

// isReadAlways is true of the objects whose faults may leave no trace in a status or an event.
func isReadAlways(r index.Ref) bool {
	switch r.Kind {
	case "Node",
		"ClusterOperator",
		"ClusterVersion",
		"MachineConfigPool",
		"Machine",
		"MachineHealthCheck",
		"Subscription",
		"Route",
		"StatefulSet":
		return true
	case "Service", "Deployment", "DaemonSet", "DeploymentConfig", "Job":
		return !InPlatform(r.Namespace)
	}
	return false
}

// findBlockers keeps the broken needs that began in time. Where the object's own error names some of them, those are
// the ones.
func findBlockers(g *Graph, r index.Ref) []Edge {
	var all, named []Edge
	since := LatestStart(g, r)
	for _, edge := range g.Needs(r) {
		h := g.HealthAt(edge)
		if edge.Irrelevant || !h.State.Broken() || !InOrder(h.Earliest, since) {
			continue
		}
		all = append(all, edge)
		if edge.Named {
			named = append(named, edge)
		}
	}
	if len(named) > 0 && r.Kind == "ClusterOperator" {
		return named
	}
	return all
}

// LatestStart is when the newest of an object's failures began. An operator that was degraded for days may have
// become unavailable just now.
func LatestStart(g *Graph, r index.Ref) index.Time {
	since := g.Health(r).Since
	if operator := g.Index.Operator(r.Name); r.Kind == "ClusterOperator" && operator != nil {
		for _, c := range failingConditions(operator) {
			since = max(since, c.Since)
		}
	}
	for _, e := range g.troubles[r] {
		if since != 0 {
			since = max(since, e.Time)
		}
	}
	return since
}

// Roots follows an object's blockers to those that have none, and returns the shortest path to each.
// For an object that is a root itself, it returns none.
func Roots(g *Graph, from index.Ref) []Path {
	var roots []Path
	var deepest Path
	seen := map[index.Ref]bool{from: true}
	for queue := []Path{nil}; len(queue) > 0; queue = queue[1:] {
		path, at := queue[0], from
		if len(path) > 0 {
			at, deepest = path[len(path)-1].To, path
		}
		blockers := g.Blockers(at)
		if len(blockers) == 0 && len(path) > 0 {
			roots = append(roots, path)
		}
		for _, edge := range blockers {
			if !seen[edge.To] {
				seen[edge.To], queue = true, append(queue, path.Extend(edge))
			}
		}
	}
	if len(roots) == 0 && len(deepest) > 0 {
		return breakCircle(g, from, deepest)
	}
	return roots
}

// breakCircle is for objects that wait for each other. The one that failed first is taken for the root.
func breakCircle(g *Graph, from index.Ref, path Path) []Path {
	refs := path.Refs()
	back := g.Blockers(refs[len(refs)-1])[0].To
	first := max(slices.Index(refs, back), 0)
	for i := first + 1; i < len(refs); i++ {
		a, b := g.Health(refs[i]).Since, g.Health(refs[first]).Since
		if a < b || a == b && refs[i].Compare(refs[first]) < 0 {
			first = i
		}
	}
	if refs[first] == from {
		return nil
	}
	return []Path{path[:first]}
}

// possibleDependants returns the objects that may need r, so that not every object has to be read.
func possibleDependants(g *Graph, r index.Ref) []index.Ref {
	possible := map[index.Ref]bool{}
	for _, failed := range g.Failed() {
		possible[failed] = true
	}
	if o := g.Object(r); o != nil && o.Owner != nil {
		possible[*o.Owner] = true
	}
	for _, pod := range g.podsOn[r.Name] {
		possible[pod.Ref] = true
	}
	for key := range g.kinds {
		switch key.Kind {
		case "ConfigMap", "Secret", "CustomResourceDefinition", "APIRequestCount", "Template", "ImageStream":
			continue
		case "PersistentVolumeClaim", "Subscription", "IngressController":
			for _, from := range g.all(key.Group, key.Kind) {
				possible[from] = true
			}
		}
		for _, from := range slices.Concat(g.OfKind(key.Group, key.Kind, ""), g.OfKind(key.Group, key.Kind, r.Namespace)) {
			possible[from] = true
		}
	}
	return slices.SortedFunc(maps.Keys(possible), index.Ref.Compare)
}
