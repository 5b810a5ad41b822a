package graph

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
)

// A node gets longer than other objects, as it may be rebooting or joining.
const (
	nodePatience    = 15 * time.Minute
	joiningPatience = 30 * time.Minute
)

func nodeHealth(g *Graph, o *index.Object) Health {
	node := g.Index.Node(o.Name)
	if node == nil || node.Conditions.Get("Ready") == nil {
		return Health{}
	}
	ready := node.Conditions.Get("Ready")
	if ready.Is(index.True) {
		return Health{State: Healthy}
	}
	h := fromCondition(ready, NodeNotReady)
	limit := nodePatience
	if node.IsUpdating() {
		limit = updatePatience
	}
	h.State = Progressing
	if !g.clock.installing && g.clock.lasted(h.Since, limit) && g.clock.lasted(o.Created, joiningPatience) {
		h.State = Failed
	}
	return h
}

// lacksNetwork reports whether a node's kubelet runs, and waits only for the network plugin.
func lacksNetwork(node *index.Node) bool {
	ready := node.Conditions.Get("Ready")
	return ready.Is(index.False) && (strings.Contains(ready.Message, "NetworkReady=false") ||
		strings.Contains(ready.Message, "NetworkPluginNotReady"))
}

// kubeletCertificate matches the Secrets whose expiry parts the kubelets from the API servers.
var kubeletCertificate = match.MustCompile(`kubelet|internal-loadbalancer|csr-signer`)

func nodeNeeds(n *needList) {
	node := n.Index.Node(n.from.Name)
	if node == nil {
		return
	}
	down := n.Health(n.from).State >= Progressing
	machine := n.value.Get("metadata", "annotations", "machine.openshift.io/machine")
	if namespace, name, ok := strings.Cut(machine.Text(), "/"); ok &&
		n.Object(index.RefTo("Machine", namespace, name)) != nil {
		n.add(index.RefTo("Machine", namespace, name), "runs on", machine).Irrelevant = !down
	}
	if lacksNetwork(node) {
		networkPodNeeds(n, node.Name)
	}
	if node.Cordoned && node.IsUpdating() && !down {
		n.infer(index.RefTo("MachineConfigPool", "", node.Pool), "is cordoned for the update of", Certain)
	}
	for _, certificate := range n.Index.Certificates {
		if down && certificate.Expired != nil && !certificate.RevisionCopy &&
			kubeletCertificate.MatchString(certificate.Name) {
			n.infer(certificate.Ref, "reaches the API servers with", Likely).Origin = certificate.Expiry
		}
	}
}

// networkPodNeeds adds the pods that give a node its network.
func networkPodNeeds(n *needList, node string) {
	for _, pod := range n.podsOn[node] {
		ofNetwork := n.Index.OperatorOf(pod.Ref) == "network" ||
			slices.Contains([]string{"openshift-sdn", "openshift-ovn-kubernetes", "openshift-multus"}, pod.Namespace)
		if !ofNetwork || pod.Namespace == n.from.Namespace || pod.Owner == nil || pod.Owner.Kind != "DaemonSet" {
			continue
		}
		// The network's pods that are on the pod network themselves are its users.
		if n.Value(pod.Ref).Bool("spec", "hostNetwork") || pod.IP == "" && n.Health(pod.Ref).Problem == PodCrashing {
			n.infer(pod.Ref, "gets its network from", Certain)
		}
	}
}

func machineHealth(g *Graph, o *index.Object) Health {
	v := g.Value(o.Ref)
	phase := v.Get("status", "phase")
	h, troubled := troubledHealth(g, o)
	switch phase.Text() {
	case "Running":
		return Health{State: Healthy}
	case "Failed":
		h.State, h.Problem, h.Earliest = Failed, HasFailed, 0
	case "Deleting":
	default:
		if !troubled {
			h = Health{Origin: o.Origin.At(phase)}
		}
		h.Since, h.Earliest, h.Problem = o.Created, o.Created, MachineNotJoined
		h = g.clock.await(h.quoting(g.lastWarning(o.Ref, func(*index.Entry) bool { return h.Message == "" })))
		if !g.clock.lasted(o.Created, joiningPatience) {
			h.State, h.Earliest = Progressing, 0 // it may be the last of several tries
		}
		if v.Get("status", "nodeRef") != nil || g.Index.Node(o.Name) != nil {
			return Health{State: Healthy}
		}
	}
	return h
}

func machineNeeds(n *needList) {
	host := n.value.Get("metadata", "annotations", "metal3.io/BareMetalHost")
	if namespace, name, ok := strings.Cut(host.Text(), "/"); ok {
		n.add(index.Ref{Group: "metal3.io", Kind: "BareMetalHost", Namespace: namespace, Name: name}, "runs on", host)
	}
	if n.value.Get("status", "nodeRef") == nil {
		for _, address := range n.value.Each("status", "addresses") {
			if address.Text("type") == "InternalDNS" || address.Text("type") == "Hostname" {
				joiningNeeds(n, address.Text("address"))
			}
		}
		joiningNeeds(n, n.from.Name)
	}
	healthCheckNeeds(n)
	referencedNeeds(n)
}

// joiningNeeds adds the node that a Machine is to become, which is absent until its request for a certificate is
// approved.
func joiningNeeds(n *needList, name string) {
	edge := n.infer(nodeRef(name), "is to join as", Likely)
	edge.Irrelevant = n.Health(edge.To).State == Missing
}
