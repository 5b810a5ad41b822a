package diagnose

import (
	"cmp"

	"inquest/internal/prose"
)

var configDrift = &Rule{
	ID:      "config-drift",
	Summary: "A node's files differ from its MachineConfig",
	LooksFor: "A degraded node that reports an unexpected on-disk state. The path comes from the report or the daemon's log; " +
		"the file's content, which the log prints next, is never quoted.",
	Ignores: "The drift monitor starting and stopping, and a mismatch in an old log once the node is Done.",
	run:     findConfigDrift,
}

func findConfigDrift(p *pass) {
	failures := p.failuresOf(driftFailure)
	paths, logged := map[string]string{}, map[string]Evidence{}
	for _, failure := range failures {
		paths[failure.node] = capture(fileMismatch, failure.text)
		if paths[failure.node] != "" {
			continue
		}
		for line := range p.lines(0, daemonOf(failure.node), "mismatch for file") {
			paths[failure.node] = capture(fileMismatch, line.Payload)
			logged[failure.node] = Evidence{Note: "The daemon on " + failure.node + " names the file", Quote: line.Message(), Origin: line.Origin()}
		}
	}
	for _, group := range groupBy(failures, func(f nodeFailure) string { return paths[f.node] }) {
		f := p.fromFailures(group)
		nodes, path := f.names("Node"), paths[group[0].node]
		for _, node := range nodes {
			if e, ok := logged[node]; ok {
				f.add(e)
			}
		}
		f.Title = withCause(capitalized(subjectAnd(nodes, "node", "has drifted from its config", "have drifted from their config")),
			cmp.Or(path, gist(group[0].text)))
		f.Facts = Facts{"nodes": nodes, "path": path}
		f.explain("%s on %s was changed outside the machine config operator, which will not update the pool until it matches again.",
			cmp.Or(path, "Something"), prose.List(nodes))
		if says(group[0].text, "kernel argument") {
			f.advise("Compare the kernel's arguments with the rendered config's: oc debug node/%s -- chroot /host rpm-ostree kargs", nodes[0])
		} else if path == "" {
			f.advise("The archive does not name a file. The daemon's log does: %s", daemonLogCommand(nodes[0]))
		} else {
			f.advise("Find out who changed it, and whether the change is wanted: oc debug node/%s -- chroot /host stat %s", nodes[0], path)
		}
		f.advise("Restore it to what the rendered config holds. A change that should stay belongs in a MachineConfig.")
		p.report(f)
	}
}
