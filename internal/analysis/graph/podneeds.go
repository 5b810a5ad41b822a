package graph

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/kube"
)

func podNeeds(n *needList) {
	pod, problem := n.Index.Pod(n.from), n.Health(n.from).Problem
	if pod == nil {
		return
	}
	spec := n.value.Get("spec")
	n.add(nodeRef(pod.Node), "runs on", spec.Get("nodeName")).Irrelevant = problem != PodNodeDown && pod.Reason != "Evicted"
	firstOfSpec := len(n.edges)
	specNeeds(n, spec)
	for _, edge := range n.edges[firstOfSpec:] {
		switch {
		case edge.To.Kind == "PersistentVolumeClaim":
			edge.Irrelevant = problem != PodUnscheduled && problem != PodNotStarting
		case edge.Why == pullsWith:
			edge.Irrelevant = problem != PodNoImage || errtext.CallIn(n.Health(n.from).Message).Fault != errtext.Denied
		default:
			edge.Irrelevant = problem != PodNotStarting && problem != PodCrashing || edge.To.Kind == "ServiceAccount"
		}
	}
	n.add(index.RefTo("SecurityContextConstraints", "", pod.SCC), "was admitted under", nil).Irrelevant = problem == PodNodeDown
	switch problem {
	case PodUnscheduled:
		placementNeeds(n, pod)
	case PodUnseen:
		schedulerNeeds(n, spec)
	case PodNotStarting:
		nodeServiceNeeds(n, pod)
	case PodCrashing, PodNotReady, PodKilled:
		// Multus only hands pods on to the cluster's own network plugin, and waits for that.
		if pod.Namespace == "openshift-multus" {
			networkPodNeeds(n, pod.Node)
		}
	case PodNoImage:
		mirrorNeeds(n, spec)
	}
}

const pullsWith = "pulls with"

// specNeeds adds what a pod's spec, or a template's, names and cannot do without.
func specNeeds(n *needList, spec *index.Value) {
	required := func(kind, why string, source *index.Value, nameField string) {
		if source != nil && !source.Bool("optional") {
			n.addNamed(kind, why, source.Get(nameField))
		}
	}
	n.addNamed("ServiceAccount", "runs as", spec.Get("serviceAccountName"))
	for _, volume := range spec.Each("volumes") {
		required("Secret", "mounts", volume.Get("secret"), "secretName")
		required("ConfigMap", "mounts", volume.Get("configMap"), "name")
		required("PersistentVolumeClaim", "mounts", volume.Get("persistentVolumeClaim"), "claimName")
		for _, source := range volume.Each("projected", "sources") {
			required("Secret", "mounts", source.Get("secret"), "name")
			required("ConfigMap", "mounts", source.Get("configMap"), "name")
		}
	}
	for _, container := range kube.Containers(spec) {
		for _, variable := range container.Each("env") {
			required("Secret", "reads", variable.Get("valueFrom", "secretKeyRef"), "name")
			required("ConfigMap", "reads", variable.Get("valueFrom", "configMapKeyRef"), "name")
		}
		for _, source := range container.Each("envFrom") {
			required("Secret", "reads", source.Get("secretRef"), "name")
			required("ConfigMap", "reads", source.Get("configMapRef"), "name")
		}
	}
	for _, secret := range spec.Each("imagePullSecrets") {
		n.addNamed("Secret", pullsWith, secret.Get("name"))
	}
}

// schedulerNeeds is for a pod that no scheduler has looked at.
func schedulerNeeds(n *needList, spec *index.Value) {
	name := spec.Text("schedulerName")
	if name == "" || name == "default-scheduler" {
		n.infer(operatorRef("kube-scheduler"), "waits for", Likely)
	}
	for _, failed := range n.Failed() {
		isScheduler := failed.Namespace == "openshift-kube-scheduler" || name != "" && strings.Contains(failed.Name, name)
		if isScheduler && failed.Kind == "Pod" && n.Health(failed).Problem != PodUnseen {
			n.infer(failed, "waits for", Likely)
		}
	}
}

// nodeServiceNeeds adds what a node must run for a pod to start there: its network, and the plugins of the pod's volumes.
func nodeServiceNeeds(n *needList, pod *index.Pod) {
	switch n.Health(n.from).Reason {
	case "FailedCreatePodSandBox", "NetworkNotReady":
		if !n.value.Bool("spec", "hostNetwork") {
			networkPodNeeds(n, pod.Node)
		}
	case "FailedMount", "FailedAttachVolume", "FailedMapVolume":
		pluginNeeds(n, pod)
	}
}
