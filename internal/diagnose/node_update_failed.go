package diagnose

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var nodeUpdateFailed = &Rule{
	ID:      "node-update-failed",
	Summary: "A node could not apply its new config or OS",
	LooksFor: "Degraded or Unreconcilable nodes, other than by a drain, drift or a missing config. Nodes with one error are one finding. " +
		"Also a ready node that has been at one update for 3 hours without reporting an error.",
	Ignores: "Nodes that have been Working on an update for less than that.",
	run:     findFailedNodeUpdates,
}

func findFailedNodeUpdates(p *pass) {
	findUnfinishedNodes(p)
	for _, group := range groupBy(p.failuresOf(updateFailure), func(f nodeFailure) string { return patternOf(gist(f.text)) }) {
		f := p.fromFailures(group)
		nodes := f.names("Node")
		f.Title = withCause(capitalized(subjectAnd(nodes, "node", "failed to update", "failed to update")), gist(group[0].text))
		f.Facts = Facts{"nodes": nodes}
		f.explain("The pool cannot go on while %s %s degraded.", prose.List(nodes), prose.Pick(len(nodes), "is", "are"))
		switch {
		case says(f.text, "can't reconcile"):
			f.explain("The change is of a kind that can never be applied to a running node.")
			f.advise("Undo the MachineConfig that makes the change: oc get mc --sort-by=.metadata.creationTimestamp")
		case says(f.text, "osimageurl"):
			f.explain("The node booted another OS than it should have, which usually follows an earlier failure.")
			for line := range p.lines(0, daemonOf(nodes[0]), "failed to update OS", "Marking Degraded") {
				f.citeLine(line, "The daemon's first error")
				break
			}
			f.advise("See what is staged and booted: oc debug node/%s -- chroot /host rpm-ostree status", nodes[0])
		}
		f.advise("Read the daemon's log from its first error: %s", daemonLogCommand(nodes[0]))
		p.report(f)
	}
}

// findUnfinishedNodes finds the nodes whose daemon neither gets on nor complains.
func findUnfinishedNodes(p *pass) {
	f := &Finding{Severity: Warning, Confidence: Likely, key: "unfinished"}
	for _, n := range p.Nodes {
		failed := slices.ContainsFunc(p.nodeFailures(), func(failure nodeFailure) bool { return failure.node == n.Name })
		if !n.IsUpdating() || isDown(n) || failed || p.covered(n.Ref, poolFaults) {
			continue
		}
		steps := p.stepsOf(n)
		first := slices.IndexFunc(steps, func(e *index.Entry) bool { return strings.HasSuffix(e.Message, n.DesiredConfig) })
		if first < 0 || !p.lasted(steps[len(steps)-1].Time, 3*time.Hour) || steps[len(steps)-1].Reason == "Done" {
			continue
		}
		f.about(n.Ref, poolRef(n.Pool))
		f.during(steps[first].Time, 0)
		f.quote(steps[first], n.DesiredConfig, "At %s, %s began to move to", steps[first].Time, n.Short())
		f.citeField(n.Object, p.annotation(n.Object, "currentConfig"), "It is still at")
	}
	nodes := f.names("Node")
	if len(nodes) == 0 {
		return
	}
	f.Title = capitalized(subjectAnd(nodes, "node", "has", "have")) + " been updating" + p.since(f.Time) + ", without an error"
	f.Facts = Facts{"nodes": nodes}
	f.explain("The pool waits for %s, and no condition says so. The daemon may be hung, or not running.", prose.List(nodes))
	f.advise("See where it stopped: %s", daemonLogCommand(nodes[0]))
	p.report(f)
}
