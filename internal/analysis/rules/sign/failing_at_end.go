// Package sign holds the rule that has the last word: no sign of failure at an archive's end goes without a finding.
package sign

import (
	"cmp"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// FailingAtEnd is the rule failing-at-end.
var FailingAtEnd = &diagnose.Rule{
	ID:      "failing-at-end",
	Summary: "Something is failing where the archive ends, and what would explain it was not collected",
	LooksFor: "What no other finding accounts for: an object that has failed, or that is amiss in files which do not say when " +
		"they were collected; a log that ends in a fatal line, or a journal with a late one, whose pod or node is not in the archive; " +
		"and failures in the events of objects that are not. It says what to collect. Events that have ended are info.",
	Ignores: []string{
		"What is known to have been amiss only briefly.",
		"A fatal line of a pod whose status is in the archive.",
		"A fatal line after which the log goes on.",
		"Events that ended over 15 minutes before the archive.",
	},
	Role:  diagnose.Role{Layer: diagnose.State},
	Stage: diagnose.Last,
	Run: func(p *diagnose.Pass) {
		findObjects(p)
		findFatalLines(p)
		findEvents(p)
	},
}

// underWay are the problems that are no failure.
var underWay = []graph.Problem{graph.InProgress, graph.Updating, graph.NotReconciled, graph.Alerting}

func findObjects(p *diagnose.Pass) {
	g, faults, excused := p.Graph, p.Faults(), facts.Excused(p)
	amiss := g.Failed()
	if !p.Dated { // then a state is at least as old as it seems, and patience proves nothing
		amiss, excused = slices.Concat(amiss, g.Settling()), map[index.Ref]bool{}
	}
	told := map[index.Ref]bool{}
	for _, f := range p.Findings() {
		for _, r := range slices.Concat(f.Subjects, f.Affects) {
			top := graph.WorkloadOf(g, r)
			told[top] = told[top] || f.Severity > diagnose.Info || f.IsFrom(operator.FalseAlarm) || excused[r]
		}
	}
	isTold := func(r index.Ref) bool {
		return told[graph.WorkloadOf(g, r)] || faults.Behind(r, 0, "") != nil || told[facts.OperatorRef(p.OperatorOf(r))]
	}
	var left []index.Ref
	for _, r := range amiss {
		hasAilingPart := slices.ContainsFunc(
			g.Owned(r),
			func(part index.Ref) bool { return g.Health(part).State >= graph.Progressing && !g.Health(part).Latent },
		)
		if g.Object(r) != nil && !slices.Contains(underWay, g.Health(r).Problem) && !isTold(r) && !hasAilingPart && len(g.Blockers(r)) == 0 {
			left = append(left, r)
		}
	}
	type key struct {
		top     index.Ref
		problem graph.Problem
	}
	for _, alike := range collect.GroupBy(left, func(r index.Ref) key { return key{graph.WorkloadOf(g, r), g.Health(r).Problem} }) {
		p.Report(describeObjects(p, alike))
	}
}

func describeObjects(p *diagnose.Pass, refs []index.Ref) *diagnose.Finding {
	first, h := refs[0], p.Graph.Health(refs[0])
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Time: h.Since, Text: h.Message, Harmless: true}
	f.Title = prose.WithCause(prose.Capitalized(graph.FullName(first))+" "+h.Phrase(), errtext.Deciding(h.Message))
	f.Facts = diagnose.Facts{"sign": "state"}
	for _, r := range refs {
		f.About(r)
		f.CiteHealth(p, r)
	}
	if h.State == graph.Failed {
		f.Explain("Nothing in the archive says why.")
	} else {
		f.Confidence = graph.Possible
		f.Explain("Nothing says when the files were collected, so it may have lasted, or may be about to pass.")
	}
	f.Advise("%s", whatToCollect(first.Namespace))
	return f
}

func whatToCollect(namespace string) string {
	if namespace == "" {
		return "Collect the cluster's state: oc adm must-gather"
	}
	return "Collect its namespace: " + shell.Command("oc adm inspect %s", "ns/"+namespace)
}

// findEvents reports the failures of objects that only events tell of. Insights gives each event to its namespace.
func findEvents(p *diagnose.Pass) {
	const most = 5
	cited := map[*index.Entry]bool{}
	for _, f := range p.Findings() {
		for _, e := range f.Evidence {
			cited[e.Entry] = true
		}
	}
	failures := p.EntriesWhere(index.SourceEvent, func(e *index.Entry) bool {
		return e.Severity > index.Info && !e.Derived && !isCollected(p, e.Object) && !e.Routine() && errtext.TellsOfFailure(e.Message)
	})
	groups := collect.GroupBy(failures, func(e *index.Entry) [2]string { return [2]string{scopeOf(e.Object), e.Reason} })
	groups = slices.DeleteFunc(groups, func(alike []*index.Entry) bool {
		return slices.ContainsFunc(alike, func(e *index.Entry) bool { return cited[e] })
	})
	// A failure with a known meaning goes before one that comes often.
	known, tallies := map[*index.Entry]bool{}, map[*index.Entry]facts.Tally{} // by the first of a group
	for _, alike := range groups {
		known[alike[0]], tallies[alike[0]] = len(cause.HintsFor(alike[len(alike)-1].Message)) > 0, facts.TallyOf(alike)
	}
	slices.SortStableFunc(groups, func(a, b []*index.Entry) int {
		x, y := tallies[a[0]], tallies[b[0]]
		return cmp.Or(collect.Rank(known[b[0]])-collect.Rank(known[a[0]]), collect.Rank(p.Ongoing(y.To))-collect.Rank(p.Ongoing(x.To)), y.Count-x.Count)
	})
	faulty := slices.ContainsFunc(p.Findings(), func(f *diagnose.Finding) bool { return f.Severity > diagnose.Info })
	for _, alike := range groups[:min(len(groups), most)] {
		t, last := tallies[alike[0]], alike[len(alike)-1]
		f := &diagnose.Finding{
			Confidence: graph.Possible,
			Time:       t.From,
			End:        t.To,
			Over:       p.Quiet(t.To) > index.Recent,
			Text:       last.Message,
			Key:        last.Reason,
			Harmless:   true,
		}
		if !f.Over && !p.InInstall(t.To) && (known[alike[0]] || !faulty && (t.Count >= 3 || !p.Dated)) {
			f.Severity = diagnose.Warning
		}
		f.Role = &diagnose.Role{Layer: diagnose.Symptom}
		f.Title = prose.WithCause(cmp.Or(last.Reason, "A failure")+" in "+cmp.Or(scopeOf(last.Object), "the cluster"), errtext.Deciding(last.Message))
		f.Facts = diagnose.Facts{"sign": "event"}
		f.Explain("Events tell of it %s, and the archive lacks what they are about.", prose.Count(t.Count, "time"))
		for _, e := range slices.Backward(alike) {
			f.About(e.Object)
			f.Cite(e, "On %s", e.Object.Short())
		}
		f.Advise("%s", whatToCollect(scopeOf(last.Object)))
		p.Report(f)
	}
}

func scopeOf(r index.Ref) string {
	if r.Kind == "Namespace" {
		return r.Name
	}
	return r.Namespace
}

// isCollected reports whether the archive would show the state of r, if r still existed.
func isCollected(p *diagnose.Pass, r index.Ref) bool {
	return slices.ContainsFunc(p.Archives, func(a *index.Archive) bool { return a.MustGather && len(p.Pods) > 0 }) || p.Object(r) != nil ||
		r.Kind == "Install" || len(p.Graph.OfKind(r.Group, r.Kind, r.Namespace)) > 0 && r.Kind != "Namespace" || p.Graph.Health(r).State == graph.Missing
}
