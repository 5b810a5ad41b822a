package kube

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"inquest/index"
)

// A Step leads to a key of a map, or to an item of a list.
type Step struct {
	// Name is the key. For an item it is the value of its field By or, without one, its position.
	Name, By string
	Item     bool
	Position int
	// Value is where the step leads.
	Value *index.Value
}

// A Path leads from the top of an object to one of its fields.
type Path []Step

// String gives the path as spec.containers[name=api].args[0].
func (p Path) String() string { return p.text(true) }

// Short gives the path as spec.containers[api].args[0].
func (p Path) Short() string { return p.text(false) }

func (p Path) text(withKeys bool) string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Item && step.By != "" && withKeys:
			text.WriteString("[" + step.By + "=" + step.Name + "]")
		case step.Item:
			text.WriteString("[" + step.Name + "]")
		case i > 0:
			text.WriteString("." + step.Name)
		default:
			text.WriteString(step.Name)
		}
	}
	return text.String()
}

// Pointer gives the path as a JSON patch takes it: /spec/containers/0/args/0.
func (p Path) Pointer() (pointer string) {
	for _, step := range p {
		if step.Item {
			step.Name = strconv.Itoa(step.Position)
		}
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Name)
	}
	return pointer
}

// Value returns the field that the path ends at, or nil for the empty path.
func (p Path) Value() *index.Value {
	if len(p) == 0 {
		return nil
	}
	return p[len(p)-1].Value
}

// Walk calls visit for each field below v, which lies at from, and goes into those for which it returns true. Items of a
// list go by their path or name where they have one, so that an insertion shifts nothing.
func Walk(v *index.Value, from Path, visit func(Path) bool) {
	seen := map[string]bool{}
	for i, field := range v.Each() {
		step := Step{Name: field.Key(), Position: i, Value: field}
		if v.IsList() {
			step.Item, step.By = true, "name"
			if field.Text("path") != "" {
				step.By = "path"
			}
			if step.Name = field.Text(step.By); step.Name == "" || seen[step.Name] {
				step.Name, step.By = strconv.Itoa(i), ""
			}
			seen[step.Name] = true
		}
		if path := append(slices.Clip(from), step); visit(path) {
			Walk(field, path, visit)
		}
	}
}

// Fields holds the text of each scalar of an object, by its short path.
type Fields map[string]string

// FieldsOf flattens v, with prefix before each path. It leaves out the paths that skip, which may be nil, accepts, and all below them.
// An empty map is "{}", as it can be a choice.
func FieldsOf(v *index.Value, prefix string, skip func(Path) bool) Fields {
	fields := Fields{}
	var from Path
	if prefix != "" {
		from = Path{{Name: prefix, Value: v}}
	}
	Walk(v, from, func(path Path) bool {
		switch field := path.Value(); {
		case skip != nil && skip(path):
			return false
		case field.IsMap() && len(field.Each()) == 0:
			fields[path.Short()] = "{}"
		case !field.IsMap() && !field.IsList():
			fields[path.Short()] = field.Text()
		}
		return true
	})
	return fields
}

// A Difference is a field that two objects do not have alike.
type Difference struct {
	Path, Before, After string
	Added, Removed      bool
}

// Diff returns the differences, by path.
func Diff(before, after Fields) (differences []Difference) {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		was, had := before[path]
		is, has := after[path]
		if was != is || had != has {
			differences = append(differences, Difference{Path: path, Before: was, After: is, Added: !had, Removed: !has})
		}
	}
	return differences
}

// Owners returns the items of an object's managedFields that own the field at a path, the latest writer first.
func Owners(object *index.Value, path Path) (managers []*index.Value) {
	for _, manager := range object.Each("metadata", "managedFields") {
		if Owns(manager, path) {
			managers = append(managers, manager)
		}
	}
	slices.SortStableFunc(managers, func(a, b *index.Value) int { return cmp.Compare(b.Text("time"), a.Text("time")) })
	return managers
}

// Owns reports whether an item of managedFields owns the field at a path.
func Owns(manager *index.Value, path Path) bool {
	set := manager.Get("fieldsV1")
	for i, step := range path {
		if set == nil || i > 0 && len(set.Each()) == 0 { // a leaf owns an atomic list or map whole
			break
		}
		if !step.Item {
			set = set.Get("f:" + step.Name)
			continue
		}
		set = first(set.Each(), func(member *index.Value) bool { return namesItem(member.Key(), step.Value) })
	}
	return set != nil
}

// namesItem reads a key of fieldsV1 such as k:{"containerPort":80,"protocol":"TCP"} or v:"value".
func namesItem(key string, item *index.Value) bool {
	if value, ok := strings.CutPrefix(key, "v:"); ok {
		return strings.Trim(value, `"`) == item.Text()
	}
	keys, ok := strings.CutPrefix(key, "k:")
	for name, value := range gjson.Parse(keys).All() {
		ok = ok && (item.Get(name.Str) == nil || item.Text(name.Str) == value.String())
	}
	return ok
}

// PathTo returns the path of some keys of maps.
func PathTo(object *index.Value, keys ...string) (path Path) {
	for _, key := range keys {
		object = object.Get(key)
		path = append(path, Step{Name: key, Value: object})
	}
	return path
}
