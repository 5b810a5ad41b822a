package casefile

import (
	"context"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// A Neighbour is an edge of the graph, and the health of the object at its far end.
type Neighbour struct {
	graph.Edge
	Object index.Ref
	Health graph.Health
}

// Why is an object's health, the way down to its cause, and its place in the graph.
type Why struct {
	Object index.Ref
	Health graph.Health
	// Paths lead down to the roots of its failure. There is none where it is a root itself, or has not failed.
	Paths [][]Neighbour
	// Verdict has the culprit of its chain or, where no finding tells of it, of its first root.
	cause.Verdict
	// Root is the finding that the Verdict is of, or nil.
	Root *diagnose.Finding
	// Findings are those about the object or its roots, and their causes.
	Findings []*diagnose.Finding
	// Needs and Dependants have the least healthy first.
	Needs, Dependants []Neighbour
	Writers           []Writer
}

// WithGraph calls use with the case's graph, which is for one goroutine at a time.
func (c *Case) WithGraph(use func(*graph.Graph)) {
	c.graphMu.Lock()
	defer c.graphMu.Unlock()
	if c.graph == nil {
		c.graph = c.newGraph()
	}
	use(c.graph)
}

// Health says how an object is doing.
func (c *Case) Health(r index.Ref) (h graph.Health) {
	c.WithGraph(func(g *graph.Graph) { h = g.Health(r) })
	return h
}

// Neighbours returns what an object needs and what needs it, the least healthy first.
func (c *Case) Neighbours(r index.Ref) (needs, dependants []Neighbour) {
	c.WithGraph(func(g *graph.Graph) {
		for _, edge := range g.Needs(r) {
			needs = append(needs, Neighbour{Edge: edge, Object: edge.To, Health: g.HealthAt(edge)})
		}
		for _, edge := range g.Dependants(r) {
			dependants = append(dependants, Neighbour{Edge: edge, Object: edge.From, Health: g.Health(edge.From)})
		}
	})
	isWell := c.Health(r).State < graph.Progressing
	rank := func(n Neighbour) int {
		if n.Health.Latent && isWell { // it harms nobody
			return int(graph.Healthy) - 1
		}
		return int(n.Health.State)
	}
	worstFirst := func(a, b Neighbour) int { return rank(b) - rank(a) }
	slices.SortStableFunc(needs, worstFirst)
	slices.SortStableFunc(dependants, worstFirst)
	return needs, dependants
}

// Why follows an object's needs down to its cause.
func (c *Case) Why(ctx context.Context, r index.Ref) Why {
	why := Why{Object: r, Writers: c.Writers(r)}
	why.Needs, why.Dependants = c.Neighbours(r)
	ends := []index.Ref{r}
	c.WithGraph(func(g *graph.Graph) {
		if why.Health = g.Health(r); why.Health.State < graph.Progressing {
			return
		}
		paths := graph.Roots(g, r)
		for _, path := range paths {
			var steps []Neighbour
			for _, edge := range path {
				steps = append(steps, Neighbour{Edge: edge, Object: edge.To, Health: g.HealthAt(edge)})
			}
			why.Paths, ends = append(why.Paths, steps), append(ends, path[len(path)-1].To)
		}
	})
	findings := c.Diagnose(ctx).Findings
	c.followFindings(&why, findings)
	concerned := map[*diagnose.Finding]bool{}
	for _, f := range findings {
		if f.Severity > diagnose.Info && slices.ContainsFunc(ends, f.Concerns) {
			for _, related := range append(f.Ancestors(), f) {
				concerned[related] = true
			}
		}
	}
	for _, f := range findings {
		if concerned[f] {
			why.Findings = append(why.Findings, f)
		}
	}
	if len(why.Findings) > 0 {
		root := why.Findings[0]
		why.Root = root
		why.Verdict = cause.Verdict{Culprit: root.Culprit, Rivals: root.Rivals, Confidence: root.Confidence, Error: root.Error}
	} else if why.Health.State >= graph.Progressing {
		c.WithGraph(func(g *graph.Graph) {
			root := ends[min(len(ends)-1, 1)]
			why.Verdict = cause.New(g).Investigate([]cause.Symptom{{Object: root, Since: g.Health(root).Since}})
		})
	}
	return why
}

// followFindings takes each path on to what a rule has found at fault, though that shows no failure itself.
func (c *Case) followFindings(why *Why, findings []*diagnose.Finding) {
	if len(why.Paths) == 0 && why.Health.State >= graph.Progressing {
		if steps := c.stepsBelow(why.Object, findings); len(steps) > 0 {
			why.Paths = [][]Neighbour{steps}
		}
		return
	}
	for i, path := range why.Paths {
		why.Paths[i] = append(path, c.stepsBelow(path[len(path)-1].Object, findings)...)
	}
}

func (c *Case) stepsBelow(r index.Ref, findings []*diagnose.Finding) (steps []Neighbour) {
	at := slices.IndexFunc(findings, func(f *diagnose.Finding) bool {
		return len(f.Causes) > 0 && len(f.Causes[0].Edges) > 0 && f.Causes[0].Edges[0].From == r
	})
	if at < 0 {
		return nil
	}
	for f := findings[at]; len(f.Causes) > 0 && len(f.Causes[0].Edges) > 0 && f.Causes[0].Edges[0].From == r; f = f.Causes[0].Finding {
		cause := f.Causes[0]
		for _, edge := range cause.Edges {
			r = edge.To
			steps = append(steps, Neighbour{Edge: edge, Object: r, Health: c.Health(r)})
		}
		if last := &steps[len(steps)-1].Health; last.State < graph.Progressing {
			*last = graph.Health{State: graph.Failed, Problem: graph.AtFault, Message: cause.Title, Origin: last.Origin}
		}
	}
	return steps
}

// FindObject resolves KIND/NAME. Without a namespace, the name must be in only one.
// An object that the archive lacks is found where it can be told to be missing, or where entries tell of it.
func (c *Case) FindObject(kindAndName, namespace string) (index.Ref, error) {
	kindName, name, ok := strings.Cut(kindAndName, "/")
	if !ok || name == "" {
		return index.Ref{}, Invalidf("%q is not KIND/NAME, such as co/ingress or deploy/web", kindAndName)
	}
	kind, err := FindKind(c.Index, kindName)
	if err != nil {
		return index.Ref{}, err
	}
	if !kind.Namespaced {
		namespace = ""
	}
	var found []index.Ref
	var namespaces, names []string
	for _, o := range c.OfKind(kind) {
		if namespace != "" && o.Namespace != namespace {
			continue
		}
		if names = append(names, o.Name); o.Name == name {
			found, namespaces = append(found, o.Ref), append(namespaces, o.Namespace)
		}
	}
	r := kind.Ref(namespace, name)
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return r, Invalidf("%s is in %s; choose one with -n", r.Short(), prose.List(namespaces))
	case len(c.EntriesOf(r)) > 0:
		return r, nil
	}
	if _, dependants := c.Neighbours(r); len(dependants) > 0 {
		return r, nil
	}
	if near := match.Closest(name, names); near != "" {
		return r, NotFoundf("the archive has no %s; did you mean %s?", r, near)
	}
	return r, NotFoundf("the archive has no %s", r)
}
