package object

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// SharedError is the rule shared-error.
var SharedError = &diagnose.Rule{
	ID:      "shared-error",
	Summary: "Several components fail on one error, about something that they all reach",
	LooksFor: "One error in the conditions, events or logs of two or more components, about a proxy, a certificate " +
		"authority, credentials or a host outside the cluster; calls to several outside hosts, or to one port of ready " +
		"nodes, that all time out; an upstream resolver that does not answer the DNS pods; " +
		"or one error that " +
		"keeps the pods of three workloads from starting on one node only. It names the setting that governs it.",
	Ignores: []string{
		"The error of one component.",
		"Errors that only logs report, while nothing fails.",
		"Errors that have lasted under 10 minutes.",
		"Calls to the cluster's own Services, pods and nodes, which the graph follows.",
	},
	Role:  diagnose.Role{Layer: diagnose.Condition, Breaks: diagnose.NoKind, Follows: diagnose.NoKind},
	Stage: diagnose.General,
	Run:   findSharedErrors,
}

// An errorGroup is the reports of one error.
type errorGroup struct {
	signature
	reports    []errorReport
	components []index.Ref
}

func findSharedErrors(p *diagnose.Pass) {
	bySignature := map[signature]*errorGroup{}
	var groups []*errorGroup
	all := collectReports(p)
	for _, v := range all {
		for _, s := range v.signatures() {
			if bySignature[s] == nil {
				bySignature[s] = &errorGroup{signature: s}
				groups = append(groups, bySignature[s])
			}
			c := bySignature[s]
			c.reports = append(c.reports, v)
			if len(c.components) < 50 {
				c.components = collect.AppendNew(c.components, v.component)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *errorGroup) int {
		return cmp.Or(
			len(b.components)-len(a.components),
			collect.Rank(
				b.kind == ofWayOut,
			)-collect.Rank(
				a.kind == ofWayOut,
			),
			collect.Rank(b.kind == ofPhrase)-collect.Rank(a.kind == ofPhrase),
		)
	})
	lookupsFail := slices.ContainsFunc(all, func(v errorReport) bool { return v.failing && v.call.Fault == errtext.NoResolver })
	faults, told := p.Faults(), map[index.Origin]bool{}
	for _, c := range groups {
		if slices.ContainsFunc(c.reports, func(v errorReport) bool { return told[v.said.Origin] }) || !c.lasts(p) {
			continue
		}
		var f *diagnose.Finding
		switch {
		case c.kind == ofResolver && (lookupsFail || c.onEveryDNSPod(p)):
			f = describeResolver(p, c)
		case c.kind == ofWayOut:
			f = describeWayOut(p, c, all)
		case c.kind == ofNodePort:
			f = describeNodePort(p, c)
		case c.isAboutTheOutside(p):
			f = describeOutside(p, c)
		case c.soleNode(p, faults) != "":
			f = describeNode(p, c, c.soleNode(p, faults))
		}
		if f == nil {
			continue
		}
		for _, v := range c.reports {
			told[v.said.Origin] = true
		}
		f.Key = c.kind
		f.Facts = diagnose.Facts{"components": len(c.components)}
		p.Report(f)
	}
}

func (c *errorGroup) lasts(p *diagnose.Pass) bool {
	return slices.ContainsFunc(c.reports, func(v errorReport) bool { return p.Lasted(v.from, 10*time.Minute) }) &&
		slices.ContainsFunc(c.reports, func(v errorReport) bool { return p.Ongoing(v.to) })
}

// onEveryDNSPod tells a resolver that is down from the odd query that is lost.
func (c *errorGroup) onEveryDNSPod(p *diagnose.Pass) bool {
	lines := map[index.Ref]int{}
	for _, v := range c.reports {
		lines[v.object] += v.count
	}
	pods := graph.PodsOf(p.Graph, graph.WorkloadOf(p.Graph, c.reports[0].object))
	alerted := slices.ContainsFunc(
		p.Alerts,
		func(a *index.Alert) bool { return a.Firing && a.Labels["namespace"] == c.reports[0].object.Namespace },
	)
	return alerted && len(pods) > 1 && !slices.ContainsFunc(pods, func(pod *index.Pod) bool { return lines[pod.Ref] < 5 })
}

func (c *errorGroup) isAboutTheOutside(p *diagnose.Pass) bool {
	reaches := c.kind != ofPhrase ||
		slices.ContainsFunc(c.reports, func(v errorReport) bool { return v.outside || v.call.Fault == errtext.Denied })
	fails := slices.ContainsFunc(c.reports, func(v errorReport) bool { return v.failing })
	onlyPulls := !slices.ContainsFunc(
		c.reports,
		func(v errorReport) bool { return p.Graph.Health(v.object).Problem != graph.PodNoImage },
	)
	return len(c.components) >= 2 && c.kind != ofResolver && reaches && fails && (!onlyPulls || c.kind == ofProxy)
}

// soleNode returns the one node on which the error keeps the pods of several workloads from starting, or "".
func (c *errorGroup) soleNode(p *diagnose.Pass, faults *diagnose.Faults) (node string) {
	var workloads []index.Ref
	for _, v := range c.reports {
		pod := p.Pod(v.object)
		if !v.failing || pod == nil {
			continue
		}
		if node != "" && pod.Node != node || p.Graph.Health(pod.Ref).Problem != graph.PodNotStarting ||
			len(faults.Breaking(pod.Ref)) > 0 {
			return ""
		}
		node, workloads = pod.Node, collect.AppendNew(workloads, graph.WorkloadOf(p.Graph, pod.Ref))
	}
	if len(workloads) < 3 || len(p.Nodes) < 2 {
		return ""
	}
	return node
}

// fromGroup starts a finding with the reports as its evidence: one of each component first.
func fromGroup(p *diagnose.Pass, c *errorGroup) *diagnose.Finding {
	f := &diagnose.Finding{Severity: diagnose.Warning, Text: c.reports[0].said.Text}
	heard := map[index.Ref]bool{}
	for _, v := range c.reports {
		if !f.IsAbout(v.object) && (v.failing || v.object.Kind != "Node") {
			f.About(v.object)
			f.Affects = append(f.Affects, v.object)
		}
		f.During(v.from, 0)
		if !heard[v.component] || len(c.components) == 1 && !heard[v.object] {
			f.Add(
				graph.Evidence{Note: v.object.Short() + " reports", Quote: v.said.Text, Entry: v.entry, Origin: v.said.Origin},
			)
		}
		heard[v.component], heard[v.object] = true, true
	}
	// A component that only logs the error is still held up by it.
	for _, v := range c.reports {
		if v.component.Kind == "ClusterOperator" && v.object.Kind == "Pod" && !v.failing &&
			p.Graph.Health(v.component).Since >= f.Time {
			f.Affects = collect.AppendNew(f.Affects, v.component)
		}
	}
	// So is what it manages, where that has failed without a word of its own.
	for _, r := range p.Graph.Failed() {
		h := p.Graph.Health(r)
		silent := h.Message == "" && r.Kind != "Pod" && !graph.IsWorkload(r)
		if silent && h.Since >= f.Time && heard[facts.OperatorRef(p.OperatorOf(r))] {
			f.Affects = append(f.Affects, r)
		}
	}
	return f
}

func describeNode(p *diagnose.Pass, c *errorGroup, node string) *diagnose.Finding {
	f := fromGroup(p, c)
	f.Suspect(facts.NodeRef(node), "", 0.7, "all that fail are on it")
	f.Title = prose.WithCause("No container starts on node "+node, c.reports[0].phrase())
	f.Explain("The pods of several workloads fail there with one error, and on no other node, so the fault is in "+
		"that node: %s.", errtext.Whole(f.Text))
	f.Advise("Read its runtime's log: %s", shell.Command("oc adm node-logs %s -u crio -u kubelet", node))
	return f
}

// describeNodePort is for dials to one port of several ready nodes that get no answer at all, where a port that
// is only closed would refuse them. It returns nil for fewer nodes, or for a port that answers too slowly.
func describeNodePort(p *diagnose.Pass, c *errorGroup) *diagnose.Finding {
	var nodes []string
	dialled := false
	for _, v := range c.reports {
		if p.Ongoing(v.to) && v.from > facts.ReadySince(p, v.node) && len(nodes) < 20 {
			nodes, dialled = collect.AppendNew(nodes, v.node.Name), dialled || v.call.Address != ""
		}
	}
	if len(nodes) < 2 || !dialled {
		return nil
	}
	slices.Sort(nodes)
	f := fromGroup(p, c)
	f.Confidence = graph.Likely
	f.Suspect(facts.NodeRef(nodes[0]), "", 0.7, "the way to that port of it is blocked")
	f.Title = "Port " + c.text + " of " + prose.Count(len(nodes), "ready node") + " is blocked: calls to it time out"
	f.Explain("%s are up, and a port with nothing behind it would refuse the call, so a firewall or a security group "+
		"drops the traffic: %s.",
		prose.List(nodes), errtext.Whole(f.Text))
	f.Advise("Open TCP port %s between the cluster's nodes.", c.text)
	return f
}
