package pool

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
)

// EvictionRefused is the rule eviction-refused.
var EvictionRefused = &diagnose.Rule{
	ID:      "eviction-refused",
	Summary: "A drain by hand cannot finish",
	LooksFor: "A pod whose eviction the audit log shows refused again and again or, on a node that someone cordoned within the last day, " +
		"a user's pod under a budget that allows no disruption although all its pods are healthy.",
	Ignores: []string{
		"A budget that allows a disruption.",
		"A node that is not cordoned.",
	},
	Requires: []*diagnose.Rule{DrainBlocked},
	Role:     diagnose.Role{Breaks: diagnose.NoKind, Follows: diagnose.Kinds("PodDisruptionBudget")},
	Blames:   DrainBlocked.Blames,
	Run:      findRefusedEvictions,
}

func findRefusedEvictions(p *diagnose.Pass) {
	for _, node := range p.Nodes {
		if !node.Cordoned || node.IsUpdating() || p.Covered(node.Ref, DrainBlocked) {
			continue
		}
		cordon := lastOf(p.EntriesOf(node.Ref), func(e *index.Entry) bool {
			return e.Source == index.SourceChange && strings.Contains(e.Message, "spec.unschedulable") && !p.Lasted(e.Time, 24*time.Hour)
		})
		for _, pod := range p.Graph.PodsOn(node.Name) {
			refusal := lastOf(p.EntriesOf(pod.Ref), func(e *index.Entry) bool {
				return e.Source == index.SourceAudit && e.Status == "429" && e.Count >= 5 && p.Ongoing(e.End)
			})
			if refusal == nil && (cordon == nil || graph.InPlatform(pod.Namespace) || graph.WorkloadOf(p.Graph, pod.Ref).Kind == "DaemonSet") || !pod.Ready {
				continue
			}
			for _, budget := range budgetsGuarding(p, pod.Ref) {
				status := p.Decode(budget).Get("status")
				if refusal != nil || status.Int("currentHealthy") >= max(status.Int("expectedPods"), 1) {
					p.Report(describeRefusedEviction(p, pod, budget, cordon, refusal))
				}
			}
		}
	}
}

func lastOf(entries []*index.Entry, keep func(*index.Entry) bool) *index.Entry {
	for _, e := range slices.Backward(entries) {
		if keep(e) {
			return e
		}
	}
	return nil
}

func describeRefusedEviction(p *diagnose.Pass, pod *index.Pod, budget *index.Object, cordon, refusal *index.Entry) *diagnose.Finding {
	f := &diagnose.Finding{Severity: diagnose.Warning, Time: cmp.Or(refusal, cordon).Time}
	f.Title = "Node " + pod.Node + " cannot be drained: " + graph.FullName(pod.Ref) + " is held by " + budget.Short()
	f.Explain("The budget allows no disruption (%s).", citeBudget(p, f, budget))
	f.About(pod.Ref)
	f.Facts = diagnose.Facts{"node": pod.Node}
	f.Cite(refusal, "Its eviction is refused")
	if refusal == nil {
		f.Confidence = graph.Likely
		node := p.Object(facts.NodeRef(pod.Node))
		f.CiteField(node, p.Decode(node).Get("spec", "unschedulable"), "%s was cordoned at %s", node.Short(), cordon.Time)
		f.Explain("The node is cordoned; only an audit log would show whether a drain is being tried.")
	}
	f.Advise("Add a replica, or let the budget allow one disruption.")
	return f
}
