package scan

import (
	"cmp"

	"inquest/index/internal/kinds"
	"inquest/index/internal/yamlscan"
)

// readDiscovery reads an APIGroupDiscoveryList: every kind that the cluster served, with its scope and short names.
func readDiscovery(r *fileReader) error {
	fields := yamlscan.Select(`metadata.name versions.resources.resource versions.resources.scope
		versions.resources.shortNames versions.resources.categories versions.resources.responseKind.kind`)
	return yamlscan.Split(r.source.Open(), func(p yamlscan.Piece) {
		group, err := p.Parse(fields)
		if p.Err != nil || err != nil {
			err = cmp.Or(p.Err, err)
			r.damage(err.Line, err.Reason)
			return
		}
		for _, version := range group.Each("versions") {
			for _, resource := range version.Each("resources") {
				k := kinds.Kind{
					Group:      r.text(group, "metadata", "name"),
					Name:       r.text(resource, "responseKind", "kind"),
					Plural:     r.text(resource, "resource"),
					Namespaced: resource.Text("scope") != "Cluster",
				}
				for _, short := range resource.Each("shortNames") {
					k.ShortNames = append(k.ShortNames, r.text(short))
				}
				for _, category := range resource.Each("categories") {
					k.Categories = append(k.Categories, r.text(category))
				}
				r.out.Kinds = append(r.out.Kinds, k)
			}
		}
	})
}
