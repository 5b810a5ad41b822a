// Package kube reads the fields of built-in kinds as Kubernetes and oc do: selectors, quantities, a pod's status and
// requests, tolerations, host ports, RBAC, network policies, and fields with their owners. Any field may be missing.
package kube

import (
	"cmp"
	"runtime"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"inquest/index"
	"inquest/internal/base/parallel"
)

// An Item is an object with its content.
type Item struct {
	*index.Object
	*index.Value
}

// Decode reads the content of objects.
func Decode(objects ...*index.Object) ([]Item, error) {
	items, errs := make([]Item, len(objects)), make([]error, len(objects))
	parallel.Each(runtime.GOMAXPROCS(0), len(objects), func(_, i int) {
		items[i].Object = objects[i]
		items[i].Value, errs[i] = objects[i].Decode()
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return items, nil
}

// At follows a path of keys that are joined by dots.
func At(v *index.Value, path string) *index.Value { return v.Get(strings.Split(path, ".")...) }

// Find returns the first element of a list whose key has the value, or nil.
func Find(list *index.Value, key, value string) *index.Value {
	for _, v := range list.Each() {
		if v.Text(key) == value {
			return v
		}
	}
	return nil
}

// Texts returns the scalar at path in each element of a list.
func Texts(list *index.Value, path ...string) (texts []string) {
	for _, v := range list.Each() {
		texts = append(texts, v.Text(path...))
	}
	return texts
}

// At follows a path of keys that are joined by dots.
func (it Item) At(path string) *index.Value { return At(it.Value, path) }

// Time reads the time at a dotted path, or returns 0.
func (it Item) Time(path string) index.Time { return index.ParseTime(it.At(path).Text()) }

// Annotation returns the value of an annotation, or "".
func (it Item) Annotation(key string) string { return it.Text("metadata", "annotations", key) }

// Condition returns the item of status.conditions with a type, or nil.
func (it Item) Condition(name string) *index.Value {
	return Find(it.Get("status", "conditions"), "type", name)
}

// QualifiedName gives the item as "kind.group/name".
func (it Item) QualifiedName() string {
	return strings.TrimSuffix(strings.ToLower(it.Kind)+"."+it.Group, ".") + "/" + it.Name
}

// Age gives the time from t to now as oc does. A gather takes a while, so t may be a little after its now.
func Age(t, now index.Time) string {
	if t == 0 || t.Sub(now) > time.Minute {
		return "<unknown>"
	}
	return duration.HumanDuration(max(now.Sub(t), 0))
}

// AccessModes abbreviates a list of a volume's access modes.
func AccessModes(list *index.Value) string {
	short := strings.NewReplacer(
		"ReadWriteOncePod", "RWOP", "ReadWriteOnce", "RWO", "ReadOnlyMany", "ROX", "ReadWriteMany", "RWX")
	return short.Replace(strings.Join(Texts(list), ","))
}

// NodeStatus gives a node's readiness, and whether it is cordoned.
func NodeStatus(node Item) string {
	status := "NotReady"
	if ready := node.Condition("Ready"); ready == nil {
		status = "Unknown"
	} else if ready.Bool("status") {
		status = "Ready"
	}
	if node.Bool("spec", "unschedulable") {
		status += ",SchedulingDisabled"
	}
	return status
}

// Taints gives a node's taints as key=value:effect.
func Taints(node Item) (taints []string) {
	for _, t := range node.Each("spec", "taints") {
		taints = append(taints, TaintText(t))
	}
	return taints
}

// IsDefaultClass reports whether a StorageClass is a default one, by either annotation that says so.
func IsDefaultClass(class Item) bool {
	return class.Annotation("storageclass.kubernetes.io/is-default-class") == "true" ||
		class.Annotation("storageclass.beta.kubernetes.io/is-default-class") == "true"
}
