package pool

import (
	"cmp"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// ConfigDrift is the rule config-drift.
var ConfigDrift = &diagnose.Rule{
	ID:      "config-drift",
	Summary: "A node's files differ from its MachineConfig",
	LooksFor: "A degraded node that reports an unexpected on-disk state. The path comes from the report or the " +
		"daemon's log; the file's content, which the log prints next, is never quoted.",
	Ignores: []string{
		"A mismatch in an old log once the node is Done.",
		"A mismatch of the OS image, which is node-update-failed.",
	},
	Reads:  []string{facts.MCONamespace},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool"), Follows: diagnose.NoKind},
	Blames: diagnose.Blame("Node", "", 1, "a file on it was changed"),
	Run:    findConfigDrift,
}

func findConfigDrift(p *diagnose.Pass) {
	failures := failuresOf(p, driftFailure)
	paths, logged := map[string]string{}, map[string]graph.Evidence{}
	for _, failure := range failures {
		paths[failure.node] = message.Capture(message.FileMismatch, failure.text)
		if paths[failure.node] != "" {
			continue
		}
		for line := range p.Lines(0, daemonOf(failure.node), "mismatch for file") {
			paths[failure.node] = message.Capture(message.FileMismatch, line.Payload)
			logged[failure.node] = graph.Evidence{
				Note:   "The daemon on " + failure.node + " names the file",
				Quote:  line.Message(),
				Origin: line.Origin(),
			}
		}
	}
	for _, group := range collect.GroupBy(failures, func(f nodeFailure) string { return paths[f.node] }) {
		f := fromFailures(p, group)
		nodes, path := f.Names("Node"), paths[group[0].node]
		for _, node := range nodes {
			if e, ok := logged[node]; ok {
				f.Add(e)
			}
		}
		f.Title = prose.WithCause(prose.Capitalized(prose.Subject(nodes, "node", "has drifted from its config",
			"have drifted from their config")),
			cmp.Or(path, errtext.Deciding(group[0].text)))
		f.Facts = diagnose.Facts{"nodes": nodes, "path": path}
		f.Explain("%s on %s was changed outside the machine config operator, which will not update the pool until it "+
			"matches again.",
			cmp.Or(path, "Something"), prose.List(nodes))
		if message.HasAny(group[0].text, "kernel argument") {
			f.Advise("Compare the kernel's arguments with the rendered config's: %s",
				shell.Command("oc debug node/%s -- chroot /host rpm-ostree kargs", nodes[0]))
		} else if path == "" {
			f.Advise("The archive does not name a file. The daemon's log does: %s", daemonLogCommand(nodes[0]))
		} else {
			f.Advise("Find out who changed it, and whether the change is wanted: %s",
				shell.Command("oc debug node/%s -- chroot /host stat %s", nodes[0], path))
		}
		f.Advise("Restore it to what the rendered config holds. A change that should stay belongs in a MachineConfig.")
		p.Report(f)
	}
}
