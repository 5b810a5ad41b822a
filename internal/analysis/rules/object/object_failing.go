package object

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// Failing is the rule object-failing.
var Failing = &diagnose.Rule{
	ID:      "object-failing",
	Summary: "An object of any kind is failing, and no other rule says why",
	LooksFor: "The deepest failed object on each path of needs, read from its conditions, phase, error fields, " +
		"finalizers and current warnings. It works out why where it can. Objects that fail alike are one finding. A " +
		"user's own top-level " +
		"workload that fails for another fault is reported as its symptom.",
	Ignores: []string{
		"The first 10 minutes, unless the failure is final or cannot pass by itself.",
		"The first 30 seconds of a user's object whose culprit is shown to be in its way.",
		"The first 30 minutes during an update.",
		"Everything during the install.",
		"History: a failed Job or run that a later one has replaced, and what is scaled to zero.",
		"What was switched off on purpose.",
		"A Service without pods, unless something needs it or it nearly selects a workload's.",
		"A claim that only waits for its first pod.",
	},
	Stage:    diagnose.General,
	Requires: []*diagnose.Rule{SharedError, DependencyMissing},
	Run:      findFailingObjects,
}

// An explained root has its error, and its culprit where it has a likely one.
type explained struct {
	*root
	cause   string
	culprit index.Ref
}

// A groupKey is what the roots of one finding share.
type groupKey struct {
	culprit, workload index.Ref
	problem, cause    string
}

func findFailingObjects(p *diagnose.Pass) {
	g, faults := p.Graph, p.Faults()
	var all []explained
	reported := map[index.Ref]bool{}
	for _, r := range unclaimedRoots(p, faults) {
		if state := r.health(g).State; state == graph.Failed || state == graph.Progressing && cannotSettle(p, r.ref) {
			all = append(all, explain(p, r))
			reported[r.ref] = true
			// A Deployment would say nothing that its ReplicaSet has not.
			if workload := graph.WorkloadOf(g, r.ref); r.ref.Kind == "ReplicaSet" &&
				g.Health(workload).Problem == graph.CannotCreatePods {
				reported[workload] = true
			}
		}
	}
	// A Service that misses its pods' port has no status to show it.
	for _, service := range p.Objects("Service") {
		if r := service.Ref; !graph.InPlatform(r.Namespace) && g.Health(r).State == graph.Healthy && p.Investigator.MissesItsPods(r) &&
			len(faults.Breaking(r)) == 0 {
			p.Report(describeMissedPods(p, service))
		}
	}
	for _, alike := range collect.GroupBy(all, func(e explained) groupKey { return groupKeyOf(g, e) }) {
		p.Report(describeRoots(p, alike))
	}
	for _, r := range g.Failed() {
		if isUsersOwn(p, r) && !reported[r] && len(faults.Breaking(r)) == 0 && hasReportedCause(g, faults, reported, r) {
			p.Report(describeSymptom(p, r))
		}
	}
}

func explain(p *diagnose.Pass, r *root) explained {
	v := p.Verdict(r.ref)
	e := explained{root: r, cause: errtext.Deciding(cmp.Or(v.Error.Text, r.health(p.Graph).Message))}
	if v.Culprit != nil && v.Confidence != graph.Possible {
		e.culprit = v.Culprit.Object
	}
	return e
}

// cannotSettle reports whether an object that is still on its way has something in that way which will not pass.
func cannotSettle(p *diagnose.Pass, r index.Ref) bool {
	h := p.Graph.Health(r)
	if p.Rolling() || !p.Lasted(h.Since, 30*time.Second) || graph.InPlatform(r.Namespace) || r.Namespace == "" && r.Kind != "Namespace" {
		return false
	}
	v, pod := p.Verdict(r), p.Pod(r)
	if v.Convicts() || v.Culprit != nil && p.Lasted(h.Since, time.Minute) && v.Culprit.Has(cause.Violates) {
		return true
	}
	if pod == nil {
		return false
	}
	// A slow start looks alike, but logs no error all the while, has something to say, and took the pods before it as long.
	fails := slices.ContainsFunc(graph.LoggedErrors(p.Graph, pod), func(e graph.LoggedError) bool { return e.Lasting })
	idle := h.Problem == graph.PodNotReady && isIdle(p, pod)
	if v.Culprit == nil {
		return (fails || idle) && p.Lasted(h.Since, 2*time.Minute)
	}
	c := graph.FailingContainer(pod)
	diedOfIt := c != nil && c.Last.ExitCode != 0 && v.Culprit.IsPointedAt()
	return h.Problem == graph.PodNoImage || fails || idle || diedOfIt || isLate(p, pod)
}

// isIdle reports whether the container that keeps a pod from being ready has logged nothing for long, and has no startup probe to allow for that.
func isIdle(p *diagnose.Pass, pod *index.Pod) bool {
	c := graph.FailingContainer(pod)
	return c != nil && kube.Find(p.Graph.Value(pod.Ref).Get("spec", "containers"), "name", c.Name).Get("startupProbe") == nil &&
		graph.LastWordsOf(p.Graph, pod, c.Name).Quiet >= 90*time.Second
}

// isLate reports whether a pod has taken three times as long as another of its workload took to become ready.
func isLate(p *diagnose.Pass, pod *index.Pod) bool {
	return slices.ContainsFunc(graph.PodsOf(p.Graph, graph.WorkloadOf(p.Graph, pod.Ref)), func(other *index.Pod) bool {
		return other.Ready && p.Lasted(pod.Created, 3*other.ReadyChanged.Sub(other.Created))
	})
}

func groupKeyOf(g *graph.Graph, e explained) groupKey {
	health := e.health(g)
	if e.culprit.Name != "" {
		return groupKey{culprit: e.culprit}
	}
	key := groupKey{
		problem:  health.Phrase(),
		cause:    index.PatternOf(e.cause),
		workload: index.Ref{Kind: e.ref.Kind, Namespace: e.ref.Namespace},
	}
	if e.ref.Kind == "Pod" || graph.IsWorkload(e.ref) && health.Problem != graph.CannotCreatePods || e.cause == "" {
		key.workload = graph.WorkloadOf(g, e.ref)
	}
	return key
}

func describeRoots(p *diagnose.Pass, alike []explained) *diagnose.Finding {
	g, first := p.Graph, alike[0]
	h := first.health(g)
	f := &diagnose.Finding{Undated: true, Key: h.Phrase()}
	f.Facts = diagnose.Facts{"kind": first.ref.Kind, "problem": h.Phrase(), "reason": h.Reason}
	var roots []*root
	var tops []index.Ref
	for _, e := range alike {
		roots = append(roots, e.root)
		f.About(e.ref)
		f.During(e.health(g).Since, 0)
		f.Undated = f.Undated && e.health(g).Earliest == 0
		if top := graph.WorkloadOf(g, e.ref); len(tops) < 1000 {
			tops = collect.AppendNew(tops, top)
		}
		f.CiteHealth(p, e.ref)
	}
	f.Time = cmp.Or(f.Time, g.Created(first.ref))
	f.Severity = severityOf(p, roots)
	for _, said := range g.Errors(first.ref) {
		f.Text += said.Text + "\n"
	}
	f.Title = prose.WithCause(prose.Capitalized(subjectOf(g, first.ref, tops))+" "+h.Phrase(), first.cause)
	f.Explain("%s%s %s.", prose.Capitalized(graph.Name(first.ref)), inNamespace(first.ref), h.Phrase())
	if since := p.Since(h.Since); since != "" && h.Since.Sub(f.Time) > time.Minute && len(roots) > 1 {
		f.Explain("It has been so%s, and the first like it%s.", since, p.Since(f.Time))
	} else if since != "" {
		f.Explain("It has been so%s.", since)
	}
	if whole := errtext.Whole(h.Message); whole != "" && !strings.Contains(f.Title, whole) {
		f.Explain("It reports%s: %s.", prose.InBrackets(h.Reason), whole)
	}
	citeSteps(p, f, roots)
	f.Advise("See its status and events: %s", shell.On(g.Index, "describe", first.ref))
	return f
}

func describeMissedPods(p *diagnose.Pass, service *index.Object) *diagnose.Finding {
	h := graph.Health{Problem: graph.ServiceNoPort}
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Title: graph.FullName(service.Ref) + " " + h.Phrase()}
	f.Facts = diagnose.Facts{"kind": service.Kind, "problem": h.Phrase(), "reason": ""}
	f.About(service.Ref)
	f.Explain("Its pods are ready, but listen elsewhere.")
	f.CiteField(service, p.Graph.Value(service.Ref).Get("metadata", "name"), "The Service")
	f.Advise("Compare its ports with its pods': %s", shell.On(p.Index, "describe", service.Ref))
	return f
}

// subjectOf words what a title is about, in the singular, as a Problem is.
func subjectOf(g *graph.Graph, first index.Ref, tops []index.Ref) string {
	name := graph.FullName(tops[0])
	switch {
	case len(tops[0].Name) > 50 && tops[0].Namespace != "": // a hash
		name = "a " + tops[0].Kind + " in " + tops[0].Namespace
	case first.Kind == "Pod" && tops[0] != first:
		name = "a pod of " + name
	case first.Kind == "Job" && tops[0] != first && g.Health(first).Problem != graph.CannotCreatePods:
		name = "a Job of " + name
	}
	if len(tops) > 1 {
		name += ", like " + prose.Count(len(tops)-1, "other") + ","
	}
	return name
}

// isUsersOwn reports whether r is a workload, or a Subscription, that a user made and nothing owns.
func isUsersOwn(p *diagnose.Pass, r index.Ref) bool {
	o := p.Graph.Object(r)
	if o == nil || r.Kind != "Subscription" && (graph.InPlatform(r.Namespace) || p.OperatorOf(r) != "") {
		return false
	}
	return r.Kind == "Subscription" || graph.IsWorkload(r) && graph.WorkloadOf(p.Graph, r) == r
}

func hasReportedCause(g *graph.Graph, faults *diagnose.Faults, reported map[index.Ref]bool, r index.Ref) bool {
	return faults.Behind(r, graph.LatestStart(g, r), "") != nil ||
		slices.ContainsFunc(graph.Roots(g, r), func(path graph.Path) bool { return reported[path[len(path)-1].To] })
}

func describeSymptom(p *diagnose.Pass, r index.Ref) *diagnose.Finding {
	h := p.Graph.Health(r)
	// It breaks nothing, so that the linker looks through it to what fails below.
	role := &diagnose.Role{Layer: diagnose.Symptom, Breaks: diagnose.NoKind, Follows: diagnose.Kinds(r.Kind)}
	f := &diagnose.Finding{Severity: diagnose.Warning, Role: role, Time: h.Since}
	f.Facts = diagnose.Facts{"kind": r.Kind, "problem": h.Phrase(), "reason": h.Reason}
	f.About(r)
	for _, path := range graph.Roots(p.Graph, r) {
		if f.Time == 0 {
			f.Time = p.Graph.Health(path[len(path)-1].To).Since
		}
	}
	f.Title = graph.Name(r) + inNamespace(r) + " " + h.Phrase()
	f.Explain("It fails for what it needs, and recovers with that.")
	f.CiteHealth(p, r)
	f.Advise("See the path down to its cause: %s", shell.Command("inquest why ARCHIVE %s", r))
	return f
}
