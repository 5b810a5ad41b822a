package casefile

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

// allKinds is what OpenShift means by "all", in oc's order.
var allKinds = []string{
	"pods", "replicationcontrollers", "services", "daemonsets.apps", "deployments.apps", "replicasets.apps", "statefulsets.apps",
	"horizontalpodautoscalers.autoscaling", "cronjobs.batch", "jobs.batch", "deploymentconfigs.apps.openshift.io",
	"buildconfigs.build.openshift.io", "builds.build.openshift.io", "imagestreams.image.openshift.io", "routes.route.openshift.io",
}

// CategoriesOf returns the words, such as all and olm, that stand for a kind among others.
func CategoriesOf(k *index.Kind) []string {
	if slices.Contains(allKinds, k.FullName()) {
		return []string{"all"}
	}
	return k.Categories
}

// ServedFirst are the kinds that a cluster's discovery lists before its settings of the same name.
var ServedFirst = []*index.Kind{
	{Group: "networking.k8s.io", Name: "Ingress", Plural: "ingresses", ShortNames: []string{"ing"}, Namespaced: true},
	{Group: "build.openshift.io", Name: "Build", Plural: "builds", Namespaced: true},
	{Group: "image.openshift.io", Name: "Image", Plural: "images"},
}

// kindFor resolves a name as discovery does, in which a Project is a Namespace. The object "cluster" is still the setting.
func kindFor(ix *index.Index, t target) (*index.Kind, error) {
	word, group, _ := strings.Cut(strings.ToLower(t.kind), ".")
	isSetting := t.name == "cluster" || strings.HasPrefix(group, "config")
	if strings.TrimSuffix(word, "s") == "project" && !isSetting {
		return FindKind(ix, "namespaces")
	}
	for _, k := range ServedFirst {
		if group == "" && !isSetting && (word == k.Plural || strings.EqualFold(word, k.Name) || slices.Contains(k.ShortNames, word)) {
			if known := ix.Kind(k.FullName()); known != nil {
				return known, nil
			}
			return k, nil
		}
	}
	return FindKind(ix, t.kind)
}

// withCategories replaces each target that names a category with the kinds in it.
func withCategories(ix *index.Index, targets []target) (all []target) {
	for _, t := range targets {
		before := len(all)
		for _, k := range ix.Kinds() {
			if slices.Contains(k.Categories, t.kind) && ix.Kind(t.kind) == nil {
				all = append(all, target{kind: k.FullName(), name: t.name, ofAll: true})
			}
		}
		if len(all) == before {
			all = append(all, t)
		}
	}
	return all
}

// FindKind finds a kind by any of its names, or suggests one.
func FindKind(ix *index.Index, name string) (*index.Kind, error) {
	if kind := ix.Kind(name); kind != nil {
		return kind, nil
	}
	var names []string
	for _, k := range ix.Kinds() {
		names = append(names, k.Plural, strings.ToLower(k.Name))
	}
	if meant := match.Closest(name, names); meant != "" {
		return nil, Invalidf("the archive has no kind %q; did you mean %s?", name, meant)
	}
	return nil, Invalidf("the archive has no kind %q", name)
}

// NotCollected says that the archive cannot show whether a namespace, or for "" the cluster, had any of a kind. Else it is "".
func NotCollected(ix *index.Index, kind *index.Kind, namespace string) string {
	if !wasNotCollected(ix, kind, namespace) {
		return ""
	}
	return notCollected(kind, namespace)
}
