package gather

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/prose"
)

// Incomplete is the rule gather-incomplete.
var Incomplete = &diagnose.Rule{
	ID:      "gather-incomplete",
	Summary: "The archive lacks data that conclusions depend on",
	LooksFor: "Missing kinds of object, logs or journals, operators without conditions, damage, and errors that the " +
		"collector logged. It is a warning where a must-gather lost data or lacks the cluster's own state, and info for " +
		"loose files and inspect output.",
	Ignores: []string{
		"Empty files, and what a must-gather never holds, such as users' namespaces and workers' journals.",
		"Errors that operators' messages carry into the collector's summary.",
		"Loose files and inspect output, which are partial on purpose, are info.",
	},
	Run: findMissingData,
}

type gap struct {
	what, weakens string
	missing       bool
	essential     bool
}

func gaps(p *diagnose.Pass) []gap {
	hasLog := func(keep func(*index.Log) bool) bool { return slices.ContainsFunc(p.Logs, keep) }
	return []gap{
		{"the ClusterVersion", "the state of an update is unknown, and install noise cannot be told from faults",
			p.Cluster.Object == nil, true},
		{"ClusterOperators", "nothing is known of the operators' health", len(p.Operators) == 0, true},
		{"nodes", "a node that is down would go unnoticed", len(p.Nodes) == 0, true},
		{"MachineConfigPools", "a stuck rollout would go unnoticed", len(p.Pools) == 0, false},
		{"MachineConfigs", "stale and missing configs cannot be found", len(p.Objects("MachineConfig")) == 0, false},
		{"pods", "crash loops and failed pulls cannot be found", len(p.Pods) == 0, false},
		{"events", "loops, flapping and earlier changes may be missed", len(p.Objects("Event")) == 0, false},
		{"Secrets", "certificates cannot be checked", len(p.Objects("Secret")) == 0, false},
		{
			"pod logs",
			"slow etcd, panics and the reasons for a blocked drain cannot be found",
			!hasLog(func(l *index.Log) bool { return l.Unit == "" }),
			false,
		},
		{"journals", "the kubelets' own errors cannot be seen", !hasLog(func(l *index.Log) bool { return l.Unit != "" }), false},
	}
}

func findMissingData(p *diagnose.Pass) {
	f := &diagnose.Finding{}
	// Loose files and inspect output are partial on purpose.
	gathered := p.Archives[0].MustGather
	missing := []string{}
	for _, g := range gaps(p) {
		if g.missing {
			missing = append(missing, g.what)
			f.Explain("Without %s, %s.", g.what, g.weakens)
			if g.essential && gathered {
				f.Severity = diagnose.Warning
			}
		}
	}
	for _, op := range p.Operators {
		if op.Conditions.Get("Available").State() == index.Unknown && !p.Installing {
			missing = append(missing, "the status of "+op.Short())
			f.Explain("%s does not say whether it is available, so it cannot be called healthy.", op.Short())
			f.CiteField(op.Object, p.Decode(op.Object).Get("metadata", "name"), "An operator of unknown health")
		}
	}
	if nodes := nodesWithoutLogs(p); len(nodes) > 0 {
		missing = append(missing, "the pod logs of "+prose.List(nodes))
		f.Explain("No pod on %s has a log, so the collector could not reach %s.", prose.List(nodes),
			prose.Pick(len(nodes), "its kubelet", "their kubelets"))
	}
	if lost := citeLosses(p, f); lost != "" {
		f.Severity, missing = diagnose.Warning, append(missing, lost)
	}
	if len(missing) == 0 {
		return
	}
	f.Title, f.Facts = "The archive lacks "+prose.List(missing), diagnose.Facts{"missing": missing}
	f.Explain("Where there is no finding about these, that does not mean that they are healthy.")
	f.Advise("Collect a whole must-gather: oc adm must-gather")
	p.Report(f)
}

func nodesWithoutLogs(p *diagnose.Pass) (names []string) {
	logged := map[string]bool{}
	for _, log := range p.Logs {
		if log.Unit == "" && log.Last != 0 {
			logged[strings.Join(log.Nodes, "")] = true
		}
	}
	running := map[string]int{}
	for _, pod := range p.Pods {
		running[pod.Node] += collect.Rank(pod.Phase == "Running")
	}
	for _, n := range p.Nodes {
		if len(logged) > 0 && !logged[n.Name] && running[n.Name] >= 3 {
			names = append(names, n.Name)
		}
	}
	return names
}

// citeLosses returns words for what was damaged or never collected, or "".
func citeLosses(p *diagnose.Pass, f *diagnose.Finding) (lost string) {
	for _, a := range p.Archives {
		for _, note := range a.GatherErrors {
			lost = "what the collector failed on"
			f.Add(diagnose.Evidence{Note: "The collector reports", Quote: note.Text, Origin: note.Origin})
		}
	}
	if lost != "" {
		f.Explain("The gather did not finish, so any part may be missing.")
	}
	if p.Damaged() {
		lost = "the damaged parts listed under problems"
		f.Explain("Whatever the damaged files held could not be judged.")
	}
	return lost
}
