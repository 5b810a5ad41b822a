package node

import (
	"cmp"
	"regexp"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/prose"
)

// Pressure is the rule node-pressure.
var Pressure = &diagnose.Rule{
	ID:       "node-pressure",
	Summary:  "A node is short of disk, memory or process ids",
	LooksFor: "A pressure condition that is True, or within the last hour a SystemOOM or three evictions from one node.",
	Ignores: []string{
		"The NodeHasNoDiskPressure events and their kin that a kubelet sends when it starts.",
		"Evictions and kills over an hour before the gather.",
		"One or two evictions.",
		"The first 10 minutes of pressure during an install.",
	},
	Run: findNodePressure,
}

var lowResource = regexp.MustCompile(`low on resource: ([a-z-]+)|condition: \[(\w+)\]`)

func findNodePressure(p *diagnose.Pass) {
	for _, kind := range []struct{ condition, resource, evictedFor, look string }{
		{"DiskPressure", "disk space", "ephemeral-storage", "df -h /var"},
		{"MemoryPressure", "memory", "memory", "ps aux --sort -rss"},
		{"PIDPressure", "process ids", "pids", "ps -eo nlwp,cmd --sort -nlwp"},
	} {
		f := &diagnose.Finding{Severity: diagnose.Warning, Over: true, Key: kind.condition}
		for _, n := range p.Nodes {
			if c := n.Conditions.Get(kind.condition); c.Is(index.True) {
				f.Over = false
				f.About(n.Ref)
				f.During(c.Since, 0)
				f.CiteCondition(c, "%s has %s%s", n.Short(), c.Type, p.Since(c.Since))
				if n.IsMaster() {
					f.Severity = diagnose.Critical
				}
			}
		}
		for _, entries := range collect.GroupBy(recentShortages(p, kind.evictedFor, kind.condition), func(e *index.Entry) string { return e.Node }) {
			if e := entries[0]; len(entries) >= 3 || e.Reason == "SystemOOM" ||
				len(f.Subjects) > 0 && p.Node(e.Node) != nil && p.Node(e.Node).Conditions.Get(kind.condition).Is(index.True) {
				f.About(facts.NodeRef(e.Node))
				f.During(e.Time, entries[len(entries)-1].End)
				f.Cite(e, "%s on %s, the first of %d", e.Reason, e.Node, len(entries))
			}
		}
		nodes := f.Names("Node")
		if len(nodes) == 0 {
			continue
		}
		f.Title = prose.Capitalized(prose.Subject(nodes, "node", "is", "are")) + " short of " + kind.resource
		if f.Over {
			f.Title = prose.Capitalized(prose.Subject(nodes, "node", "ran", "ran")) + " short of " + kind.resource
		}
		f.Facts = diagnose.Facts{"nodes": nodes, "condition": kind.condition}
		f.Explain("Under pressure, %s evicts or kills pods and takes no new ones.",
			prose.Pick(len(nodes), "the node", "a node"))
		f.Advise("See what uses it: oc debug node/%s -- chroot /host %s", nodes[0], kind.look)
		p.Report(f)
	}
}

func recentShortages(p *diagnose.Pass, resource, condition string) []*index.Entry {
	fresh := func(e *index.Entry) bool { return e.Node != "" && !p.InInstall(e.End) && p.Age(e.End) <= time.Hour }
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
