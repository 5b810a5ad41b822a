// Package object holds the rules that need to know no fault: they reason from the graph of needs.
package object

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
)

// A root is a failed or missing object whose own needs are met, and that no finding accounts for.
type root struct {
	ref index.Ref
	// paths lead to it from the failed objects above it.
	paths []graph.Path
}

// unclaimedRoots walks down from every failed object.
func unclaimedRoots(p *diagnose.Pass, faults *diagnose.Faults) []*root {
	g := p.Graph
	var roots []*root
	byRef := map[index.Ref]*root{}
	add := func(r index.Ref, path graph.Path) {
		if byRef[r] == nil {
			byRef[r] = &root{ref: r}
			roots = append(roots, byRef[r])
		}
		if path != nil {
			byRef[r].paths = append(byRef[r].paths, path)
		}
	}
	for _, failed := range g.Failed() {
		paths := graph.Roots(g, failed)
		if len(paths) == 0 {
			add(failed, nil)
		}
		for _, path := range paths {
			add(path[len(path)-1].To, path)
		}
	}
	for _, r := range g.Settling() {
		if len(g.Blockers(r)) == 0 && !slices.ContainsFunc(g.Owned(r), func(part index.Ref) bool { return g.Health(part).State >= graph.Progressing }) {
			add(r, nil)
		}
	}
	excused := facts.Excused(p)
	return slices.DeleteFunc(roots, func(r *root) bool {
		if g.Object(r.ref) == nil && r.health(g).State != graph.Missing {
			return true // only an alert tells of it
		}
		// What is expected stays so, unless something else fails for it.
		needed := slices.ContainsFunc(r.paths, func(path graph.Path) bool { return !ownsItsWay(path) })
		return excused[r.ref] && !needed || len(faults.Breaking(r.ref)) > 0 ||
			faults.Behind(r.ref, graph.LatestStart(g, r.ref), "") != nil ||
			onlyRepeats(g, faults, r)
	})
}

func ownsItsWay(path graph.Path) bool {
	return !slices.ContainsFunc(path, func(edge graph.Edge) bool { return edge.Why != "owns" })
}

// onlyRepeats reports whether a root says no more than the finding above it: it is an operator's own resource, or a
// count of pods.
func onlyRepeats(g *graph.Graph, faults *diagnose.Faults, r *root) bool {
	h := r.health(g)
	silent := graph.IsWorkload(r.ref) && h.Problem != graph.CannotCreatePods && r.ref.Kind != "Job"
	if !silent && !graph.IsOperatorResource(r.ref) && r.ref.Kind != "APIService" && r.ref.Kind != "MachineConfigPool" {
		return false
	}
	return slices.ContainsFunc(r.paths, func(path graph.Path) bool {
		return path[0].From.Kind == "ClusterOperator" && len(faults.Breaking(path[0].From)) > 0
	})
}

func (r *root) health(g *graph.Graph) graph.Health {
	for _, path := range r.paths {
		if h := g.HealthAt(path[len(path)-1]); h.State.Broken() {
			return h
		}
	}
	return g.Health(r.ref)
}

// citeSteps adds the objects on the way down to the roots as evidence, and says what is held up.
func citeSteps(p *diagnose.Pass, f *diagnose.Finding, roots []*root) {
	var paths []graph.Path
	for _, r := range roots {
		paths = append(paths, r.paths...)
	}
	step := map[index.Ref]bool{}
	for _, path := range paths {
		for _, r := range path.Refs()[1:] {
			step[r] = true
		}
	}
	var held []string
	cited, named := map[index.Ref]bool{}, map[index.Ref]bool{}
	for _, path := range paths {
		top := graph.WorkloadOf(p.Graph, path[0].From)
		if !step[top] && !named[top] && top.Group != "config.openshift.io" && top != graph.WorkloadOf(p.Graph, roots[0].ref) {
			held, named[top] = append(held, graph.Name(top)), true
		}
		for _, edge := range slices.Backward(path) {
			if !cited[edge.From] && edge.From.Kind != "ClusterOperator" && edge.From.Kind != "ClusterVersion" {
				f.CiteHealth(p, edge.From)
			}
			cited[edge.From] = true
		}
	}
	if len(held) > 0 {
		f.Explain("It holds up %s.", prose.List(held))
	}
}

// severityOf is critical where a part of the platform that cannot be done without has no pod left.
func severityOf(p *diagnose.Pass, roots []*root) diagnose.Severity {
	for _, r := range roots {
		refs := []index.Ref{r.ref}
		for _, path := range r.paths {
			refs = append(refs, path[0].From)
		}
		if slices.ContainsFunc(refs, func(ref index.Ref) bool { return leavesPlatformDown(p, ref) }) {
			return diagnose.Critical
		}
	}
	return diagnose.Warning
}

func leavesPlatformDown(p *diagnose.Pass, r index.Ref) bool {
	workload, operator := graph.WorkloadOf(p.Graph, r), p.OperatorOf(r)
	if operator == "" || slices.Contains(facts.OptionalOperators, operator) || workload.Group != "apps" {
		return false
	}
	if pods := graph.PodsOf(p.Graph, workload); len(pods) > 0 {
		return !slices.ContainsFunc(pods, func(pod *index.Pod) bool { return pod.Ready })
	}
	_, ready := graph.Replicas(p.Graph, workload)
	return ready == 0
}

func inNamespace(r index.Ref) string {
	if r.Namespace == "" {
		return ""
	}
	return " in " + r.Namespace
}
