package object

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// DependencyMissing is the rule dependency-missing.
var DependencyMissing = &diagnose.Rule{
	ID:      "dependency-missing",
	Summary: "Something that a failing object needs does not exist",
	LooksFor: "A need of a failed object that is absent from a List which was collected for its namespace, or that the " +
		"cluster itself says is not found: a Secret, ConfigMap, claim, storage class, service account, Service or catalog. " +
		"Also a Service that the audit log shows a person to have deleted, while the workload of its name runs without one.",
	Ignores: []string{
		"What was not collected.",
		"Optional references.",
		"The first 30 seconds.",
		"What only healthy objects refer to.",
	},
	Role:     diagnose.Role{Follows: diagnose.NoKind},
	Stage:    diagnose.General,
	Requires: []*diagnose.Rule{SharedError},
	Run:      findMissingDependencies,
}

func findMissingDependencies(p *diagnose.Pass) {
	g, reported := p.Graph, map[index.Ref]bool{}
	for _, r := range unclaimedRoots(p, p.Faults()) {
		if r.health(g).State != graph.Missing || len(r.paths) == 0 {
			continue
		}
		need := r.paths[0][len(r.paths[0])-1]
		user := graph.WorkloadOf(g, need.From)
		f := &diagnose.Finding{Severity: severityOf(p, []*root{r}), Undated: true, Text: g.Health(need.From).Message}
		f.About(r.ref)
		reported[r.ref] = true
		who := graph.Name(user)
		if user.Namespace != r.ref.Namespace {
			who = graph.FullName(user)
		}
		f.Title = prose.Capitalized(graph.FullName(r.ref)) + ", which " + who + " " + need.Why +
			", does not exist"
		if need.Why == "cannot reach" {
			f.Title = prose.Capitalized(who) + " cannot reach " + graph.FullName(r.ref) + ", which does not exist"
		}
		f.Facts = diagnose.Facts{"kind": r.ref.Kind, "name": r.ref.Name, "neededBy": user.Short()}
		if g.Health(r.ref).State == graph.Missing {
			f.Explain("It is missing from the list of its kind that was collected%s.", inNamespace(r.ref))
		} else {
			f.Explain("The cluster says that it is not found%s.", inNamespace(r.ref))
		}
		if others := namespacesWith(p, r.ref); len(others) > 0 {
			f.Explain("There is one of that name in namespace %s.", prose.List(others))
		}
		if h := g.Health(need.From); h.Message != "" && need.From.Group != "config.openshift.io" {
			f.Explain("%s %s: %s.", prose.Capitalized(graph.Name(need.From)), h.Phrase(), errtext.Deciding(h.Message))
		}
		if need.Origin.Line != g.OriginOf(need.From, nil).Line && need.Origin.File == g.OriginOf(need.From, nil).File {
			f.Add(graph.Evidence{Note: need.From.Short() + " " + need.Why, Quote: r.ref.Name, Origin: need.Origin})
		}
		for _, path := range r.paths {
			f.During(g.Health(path[len(path)-1].From).Since, 0)
		}
		f.Lookup = need.From
		citeSteps(p, f, []*root{r})
		f.Advise("Create it, or correct the reference to it: %s", shell.On(g.Index, "get", user)+" -o yaml")
		p.Report(f)
	}
	findDeletedServices(p, reported)
}

// findDeletedServices is for a Service whose callers are outside the archive, so that only the audit log tells of its loss.
func findDeletedServices(p *diagnose.Pass, reported map[index.Ref]bool) {
	g := p.Graph
	for _, e := range graph.LastWritesToAbsent(g) {
		r := e.Object
		if r.Kind != "Service" || e.Reason != "delete" || graph.InPlatform(r.Namespace) || g.Health(r).State != graph.Missing || reported[r] {
			continue
		}
		workload := graph.Namesake(g, r)
		if !slices.ContainsFunc(graph.PodsOf(g, workload), func(pod *index.Pod) bool { return pod.Ready && !graph.IsServed(g, pod.Ref) }) {
			continue
		}
		f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Possible, Time: e.End, Unseen: true}
		f.About(r)
		f.Title = prose.Capitalized(graph.FullName(r)) + " was deleted, and no other leads to " + graph.Name(workload)
		f.Facts = diagnose.Facts{"kind": r.Kind, "name": r.Name, "neededBy": workload.Short()}
		f.Explain("Its pods still run, and cannot be reached by that name.")
		f.Cite(e, "The audit log records")
		f.Advise("Create it again, or remove the workload too: %s", shell.On(g.Index, "get", workload))
		p.Report(f)
	}
}

// namespacesWith returns the namespaces that have an object of r's kind and name.
func namespacesWith(p *diagnose.Pass, r index.Ref) (namespaces []string) {
	for _, o := range p.Objects(r.Kind) {
		if o.Name == r.Name && o.Namespace != r.Namespace {
			namespaces = append(namespaces, o.Namespace)
		}
	}
	return namespaces
}
