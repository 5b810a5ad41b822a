package diagnose

import (
	"regexp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var podNetwork = &Rule{
	ID:      "pod-network",
	Summary: "The pod network is broken on some nodes",
	LooksFor: "Pods that have failed to get a network for 10 minutes and still do, or aggregated APIs that are unavailable while " +
		"connections to running pods keep timing out.",
	Ignores: "The same errors for a few minutes after a boot, and those on nodes that are down.",
	run:     findBrokenPodNetwork,
}

var dialedAddress = regexp.MustCompile(`dial tcp \[?([0-9a-f.:]+?)\]?:\d+: (?:i/o timeout|connect: no route to host)`)

func findBrokenPodNetwork(p *pass) {
	f := &Finding{Severity: Warning}
	f.about(operatorRef("network"))
	byNode := map[*index.Entry]string{}
	signs := p.entries(index.SourceEvent, func(e *index.Entry) bool {
		if e.Reason != "FailedCreatePodSandBox" && e.Reason != "NetworkNotReady" || !p.ongoing(e.End) {
			return false
		}
		pod := p.Pod(e.Object)
		byNode[e] = e.Node
		return says(e.Message, "network", "cni") && (pod == nil || pod.Phase == "Pending")
	})
	apis := p.complaints("apiservicesavailable")
	if len(apis) > 0 {
		for _, e := range p.currentSaying("i/o timeout", "no route to host") {
			address := capture(dialedAddress, e.Message)
			if i := slices.IndexFunc(p.Pods, func(pod *index.Pod) bool { return pod.IP == address && pod.Ready }); i >= 0 && address != "" {
				signs, byNode[e] = append(signs, e), p.Pods[i].Node
			}
		}
	}
	for _, entries := range groupBy(signs, func(e *index.Entry) string { return byNode[e] }) {
		name, t := byNode[entries[0]], tallyOf(entries)
		node := p.Node(name)
		if node != nil && isDown(node) || t.to.Sub(max(t.from, p.readySince(node))) < 10*time.Minute {
			continue
		}
		worst := mostFrequentFirst(entries)[0]
		f.about(nodeRef(name))
		f.during(t.from, 0)
		f.cite(worst, "%s, on or towards %s", worst.Object.Short(), name)
		f.text += worst.Message + "\n"
		if worst.Source == index.SourceLog {
			f.Confidence = Likely
		}
	}
	if len(f.Evidence) == 0 {
		return
	}
	nodes := f.names("Node")
	if len(nodes) > 1 || len(apis) > 0 {
		f.Severity = Critical
	}
	f.Title = "The pod network is broken"
	if len(nodes) > 0 {
		f.Title += " on " + prose.List(nodes)
	}
	f.Facts = Facts{"nodes": append([]string{}, nodes...)}
	f.explain("Pods there cannot get an address or cannot be reached%s: %s.", p.since(f.Time), gist(f.text))
	f.advise("Look at the network plugin's pods on those nodes: oc get pods -A -o wide | grep -E 'ovnkube|sdn|multus'")
	f.advise("Check that UDP ports 6081 and 4789 are open between the nodes.")
	p.report(f)
}

func (p *pass) readySince(n *index.Node) index.Time {
	if n == nil || n.Conditions.Get("Ready") == nil {
		return 0
	}
	return n.Conditions.Get("Ready").Since
}
