package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/selection"

	"inquest/index"
	"inquest/internal/kube"
)

// LabelsOf returns the labels of an object.
func LabelsOf(g *Graph, r index.Ref) *index.Value {
	labels, seen := g.labels[r]
	if seen {
		return labels
	}
	if o := g.Object(r); o != nil {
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

// PodsSelected returns the pods of a namespace that a selector of either form takes in, and that have not ended.
func PodsSelected(g *Graph, namespace string, selector *index.Value) (pods []*index.Pod) {
	requirements, selects := kube.Selector(selector).Requirements()
	if !selects {
		return nil
	}
	narrowed := false
	for _, requirement := range requirements {
		if operator := requirement.Operator(); operator != selection.Equals && operator != selection.In {
			continue
		}
		var having []*index.Pod
		for _, value := range requirement.Values().List() {
			having = append(having, PodsLabelled(g, namespace, requirement.Key(), value)...)
		}
		if !narrowed || len(having) < len(pods) {
			pods, narrowed = having, true
		}
	}
	if !narrowed {
		pods = livePods(g, namespace)
	}
	return slices.DeleteFunc(pods, func(pod *index.Pod) bool { return !kube.Selects(selector, LabelsOf(g, pod.Ref)) })
}

// livePods returns the pods of a namespace that have not ended.
func livePods(g *Graph, namespace string) (pods []*index.Pod) {
	for _, r := range g.OfKind("", "Pod", namespace) {
		if pod := g.Index.Pod(r); pod != nil && !kube.HasEnded(pod.Phase) {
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
