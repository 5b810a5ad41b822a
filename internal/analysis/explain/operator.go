package explain

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// Overrides names the ways in which someone has taken an operator out of the platform's hands.
func Overrides(g *graph.Graph, operator index.Ref) Account {
	a := &account{Graph: g, object: operator}
	for _, edge := range g.Needs(operator) {
		spec := g.Value(edge.To).Get("spec")
		switch state := spec.Get("managementState"); {
		case edge.To.Kind == "Deployment" && strings.Contains(edge.To.Name, "operator") && spec.Text("replicas") == "0":
			a.Culprit = edge.To
			a.because("its own Deployment, %s, is scaled to zero replicas", edge.To.Name)
			a.cite(edge.To, spec.Get("replicas"), "The replicas of %s", edge.To.Short())
		case !graph.IsOperatorResource(edge.To) || g.Index.OperatorOf(edge.To) != operator.Name:
		case state.Text() == "Unmanaged":
			a.Culprit = edge.To
			a.say("%s has managementState Unmanaged, so the operator neither fixes nor updates what it runs.", Name(edge.To))
			a.cite(edge.To, state, "The managementState of %s", edge.To.Short())
			a.advise("Set it to Managed: %s", Command(g, "edit", edge.To))
		case len(spec.Each("unsupportedConfigOverrides")) > 0:
			a.say("%s has unsupportedConfigOverrides: %s.", Name(edge.To),
				some(flatten(spec.Get("unsupportedConfigOverrides"))))
			a.cite(edge.To, spec.Get("unsupportedConfigOverrides"), "The overrides of %s", edge.To.Short())
		}
	}
	version := index.RefTo("ClusterVersion", "", "version")
	for _, override := range g.Value(version).Each("spec", "overrides") {
		object := index.Ref{
			Group:     override.Text("group"),
			Kind:      override.Text("kind"),
			Namespace: override.Text("namespace"),
			Name:      override.Text("name"),
		}
		if override.Bool("unmanaged") && g.Index.OperatorOf(object) == operator.Name {
			a.say("The ClusterVersion's spec.overrides leaves %s unmanaged.", Name(object))
			a.cite(version, override.Get("name"), "An override of the ClusterVersion")
		}
	}
	return a.Account
}

// RegistryRemoved explains an error of pushing to the integrated registry, or pulling from it, while it is switched off.
func RegistryRemoved(g *graph.Graph, message string) Account {
	a := &account{Graph: g}
	config := index.Ref{Group: "imageregistry.operator.openshift.io", Kind: "Config", Name: "cluster"}
	needsIt := strings.Contains(message, "image-registry.openshift-image-registry.svc") ||
		strings.Contains(message, "integrated container image registry")
	if state := g.Value(config).Get("spec", "managementState"); needsIt && state.Text() == "Removed" {
		a.Culprit = config
		a.because("the integrated image registry is switched off, as its managementState is Removed")
		a.cite(config, state, "The managementState of the registry")
		a.advise("Give it storage, and set it to Managed: %s", Command(g, "edit", config))
	}
	return a.Account
}
