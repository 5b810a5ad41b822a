package graph

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

// placementNeeds adds the nodes that would take a pod, were they not down, under pressure or cordoned.
func placementNeeds(n *needList, pod *index.Pod) {
	const most = 20
	message := pod.Unscheduled.Message
	devicePluginNeeds(n, message)
	leavingPodNeeds(n, pod)
	// The scheduler's own count says whether such nodes matter at all.
	if !strings.Contains(message, "node.kubernetes.io/") && !strings.Contains(message, "were unschedulable") &&
		!strings.Contains(message, "no nodes") {
		lackingWorkerNeeds(n, pod)
		return
	}
	placements := Place(n.Graph, pod)
	// Where a node seems to fit, the archive does not hold all that the scheduler saw.
	incomplete := slices.ContainsFunc(placements, func(p Placement) bool { return len(p.Exclusions) == 0 })
	added := 0
	for _, placement := range placements {
		lasting := slices.ContainsFunc(placement.Exclusions, func(e Exclusion) bool { return e.Constraint < Cordon })
		passing := slices.ContainsFunc(placement.Exclusions, func(e Exclusion) bool { return e.Constraint >= Cordon })
		switch {
		case !passing || added == most:
		case !lasting:
			n.infer(placement.Node.Ref, "would fit on", Certain)
			added++
		case incomplete:
			n.infer(placement.Node.Ref, "is kept off", Likely)
			added++
		}
	}
	lackingWorkerNeeds(n, pod)
}

// leavingPodNeeds adds the pods that are being deleted, and until they are gone keep a pod off a node by anti-affinity.
func leavingPodNeeds(n *needList, pod *index.Pod) {
	if !strings.Contains(pod.Unscheduled.Message, "anti-affinity") {
		return
	}
	for _, placement := range placeBy(n.Graph, pod, nil) {
		for _, e := range placement.Exclusions {
			other := n.Index.Pod(index.RefTo("Pod", pod.Namespace, e.Detail))
			if e.Constraint == PodAntiAffinity && len(placement.Exclusions) == 1 && other != nil && other.Deleting {
				n.add(other.Ref, "waits for the place of", nil)
			}
		}
	}
}

var lackingDevice = match.MustCompile(`Insufficient ([a-z0-9-]+)[a-z0-9.-]*/`)

// devicePluginNeeds adds the failing node agents of a resource such as example.com/gpu, which nodes have only through
// one.
func devicePluginNeeds(n *needList, message string) {
	vendor := lackingDevice.FindStringSubmatch(message)
	if vendor == nil {
		return
	}
	for _, pod := range n.names().failingPods {
		onEveryNode := pod.Owner != nil && pod.Owner.Kind == "DaemonSet"
		if onEveryNode && (strings.Contains(pod.Name, "device-plugin") || strings.HasPrefix(pod.Name, vendor[1]+"-")) {
			n.infer(pod.Ref, "gets its devices from", Likely)
		}
	}
}

// lackingWorkerNeeds adds the Machines that have not become nodes, and would take the pod if they had:
// where there is no worker at all, where the workers are full, or where only they would have the labels that it wants.
func lackingWorkerNeeds(n *needList, pod *index.Pod) {
	selector := n.value.Get("spec", "nodeSelector")
	if selector.Get("node-role.kubernetes.io/master") != nil {
		return
	}
	hasWorker := slices.ContainsFunc(
		n.Index.Nodes,
		func(node *index.Node) bool { return slices.Contains(node.Roles, "worker") },
	)
	message := pod.Unscheduled.Message
	full := strings.Contains(message, "Insufficient ") || strings.Contains(message, "Too many pods") ||
		strings.Contains(message, "anti-affinity")
	for _, machine := range n.all(machineGroup, "Machine") {
		if n.Health(machine).State < Progressing {
			continue
		}
		labels := n.Value(machine).Get("spec", "metadata", "labels")
		meant := slices.ContainsFunc(selector.Each(), func(pair *index.Value) bool { return labels.Get(pair.Key()) != nil })
		if !hasWorker || full || meant {
			n.infer(machine, "has no node to run on, for want of", Likely).Origin = pod.Unscheduled.Origin
		}
	}
}
