package diagnose

import (
	"cmp"
	"regexp"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var nodePressure = &Rule{
	ID:       "node-pressure",
	Summary:  "A node is short of disk, memory or process ids",
	LooksFor: "A pressure condition that is True, or within the last hour a SystemOOM or three evictions from one node.",
	Ignores:  "The NodeHasNoDiskPressure events and their kin that a kubelet sends when it starts, and older evictions.",
	run:      findNodePressure,
}

var lowResource = regexp.MustCompile(`low on resource: ([a-z-]+)|condition: \[(\w+)\]`)

func findNodePressure(p *pass) {
	for _, kind := range []struct{ condition, resource, evictedFor, look string }{
		{"DiskPressure", "disk space", "ephemeral-storage", "df -h /var"},
		{"MemoryPressure", "memory", "memory", "ps aux --sort -rss"},
		{"PIDPressure", "process ids", "pids", "ps -eo nlwp,cmd --sort -nlwp"},
	} {
		f := &Finding{Severity: Warning, Over: true, key: kind.condition}
		for _, n := range p.Nodes {
			if c := n.Conditions.Get(kind.condition); c.Is(index.True) {
				f.Over = false
				f.about(n.Ref)
				f.during(c.Since, 0)
				f.citeCondition(c, "%s has %s%s", n.Short(), c.Type, p.since(c.Since))
				if n.IsMaster() {
					f.Severity = Critical
				}
			}
		}
		for _, entries := range groupBy(p.recentShortages(kind.evictedFor, kind.condition), func(e *index.Entry) string { return e.Node }) {
			if e := entries[0]; len(entries) >= 3 || e.Reason == "SystemOOM" ||
				len(f.Subjects) > 0 && p.Node(e.Node) != nil && p.Node(e.Node).Conditions.Get(kind.condition).Is(index.True) {
				f.about(nodeRef(e.Node))
				f.during(e.Time, entries[len(entries)-1].End)
				f.cite(e, "%s on %s, the first of %d", e.Reason, e.Node, len(entries))
			}
		}
		nodes := f.names("Node")
		if len(nodes) == 0 {
			continue
		}
		f.Title = capitalized(subjectAnd(nodes, "node", "is", "are")) + " short of " + kind.resource
		if f.Over {
			f.Title = capitalized(subjectAnd(nodes, "node", "ran", "ran")) + " short of " + kind.resource
		}
		f.Facts = Facts{"nodes": nodes, "condition": kind.condition}
		f.explain("Under pressure, %s evicts or kills pods and takes no new ones.", prose.Pick(len(nodes), "the node", "a node"))
		f.advise("See what uses it: oc debug node/%s -- chroot /host %s", nodes[0], kind.look)
		p.report(f)
	}
}

func (p *pass) recentShortages(resource, condition string) []*index.Entry {
	fresh := func(e *index.Entry) bool { return e.Node != "" && !p.inInstall(e.End) && p.age(e.End) <= time.Hour }
	kills := p.entries(index.SourceEvent, func(e *index.Entry) bool { return e.Reason == "SystemOOM" && resource == "memory" && fresh(e) })
	return append(kills, p.entries(index.SourcePod, func(e *index.Entry) bool {
		if e.Reason != "Evicted" || !fresh(e) {
			return false
		}
		cause := cmp.Or(capture(lowResource, e.Message), "?")
		return cause == resource || cause == condition
	})...)
}
