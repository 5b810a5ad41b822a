package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index/internal/scan"
)

// The reasons of entries of source change.
const (
	changeMade      = "Made"
	changeEdited    = "Edited"
	changeScaled    = "Scaled"
	changeRollout   = "Rollout"
	changeInstalled = "OperatorInstalled"
)

// policyKinds are the kinds that change how other objects behave by being there.
var policyKinds = setOf(`
	ResourceQuota ClusterResourceQuota LimitRange NetworkPolicy AdminNetworkPolicy EgressFirewall EgressNetworkPolicy
	ValidatingWebhookConfiguration MutatingWebhookConfiguration ValidatingAdmissionPolicyBinding SecurityContextConstraints
	PodDisruptionBudget PriorityClass FlowSchema PriorityLevelConfiguration StorageClass IngressController APIService
	MachineConfig MachineConfigPool KubeletConfig ContainerRuntimeConfig PerformanceProfile Tuned MachineHealthCheck
	ImageContentSourcePolicy ImageDigestMirrorSet ImageTagMirrorSet ClusterImagePolicy NodeNetworkConfigurationPolicy
	CatalogSource OperatorGroup Subscription`)

// recordKinds hold what programs note as they run, and no settings.
var recordKinds = setOf(`Pod Lease EndpointSlice ControllerRevision`)

// addChangeEntries adds the changes of configuration that can be dated. What the install made is no change.
func addChangeEntries(a *assembly) {
	installEnd := a.ix.Cluster.InstallEnd()
	add := func(o *Object, reason, message string) {
		if o.Created > installEnd {
			a.timeline.add(
				Entry{Time: o.Created, Object: o.Ref, Reason: reason, Message: message, Origin: o.Origin, Source: SourceChange},
				reason,
			)
		}
	}
	for _, objects := range a.ix.objects {
		for _, o := range objects {
			byUser := !recordKinds[o.Kind] && slices.ContainsFunc(o.writes(), a.ix.isUsersWrite)
			switch {
			case o.Kind == "ClusterServiceVersion" && (o.status == nil || !o.status.Copy):
				add(o, changeInstalled, "The operator "+o.Name+" was installed")
			case policyKinds[o.Kind] && !strings.HasPrefix(o.Name, "rendered-"), byUser && isConfiguration(o):
				add(o, changeMade, o.Kind+" "+o.Name+" was made")
			}
			if byUser && slices.ContainsFunc(o.writes(), func(w scan.Write) bool { return a.ix.isEdit(o, w) }) {
				addEdits(a, o)
			}
		}
	}
	first := map[Ref]Time{} // by Deployment
	for _, set := range a.ix.Objects("ReplicaSet") {
		if set.Owner != nil {
			first[*set.Owner] = min(cmp.Or(first[*set.Owner], set.Created), set.Created)
		}
	}
	for _, set := range a.ix.Objects("ReplicaSet") {
		if set.Owner != nil && set.Created > max(first[*set.Owner], installEnd) {
			e := Entry{Time: set.Created, Object: *set.Owner, Reason: changeRollout, Origin: set.Origin, Source: SourceChange}
			e.Message = "A new template began to roll out, as " + set.Short()
			a.timeline.add(e, set.Name)
		}
	}
}

// isConfiguration tells the objects that configure the platform from those that are only made on it.
func isConfiguration(o *Object) bool {
	return strings.HasPrefix(o.Namespace, "openshift") ||
		o.Namespace == "" && o.Kind != "Namespace" && o.Kind != "PersistentVolume"
}

func (ix *Index) isUsersWrite(w scan.Write) bool {
	return !w.ToStatus && !ix.IsPlatformManager(w.Manager)
}

// isEdit reports whether w is a user's write to o, and no part of making it.
func (ix *Index) isEdit(o *Object, w scan.Write) bool {
	return Time(w.Time).Sub(o.Created) >= 5*time.Second && ix.isUsersWrite(w)
}

// addEdits adds the last write of each manager that is not the platform's. A manager's time is that of its last
// write, to any of its fields.
func addEdits(a *assembly, o *Object) {
	for _, manager := range a.decode(o).Each("metadata", "managedFields") {
		at, tool := ParseTime(manager.Text("time")), manager.Text("manager")
		if !a.ix.isEdit(o, scan.Write{Manager: tool, Time: int64(at), ToStatus: manager.Text("subresource") == "status"}) {
			continue
		}
		owned := ManagedPaths(manager.Get("fieldsV1"))
		fields := slices.DeleteFunc(slices.Clone(owned), isRecord)
		if len(fields) == 0 && len(owned) > 0 {
			continue
		}
		e := Entry{
			Time:   at,
			Object: o.Ref,
			Actor:  strings.Clone(tool),
			Reason: changeEdited,
			Origin: o.Origin.At(manager),
			Source: SourceChange,
		}
		e.Message = "Edited with " + tool
		if len(fields) > 0 {
			const most = 6
			e.Message += ": " + strings.Join(fields[:min(len(fields), most)], ", ")
		}
		a.timeline.add(e, tool)
	}
}

// isRecord tells the fields that a program keeps up as it runs: a status that is no subresource, and a leader's lock.
func isRecord(path string) bool {
	return path == "status" || strings.HasPrefix(path, "status.") || strings.HasSuffix(path, "control-plane.alpha.kubernetes.io/leader")
}
