package cause

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/kube"
)

// An edit is a change to one field, or the making of a whole object.
type edit struct {
	Field
	// before is the field as it was, or nil. was is that on one line or, for a file, the line that changed.
	before *index.Value
	was    string
	added  bool
	by     string
	at     index.Time // 0 where nothing dates it
	// certainty is below 1 where it is only known that some of a manager's fields changed.
	certainty float64
	// set is the ReplicaSet that brought a change of a template.
	set index.Ref
}

// editsOf returns all that is known of an object's past.
func (in *Investigator) editsOf(r index.Ref) []edit {
	o := in.read(r)
	if o.edits == nil {
		exact := slices.Concat(in.sinceRevisions(o), in.sinceApply(o))
		edits := slices.Concat(exact, in.byManagers(o, exact), in.scalings(o))
		o.edits = &edits
	}
	return *o.edits
}

// differences returns the fields below after, a part of o, that are not as below before. With onlyOld, new ones are left out.
func (in *Investigator) differences(o *object, at kube.Path, before, after *index.Value, onlyOld bool) (edits []edit) {
	old := map[string]kube.Path{}
	var order []string
	kube.Walk(before, at, func(path kube.Path) bool {
		if isSettable(path) {
			old[path.String()], order = path, append(order, path.String())
		}
		return isSettable(path)
	})
	kept := map[string]bool{}
	kube.Walk(after, at, func(path kube.Path) bool {
		name := path.String()
		was := old[name].Value()
		kept[name] = true
		switch {
		case !isSettable(path), was == nil && onlyOld && !last(path).Item && path[0].Name != "data" && path[0].Name != "metadata":
			return false
		case was == nil:
			edits = append(edits, edit{Field: in.field(o.ref, path), added: true, certainty: 1})
			return false
		case isLeaf(path) && len(was.Each()) == 0 && !sameValue(was.Text(), path.Value().Text()):
			e := edit{Field: in.field(o.ref, path), before: was, was: shown(o.ref, was), certainty: 1}
			if strings.Contains(strings.TrimSpace(was.Text()), "\n") && o.ref.Kind == "ConfigMap" {
				e.Value, e.was, e.before = firstLineNotIn(path.Value().Text(), was.Text()), firstLineNotIn(was.Text(), path.Value().Text()), nil
			}
			edits = append(edits, e)
		}
		return true
	})
	for _, name := range order {
		path := old[name]
		parentKept := len(path) == len(at)+1 || kept[path[:len(path)-1].String()]
		isEmpty := isLeaf(path) && slices.Contains([]string{"", "false", "0"}, path.Value().Text())
		if !kept[name] && parentKept && !isEmpty && path[0].Name != "stringData" {
			edits = append(edits, edit{Field: Field{Object: o.ref, Path: name, Origin: in.OriginOf(o.ref, nil)}, was: shown(o.ref, path.Value()), certainty: 1})
		}
	}
	return edits
}

// sameValue allows for the API server's rewriting of quantities, as of 0.5 to 500m.
func sameValue(a, b string) bool {
	if a == b || len(a) > 12 {
		return a == b
	}
	x, isQuantity := kube.ParseQuantity(a)
	y, isToo := kube.ParseQuantity(b)
	return isQuantity && isToo && x.Cmp(y) == 0 && b == y.String()
}

func firstLineNotIn(text, other string) string {
	others := strings.Split(other, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if !slices.Contains(others, line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// revisionsOf returns a workload's ReplicaSets or ControllerRevisions, oldest first.
func (in *Investigator) revisionsOf(workload index.Ref) []index.Ref {
	sets := slices.DeleteFunc(slices.Clone(in.Owned(workload)), func(r index.Ref) bool {
		return in.Object(r) == nil || !slices.Contains([]string{"ReplicaSet", "ReplicationController", "ControllerRevision", "Job"}, r.Kind)
	})
	revision := func(r index.Ref) int {
		return cmp.Or(in.Value(r).Int("metadata", "annotations", "deployment.kubernetes.io/revision"), in.Value(r).Int("revision"))
	}
	slices.SortStableFunc(sets, func(a, b index.Ref) int {
		return cmp.Or(revision(a)-revision(b), cmp.Compare(in.Created(a), in.Created(b)))
	})
	return sets
}

// sinceRevisions sets each of a workload's last templates against the one before it.
func (in *Investigator) sinceRevisions(o *object) (edits []edit) {
	const most = 6
	sets, template := in.revisionsOf(o.ref), o.pathOf(templateOf(o.value))
	if template == nil {
		return nil
	}
	templateIn := func(set index.Ref) *index.Value { return templateOf(cmp.Or(in.Value(set).Get("data"), in.Value(set))) }
	seen := map[string]bool{}
	for i := len(sets) - 1; i > max(len(sets)-most, 0); i-- {
		changed := in.differences(o, template, templateIn(sets[i-1]), templateIn(sets[i]), false)
		// Two credentials look alike once masked, so a new template that shows no change has one of those.
		if sets[i].Kind != "Job" && len(changed) == 0 {
			for _, path := range o.fields {
				if holds(template.String(), path.String()) && strings.Contains(path.Value().Text(), "[REDACTED]") {
					edits = append(edits, edit{Field: in.field(o.ref, path), at: in.Created(sets[i]), set: sets[i], certainty: 0.9})
				}
			}
		}
		for _, e := range changed {
			if seen[e.Path] || strings.Contains(e.Path, "controller-uid") || strings.Contains(e.Path, "job-name") || e.Steps != nil && o.at(e.Path) == nil {
				continue
			}
			if seen[e.Path] = true; e.Steps != nil {
				e.Field = in.field(o.ref, o.at(e.Path))
				e.by, _ = custom.Writer(in.Graph, o.ref, e.Steps)
			}
			e.at, e.set = in.Created(sets[i]), sets[i]
			edits = append(edits, e)
		}
	}
	return edits
}

// sinceApply sets an object against the manifest that kubectl apply last left in it, which other tools do not update.
func (in *Investigator) sinceApply(o *object) (edits []edit) {
	applied := index.ParseValue(o.value.Text("metadata", "annotations", lastApplied))
	if applied == nil || o.ref.Kind == "Secret" {
		return nil
	}
	for _, e := range in.differences(o, nil, applied, o.value, true) {
		if e.Steps != nil {
			// What no person's tool owns is a default, or a controller's.
			if e.by, e.at = custom.Writer(in.Graph, o.ref, e.Steps); e.by == "" && (e.before == nil || len(kube.Owners(o.value, e.Steps)) > 0) {
				continue
			}
		}
		if len(in.revisionsOf(o.ref)) < 2 || !strings.Contains(e.Path, "template.") {
			edits = append(edits, e)
		}
	}
	return edits
}

// byManagers reads managedFields. A manager's time is that of its last write to any of its fields, so the more it owns,
// the less that says of each.
func (in *Investigator) byManagers(o *object, exact []edit) (edits []edit) {
	for _, manager := range o.value.Each("metadata", "managedFields") {
		name, at := manager.Text("manager"), index.ParseTime(manager.Text("time"))
		if at.Sub(in.Created(o.ref)) < 3*time.Second || manager.Text("subresource") == "status" || in.Index.IsPlatformManager(name) {
			continue
		}
		var owned []kube.Path
		parts := map[*index.Value]bool{}
		for _, path := range o.fields {
			isKey := len(path) > 1 && path[len(path)-2].Item && last(path).Name == "name"
			if isLeaf(path) && !isKey && kube.Owns(manager, path) {
				owned, parts[path[min(len(path), 2)-1].Value] = append(owned, path), true
			}
		}
		explained := slices.ContainsFunc(exact, func(e edit) bool { return e.by == name && e.at.Sub(at).Abs() < 5*time.Second })
		if explained && (len(owned) > 3 || len(exact) > 0 && o.value.Get("metadata", "annotations", lastApplied) != nil) {
			continue
		}
		certainty := max(1/math.Sqrt(max(float64(len(owned))/6, float64(len(parts))/1.5, 1)), 0.3)
		for _, path := range owned {
			// Revisions tell exactly what changed in a template.
			if !strings.Contains(path.String(), "template.") || len(in.revisionsOf(o.ref)) == 0 || o.ref.Kind != "Deployment" && len(owned) <= 6 {
				edits = append(edits, edit{Field: in.field(o.ref, path), by: name, at: at, certainty: certainty})
			}
		}
		if len(owned) != 1 { // it may have taken something out
			edits = append(edits, edit{Field: in.whole(o.ref), by: name, at: at, certainty: 0.25})
		}
	}
	return edits
}

// scalings are known from events, as kubectl scale may leave no field owner.
func (in *Investigator) scalings(o *object) (edits []edit) {
	for _, e := range in.changes()[o.ref] {
		if e.Reason == "Scaled" {
			edits = []edit{{Field: in.fieldAt(o.ref, nil, "spec", "replicas"), at: e.Time, certainty: 1}}
		}
	}
	return edits
}
