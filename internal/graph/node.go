package graph

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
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
	h := fromCondition(ready, "is not ready")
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
var kubeletCertificate = regexp.MustCompile(`kubelet|internal-loadbalancer|csr-signer`)

func nodeNeeds(n *needList) {
	node := n.Index.Node(n.from.Name)
	if node == nil {
		return
	}
	down := n.Health(n.from).State >= Progressing
	machine := n.value.Get("metadata", "annotations", "machine.openshift.io/machine")
	if namespace, name, ok := strings.Cut(machine.Text(), "/"); ok &&
		n.Object(index.RefTo("Machine", namespace, name)) != nil {
		n.add(index.RefTo("Machine", namespace, name), "runs on", machine).Moot = !down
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
		if !ofNetwork || pod.Owner == nil || pod.Owner.Kind != "DaemonSet" {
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
		h.State, h.Problem, h.Earliest = Failed, "has failed", 0
	case "Deleting":
	default:
		if !troubled {
			h = Health{Origin: o.Origin.At(phase)}
		}
		h.Since, h.Earliest, h.Problem = o.Created, o.Created, "has not become a node"
		h = g.clock.await(h.quoting(g.lastWarning(o.Ref, func(*index.Entry) bool { return h.Message == "" })))
		if !g.clock.lasted(o.Created, joiningPatience) {
			h.State = Progressing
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
	referencedNeeds(n)
}

// joiningNeeds adds the node that a Machine is to become, which is absent until its request for a certificate is
// approved.
func joiningNeeds(n *needList, name string) {
	edge := n.infer(nodeRef(name), "is to join as", Likely)
	edge.Moot = n.Health(edge.To).State == Missing
}

func poolHealth(g *Graph, o *index.Object) Health {
	pool := g.Index.Pool(o.Name)
	if pool == nil {
		return Health{}
	}
	for _, conditionType := range []string{"RenderDegraded", "NodeDegraded", "ImageBuildDegraded",
		"PinnedImageSetsDegraded", "Degraded"} {
		if c := pool.Conditions.Get(conditionType); c.Is(index.True) {
			h := g.clock.await(fromCondition(c, "is degraded"))
			if updating := pool.Conditions.Get("Updating"); updating.Is(index.True) {
				h.Earliest = min(h.Earliest, updating.Since)
			}
			return h
		}
	}
	h := Health{State: Healthy}
	if c := pool.Conditions.Get("Updating"); c.Is(index.True) {
		h = fromCondition(c, "is updating")
		h.State, h.Since = Progressing, 0 // whatever holds it up may have begun at any time since
	}
	for _, node := range pool.Nodes {
		if down := g.Health(node.Ref); down.State == Failed {
			return Health{State: Failed, Earliest: down.Earliest, Problem: "has a node that is down", Latent: true}
		}
	}
	return h
}

func poolNeeds(n *needList) {
	pool := n.Index.Pool(n.from.Name)
	if pool == nil {
		return
	}
	// A pool that cannot render has its fault in its configuration, whatever its nodes do.
	cannotRender := pool.Conditions.Get("RenderDegraded").Is(index.True)
	for _, node := range pool.Nodes {
		n.add(node.Ref, "includes", n.value.Get("spec", "nodeSelector")).Moot = cannotRender
	}
	configuration := n.value.Get("spec", "configuration")
	for _, name := range slices.Concat([]string{pool.DesiredConfig}, pool.Sources) {
		config := index.RefTo("MachineConfig", "", name)
		n.add(config, "is configured by", configuration).Moot = n.Health(config).State == Missing &&
			name != pool.DesiredConfig
	}
	for _, kind := range []string{"KubeletConfig", "ContainerRuntimeConfig"} {
		for _, generator := range n.all(machineConfigGroup, kind) {
			if selector := n.Value(generator).Get("spec", "machineConfigPoolSelector"); selector != nil &&
				Selects(selector, LabelsOf(n.Graph, n.from)) {
				n.infer(generator, "is configured by", Certain).Moot = !cannotRender
			}
		}
	}
	for _, build := range n.all(machineConfigGroup, "MachineOSBuild") {
		if LabelsOf(n.Graph, build).Text("machineconfiguration.openshift.io/target-machine-config-pool") == pool.Name {
			n.infer(build, "gets its image from", Certain).Moot = n.Health(build).Latent
		}
	}
}

// machineConfigNeeds adds what generated a MachineConfig.
func machineConfigNeeds(n *needList) {
	if o := n.Object(n.from); o != nil && o.Owner != nil && o.Owner.Kind != "MachineConfigPool" &&
		o.Owner.Kind != "ControllerConfig" {
		n.add(*o.Owner, "is generated from", n.value.Get("metadata", "ownerReferences"))
	}
}

// A Mirror is an entry of a policy that sends pulls from a source to other registries.
type Mirror struct {
	Policy index.Ref
	Entry  *index.Value
}

// MirrorsOf returns the entries of the cluster's mirror policies whose source holds an image.
func MirrorsOf(g *Graph, image string) (mirrors []Mirror) {
	policies := slices.Concat(g.all(operatorGroup, "ImageContentSourcePolicy"),
		g.all(configGroup, "ImageDigestMirrorSet"), g.all(configGroup, "ImageTagMirrorSet"))
	for _, policy := range policies {
		spec := g.Value(policy).Get("spec")
		for _, entry := range cmp.Or(spec.Get("repositoryDigestMirrors"), spec.Get("imageDigestMirrors"),
			spec.Get("imageTagMirrors")).Each() {
			if rest, ok := strings.CutPrefix(image, entry.Text("source")); ok && rest != image &&
				(rest == "" || strings.ContainsAny(rest[:1], "/:@")) {
				mirrors = append(mirrors, Mirror{Policy: policy, Entry: entry})
			}
		}
	}
	return mirrors
}

func mirrorNeeds(n *needList, spec *index.Value) {
	for _, container := range Containers(spec) {
		for _, mirror := range MirrorsOf(n.Graph, container.Text("image")) {
			n.add(mirror.Policy, "pulls through", container.Get("image"))
		}
	}
}
