package cause

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// A reference is a field of a pod's spec that names another object, and perhaps some of its keys.
type reference struct {
	to       index.Ref
	name     *index.Value
	keys     []*index.Value
	optional bool
}

func referencesOf(namespace string, spec *index.Value) (refs []reference) {
	add := func(kind string, source *index.Value, nameField string, keys ...*index.Value) {
		for _, item := range source.Each("items") {
			keys = append(keys, item.Get("key"))
		}
		if name := source.Get(nameField); name.Text() != "" && !strings.HasSuffix(name.Text(), "-ca.crt") {
			keys = slices.DeleteFunc(keys, func(key *index.Value) bool { return key == nil })
			refs = append(refs, reference{index.RefTo(kind, namespace, name.Text()), name, keys, source.Bool("optional")})
		}
	}
	add("ServiceAccount", spec, "serviceAccountName")
	for _, volume := range spec.Each("volumes") {
		var subPaths []*index.Value
		for _, container := range kube.Containers(spec) {
			for _, mount := range container.Each("volumeMounts") {
				if mount.Text("name") == volume.Text("name") && volume.Get("configMap", "items") == nil && volume.Get("secret", "items") == nil {
					subPaths = append(subPaths, mount.Get("subPath"))
				}
			}
		}
		add("Secret", volume.Get("secret"), "secretName", slices.Clone(subPaths)...)
		add("ConfigMap", volume.Get("configMap"), "name", subPaths...)
		add("PersistentVolumeClaim", volume.Get("persistentVolumeClaim"), "claimName")
		for _, source := range volume.Each("projected", "sources") {
			add("Secret", source.Get("secret"), "name")
			add("ConfigMap", source.Get("configMap"), "name")
		}
	}
	for _, container := range kube.Containers(spec) {
		for _, variable := range container.Each("env") {
			from := variable.Get("valueFrom")
			add("Secret", from.Get("secretKeyRef"), "name", from.Get("secretKeyRef", "key"))
			add("ConfigMap", from.Get("configMapKeyRef"), "name", from.Get("configMapKeyRef", "key"))
		}
		for _, source := range container.Each("envFrom") {
			add("Secret", source.Get("secretRef"), "name")
			add("ConfigMap", source.Get("configMapRef"), "name")
		}
	}
	return refs
}

// isAbsent reports whether an object is known not to exist.
func (q *inquiry) isAbsent(r index.Ref) bool {
	saysSo := func(c complaint) bool {
		end := max(strings.LastIndex(c.lower, "not found"), strings.LastIndex(c.lower, "does not exist"), 0)
		return errtext.Names(c.lower[:end], strings.ToLower(r.Name))
	}
	return q.Object(r) == nil && (q.Health(r).State == graph.Missing || slices.ContainsFunc(q.complaints, saysSo))
}

// references proposes both ends of each reference that leads nowhere.
func references(q *inquiry) {
	for _, ref := range referencesOf(q.holder.Namespace, q.spec) {
		strength := 1.0
		if ref.optional || q.health.Problem == graph.NotDeleted {
			strength = 0.35
		} else if q.health.Problem != graph.PodNotStarting && q.health.Problem != graph.PodUnscheduled && !q.names(ref.to.Name) {
			strength = 0.7 // it has started without it
		}
		if q.isAbsent(ref.to) {
			dangling(q, q.fieldOf(q.holder, ref.name), ref.to, strength)
		}
		if v := q.Value(
			ref.to,
		); ref.to.Kind == "ConfigMap" && v != nil && len(v.Each("data"))+len(v.Each("binaryData")) == 0 && !ref.optional &&
			q.health.State >= graph.Progressing &&
			!graph.InPlatform(ref.to.Namespace) {
			q.suspect(q.fieldAt(ref.to, nil, "data"), Violates, 0.65, "%s reads it, and it is empty", graph.WorkloadOf(q.Graph, q.holder).Short())
		}
		for _, key := range ref.keys {
			absentKey(q, ref.to, key, strength)
		}
	}
	if q.holder.Name != "" {
		return
	}
	if q.isAbsent(q.object) && q.object.Kind != "Pod" && q.object.Kind != "Namespace" && q.Index.Kind(q.object.Kind) != nil {
		q.suspect(q.whole(q.object), Missing, 0.7, "it does not exist")
	}
	for _, r := range q.reads {
		if r != q.object && (r.Group != configGroup || r.Kind == "ClusterOperator" || r.Kind == "ClusterVersion") {
			continue
		}
		for _, edge := range q.Needs(r) {
			if q.HealthAt(edge).State == graph.Missing && !edge.Irrelevant && (r == q.object || q.names(edge.To.Name)) {
				strength := 1.0
				if edge.To.Kind == "Service" && graph.InPlatform(edge.To.Namespace) || edge.To.Kind == "Route" {
					strength = 0.4 // an operator makes it, from something else
				}
				dangling(q, q.fieldNaming(r, edge.To.Name), edge.To, strength)
			}
		}
	}
}

// fieldNaming returns the field of an object that has a name as its value or, failing that, no field of no object.
func (q *inquiry) fieldNaming(r index.Ref, name string) Field {
	for _, at := range q.read(r).occurrences(name) {
		if at.whole && at.path[0].Name != "metadata" {
			return q.field(r, at.path)
		}
	}
	for _, path := range q.read(r).byKey["name"] {
		if path.Value().Text() == name {
			return q.field(r, path)
		}
	}
	return Field{}
}

// dangling weighs a slip in a name against the loss of what it names.
func dangling(q *inquiry, from Field, to index.Ref, strength float64) {
	others := namesOf(q.OfKind(to.Group, to.Kind, to.Namespace))
	meant := slices.IndexFunc(others, func(name string) bool { return isSlip(name, to.Name) || isVariant(name, to.Name) })
	if meant < 0 && q.wasEdited(from) {
		q.suspect(q.whole(to), Missing, 0.65*strength, "it does not exist")
		q.suspect(from, Violates, strength, "there is no %s", to.Short())
		return
	}
	if meant < 0 {
		q.suspect(q.whole(to), Missing, strength, "it does not exist")
		q.suspect(q.whole(to), Quoted, either(q.names(to.Name), 0.9*strength, 0), "the error names it")
		q.suspect(from, Violates, 0.55*strength, "there is no %s", to.Short())
		return
	}
	q.suspect(q.whole(to), Missing, 0.65*strength, "it does not exist")
	q.suspect(from, Violates, strength, "there is no %s, but there is %s", to.Short(), others[meant]).Want = others[meant]
}

// wasEdited reports whether a field is known to have had another value.
func (q *inquiry) wasEdited(field Field) bool {
	s := &Suspect{Field: field, Signals: make([]Signal, 1)}
	q.toTemplate(s)
	return q.Object(s.Object) != nil && slices.ContainsFunc(q.editsOf(s.Object), func(e edit) bool { return e.Path == s.Path && e.was != "" })
}

// isVariant reports whether one name is the other with one of its dashed words more or less.
func isVariant(a, b string) bool {
	longer, shorter := strings.Split(a, "-"), strings.Split(b, "-")
	if len(longer) < len(shorter) {
		longer, shorter = shorter, longer
	}
	for i := range longer {
		if len(shorter) > 1 && slices.Equal(slices.Delete(slices.Clone(longer), i, i+1), shorter) {
			return true
		}
	}
	return false
}

func absentKey(q *inquiry, in index.Ref, key *index.Value, strength float64) {
	source := q.Value(in)
	if source == nil || source.Get("data", key.Text()) != nil || source.Get("binaryData", key.Text()) != nil {
		return
	}
	keys, from := keysOf(source.Get("data")), q.fieldOf(q.holder, key)
	meant := slices.IndexFunc(keys, func(name string) bool { return isSlip(name, key.Text()) })
	if meant < 0 {
		q.suspect(q.fieldAt(in, nil, "data", key.Text()), Quoted, 0.85*q.says(strings.ToLower(key.Text())), "the error asks for it")
		q.suspect(q.fieldAt(in, nil, "data", key.Text()), Violates, strength, "%s needs that key", graph.WorkloadOf(q.Graph, q.holder).Short())
		q.suspect(from, Violates, 0.7*strength, "%s has no such key, only %s", in.Short(), cmp.Or(prose.List(keys), "none"))
		return
	}
	// Of two spellings, the one that the pod has twice is the right one.
	if len(q.read(q.holder).occurrences(key.Text())) > 1 {
		q.suspect(from, PeerHasIt, 0.6, "the pod spells it so elsewhere too")
	}
	q.suspect(q.fieldAt(in, nil, "data", keys[meant]), Violates, 0.8*strength, "%s asks for it as %s", graph.WorkloadOf(q.Graph, q.holder).Short(), key.Text())
	q.suspect(from, Violates, strength, "%s has no such key, but has %s", in.Short(), keys[meant]).Want = keys[meant]
}
