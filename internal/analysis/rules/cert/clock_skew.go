package cert

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// ClockSkew is the rule clock-skew.
var ClockSkew = &diagnose.Rule{
	ID:      "clock-skew",
	Summary: "Nodes disagree about the time",
	LooksFor: "Certificates rejected because the current time is before their start, or 10 clock drift warnings from " +
		"etcd, still going on at the gather.",
	Ignores: []string{
		"Fewer than 10 drift warnings.",
		"Drift reported while etcd is overloaded.",
		"Fewer than 5 rejections, or rejections over less than a minute.",
		"Messages that ended over 15 minutes before the gather.",
		"An operator's first 10 minutes of it during an install.",
	},
	Requires: []*diagnose.Rule{etcd.Slow},
	Role:     diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("ClusterOperator"), Follows: diagnose.NoKind},
	Blames:   diagnose.Blame("Node", "", 1, "its clock is off"),
	Run:      findClockSkew,
}

func findClockSkew(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning}
	early := func(text string) bool {
		return message.HasAny(text, "current time") && message.HasAny(text, " is before ")
	}
	for _, c := range facts.UnhealthyConditions(p, " is before ") {
		if early(c.Message) && !facts.Settling(p, c.Since) {
			f.About(c.Operator.Ref)
			f.During(c.Since, 0)
			facts.CiteUnhealthy(f, c, " is before ")
		}
	}
	// One rejection is enough where a pod fails on it.
	for _, r := range p.Graph.Failed() {
		for _, said := range p.Graph.Errors(r) {
			if pod := p.Pod(r); pod != nil && early(said.Text) {
				f.About(facts.NodeRef(pod.Node))
				f.During(p.Graph.Health(r).Since, 0)
				f.Affects = append(f.Affects, r)
				f.Add(graph.Evidence{Note: r.Short() + " fails on it, on " + pod.Node, Quote: said.Text, Origin: said.Origin})
			}
		}
	}
	rejections := slices.DeleteFunc(p.CurrentWith(" is before "), func(e *index.Entry) bool { return !early(e.Message) })
	drifts := p.CurrentWith("high clock drift", "clock difference against peer")
	if t := facts.TallyOf(rejections); len(f.Subjects) == 0 && (t.Count < 5 || t.Length() < time.Minute) {
		rejections = nil
	}
	if facts.TallyOf(drifts).Count < 10 || len(p.Found(etcd.Slow)) > 0 {
		drifts = nil
	}
	for _, e := range facts.MostFrequentFirst(slices.Concat(rejections, drifts)) {
		f.About(facts.NodeRef(e.Node))
		f.During(e.Time, 0)
		f.Cite(e, "%s reports", e.Object.Short())
	}
	if len(f.Evidence) == 0 {
		return
	}
	f.Title = "Clocks differ between nodes"
	if nodes := f.Names("Node"); len(nodes) > 0 {
		f.Title += ", as seen from " + prose.List(nodes)
	}
	f.Explain("A node whose clock is behind rejects new certificates as not yet valid. The messages do not say which " +
		"clock is right.")
	f.Advise("Compare this on each node: %s",
		shell.Command("oc debug node/%s -- chroot /host chronyc tracking", cmp.Or(append(f.Names("Node"), "NODE")...)))
	facts.BlameFirst(f, "Node")
	p.Report(f)
}
