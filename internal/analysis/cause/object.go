package cause

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// An object is what a person may have set in one object, indexed for the sources.
type object struct {
	ref   index.Ref
	value *index.Value
	// fields holds every field but the status and what the API server keeps, parents first.
	fields []kube.Path
	byKey  map[string][]kube.Path

	// The rest is made on demand.
	byPath  map[string]kube.Path
	terms   map[string][]occurrence
	edits   *[]edit
	address *[]address
}

func (in *Investigator) read(r index.Ref) *object {
	o := in.objects[r]
	if o == nil {
		o = &object{ref: r, value: in.Value(r), byKey: map[string][]kube.Path{}}
		kube.Walk(o.value, nil, func(path kube.Path) bool {
			if !isSettable(path) {
				return false
			}
			if o.fields = append(o.fields, path); !last(path).Item {
				o.byKey[last(path).Name] = append(o.byKey[last(path).Name], path)
			}
			return true
		})
		in.objects[r] = o
	}
	return o
}

func last(path kube.Path) kube.Step { return path[len(path)-1] }

func isLeaf(path kube.Path) bool { return len(path.Value().Each()) == 0 }

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// written are the keys that controllers and admission fill in.
var written = []string{
	lastApplied, "observedConfig", "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation", "pod-template-hash",
	"controller-revision-hash", "creationTimestamp", "nodeName", "clusterIPs", "kubernetes.io/change-cause", "k8s.ovn.org/pod-networks",
	"k8s.v1.cni.cncf.io/network-status", "volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/selected-node", "pv.kubernetes.io/provisioned-by",
}

func isSettable(path kube.Path) bool {
	key := last(path).Name
	switch {
	case len(path) == 1:
		return key != "status" && key != "apiVersion" && key != "kind"
	case len(path) == 2 && path[0].Name == "metadata":
		return key == "labels" || key == "annotations" || key == "finalizers"
	}
	isRendered := key == "configuration" && path.Value().Get("source") != nil ||
		path[0].Name == "metadata" && strings.HasPrefix(key, "machineconfiguration.openshift.io/") && path[1].Name == "annotations"
	return !slices.Contains(written, key) && !strings.HasPrefix(key, "kube-api-access-") && !isRendered
}

// ending returns the fields whose keys, without the items of lists, end in those of a dotted pattern.
func (o *object) ending(pattern string) (found []kube.Path) {
	if whole := o.byKey[pattern]; whole != nil { // also a label with dots in it
		return whole
	}
	keys := strings.Split(pattern, ".")
	for _, path := range o.byKey[keys[len(keys)-1]] {
		left := keys
		for _, step := range slices.Backward(path) {
			if step.Item {
				continue
			}
			if len(left) == 0 || step.Name != left[len(left)-1] {
				break
			}
			left = left[:len(left)-1]
		}
		if len(left) == 0 {
			found = append(found, path)
		}
	}
	return found
}

// at returns the field with a path, or nil.
func (o *object) at(path string) kube.Path {
	if o.byPath == nil {
		o.byPath = map[string]kube.Path{}
		for _, field := range o.fields {
			o.byPath[field.String()] = field
		}
	}
	return o.byPath[path]
}

// pathOf returns the path of a value within the object, or nil.
func (o *object) pathOf(v *index.Value) kube.Path {
	candidates := o.byKey[v.Key()]
	if v.Key() == "" {
		candidates = o.fields
	}
	for _, path := range candidates {
		if path.Value() == v {
			return path
		}
	}
	return nil
}

func (in *Investigator) whole(r index.Ref) Field {
	return Field{Object: r, Origin: in.OriginOf(r, nil)}
}

func (in *Investigator) field(r index.Ref, path kube.Path) Field {
	if path == nil {
		return in.whole(r)
	}
	return Field{Object: r, Path: path.String(), Value: shown(r, path.Value()), Origin: in.OriginOf(r, path.Value()), Steps: path}
}

// fieldOf returns the field that is a value of an object. For nil, that is the whole object.
func (in *Investigator) fieldOf(r index.Ref, v *index.Value) Field {
	if v == nil {
		return in.whole(r)
	}
	return in.field(r, in.read(r).pathOf(v))
}

// fieldAt returns the field at some keys below parent, which is nil for the top of the object, whether it is there or not.
func (in *Investigator) fieldAt(r index.Ref, parent *index.Value, keys ...string) Field {
	if v := cmp.Or(parent, in.Value(r)).Get(keys...); v != nil {
		return in.fieldOf(r, v)
	}
	field := in.fieldOf(r, parent)
	return Field{Object: r, Path: strings.TrimPrefix(field.Path+"."+strings.Join(keys, "."), "."), Origin: field.Origin}
}

// absentItem returns the field of an item that a list lacks, by the name that it would have.
func absentItem(list Field, name string) Field {
	return Field{Object: list.Object, Path: list.Path + "[name=" + name + "]", Origin: list.Origin}
}

// shown gives a value on one line. It is "" for a Secret's, for a file, and for much.
func shown(r index.Ref, v *index.Value) string {
	const longest = 200
	text := v.Text()
	if len(v.Each()) > 0 {
		flow, _ := json.Marshal(v.Interface()) // what was read as YAML encodes
		text = string(flow)
	}
	if r.Kind == "Secret" || r.Kind == "MachineConfig" || strings.Contains(strings.TrimSpace(text), "\n") || len(text) > longest {
		return ""
	}
	return text
}

// onlyHolders are the fields that mean nothing beside what is in them.
var onlyHolders = strings.Fields("data selector nodeSelector podSelector matchLabels from to")

// narrow takes a ConfigMap, a Secret's data or a selector that has only one key to that key, and a variable
// whose name nothing speaks against to its value.
func (in *Investigator) narrow(s *Suspect) {
	field, keys := &s.Field, s.Steps.Value()
	if value := variableOf(s.Steps).Get("value"); value != nil && keys == variableOf(s.Steps) && !s.Has(Quoted, Changed) {
		*field = in.fieldOf(field.Object, value)
	}
	if field.Path == "" && field.Object.Kind == "ConfigMap" {
		keys = in.Value(field.Object).Get("data")
	}
	for len(keys.Each()) == 1 && (slices.Contains(onlyHolders, keys.Key()) || keys.Get("podSelector") != nil) {
		s.Added = s.Added && !keys.IsList() // to take a label out of a policy's peer does not take the peer out
		keys = keys.Each()[0]
		*field = in.fieldOf(field.Object, keys)
	}
}

// locateLine moves the origin of a line of a file, which is a field's Value, from the file's key to that line.
func (in *Investigator) locateLine(field *Field) {
	o := in.Object(field.Object)
	if o == nil || field.Value == "" || !strings.Contains(strings.TrimSpace(field.Steps.Value().Text()), "\n") {
		return
	}
	source, _ := o.Source() // without it, the key's line stands
	for i, line := range strings.Split(source, "\n") {
		if at := o.Origin.Line + i; at > field.Origin.Line && strings.TrimSpace(line) == field.Value {
			field.Origin.Line = at
			return
		}
	}
}

// containerOf returns the name of the container that a path leads into, or "".
func containerOf(path kube.Path) string {
	for i, step := range path {
		if i > 0 && step.Item && (path[i-1].Name == "containers" || path[i-1].Name == "initContainers") {
			return step.Name
		}
	}
	return ""
}

// variableOf returns the item of env that a path leads to or into, or nil.
func variableOf(path kube.Path) *index.Value {
	for i, step := range path {
		if i > 0 && step.Item && path[i-1].Name == "env" {
			return step.Value
		}
	}
	return nil
}

// podSpecOf returns the pod's spec in a pod or in a workload's template, or nil.
func podSpecOf(r index.Ref, v *index.Value) *index.Value {
	if r.Kind == "Pod" {
		return v.Get("spec")
	}
	return templateOf(v).Get("spec")
}

func templateOf(workload *index.Value) *index.Value {
	return cmp.Or(workload.Get("spec", "jobTemplate", "spec", "template"), workload.Get("spec", "template"))
}

// everywhere returns the objects of a kind, in every namespace.
func (in *Investigator) everywhere(kind string) (refs []index.Ref) {
	for _, o := range in.Index.Called(kind) {
		refs = append(refs, o.Ref)
	}
	return refs
}

func namesOf(refs []index.Ref) (names []string) {
	for _, r := range refs {
		names = append(names, r.Name)
	}
	return names
}

func keysOf(v *index.Value) (keys []string) {
	for _, field := range v.Each() {
		keys = append(keys, field.Key())
	}
	return keys
}
