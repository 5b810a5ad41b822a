package cause

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// toTemplate moves a suspect in a pod, a ReplicaSet or a CronJob's Job to the workload that a person edits.
func (in *Investigator) toTemplate(s *Suspect) {
	from, to := s.Object, graph.WorkloadOf(in.Graph, s.Object)
	if o := in.Object(from); from.Kind == "Machine" && o != nil && o.Owner != nil && strings.HasPrefix(s.Path, "spec.providerSpec") {
		to = *o.Owner
	}
	if from == to || strings.HasPrefix(s.Path, "metadata.finalizers") {
		return
	}
	path := strings.TrimPrefix(s.Path, "spec.template.")
	if to.Kind == "ControlPlaneMachineSet" {
		path = "machines_v1beta1_machine_openshift_io." + path
	}
	s.Object = to
	if inTemplate := s.Path != "" && (from.Kind == "Pod" || from.Kind == "Machine" || path != s.Path); inTemplate {
		s.Path = "spec.template." + path
	} else {
		s.Steps = nil
	}
	if to.Kind == "CronJob" && s.Path != "" {
		s.Path = "spec.jobTemplate." + s.Path
	}
	if in.Object(to) == nil {
		s.Steps = nil
		return
	}
	if s.Path == "" {
		s.Field = in.whole(to)
	} else if steps := in.read(to).at(s.Path); steps != nil {
		s.Origin, s.Steps = in.OriginOf(to, steps.Value()), steps
	} else if s.Steps != nil {
		// Admission has added it, so it is no choice of whoever wrote the template.
		if s.Steps = nil; !s.Has(Violates, Stated) && !strings.Contains(s.Path, ".resources.") {
			s.Signals[0].Strength /= 2
		}
	}
}

// followUp takes each suspect in what a controller writes to the setting that the controller copies, where there is one.
// What stays behind in the platform's own objects is no place for a person's edit.
func (in *Investigator) followUp(suspects []*Suspect, scope []index.Ref) []*Suspect {
	edited := map[index.Ref]bool{}
	for _, s := range suspects {
		edited[s.Object] = edited[s.Object] || s.Has(Stated, Missing) || s.Has(Customised) && s.Object.Group != olmGroup
	}
	known := slices.IndexFunc(suspects, func(s *Suspect) bool { return s.strength(Stated) >= 0.8 })
	for _, s := range suspects {
		if known >= 0 && s.Object != suspects[known].Object && !s.Has(Stated) {
			s.Signals[0].Strength *= 0.6 // a rule knows this fault
		}
		if s.Object.Group == configGroup || s.Has(Stated) && s.Object.Kind != "MachineConfig" {
			continue
		}
		for range 5 {
			upper, ok := in.original(s, scope)
			if !ok {
				break
			}
			s.Field, s.Before, s.Added, s.Want = upper, nil, false, ""
		}
		if in.isManaged(s.Object) && !edited[s.Object] && s.Path != "" && s.Object.Kind != "PersistentVolumeClaim" {
			s.Signals[0].Strength *= 0.4
		}
	}
	return suspects
}

var ofStatefulSet = match.MustCompile(`-\d+$`)

// isManaged reports whether an operator would overwrite an edit of r.
func (in *Investigator) isManaged(r index.Ref) bool {
	if r.Kind == "ClusterServiceVersion" || r.Kind == "InstallPlan" {
		return true
	}
	if !graph.InPlatform(r.Namespace) || r.Namespace == "openshift-config" || in.Index.OperatorOf(r) == "" {
		return false
	}
	if _, ofUser := custom.Maker(in.Graph, r); ofUser && (r.Kind != "PersistentVolumeClaim" || !ofStatefulSet.MatchString(r.Name)) {
		return false
	}
	return r.Group == "" || graph.IsWorkload(r) || r.Kind == "Route" || r.Group == "monitoring.coreos.com" ||
		in.Object(r) != nil && in.Object(r).Owner != nil && r.Kind != "Machine" && r.Group != olmGroup
}

// isGenerated reports whether r is a node's config that a controller makes anew from its owner.
func isGenerated(r, owner index.Ref) bool {
	return (r.Group == "machineconfiguration.openshift.io" || r.Kind == "Tuned") && owner.Kind != "ControllerConfig" && owner.Kind != "MachineConfigPool"
}

// sourceOf returns the part of an owner that a generated config comes from: the one that was edited last, or that is named as a config, or else all.
func (in *Investigator) sourceOf(owner index.Ref) (Field, bool) {
	field, latest := in.fieldAt(owner, nil, "spec"), index.Time(0)
	for _, part := range in.Value(owner).Each("spec") {
		if strings.HasSuffix(part.Key(), "Config") {
			field = in.fieldOf(owner, part)
		}
	}
	var edited []kube.Path
	for _, e := range in.editsOf(owner) {
		if e.Steps != nil && e.Steps[0].Name == "spec" && e.at >= latest {
			edited, latest = append(either(e.at > latest, nil, edited), e.Steps), e.at
		}
	}
	if common := commonStart(edited); len(common) > len(field.Steps) {
		field = in.field(owner, common)
	}
	return field, in.Object(owner) != nil
}

// commonStart returns the path that some paths all begin with.
func commonStart(paths []kube.Path) (common kube.Path) {
	for i, path := range paths {
		if i == 0 {
			common = path
		}
		for !holds(common.String(), path.String()) {
			common = common[:len(common)-1]
		}
	}
	return common
}

// original returns the field that a suspect is a copy of.
func (in *Investigator) original(s *Suspect, scope []index.Ref) (Field, bool) {
	var uppers []index.Ref
	o := in.Object(s.Object)
	switch {
	case o != nil && o.Owner != nil && isGenerated(s.Object, *o.Owner):
		return in.sourceOf(*o.Owner)
	case strings.HasSuffix(s.Path, ".tolerations") && in.isManaged(s.Object):
		for _, upper := range scope {
			if found := in.read(upper).byKey["nodePlacement"]; len(found) > 0 && in.Index.OperatorOf(upper) == in.Index.OperatorOf(s.Object) {
				return in.fieldAt(upper, found[0].Value(), "tolerations"), true
			}
		}
	case s.Steps == nil:
	case o != nil && o.Owner != nil && o.Owner.Kind == "ClusterServiceVersion":
		uppers = in.subscriptionsOf(*o.Owner)
	case graph.IsOperatorResource(s.Object):
		uppers = []index.Ref{graph.Setting(s.Object.Kind)}
	case s.Object.Kind == "PersistentVolumeClaim" && !in.isManaged(s.Object):
		uppers = slices.DeleteFunc(slices.Clone(scope), func(r index.Ref) bool {
			return r.Kind != "StatefulSet" || !strings.Contains(s.Object.Name, "-"+r.Name+"-")
		})
	case in.isManaged(s.Object):
		uppers = slices.DeleteFunc(slices.Clone(scope), func(r index.Ref) bool {
			isUsers := r.Namespace == s.Object.Namespace && r.Group == s.Object.Group && r.Group != "" && !in.isManaged(r)
			return !isUsers && r.Group != configGroup && (!graph.IsOperatorResource(r) || in.Index.OperatorOf(r) != in.Index.OperatorOf(s.Object)) &&
				(r.Kind != "ConfigMap" || in.isManaged(r) && !slices.Contains(in.edited(), r) || r == s.Object)
		})
	}
	if o != nil && o.Owner != nil && s.Steps != nil && o.Owner.Kind != "Node" && o.Owner.Kind != "ClusterServiceVersion" {
		uppers = append(uppers, *o.Owner)
	}
	for _, upper := range uppers {
		key, text := last(s.Steps).Name, s.Steps.Value().Text()
		for _, path := range in.read(upper).byKey[key] {
			if path[0].Name == "spec" && path.Value().Text() == text && (text != "" || s.Object.Kind == upper.Kind && path.String() == s.Path) &&
				!slices.Contains(commonplace, text) && key != "kubernetes.io/os" {
				return in.field(upper, path), true
			}
		}
		for _, at := range in.read(upper).occurrences(text) {
			if (len(text) > 7 && rarity(text) > 0.5 || strings.Contains(at.line, key+":")) && !at.name && at.path[0].Name != "metadata" {
				return in.fieldWith(upper, at), true
			}
		}
	}
	return Field{}, false
}
