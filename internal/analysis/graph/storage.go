package graph

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
)

// ClassOf returns the storage class that a claim asks for. Its name is "" where it asks for none.
func ClassOf(g *Graph, claim index.Ref) index.Ref {
	v := g.Value(claim)
	name := cmp.Or(v.Text("spec", "storageClassName"),
		v.Text("metadata", "annotations", "volume.beta.kubernetes.io/storage-class"))
	return index.RefTo("StorageClass", "", name)
}

func claimHealth(g *Graph, o *index.Object) Health {
	h, v := genericHealth(g, o), g.Value(o.Ref)
	if v.Text("status", "phase") != "Pending" || v.Text("metadata", "deletionTimestamp") != "" {
		return h
	}
	h.Problem = ClaimUnbound
	// A class that binds late leaves its claims Pending until a pod has a node, and is then no fault of theirs.
	placed := v.Text("metadata", "annotations", "volume.kubernetes.io/selected-node") != ""
	if g.Value(ClassOf(g, o.Ref)).Text("volumeBindingMode") == "WaitForFirstConsumer" && !placed &&
		len(g.warnings()[o.Ref]) == 0 {
		if !slices.ContainsFunc(UsersOf(g, o.Ref), waitsForVolume) {
			return Health{State: Healthy}
		}
	}
	// Without its class, a claim that nothing mounts and nobody warns of may well be waiting for a pod.
	h.Latent = g.Health(ClassOf(g, o.Ref)).State == Unknown && ClassOf(g, o.Ref).Name != "" && len(g.warnings()[o.Ref]) == 0
	return h
}

func waitsForVolume(pod *index.Pod) bool {
	return pod.Unscheduled != nil && strings.Contains(pod.Unscheduled.Message, "persistent volumes")
}

// UsersOf returns the pods that mount a claim and have not ended.
func UsersOf(g *Graph, claim index.Ref) []*index.Pod {
	if g.claimUsers[claim.Namespace] == nil {
		users := map[string][]*index.Pod{}
		for _, pod := range livePods(g, claim.Namespace) {
			for _, volume := range g.Value(pod.Ref).Each("spec", "volumes") {
				if name := volume.Text("persistentVolumeClaim", "claimName"); name != "" {
					users[name] = slices.Compact(append(users[name], pod))
				}
			}
		}
		g.claimUsers[claim.Namespace] = users
	}
	return g.claimUsers[claim.Namespace][claim.Name]
}

func claimNeeds(n *needList) {
	if volume := n.value.Get("spec", "volumeName"); volume.Text() != "" {
		n.add(index.RefTo("PersistentVolume", "", volume.Text()), "is bound to", volume)
		return
	}
	class := ClassOf(n.Graph, n.from)
	edge := n.add(class, "asks for", n.value.Get("spec", "storageClassName"))
	// Volumes that are made by hand may share the name of a class that does not exist.
	edge.Irrelevant = n.volumes().classes[class.Name]
	for _, pod := range driverPods(n.Graph, n.Value(class).Text("provisioner")) {
		if pod.Owner == nil || pod.Owner.Kind != "DaemonSet" {
			n.infer(pod.Ref, "is provisioned by", Likely).Irrelevant = n.Health(n.from).Reason == "ProvisioningFailed"
		}
	}
}

// volumeHealth leaves a volume that has been released to the claim that might want it.
func volumeHealth(g *Graph, o *index.Object) Health {
	h := genericHealth(g, o)
	h.Latent = h.Latent || g.Value(o.Ref).Text("status", "phase") == "Released"
	return h
}

// driverPods returns the failing pods that run a storage driver.
func driverPods(g *Graph, driver string) []*index.Pod {
	pods, known := g.drivers[driver]
	if !known && driver != "" {
		pods = slices.DeleteFunc(slices.Clone(g.names().failingPods), func(pod *index.Pod) bool { return !RunsDriver(g, pod, driver) })
		g.drivers[driver] = pods
	}
	return pods
}

// RunsDriver reports whether a pod runs a storage driver, as its spec shows by naming it.
func RunsDriver(g *Graph, pod *index.Pod, driver string) bool {
	names := func(v *index.Value) bool {
		return errtext.Names(v.Text(), driver) || errtext.Names(v.Text("value"), driver) ||
			errtext.Names(v.Text("hostPath", "path"), driver)
	}
	// The controllers of the platform's own drivers do not name them.
	ofPlatform := pod.Namespace == "openshift-cluster-csi-drivers" &&
		g.Object(index.Ref{Group: operatorGroup, Kind: "ClusterCSIDriver", Name: driver}) != nil
	spec := g.Value(pod.Ref).Get("spec")
	return slices.ContainsFunc(spec.Each("volumes"), names) ||
		slices.ContainsFunc(spec.Each("containers"), func(c *index.Value) bool {
			return slices.ContainsFunc(slices.Concat(c.Each("args"), c.Each("env")), names) ||
				ofPlatform && c.Text("name") == "csi-provisioner"
		})
}

// VolumesOf returns the PersistentVolumes that a pod's claims are bound to.
func VolumesOf(g *Graph, pod index.Ref) (volumes []index.Ref) {
	for _, volume := range g.Value(pod).Each("spec", "volumes") {
		claim := index.RefTo("PersistentVolumeClaim", pod.Namespace, volume.Text("persistentVolumeClaim", "claimName"))
		if name := g.Value(claim).Text("spec", "volumeName"); name != "" {
			volumes = append(volumes, index.RefTo("PersistentVolume", "", name))
		}
	}
	return volumes
}

// pluginNeeds adds the CSI plugin on a pod's node, and the attachments of its volumes.
func pluginNeeds(n *needList, pod *index.Pod) {
	for _, volume := range VolumesOf(n.Graph, pod.Ref) {
		for _, plugin := range driverPods(n.Graph, n.Value(volume).Text("spec", "csi", "driver")) {
			onEveryNode := plugin.Owner != nil && plugin.Owner.Kind == "DaemonSet"
			if onEveryNode && plugin.Node == pod.Node || !onEveryNode && n.Health(pod.Ref).Reason == "FailedAttachVolume" {
				n.infer(plugin.Ref, "gets its volume through", Likely)
			}
		}
		for _, attachment := range n.volumes().attachments[volume.Name] {
			spec := n.Value(attachment).Get("spec")
			n.infer(attachment, "waits for", Certain)
			if holder := spec.Text("nodeName"); holder != pod.Node {
				n.infer(nodeRef(holder), "waits for a volume that is still attached to", Likely)
			}
		}
	}
}
