package network

import (
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// PodNetwork is the rule pod-network.
var PodNetwork = &diagnose.Rule{
	ID:      "pod-network",
	Summary: "The pod network is broken on some nodes",
	LooksFor: "Pods that have failed to get a network for 10 minutes and still do, or aggregated APIs that are " +
		"unavailable while connections to running pods keep timing out.",
	Ignores: []string{
		"The same errors for under 10 minutes, or in the first 10 after a boot.",
		"Errors on nodes that are down.",
		"Pods that have since started.",
	},
	Role: diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("ClusterOperator")},
	Run:  findBrokenPodNetwork,
}

var dialedAddress = match.MustCompile(`dial tcp \[?([0-9a-f.:]+?)\]?:\d+: (?:i/o timeout|connect: no route to host)`)

func findBrokenPodNetwork(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning}
	f.About(facts.OperatorRef("network"))
	byNode := map[*index.Entry]string{}
	signs := p.EntriesWhere(index.SourceEvent, func(e *index.Entry) bool {
		if e.Reason != "FailedCreatePodSandBox" && e.Reason != "NetworkNotReady" || !p.Ongoing(e.End) {
			return false
		}
		pod := p.Pod(e.Object)
		byNode[e] = e.Node
		return message.HasAny(e.Message, "network", "cni") && !ofAddedNetwork(e.Message) && (pod == nil || pod.Phase == "Pending")
	})
	apis := facts.UnhealthyConditions(p, "apiservicesavailable")
	if len(apis) > 0 {
		for _, e := range p.CurrentWith("i/o timeout", "no route to host") {
			address := message.Capture(dialedAddress, e.Message)
			if i := slices.IndexFunc(
				p.Pods,
				func(pod *index.Pod) bool { return pod.IP == address && pod.Ready },
			); i >= 0 &&
				address != "" {
				signs, byNode[e] = append(signs, e), p.Pods[i].Node
			}
		}
	}
	for _, entries := range collect.GroupBy(signs, func(e *index.Entry) string { return byNode[e] }) {
		name, t := byNode[entries[0]], facts.TallyOf(entries)
		node := p.Node(name)
		if node != nil && facts.IsDown(node) || t.To.Sub(max(t.From, facts.ReadySince(p, node))) < 10*time.Minute {
			continue
		}
		worst := facts.MostFrequentFirst(entries)[0]
		f.About(facts.NodeRef(name))
		f.During(t.From, 0)
		for _, e := range entries {
			if e.Source == index.SourceEvent {
				f.Affects = append(f.Affects, e.Object)
			}
		}
		f.Cite(worst, "%s, on or towards %s", worst.Object.Short(), name)
		f.Text += worst.Message + "\n"
		if worst.Source == index.SourceLog {
			f.Confidence = graph.Likely
		}
	}
	if len(f.Evidence) == 0 {
		return
	}
	nodes := f.Names("Node")
	if len(nodes) > 1 || len(apis) > 0 {
		f.Severity = diagnose.Critical
	}
	f.Title = "The pod network is broken"
	if len(nodes) > 0 {
		f.Title += " on " + prose.List(nodes)
	}
	f.Title = prose.WithCause(f.Title, errtext.Deciding(f.Text))
	f.Facts = diagnose.Facts{"nodes": append([]string{}, nodes...)}
	f.Explain("Pods there cannot get an address or cannot be reached%s: %s.", p.Since(f.Time), errtext.Whole(f.Text))
	f.Advise("Look at the network plugin's pods on those nodes: oc get pods -A -o wide | grep -E 'ovnkube|sdn|multus'")
	f.Advise("Check that UDP ports 6081 and 4789 are open between the nodes.")
	p.Report(f)
}

var joinedNetwork = match.MustCompile(`adding container to network \\*"([^"\\]+)`)

// ofAddedNetwork reports whether an error is about a further network that a pod asks for, and not the cluster's own.
func ofAddedNetwork(text string) bool {
	name := message.Capture(joinedNetwork, text)
	return name != "" && !message.HasAny(name, "ovn-kubernetes", "openshift-sdn", "kuryr", "calico", "cilium", "k8s-pod-network") ||
		message.HasAny(text, "network-attachment-definition")
}
