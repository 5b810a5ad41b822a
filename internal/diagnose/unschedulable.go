package diagnose

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var unschedulable = &Rule{
	ID:       "unschedulable",
	Summary:  "Pods fit on no node",
	LooksFor: "PodScheduled=False for 10 minutes. Pods that the scheduler refuses for one reason are one finding.",
	Ignores:  "A pod that waits only for the node that an update has cordoned, while that update goes well.",
	run:      findUnschedulablePods,
}

func findUnschedulablePods(p *pass) {
	cordoned := slices.DeleteFunc(slices.Clone(p.Nodes), func(n *index.Node) bool { return !n.Cordoned })
	draining := slices.ContainsFunc(cordoned, (*index.Node).IsUpdating) &&
		!slices.ContainsFunc(cordoned, func(n *index.Node) bool { return p.covered(n.Ref, poolFaults+" node-not-ready") })
	waiting := slices.DeleteFunc(p.livePods(), func(pod *index.Pod) bool {
		c := pod.Unscheduled
		return c == nil || c.Reason == "SchedulingGated" || !p.lasted(cmp.Or(c.Since, pod.Created), 10*time.Minute) ||
			draining && says(c.Message, "were unschedulable", "anti-affinity")
	})
	for _, pods := range groupBy(waiting, func(pod *index.Pod) string { return patternOf(pod.Unscheduled.Message) }) {
		f := &Finding{Severity: p.podSeverity(pods), text: pods[0].Unscheduled.Message}
		for _, pod := range pods {
			f.about(pod.Ref)
			f.during(pod.Unscheduled.Since, 0)
			f.citeCondition(pod.Unscheduled, "%s is not scheduled%s", pod.Short(), p.since(pod.Unscheduled.Since))
		}
		f.Title = withCause(capitalized(subjectAnd(f.names("Pod"), "pod", "fits on no node", "fit on no node")), prose.Clip(f.text, 150))
		f.explain("The scheduler has found no place for %s%s.", prose.List(f.names("Pod")), p.since(f.Time))
		switch {
		case says(f.text, "persistentvolumeclaim"):
			f.advise("See why the claim is not bound: oc describe pvc -n %s", pods[0].Namespace)
		case len(p.Nodes) > 0 && !slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return slices.Contains(n.Roles, "worker") && !isDown(n) }):
			f.explain("The cluster has no ready worker.")
			f.advise("See why no worker has joined: oc get machines -n openshift-machine-api; oc get csr")
		default:
			f.advise("Compare the pod's requests, selector and tolerations with the nodes: oc describe %s", pods[0].Ref)
		}
		p.report(f)
	}
}
