package custom

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// stockPolicies are the kinds whose stock objects are not meant to be edited.
var stockPolicies = []string{"SecurityContextConstraints", "ClusterRole", "ClusterRoleBinding"}

// All returns the Settings, and what users have edited in the stock SCCs and roles.
func All(g *graph.Graph) []Setting {
	settings := Settings(g)
	for _, kind := range stockPolicies {
		for _, o := range g.Index.Objects(kind) {
			wasEdited := slices.ContainsFunc(g.Index.EntriesOf(o.Ref), func(e *index.Entry) bool { return e.Source == index.SourceChange && e.Actor != "" })
			if !wasEdited {
				continue
			}
			if _, ofUser := Maker(g, o.Ref); ofUser {
				continue
			}
			kube.Walk(g.Value(o.Ref), nil, func(path kube.Path) bool {
				s := Setting{Area: "Security", Object: o.Ref, Path: slices.Clone(path), Origin: o.Origin.At(path.Value())}
				isListed := slices.ContainsFunc(settings, func(known Setting) bool { return known.Object == o.Ref && known.Path.Value() == path.Value() })
				if s.By, s.At = Writer(g, o.Ref, path); s.By != "" && path[0].Name != "metadata" && !isListed {
					settings = append(settings, s)
				}
				return false
			})
		}
	}
	return settings
}
