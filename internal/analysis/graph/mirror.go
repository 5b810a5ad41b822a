package graph

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// A Mirror is an entry of a policy that sends pulls from a source to other registries.
type Mirror struct {
	Policy index.Ref
	Entry  *index.Value
}

func mirrorPolicies(g *Graph) []index.Ref {
	return slices.Concat(g.all(operatorGroup, "ImageContentSourcePolicy"), g.all(configGroup, "ImageDigestMirrorSet"),
		g.all(configGroup, "ImageTagMirrorSet"))
}

// UsesMirrors reports whether the cluster has a mirror policy, as one without a way out does.
func UsesMirrors(g *Graph) bool { return len(mirrorPolicies(g)) > 0 }

// MirrorsOf returns the entries of the cluster's mirror policies whose source holds an image.
func MirrorsOf(g *Graph, image string) (mirrors []Mirror) {
	for _, policy := range mirrorPolicies(g) {
		spec := g.Value(policy).Get("spec")
		for _, entry := range cmp.Or(spec.Get("repositoryDigestMirrors"), spec.Get("imageDigestMirrors"),
			spec.Get("imageTagMirrors")).Each() {
			host, _, _ := strings.Cut(image, "/")
			domain, wild := strings.CutPrefix(entry.Text("source"), "*")
			if rest, ok := strings.CutPrefix(image, entry.Text("source")); wild && strings.HasSuffix(host, domain) ||
				ok && rest != image && (rest == "" || strings.ContainsAny(rest[:1], "/:@")) {
				mirrors = append(mirrors, Mirror{Policy: policy, Entry: entry})
			}
		}
	}
	return mirrors
}

func mirrorNeeds(n *needList, spec *index.Value) {
	for _, container := range kube.Containers(spec) {
		for _, mirror := range MirrorsOf(n.Graph, container.Text("image")) {
			n.add(mirror.Policy, "pulls through", container.Get("image"))
		}
	}
}
