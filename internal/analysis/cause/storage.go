package cause

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// storage proposes what keeps a claim from a volume, or a volume from its pod.
func storage(q *inquiry) {
	if q.object.Kind == "PersistentVolumeClaim" && q.health.Problem == graph.ClaimUnbound {
		unbound(q, q.object)
	}
	for _, ref := range referencesOf(q.holder.Namespace, q.spec) {
		switch {
		case ref.to.Kind != "PersistentVolumeClaim" || q.pod == nil:
		case q.Value(ref.to).Text("status", "phase") == "Pending":
			unbound(q, ref.to)
		case q.Value(ref.to).Text("metadata", "deletionTimestamp") != "":
			q.suspect(q.whole(ref.to), Missing, 1, "it is being deleted")
		case q.health.Problem == graph.PodNotStarting:
			unattached(q, ref.to)
		}
	}
	for kind, words := range map[string]string{"StorageClass": "storageclasses", "VolumeSnapshotClass": "snapshot classes"} {
		if q.says("default "+words+" were found") > 0 {
			defaultClasses(q, kind, "it is one of several defaults", true)
		}
	}
}

func defaultClasses(q *inquiry, kind, note string, isDefault bool) {
	for _, class := range q.everywhere(kind) {
		for _, mark := range q.Value(class).Each("metadata", "annotations") {
			if strings.HasSuffix(mark.Key(), "/is-default-class") && mark.Bool() == isDefault {
				q.suspect(q.fieldOf(class, mark), Violates, 0.9, "%s", note)
			}
		}
	}
}

func unbound(q *inquiry, claim index.Ref) {
	spec, class := q.Value(claim).Get("spec"), graph.ClassOf(q.Graph, claim)
	provisioner := q.Value(class).Get("provisioner")
	switch classes := q.everywhere("StorageClass"); {
	case q.Health(claim).Reason == "ProvisioningFailed" && q.Object(class) != nil:
		q.suspect(q.fieldOf(class, q.Value(class).Get("parameters")), Governs, 0.65, "its provisioner refuses the claim")
		q.suspect(q.whole(claim), Governs, 0.65, "the provisioner refuses it")
		q.suspect(q.whole(claim), Quoted, 0.6, "the error is its own")
		return
	case provisioner != nil && provisioner.Text() != "kubernetes.io/no-provisioner" && spec.Text("volumeName") == "":
		q.suspect(q.fieldOf(class, provisioner), Violates, 0.6, "nothing has taken up %s, so that provisioner is not installed or not running", claim.Short())
		return
	case class.Name == "" && spec.Get("storageClassName") == nil:
		defaultClasses(q, "StorageClass", claim.Short()+" names no class, and none is the default", false)
		q.suspect(
			q.fieldAt(claim, spec, "storageClassName"),
			Violates,
			0.6,
			"it names no class, and got no default; the cluster has %s",
			prose.List(namesOf(classes)),
		)
	case class.Name != "" && q.Object(class) == nil && (len(classes) > 0 || q.isAbsent(class)):
		dangling(q, q.fieldOf(claim, spec.Get("storageClassName")), class, 0.9)
		q.suspect(
			q.fieldOf(claim, spec.Get("storageClassName")),
			Violates,
			0.92,
			"the cluster has only %s",
			cmp.Or(prose.List(namesOf(classes)), "other classes"),
		)
	}
	var nearest [][2]Field
	var notes []string
	for _, volume := range graph.VolumesFor(q.Graph, claim) {
		if pairs, said := mismatches(q, claim, volume); len(pairs) > 0 && (nearest == nil || len(pairs) < len(nearest)) {
			nearest, notes = pairs, said
		}
	}
	for i, pair := range nearest {
		share := 1 / math.Sqrt(float64(len(nearest)))
		q.suspect(pair[0], Violates, 0.9*share, "the nearest volume, %s, %s", pair[1].Object.Name, notes[i])
		q.suspect(pair[1], Violates, either(pair[0].Object.Name == "", 1, 0.6)*share, "it %s, so %s cannot have it", notes[i], claim.Short())
	}
}

// mismatches returns the fields of a claim and of a volume that disagree. It returns none for a volume that another claim holds.
func mismatches(q *inquiry, claim, volume index.Ref) (pairs [][2]Field, notes []string) {
	wants, has := q.Value(claim).Get("spec"), q.Value(volume).Get("spec")
	add := func(ours Field, theirs *index.Value, format string, args ...any) {
		pairs, notes = append(pairs, [2]Field{ours, q.fieldOf(volume, theirs)}), append(notes, fmt.Sprintf(format, args...))
	}
	if holder := has.Get("claimRef"); holder != nil {
		ours := holder.Text("namespace") == claim.Namespace && holder.Text("name") == claim.Name
		if q.Value(volume).Text("status", "phase") == "Released" ||
			ours && cmp.Or(holder.Text("uid"), q.Value(claim).Text("metadata", "uid")) != q.Value(claim).Text("metadata", "uid") {
			add(Field{}, holder, "is still held for the deleted claim %s", holder.Text("name"))
		} else if !ours {
			return nil, nil
		}
	}
	if has.Text("storageClassName") != graph.ClassOf(q.Graph, claim).Name {
		add(q.fieldAt(claim, wants, "storageClassName"), has.Get("storageClassName"), "has the class %q", has.Text("storageClassName"))
	}
	if size := kube.Quantity(has.Get("capacity", "storage")); size.Cmp(kube.Quantity(wants.Get("resources", "requests", "storage"))) < 0 {
		add(q.fieldAt(claim, wants, "resources", "requests", "storage"), has.Get("capacity", "storage"), "has only %s", size.String())
	}
	modes := kube.Texts(has.Get("accessModes"))
	if slices.ContainsFunc(kube.Texts(wants.Get("accessModes")), func(mode string) bool { return !slices.Contains(modes, mode) }) {
		add(q.fieldAt(claim, wants, "accessModes"), has.Get("accessModes"), "is only %s", prose.List(modes))
	}
	if mode := cmp.Or(has.Text("volumeMode"), "Filesystem"); mode != cmp.Or(wants.Text("volumeMode"), "Filesystem") {
		add(q.fieldAt(claim, wants, "volumeMode"), has.Get("volumeMode"), "has the volumeMode %s", mode)
	}
	if !kube.Selects(wants.Get("selector"), graph.LabelsOf(q.Graph, volume)) {
		add(q.fieldAt(claim, wants, "selector"), q.Value(volume).Get("metadata", "labels"), "lacks the selector's labels")
	}
	return pairs, notes
}

// unattached is for a bound claim whose volume does not reach the pod's node.
func unattached(q *inquiry, claim index.Ref) {
	modes, workload := q.Value(claim).Get("spec", "accessModes"), graph.WorkloadOf(q.Graph, q.pod.Ref)
	for _, other := range graph.UsersOf(q.Graph, claim) {
		if other.Node == "" || other.Node == q.pod.Node || other.Phase != "Running" || strings.Contains(strings.Join(kube.Texts(modes), ""), "Many") {
			continue
		}
		note := fmt.Sprintf("%s is for one node, and %s has it on %s", claim.Short(), other.Short(), other.Node)
		q.suspect(q.fieldOf(claim, modes), Violates, 0.6, "%s", note)
		if wanted, _ := graph.Replicas(q.Graph, workload); graph.WorkloadOf(q.Graph, other.Ref) == workload {
			q.suspect(q.fieldAt(workload, nil, "spec", either(wanted > 1, "replicas", "strategy")), Violates, 1, "%s", note).
				Advice = "Run one replica with the strategy Recreate, or use a ReadWriteMany volume."
		}
	}
	volume := index.RefTo("PersistentVolume", "", q.Value(claim).Text("spec", "volumeName"))
	if q.names(volume.Name) {
		q.suspect(q.whole(volume), Governs, 0.65, "it cannot be mounted")
		class := graph.ClassOf(q.Graph, claim)
		for _, parameter := range q.Value(class).Each("parameters") {
			if len(parameter.Text()) > 4 && q.names(parameter.Text()) && !strings.Contains(q.Value(class).Text("provisioner"), parameter.Text()) {
				q.suspect(q.fieldOf(class, parameter), Violates, 0.7, "%s was made with it, and the error quotes it", volume.Short())
			}
		}
	}
	driver, registration := q.Value(volume).Text("spec", "csi", "driver"), index.Ref{Group: "storage.k8s.io", Kind: "CSINode", Name: q.pod.Node}
	if driver == "" || q.Object(registration) == nil || kube.Find(q.Value(registration).Get("spec", "drivers"), "name", driver) != nil {
		return
	}
	for _, set := range q.everywhere("DaemonSet") {
		if plugins := graph.PodsOf(q.Graph, set); len(plugins) > 0 && graph.RunsDriver(q.Graph, plugins[0], driver) {
			for _, e := range graph.Exclusions(q.Graph, set, q.Index.Node(q.pod.Node)) {
				field := q.fieldOf(set, e.Field)
				if e.Constraint == graph.Taint {
					field = q.fieldAt(set, templateOf(q.Value(set)).Get("spec"), "tolerations")
				}
				q.suspect(field, Violates, 1, "%s keeps the plugin of %s off %s", e.What, driver, q.pod.Node)
			}
		}
	}
}
