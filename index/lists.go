package index

import (
	"slices"

	"inquest/index/internal/layout"
)

// A listKey names the List of a kind in a namespace or, without one, in the whole cluster.
type listKey struct{ group, plural, namespace string }

func listOf(place layout.File) listKey {
	return listKey{group: place.Group, plural: place.Plural, namespace: place.Namespace}
}

// collectLists notes, for each gather, the Lists that their layout vouches for.
func collectLists(ix *Index, inputs []scannedArchive) {
	for position, input := range inputs {
		name, root := ix.Archives[position].Layout, ix.Archives[position].root
		for i, f := range input.Files {
			g := input.gathers[i]
			if !f.WholeList {
				continue
			}
			if f.Place.WholeList {
				g.lists[listOf(f.Place)] = true
			} else if plural, ok := layout.ListedKind(input.pathOf(f), name, root); ok {
				// oc may print an empty List where the API did not answer, as is usual in a failed install.
				if k := ix.Kind(plural); k != nil && (name != layout.LogBundle || len(ix.OfKind(k)) > 0) {
					g.lists[listKey{group: k.Group, plural: k.Plural}] = true
				}
			}
		}
	}
}

func (g *gather) hasList(kind *Kind, namespace string) bool {
	return g.lists[listKey{group: kind.Group, plural: kind.Plural, namespace: namespace}]
}

// hasAll reports whether g would have collected every object of a kind in a namespace.
func (g *gather) hasAll(kind *Kind, namespace string) bool {
	if g.hasList(kind, namespace) || g.hasList(kind, "") {
		return true
	}
	// must-gather writes some Lists as a file for each object. Its plug-ins have a version file too, but no ClusterVersion.
	if !g.mustGather || g.failed || !g.hasClusterVersion() || !layout.IsListedAsFolder(kind.Plural) {
		return false
	}
	whole, exists := g.folders[listKey{group: kind.Group, plural: kind.Plural, namespace: namespace}]
	if with := layout.ListedWith(kind.Plural); !exists && with != "" {
		return g.folders[listKey{group: kind.Group, plural: with}]
	}
	return whole
}

func (g *gather) hasClusterVersion() bool {
	key := listKey{group: "config.openshift.io", plural: "clusterversions"}
	return g.lists[key] || g.folders[key]
}

// dropDeleted moves to the history the objects that a later, whole List lacks. Events outlive their Lists.
func dropDeleted(a *assembly) {
	listing := slices.DeleteFunc(slices.Clone(a.gathers), func(g *gather) bool { return len(g.lists)+len(g.folders) == 0 })
	for _, kind := range a.ix.kinds {
		key := groupKind{kind.Group, kind.Name}
		if len(a.ix.objects[key]) == 0 || a.ix.objects[key][0].Event() != nil {
			continue
		}
		a.ix.objects[key] = slices.DeleteFunc(a.ix.objects[key], func(o *Object) bool {
			o.past = slices.ContainsFunc(listing, func(g *gather) bool { return g.follows(o.lastSeen) && g.hasAll(kind, o.Namespace) })
			if o.past {
				a.earlier = append(a.earlier, o)
				return true
			}
			// Such as a manifest that an engineer wrote, or a backup of what was then deleted.
			if o.loose && slices.ContainsFunc(listing, func(g *gather) bool {
				return g.archive == o.Origin.Archive && o.Created < g.from && g.end() != 0 && g.hasAll(kind, o.Namespace)
			}) {
				a.setAside(o, "the gather beside it lists no such object")
				return true
			}
			return false
		})
	}
}

// provesAbsence reports whether g has the List of a kind, and no later gather has found anything new where that List lies or in namespace.
func (g *gather) provesAbsence(kind *Kind, namespace string) bool {
	return !g.outgrown[namespace] && (g.hasList(kind, namespace) || g.hasList(kind, "") && !g.outgrown[""])
}

func keepProofs(a *assembly) {
	for _, g := range a.gathers {
		if len(g.lists) > 0 {
			g.outgrown = namespacesGrownSince(a, g)
			a.ix.listing = append(a.ix.listing, g)
		}
	}
}

func namespacesGrownSince(a *assembly, g *gather) map[string]bool {
	if !slices.ContainsFunc(a.gathers, func(other *gather) bool { return other.follows(g) }) {
		return nil
	}
	grown := map[string]bool{}
	for kind, objects := range a.ix.objects {
		for _, o := range objects {
			if kind != eventKind && o.Created > g.until && o.gather.end() != 0 && o.gather.follows(g) {
				grown[o.Namespace] = true
			}
		}
	}
	return grown
}
