package diagnose

import "inquest/internal/prose"

var nodeUpdateFailed = &Rule{
	ID:       "node-update-failed",
	Summary:  "A node could not apply its new config or OS",
	LooksFor: "Degraded or Unreconcilable nodes, other than by a drain, drift or a missing config. Nodes with one error are one finding.",
	Ignores:  "Nodes that are Working on an update.",
	run:      findFailedNodeUpdates,
}

func findFailedNodeUpdates(p *pass) {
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
