package node

import (
	"cmp"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Pressure is the rule node-pressure.
var Pressure = &diagnose.Rule{
	ID:      "node-pressure",
	Summary: "A node is short of disk, memory or process ids",
	LooksFor: "A pressure condition that is True, or within the last hour a SystemOOM or three evictions from one " +
		"node. It is critical on a master, or on over a third of the nodes.",
	Ignores: []string{
		"The NodeHasNoDiskPressure events and their kin that a kubelet sends when it starts.",
		"Evictions and kills over an hour before the gather.",
		"One or two evictions.",
		"The first 10 minutes of pressure during an install.",
	},
	Role:   diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("Node")},
	Blames: diagnose.Blame("Node", "", 0.6, "it runs low"),
	Run:    findNodePressure,
}

var lowResource = match.MustCompile(`low on resource: ([a-z-]+)|condition: \[(\w+)\]`)

// A shortage is one resource that a node can run out of.
type shortage struct {
	condition, resource string
	evictedFor          string // its name in an eviction's message
	command             string // shows what uses it
}

var shortages = []shortage{
	{condition: "DiskPressure", resource: "disk space", evictedFor: "ephemeral-storage", command: "df -h /var"},
	{condition: "MemoryPressure", resource: "memory", evictedFor: "memory", command: "ps aux --sort -rss"},
	{condition: "PIDPressure", resource: "process ids", evictedFor: "pids", command: "ps -eo nlwp,cmd --sort -nlwp"},
}

func findNodePressure(p *diagnose.Pass) {
	for _, kind := range shortages {
		f := &diagnose.Finding{Severity: diagnose.Warning, Over: true, Key: kind.condition}
		for _, n := range p.Nodes {
			c := n.Conditions.Get(kind.condition)
			if !c.Is(index.True) || facts.Settling(p, c.Since) {
				continue
			}
			f.Over = false
			f.About(n.Ref)
			f.During(c.Since, 0)
			f.CiteCondition(c, "%s has %s%s", n.Short(), c.Type, p.Since(c.Since))
			if n.IsMaster() || isLargeShare(len(f.Subjects), len(p.Nodes)) {
				f.Severity = diagnose.Critical
			}
		}
		recent := recentShortages(p, kind.evictedFor, kind.condition)
		for _, entries := range collect.GroupBy(recent, func(e *index.Entry) string { return e.Node }) {
			e := entries[0]
			if len(entries) >= 3 || e.Reason == "SystemOOM" || f.IsAbout(facts.NodeRef(e.Node)) {
				f.About(facts.NodeRef(e.Node))
				f.During(e.Time, entries[len(entries)-1].End)
				f.Cite(e, "%s on %s, the first of %d", e.Reason, e.Node, len(entries))
			}
		}
		nodes := f.Names("Node")
		if len(nodes) == 0 {
			continue
		}
		subject := prose.Subject(nodes, "node", "is", "are")
		if f.Over {
			subject = prose.Subject(nodes, "node", "ran", "ran")
		}
		f.Title = prose.Capitalized(subject) + " short of " + kind.resource
		f.Facts = diagnose.Facts{"nodes": nodes, "condition": kind.condition}
		f.Explain("Under pressure, %s evicts or kills pods and takes no new ones.",
			prose.Pick(len(nodes), "the node", "a node"))
		blameConsumer(p, f, nodes[0], kind)
		f.Advise("See what uses it: %s", shell.Command("oc debug node/%s -- chroot /host ", nodes[0])+kind.command)
		p.Report(f)
	}
}

func recentShortages(p *diagnose.Pass, resource, condition string) []*index.Entry {
	fresh := func(e *index.Entry) bool { return e.Node != "" && !p.InInstall(e.End) && p.Quiet(e.End) <= time.Hour }
	kills := p.EntriesWhere(
		index.SourceEvent,
		func(e *index.Entry) bool { return e.Reason == "SystemOOM" && resource == "memory" && fresh(e) },
	)
	return append(kills, p.EntriesWhere(index.SourcePod, func(e *index.Entry) bool {
		if e.Reason != "Evicted" || !fresh(e) {
			return false
		}
		cause := cmp.Or(message.Capture(lowResource, e.Message), "?")
		return cause == resource || cause == condition
	})...)
}
