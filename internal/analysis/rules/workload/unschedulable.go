package workload

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Unschedulable is the rule unschedulable.
var Unschedulable = &diagnose.Rule{
	ID:      "unschedulable",
	Summary: "Pods fit on no node",
	LooksFor: "PodScheduled=False for 10 minutes, or for 30 seconds where no node could hold the pod. Pods " +
		"that the scheduler refuses for one reason are one finding.",
	Ignores: []string{
		"The first 10 minutes, if nothing is shown to be in the way, an update is under way or an autoscaler adds a node.",
		"The first 30 seconds of a pod that no node could hold.",
		"Pods behind a scheduling gate.",
		"A pod that waits only for the node that an update has cordoned, while that update goes well.",
	},
	Requires: nodeHoldUps,
	Run:      findUnschedulablePods,
}

// nodeHoldUps are the rules that can say why a node stays cordoned.
var nodeHoldUps = append([]*diagnose.Rule{node.NotReady}, pool.Rules...)

func findUnschedulablePods(p *diagnose.Pass) {
	cordoned := collect.Without(p.Nodes, func(n *index.Node) bool { return !n.Cordoned })
	draining := slices.ContainsFunc(cordoned, (*index.Node).IsUpdating) &&
		!slices.ContainsFunc(cordoned, func(n *index.Node) bool { return p.Covered(n.Ref, nodeHoldUps...) })
	waiting := slices.DeleteFunc(livePods(p), func(pod *index.Pod) bool {
		c := pod.Unscheduled
		return c == nil || c.Reason == "SchedulingGated" || !p.Lasted(cmp.Or(c.Since, pod.Created), 10*time.Minute) && !cannotFit(p, pod) ||
			draining && message.HasAny(c.Message, "were unschedulable", "anti-affinity")
	})
	nodes := map[string]index.Ref{} // where a node is to blame, it is so for all that the scheduler refuses in the same words
	reason := func(pod *index.Pod) string {
		if node, known := nodes[pod.Unscheduled.Message]; known {
			return node.String()
		}
		if culprit := p.Verdict(pod.Ref).Culprit; culprit != nil {
			if culprit.Object.Kind == "Node" && culprit.Path == "" {
				nodes[pod.Unscheduled.Message] = culprit.Object
			}
			return culprit.Object.String()
		}
		// Pods that wait for claims have those claims as their reasons.
		if message.HasAny(pod.Unscheduled.Message, "persistentvolumeclaim") {
			return workloadOf(p, pod).String()
		}
		return index.PatternOf(pod.Unscheduled.Message)
	}
	for _, pods := range collect.GroupBy(waiting, reason) {
		p.Report(describeUnschedulable(p, pods))
	}
}

func describeUnschedulable(p *diagnose.Pass, pods []*index.Pod) *diagnose.Finding {
	f := &diagnose.Finding{Severity: podSeverity(p, pods), Text: pods[0].Unscheduled.Message}
	for _, pod := range pods {
		f.About(pod.Ref)
		f.During(pod.Unscheduled.Since, 0)
	}
	f.Title = prose.WithCause(facts.Subject(f, "Pod", "fits on no node", "fit on no node"), errtext.Deciding(f.Text))
	f.Explain("The scheduler has found no place for %s%s.", prose.List(f.Names("Pod")), p.Since(f.Time))
	for _, pod := range pods {
		f.CiteCondition(pod.Unscheduled, "%s is not scheduled%s", pod.Short(), p.Since(pod.Unscheduled.Since))
	}
	isReadyWorker := func(n *index.Node) bool { return slices.Contains(n.Roles, "worker") && !facts.IsDown(n) }
	switch {
	case message.HasAny(f.Text, "persistentvolumeclaim"):
		f.Advise("See why the claim is not bound: %s", shell.Command("oc describe pvc -n %s", pods[0].Namespace))
	case len(p.Nodes) > 0 && !slices.ContainsFunc(p.Nodes, isReadyWorker):
		f.Explain("The cluster has no ready worker.")
		f.Advise("See why no worker has joined: oc get machines -n openshift-machine-api; oc get csr")
	case len(f.Next) == 0:
		f.Advise("Compare the pod's requests, selector and tolerations with the nodes: %s", shell.Command("oc describe %s", pods[0].Ref))
	}
	return f
}

// cannotFit reports whether waiting will not help a pod, as no update holds its node, no autoscaler would add one, and no pod
// of its own is about to leave one.
func cannotFit(p *diagnose.Pass, pod *index.Pod) bool {
	awaitsNode := slices.ContainsFunc(p.EntriesOf(pod.Ref), func(e *index.Entry) bool { return e.Reason == "TriggeredScaleUp" })
	awaitsPlace := message.HasAny(pod.Unscheduled.Message, "anti-affinity") &&
		slices.ContainsFunc(graph.PodsOf(p.Graph, workloadOf(p, pod)), func(other *index.Pod) bool { return other.Deleting })
	return !p.Rolling() && !awaitsNode && !awaitsPlace && p.Lasted(cmp.Or(pod.Unscheduled.Since, pod.Created), 30*time.Second) && p.Verdict(pod.Ref).Convicts()
}
