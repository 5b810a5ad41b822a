package graph

import (
	"slices"
	"strconv"

	"inquest/index"
)

// HasLabels reports whether labels hold every pair of the map wanted.
func HasLabels(labels, wanted *index.Value) bool {
	for _, pair := range wanted.Each() {
		if label := labels.Get(pair.Key()); label == nil || label.Text() != pair.Text() {
			return false
		}
	}
	return true
}

// Selects reports whether a label selector, with matchLabels and matchExpressions, takes in labels.
func Selects(selector, labels *index.Value) bool {
	for _, requirement := range selector.Each("matchExpressions") {
		if !meets(labels.Get(requirement.Text("key")), requirement) {
			return false
		}
	}
	return HasLabels(labels, selector.Get("matchLabels"))
}

// meets tests a label, which may be absent, against one requirement of a label selector or a node selector.
func meets(label, requirement *index.Value) bool {
	values := requirement.Each("values")
	listed := label != nil && slices.ContainsFunc(values, func(v *index.Value) bool { return v.Text() == label.Text() })
	number, err := strconv.Atoi(label.Text())
	switch requirement.Text("operator") {
	case "In":
		return listed
	case "NotIn":
		return !listed
	case "Exists":
		return label != nil
	case "DoesNotExist":
		return label == nil
	case "Gt":
		return err == nil && len(values) == 1 && number > values[0].Int()
	case "Lt":
		return err == nil && len(values) == 1 && number < values[0].Int()
	}
	return false
}

// LabelsOf returns the labels of an object.
func LabelsOf(g *Graph, r index.Ref) *index.Value {
	labels, seen := g.labels[r]
	if o := g.Object(r); !seen && o != nil {
		var err error
		if labels, err = o.Metadata("labels"); err != nil {
			g.Value(r) // which lists the problem
		}
		g.labels[r] = labels
	}
	return labels
}

type label struct{ key, value string }

// podsByLabel finds the pods of a namespace that have not ended.
type podsByLabel map[label][]*index.Pod

// PodsSelected returns the pods of a namespace that have all of some labels, and have not ended.
func PodsSelected(g *Graph, namespace string, wanted *index.Value) (pods []*index.Pod) {
	var fewest []*index.Pod
	for i, pair := range wanted.Each() {
		if having := PodsLabelled(g, namespace, pair.Key(), pair.Text()); i == 0 || len(having) < len(fewest) {
			fewest = having
		}
	}
	for _, pod := range fewest {
		if HasLabels(LabelsOf(g, pod.Ref), wanted) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// podsMatching returns the pods of a namespace that a label selector takes in, and that have not ended.
func podsMatching(g *Graph, namespace string, selector *index.Value) []*index.Pod {
	pods := PodsSelected(g, namespace, selector.Get("matchLabels"))
	if len(selector.Each("matchLabels")) == 0 {
		pods = podsThatMayMatch(g, namespace, selector)
	}
	return slices.DeleteFunc(pods, func(pod *index.Pod) bool { return !Selects(selector, LabelsOf(g, pod.Ref)) })
}

func podsThatMayMatch(g *Graph, namespace string, selector *index.Value) (pods []*index.Pod) {
	for _, requirement := range selector.Each("matchExpressions") {
		if requirement.Text("operator") == "In" {
			for _, value := range requirement.Each("values") {
				pods = append(pods, PodsLabelled(g, namespace, requirement.Text("key"), value.Text())...)
			}
			return pods
		}
	}
	return livePods(g, namespace)
}

// livePods returns the pods of a namespace that have not ended.
func livePods(g *Graph, namespace string) (pods []*index.Pod) {
	for _, r := range g.OfKind("", "Pod", namespace) {
		if pod := g.Index.Pod(r); pod != nil && pod.Phase != "Succeeded" && pod.Phase != "Failed" {
			pods = append(pods, pod)
		}
	}
	return pods
}

// PodsLabelled returns the pods of a namespace that have one label, and have not ended.
func PodsLabelled(g *Graph, namespace, key, value string) []*index.Pod {
	if g.labelled[namespace] == nil {
		table := podsByLabel{}
		for _, pod := range livePods(g, namespace) {
			for _, pair := range LabelsOf(g, pod.Ref).Each() {
				at := label{pair.Key(), pair.Text()}
				table[at] = append(table[at], pod)
			}
		}
		g.labelled[namespace] = table
	}
	return g.labelled[namespace][label{key, value}]
}
