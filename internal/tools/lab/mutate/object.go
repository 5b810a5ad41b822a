package mutate

import (
	"maps"
	"slices"
	"strconv"

	"inquest/internal/kube"
)

// An Object is a decoded manifest. Objects are never changed in place, so copies share what they have alike.
type Object = map[string]any

// Get returns the value at some keys of maps, or the zero value.
func Get[T any](value any, keys ...string) T {
	for _, key := range keys {
		fields, _ := value.(Object)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

// Kind returns an object's kind.
func Kind(o Object) string { return Get[string](o, "kind") }

// Name returns an object's name.
func Name(o Object) string { return Get[string](o, "metadata", "name") }

// ID returns kind/name, which kubectl accepts.
func ID(o Object) string { return Kind(o) + "/" + Name(o) }

// A field is a place in an object.
type field struct {
	path  kube.Path
	keys  []any // for each step, a key or a position
	value any
}

func (f field) last() kube.Step { return f.path[len(f.path)-1] }

// key is the last key on the path: for an item, that of its list.
func (f field) key() string {
	for _, step := range slices.Backward(f.path) {
		if !step.Item {
			return step.Name
		}
	}
	return ""
}

func (f field) isScalar() bool {
	switch f.value.(type) {
	case Object, []any:
		return false
	}
	return true
}

// below returns all fields under f, in a fixed order. It names items as kube.Walk does.
func (f field) below() (fields []field) {
	add := func(step kube.Step, key, value any) {
		child := field{append(slices.Clip(f.path), step), append(slices.Clip(f.keys), key), value}
		fields = append(append(fields, child), child.below()...)
	}
	switch value := f.value.(type) {
	case Object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(kube.Step{Name: key}, key, value[key])
		}
	case []any:
		seen := map[string]bool{}
		for i, item := range value {
			step := kube.Step{Item: true, By: "name"}
			if Get[string](item, "path") != "" {
				step.By = "path"
			}
			if step.Name = Get[string](item, step.By); step.Name == "" || seen[step.Name] {
				step.Name, step.By = strconv.Itoa(i), ""
			}
			seen[step.Name] = true
			add(step, i, item)
		}
	}
	return fields
}

// with returns a copy of o that has value at keys or, for nil, nothing.
func with(o Object, keys []any, value any) Object { return replace(o, keys, value).(Object) }

func replace(in any, keys []any, value any) any {
	if len(keys) == 0 {
		return value
	}
	if i, ok := keys[0].(int); ok {
		items := slices.Clone(in.([]any))
		if items[i] = replace(items[i], keys[1:], value); items[i] == nil {
			return slices.Delete(items, i, i+1)
		}
		return items
	}
	key, fields := keys[0].(string), maps.Clone(in.(Object))
	if fields[key] = replace(fields[key], keys[1:], value); fields[key] == nil {
		delete(fields, key)
	}
	return fields
}
