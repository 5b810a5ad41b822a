package kube

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"inquest/index"
)

// Labels returns the item's labels.
func (it Item) Labels() labels.Set { return setOf(it.Get("metadata", "labels")) }

func setOf(pairs *index.Value) labels.Set {
	set := labels.Set{}
	for _, v := range pairs.Each() {
		set[v.Key()] = v.Text()
	}
	return set
}

// Pairs gives a map as sorted key=value.
func Pairs(pairs *index.Value) (texts []string) {
	set := setOf(pairs)
	for _, key := range slices.Sorted(maps.Keys(set)) {
		texts = append(texts, key+"="+set[key])
	}
	return texts
}

var operators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"Gt": selection.GreaterThan, "Lt": selection.LessThan,
}

// Selector reads a LabelSelector, or the plain map of labels that a Service has. One that is missing or not valid
// selects nothing.
func Selector(v *index.Value) labels.Selector {
	if !v.IsMap() {
		return labels.Nothing()
	}
	if v.Get("matchLabels") == nil && v.Get("matchExpressions") == nil {
		return labels.SelectorFromValidatedSet(setOf(v))
	}
	selector := labels.SelectorFromValidatedSet(setOf(v.Get("matchLabels")))
	for _, e := range v.Each("matchExpressions") {
		requirement, err := requirementOf(e)
		if err != nil {
			return labels.Nothing()
		}
		selector = selector.Add(*requirement)
	}
	return selector
}

func requirementOf(e *index.Value) (*labels.Requirement, error) {
	return labels.NewRequirement(e.Text("key"), operators[e.Text("operator")], Texts(e.Get("values")))
}

// Selects reports whether a selector of either form takes in an object's labels. One that is missing restricts nothing,
// so a caller must check for that where it means no objects.
func Selects(selector, objectLabels *index.Value) bool {
	return !selector.IsMap() || Selector(selector).Matches(labelsIn{objectLabels})
}

// labelsIn lets a selector read labels where they stand.
type labelsIn struct{ pairs *index.Value }

func (l labelsIn) Has(key string) bool   { return l.pairs.Get(key) != nil }
func (l labelsIn) Get(key string) string { return l.pairs.Text(key) }

func (l labelsIn) Lookup(key string) (string, bool) { return l.Get(key), l.Has(key) }

// Pods returns the pods that exist now and that keep accepts.
func Pods(ix *index.Index, keep func(*index.Pod) bool) ([]Item, error) {
	var objects []*index.Object
	for _, p := range ix.Pods {
		if keep(p) {
			objects = append(objects, p.Object)
		}
	}
	return Decode(objects...)
}

// PodsOf returns the pods that a workload or Service selects or, where it has no selector, owns.
func PodsOf(ix *index.Index, it Item) ([]Item, error) {
	selector := Selector(it.Get("spec", "selector"))
	if requirements, _ := selector.Requirements(); len(requirements) == 0 {
		return Pods(ix, func(p *index.Pod) bool { return owns(ix, it.Ref, p) })
	}
	pods, err := Pods(ix, func(p *index.Pod) bool { return p.Namespace == it.Namespace })
	return slices.DeleteFunc(pods, func(pod Item) bool { return !selector.Matches(pod.Labels()) }), err
}

// owns also goes by the name of a pod's ReplicaSet, which is its Deployment's and a hash, where the archive lacks it.
func owns(ix *index.Index, workload index.Ref, pod *index.Pod) bool {
	owners := ix.OwnersOf(pod.Ref)
	if len(owners) == 1 && owners[0].Kind == "ReplicaSet" && ix.Object(owners[0]) == nil {
		if end := strings.LastIndex(owners[0].Name, "-"); end > 0 {
			owners = append(owners, index.RefTo("Deployment", pod.Namespace, owners[0].Name[:end]))
		}
	}
	return slices.Contains(owners, workload)
}
