package gather

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/install"
	"inquest/internal/base/prose"
)

// Incomplete is the rule gather-incomplete.
var Incomplete = &diagnose.Rule{
	ID:      "gather-incomplete",
	Summary: "The archive lacks data that conclusions depend on",
	LooksFor: "Missing kinds of object, logs or journals, operators without conditions, damage, and errors that the " +
		"collector logged. It is a warning where a must-gather lost data or lacks the cluster's own state, and info for " +
		"loose files and inspect output.",
	Ignores: []string{
		"Empty logs, and what a must-gather never holds, such as users' namespaces and workers' journals.",
		"Errors that operators' messages carry into the collector's summary.",
		"Loose files and inspect output, which are partial on purpose, are info.",
	},
	Requires: []*diagnose.Rule{install.Failed},
	Role:     diagnose.Role{Breaks: diagnose.NoKind},
	Run:      findMissingData,
}

type gap struct {
	what, weakens string
	missing       bool
	essential     bool
}

// Lacks names the parts of a must-gather that an archive does not have.
func Lacks(ix *index.Index) (parts []string) {
	for _, g := range gaps(ix) {
		if g.missing {
			parts = append(parts, g.what)
		}
	}
	return parts
}

func gaps(p *index.Index) []gap {
	isJournal := func(log *index.Log) bool { return log.Unit != "" }
	journals := len(p.Logs) - len(collect.Without(p.Logs, isJournal))
	// A hosted cluster's masters and machine configs belong to the cluster that hosts it.
	hosted := p.Cluster.Topology == facts.Hosted
	return []gap{
		{what: "the ClusterVersion", missing: p.Cluster.Object == nil, essential: true,
			weakens: "the state of an update is unknown, and install noise cannot be told from faults"},
		{what: "ClusterOperators", missing: len(p.Operators) == 0, essential: true,
			weakens: "nothing is known of the operators' health"},
		{what: "nodes", missing: len(p.Nodes) == 0, essential: true,
			weakens: "a node that is down would go unnoticed"},
		{what: "MachineConfigPools", missing: len(p.Pools) == 0 && !hosted,
			weakens: "a stuck rollout would go unnoticed"},
		{what: "MachineConfigs", missing: len(p.Objects("MachineConfig")) == 0 && !hosted,
			weakens: "stale and missing configs cannot be found"},
		{what: "pods", missing: len(p.Pods) == 0,
			weakens: "crash loops and failed pulls cannot be found"},
		{what: "events", missing: p.EventCount == 0,
			weakens: "loops, flapping and earlier changes may be missed"},
		{what: "Secrets", missing: len(p.Objects("Secret")) == 0,
			weakens: "certificates cannot be checked"},
		{what: "pod logs", missing: len(p.Logs) == journals,
			weakens: "slow etcd, panics and the reasons for a blocked drain cannot be found"},
		{what: "journals", missing: journals == 0 && !hosted,
			weakens: "the kubelets' own errors cannot be seen"},
	}
}

func findMissingData(p *diagnose.Pass) {
	f := &diagnose.Finding{}
	// Loose files and inspect output are partial on purpose.
	gathered := p.Archives[0].MustGather
	missing := []string{}
	noCluster := len(p.Found(install.Failed)) > 0 // there was nothing more to collect
	for _, g := range gaps(p.Index) {
		if g.missing && !noCluster {
			missing = append(missing, g.what)
			f.Explain("Without %s, %s.", g.what, g.weakens)
			if g.essential && gathered {
				f.Severity = diagnose.Warning
			}
		}
	}
	for _, op := range p.Operators {
		if op.Conditions.Get("Available").State() == index.Unknown && !p.Installing() && !op.Partial {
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
	if unfetched := citeUnfetchedLogs(p, f); unfetched > 0 {
		f.Severity, missing = diagnose.Warning, slices.Insert(missing, 0, prose.Count(unfetched, "log")+" that the API server could not get from the kubelet")
	}
	if lost := citeLosses(p, f); lost != "" {
		f.Severity, missing = diagnose.Warning, append(missing, lost)
	}
	if len(missing) == 0 {
		return
	}
	f.Title, f.Facts = "The archive lacks "+prose.List(missing), diagnose.Facts{"missing": missing}
	if missing[0] == collectorLoss || p.Archives[0].MustGather && slices.Contains(missing, collectorLoss) {
		f.Title = "The collector failed before the archive was complete"
	}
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

func citeUnfetchedLogs(p *diagnose.Pass, f *diagnose.Finding) (n int) {
	var nodes []string
	for _, log := range p.Logs {
		if said := log.FetchError(); said.Text != "" {
			n, nodes = n+1, collect.AppendNew(nodes, log.Nodes...)
			f.CiteNote(said, "In place of the log of "+log.Name()+", the collector wrote")
		}
	}
	if n > 0 {
		f.Explain("The API server cannot reach the kubelet of %s on port 10250, or does not trust its certificate.", cmp.Or(prose.List(nodes), "their node"))
	}
	return n
}

const collectorLoss = "what the collector failed on"

// citeLosses returns words for what was damaged or never collected, or "".
func citeLosses(p *diagnose.Pass, f *diagnose.Finding) (lost string) {
	for _, a := range p.Archives {
		for _, note := range a.GatherErrors {
			lost = collectorLoss
			f.Add(graph.Evidence{Note: "The collector reports", Quote: note.Text, Origin: note.Origin})
		}
		if len(a.EmptyFiles) > 0 && a.Layout == index.MustGatherLayout {
			lost = collectorLoss
			f.Explain("It left %s empty: %s.", prose.Count(len(a.EmptyFiles), "file"), prose.List(a.EmptyFiles))
			f.CiteNote(a.LastComplaint, "The last error in the collector's log")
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
