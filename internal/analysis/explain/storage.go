package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// explainClaim says why a claim does not bind: by its provisioner's error, or by what rules out each volume.
func explainClaim(a *account) {
	claim, class := a.object, graph.ClassOf(a.Graph, a.object)
	spec := a.Value(claim).Get("spec")
	provisioner := a.Value(class).Text("provisioner")
	asks := fmt.Sprintf("It asks for %s, %s", spec.Text("resources", "requests", "storage"),
		strings.Join(texts(spec.Each("accessModes")), " and "))
	if class.Name != "" {
		asks += ", of StorageClass " + class.Name
	}
	a.say("%s.", asks)
	if a.health.Reason == "ProvisioningFailed" {
		a.say("Its provisioner%s has tried, and failed.", prose.InBrackets(provisioner))
		if parameters := a.Value(class).Get("parameters"); len(parameters.Each()) > 0 {
			a.say("The class has the parameters %s.", pairs(parameters))
		}
		a.advise("Fix what the provisioner reports; it tries again by itself: %s", Command(a.Graph, "describe", claim))
		return
	}
	dynamic := provisioner != "" && provisioner != "kubernetes.io/no-provisioner"
	if (!dynamic || spec.Text("volumeName") != "") && explainVolumes(a, class.Name) {
		return
	}
	switch {
	case dynamic:
		a.because("provisioner %s of StorageClass %s does not answer", provisioner, class.Name)
		a.say("Nothing has taken up the claim, so that provisioner is not installed or not running.")
		if drivers := names(everywhere(a.Graph, "csidrivers")); len(drivers) > 0 && !slices.Contains(drivers, provisioner) {
			a.say("The cluster's CSI drivers are %s.", prose.List(drivers))
		}
		a.Culprit, a.Confidence = class, graph.Likely
		a.cite(class, a.Value(class).Get("provisioner"), "The provisioner of %s", class.Short())
		a.advise("Find the provisioner's pods, or ask for a class that works: oc get storageclass,csidrivers")
	case class.Name == "":
		explainNoClass(a)
	default:
		a.because("no free volume has the class %s, and nothing provisions one", class.Name)
		a.advise("Make a PersistentVolume for it, or ask for another class: oc get pv,storageclass")
	}
}

func explainNoClass(a *account) {
	classes := everywhere(a.Graph, "StorageClass")
	isDefault := func(class index.Ref) bool {
		return a.Value(class).Bool("metadata", "annotations", "storageclass.kubernetes.io/is-default-class")
	}
	switch {
	case a.Value(a.object).Get("spec", "storageClassName") != nil:
		a.because("its storageClassName is empty, which turns provisioning off, and no free volume is without a class")
	case slices.ContainsFunc(classes, isDefault):
		a.because("it names no StorageClass, and was given no default")
	default:
		a.because("it names no StorageClass, and the cluster has no default one")
	}
	if len(classes) > 0 {
		a.say("The cluster's classes are %s.", prose.List(names(classes)))
	}
	a.advise("Make the claim again with a storageClassName, or annotate a class with " +
		"storageclass.kubernetes.io/is-default-class=true.")
}

// explainVolumes names the volume that comes nearest to the claim, and reports whether there is one.
func explainVolumes(a *account, class string) bool {
	var nearest index.Ref
	var fewest []mismatch
	best := 0
	for _, volume := range graph.VolumesFor(a.Graph, a.object) {
		mismatches, cost := mismatchesOf(a, volume, class), 0
		for _, m := range mismatches {
			cost += m.cost
		}
		if nearest.Name == "" || cost < best {
			nearest, fewest, best = volume, mismatches, cost
		}
	}
	if len(fewest) == 0 || best > 2*farOff {
		return false
	}
	var reasons []string
	for _, m := range fewest {
		reasons = append(reasons, m.words)
		a.cite(nearest, m.field, "In %s", nearest.Short())
	}
	a.because("the nearest PersistentVolume, %s, %s", nearest.Name, strings.Join(reasons, ", and "))
	a.say("None of the cluster's %s matches it.", prose.Count(len(a.Index.Objects("PersistentVolume")), "volume"))
	if a.Value(nearest).Text("status", "phase") == "Released" {
		a.advise("If its data may go to this claim: %s", shell.Command(`oc patch pv %s -p '{"spec":{"claimRef":null}}'`, nearest.Name))
	}
	a.advise("Make the claim and the volume agree: %s", shell.Command("oc describe pv %s", nearest.Name))
	return true
}

// A mismatch is one reason why a volume does not bind to a claim.
type mismatch struct {
	words string
	field *index.Value
	cost  int
}

// farOff is the cost of a mismatch which shows that the volume was not meant for the claim.
const farOff = 3

func mismatchesOf(a *account, volume index.Ref, class string) (mismatches []mismatch) {
	claim, spec := a.Value(a.object).Get("spec"), a.Value(volume).Get("spec")
	add := func(cost int, field *index.Value, format string, args ...any) {
		mismatches = append(mismatches, mismatch{words: fmt.Sprintf(format, args...), field: field, cost: cost})
	}
	if holder := spec.Get("claimRef"); holder != nil {
		name := holder.Text("namespace") + "/" + holder.Text("name")
		ours := name == a.object.Namespace+"/"+a.object.Name
		switch phase := a.Value(volume).Text("status", "phase"); {
		case phase == "Released", ours && holder.Text("uid") != "" &&
			holder.Text("uid") != a.Value(a.object).Text("metadata", "uid"):
			add(1, holder, "is Released: its claimRef still holds the deleted claim %s", name)
		case !ours:
			add(farOff+1, holder, "is already bound to claim %s", name)
		}
	}
	if has := spec.Text("storageClassName"); has != class {
		add(farOff, spec.Get("storageClassName"), "has the storageClassName %q and not %q", has, class)
	}
	size, wanted := kube.Quantity(spec.Get("capacity", "storage")), kube.Quantity(claim.Get("resources", "requests",
		"storage"))
	if size.Cmp(wanted) < 0 {
		add(1, spec.Get("capacity"), "is too small, with a capacity of %s for a request of %s", size.String(),
			wanted.String())
	}
	modes := texts(spec.Each("accessModes"))
	for _, mode := range texts(claim.Each("accessModes")) {
		if !slices.Contains(modes, mode) {
			add(1, spec.Get("accessModes"), "has the access mode %s and not %s", strings.Join(modes, ", "), mode)
		}
	}
	if has, mode := cmp.Or(spec.Text("volumeMode"), "Filesystem"), cmp.Or(claim.Text("volumeMode"),
		"Filesystem"); has != mode {
		add(1, spec.Get("volumeMode"), "has the volumeMode %s and not %s", has, mode)
	}
	if selector := claim.Get("selector"); !kube.Selects(selector, graph.LabelsOf(a.Graph, volume)) {
		add(1, graph.LabelsOf(a.Graph, volume), "lacks the labels of the claim's selector, %s",
			pairs(selector.Get("matchLabels")))
	}
	return mismatches
}

// explainMount is for a pod whose volumes cannot be attached or mounted.
func explainMount(a *account, pod *index.Pod) {
	for _, volume := range graph.VolumesOf(a.Graph, pod.Ref) {
		spec := a.Value(volume).Get("spec")
		if len(graph.VolumesOf(a.Graph, pod.Ref)) > 1 && !strings.Contains(a.health.Message, volume.Name) {
			continue
		}
		claim := index.RefTo("PersistentVolumeClaim", pod.Namespace, spec.Text("claimRef", "name"))
		a.say("The volume is %s, of claim %s%s.", volume.Name, claim.Name, prose.InBrackets(pairs(spec.Get("nfs"))))
		if explainAttachedElsewhere(a, pod, claim) {
			return
		}
		explainMissingPlugin(a, pod, spec.Text("csi", "driver"))
	}
}

func explainAttachedElsewhere(a *account, pod *index.Pod, claim index.Ref) bool {
	modes := texts(a.Value(claim).Each("spec", "accessModes"))
	if slices.Contains(modes, "ReadWriteMany") || slices.Contains(modes, "ReadOnlyMany") {
		return false
	}
	for _, other := range graph.UsersOf(a.Graph, claim) {
		if other.Node == "" || other.Node == pod.Node || other.Phase != "Running" {
			continue
		}
		a.because("claim %s is ReadWriteOnce, and pod %s has it attached on another node, %s", claim.Name, other.Name,
			other.Node)
		a.cite(claim, a.Value(claim).Get("spec", "accessModes"), "The access mode of %s", claim.Short())
		workload := graph.WorkloadOf(a.Graph, pod.Ref)
		if workload == graph.WorkloadOf(a.Graph, other.Ref) {
			wanted, _ := graph.Replicas(a.Graph, workload)
			a.say("Both are of %s, which has %s and the strategy %s.", Name(workload), prose.Count(wanted, "replica"),
				cmp.Or(a.Value(workload).Text("spec", "strategy", "type"), "RollingUpdate"))
			a.Culprit = workload
		}
		a.advise("Run one replica with the strategy Recreate, or use a ReadWriteMany volume.")
		return true
	}
	return false
}

// explainMissingPlugin checks that the node has registered the volume's driver.
func explainMissingPlugin(a *account, pod *index.Pod, driver string) {
	registration := index.Ref{Group: "storage.k8s.io", Kind: "CSINode", Name: pod.Node}
	drivers := a.Value(registration).Get("spec", "drivers")
	if driver == "" || a.Object(registration) == nil || slices.Contains(texts(drivers.Each(), "name"), driver) {
		return
	}
	a.because("node %s has no CSI plugin for the driver %s", pod.Node, driver)
	a.cite(registration, cmp.Or(drivers, a.Value(registration).Get("metadata", "name")),
		"The drivers registered on the node")
	for _, set := range everywhere(a.Graph, "DaemonSet") {
		plugins := graph.PodsOf(a.Graph, set)
		if len(plugins) == 0 || !graph.RunsDriver(a.Graph, plugins[0], driver) {
			continue
		}
		a.Culprit = set
		for _, exclusion := range graph.Exclusions(a.Graph, set, a.Index.Node(pod.Node)) {
			a.say("The plugin's DaemonSet %s has no pod there: %s.", set.Name, wordExclusion(exclusion))
			a.cite(exclusion.Source, exclusion.Field, "What keeps the plugin off the node")
		}
	}
	a.advise("Let the driver's DaemonSet run on that node, or keep the pod off it.")
}

func wordExclusion(e graph.Exclusion) string {
	if e.Constraint == graph.Taint {
		return "it does not tolerate the node's taint " + e.What
	}
	return "the node does not meet its node selector or affinity, " + e.What
}
