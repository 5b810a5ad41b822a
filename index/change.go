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
			byHand := o.status != nil && o.status.ByHand
			switch {
			case o.Kind == "ClusterServiceVersion" && (o.status == nil || !o.status.Copy):
				add(o, changeInstalled, "The operator "+o.Name+" was installed")
			case policyKinds[o.Kind] && !strings.HasPrefix(o.Name, "rendered-"), byHand && isConfiguration(o):
				add(o, changeMade, o.Kind+" "+o.Name+" was made")
			}
			if byHand {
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

// addEdits adds the last write of each tool that people use. A manager's time is that of its last write, to any of
// its fields.
func addEdits(a *assembly, o *Object) {
	for _, manager := range a.decode(o).Each("metadata", "managedFields") {
		at, tool := ParseTime(manager.Text("time")), manager.Text("manager")
		if !scan.IsHandTool(tool) || at.Sub(o.Created) < 5*time.Second || manager.Text("subresource") == "status" {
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
		if fields := managedPaths(manager.Get("fieldsV1"), ""); len(fields) > 0 {
			const most = 6
			e.Message += ": " + strings.Join(fields[:min(len(fields), most)], ", ")
		}
		a.timeline.add(e, tool)
	}
}

// managedPaths lists the fields in a manager's fieldsV1, down to the first list.
func managedPaths(fields *Value, prefix string) (paths []string) {
	for _, field := range fields.Each() {
		name, isField := strings.CutPrefix(field.Key(), "f:")
		if !isField || strings.HasSuffix(name, "last-applied-configuration") {
			continue
		}
		inner := managedPaths(field, prefix+name+".")
		hasFields := slices.ContainsFunc(field.Each(), func(v *Value) bool { return strings.HasPrefix(v.Key(), "f:") })
		if !hasFields {
			inner = []string{prefix + name}
		}
		paths = append(paths, inner...)
	}
	return paths
}
