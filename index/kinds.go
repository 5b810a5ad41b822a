package index

import (
	"maps"
	"slices"
	"strings"

	"inquest/index/internal/kinds"
)

// A Kind is a type of object.
type Kind struct {
	Group, Name string
	Plural      string
	ShortNames  []string
	// Categories are words that stand for several kinds, such as olm.
	Categories []string
	Namespaced bool
	// Definition is its CustomResourceDefinition, if the archive holds one.
	Definition *Object
}

type groupKind struct{ group, kind string }

func newKind(k *kinds.Kind, definition *Object) *Kind {
	return &Kind{
		Group: k.Group, Name: k.Name, Plural: k.Plural, ShortNames: k.ShortNames, Namespaced: k.Namespaced,
		Categories: k.Categories, Definition: definition,
	}
}

// FullName gives k as plural.group, which is never ambiguous.
func (k *Kind) FullName() string { return strings.TrimSuffix(k.Plural+"."+k.Group, ".") }

// Ref names an object of this kind.
func (k *Kind) Ref(namespace, name string) Ref {
	return Ref{Group: k.Group, Kind: k.Name, Namespace: namespace, Name: name}
}

func (k *Kind) answersTo(name string) bool {
	names := kinds.Kind{Group: k.Group, Name: k.Name, Plural: k.Plural, ShortNames: k.ShortNames}
	return names.AnswersTo(name)
}

// preference ranks the groups that a bare kind may mean.
func (k *Kind) preference() int {
	switch known := kinds.Known[k.Name]; {
	case k.Group == "":
		return 0
	case k.Group == "config.openshift.io":
		return 1
	case known != nil && known.Group == k.Group:
		return 2
	}
	return 3
}

// collectKinds lets definitions outrank the well-known kinds, those the served ones, and those what objects show.
func collectKinds(ix *Index, inputs []scannedArchive) {
	byName := map[groupKind]*Kind{}
	for key, objects := range ix.objects {
		byName[key] = &Kind{
			Group: key.group, Name: key.kind, Plural: kinds.PluralOf(key.kind), Namespaced: objects[0].Namespace != "",
		}
	}
	for _, input := range inputs {
		for _, f := range input.Files {
			for _, k := range f.Kinds {
				if k.Name != "" && k.Group != "events.k8s.io" { // its objects are filed under the core group
					byName[groupKind{k.Group, k.Name}] = newKind(&k, nil)
				}
			}
		}
	}
	for _, k := range kinds.Known {
		key, known := groupKind{k.Group, k.Name}, newKind(k, nil)
		if served := byName[key]; served != nil {
			known.Categories = served.Categories
		}
		byName[key] = known
	}
	for _, o := range ix.Objects("CustomResourceDefinition") {
		if k := o.defines; k != nil && k.Name != "" {
			key := groupKind{k.Group, k.Name}
			if known := byName[key]; known != nil {
				for _, short := range known.ShortNames {
					if !slices.Contains(k.ShortNames, short) {
						k.ShortNames = append(k.ShortNames, short)
					}
				}
			}
			byName[key] = k
		}
	}
	ix.kinds = slices.SortedFunc(maps.Values(byName), func(a, b *Kind) int { return a.Ref("", "").Compare(b.Ref("", "")) })
	ix.byPlural = map[groupKind]*Kind{}
	for _, k := range ix.kinds {
		ix.byPlural[groupKind{k.Group, k.Plural}] = k
	}
}
