package index

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"inquest/index/internal/scan"
	"inquest/internal/base/prose"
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
	addRollouts(a, installEnd)
}

func addRollouts(a *assembly, installEnd Time) {
	const toldInFull = 48 * time.Hour // comparing templates means decoding them, and clusters keep many
	sets := slices.Clone(a.ix.Objects("ReplicaSet"))
	slices.SortStableFunc(sets, func(a, b *Object) int { return cmp.Compare(a.Created, b.Created) })
	first, latest := map[Ref]Time{}, map[Ref]*Object{} // by Deployment
	for _, set := range sets {
		if set.Owner == nil {
			continue
		}
		earlier := latest[*set.Owner]
		first[*set.Owner], latest[*set.Owner] = cmp.Or(first[*set.Owner], set.Created), set
		if earlier == nil || set.Created <= max(first[*set.Owner], installEnd) {
			continue
		}
		e := Entry{Time: set.Created, Object: *set.Owner, Reason: changeRollout, Origin: set.Origin, Source: SourceChange}
		e.Message = "A new template began to roll out, as " + set.Short()
		if sets[len(sets)-1].Created.Sub(set.Created) < toldInFull {
			if fields := differences(nil, "", a.decode(earlier).Get("spec", "template"), a.decode(set).Get("spec", "template")); len(fields) > 0 {
				e.Message += "; it changes " + prose.List(fields)
			}
		}
		a.timeline.add(e, set.Name)
	}
}

// differences appends the paths at which two templates differ. Items of lists go by their names.
func differences(paths []string, path string, a, b *Value) []string {
	hasParts := a.IsMap() && b.IsMap() || a.IsList() && b.IsList() && len(b.Each()) > 0 && b.Each()[0].Get("name") != nil
	if !hasParts {
		if path != "" && !strings.HasSuffix(path, ".pod-template-hash") && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			paths = append(paths, strings.TrimPrefix(path, "."))
		}
		return paths
	}
	pairs := map[string][2]*Value{}
	for side, v := range []*Value{a, b} {
		for _, inner := range v.Each() {
			step := "." + inner.Key()
			if v.IsList() {
				step = "[name=" + inner.Text("name") + "]"
			}
			pair := pairs[step]
			pair[side] = inner
			pairs[step] = pair
		}
	}
	for _, step := range slices.Sorted(maps.Keys(pairs)) {
		paths = differences(paths, path+step, pairs[step][0], pairs[step][1])
	}
	return paths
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
