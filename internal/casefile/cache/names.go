package cache

import (
	"maps"
	"slices"
	"strings"

	"inquest/index"
)

// Names are what a shell may complete, kept apart so that a tab opens no archive.
type Names []Kind

// A Kind is a kind of which the archive has objects.
type Kind struct {
	// Spellings are the words that mean this kind and no other. The first is the one to offer.
	Spellings []string `json:"spellings"`
	// Objects are names by namespace.
	Objects map[string][]string `json:"objects"`
	// Containers are those of pods, by namespace/name.
	Containers map[string][]string `json:"containers,omitempty"`
}

// KeepNames keeps the names in ix, the index of the archive at path.
func (c *Cache) KeepNames(path string, ix *index.Index) error {
	var names Names
	for _, k := range ix.Kinds() {
		if len(ix.OfKind(k)) == 0 {
			continue
		}
		kind := Kind{Objects: map[string][]string{}, Containers: map[string][]string{}}
		for _, word := range append([]string{k.Plural, k.FullName(), strings.ToLower(k.Name)}, k.ShortNames...) {
			if ix.Kind(word) == k {
				kind.Spellings = append(kind.Spellings, word)
			}
		}
		for _, o := range ix.OfKind(k) {
			kind.Objects[o.Namespace] = append(kind.Objects[o.Namespace], o.Name)
			if pod := ix.Pod(o.Ref); pod != nil {
				for _, c := range pod.Containers {
					kind.Containers[o.Namespace+"/"+o.Name] = append(kind.Containers[o.Namespace+"/"+o.Name], c.Name)
				}
			}
		}
		names = append(names, kind)
	}
	return c.writeJSON(fileOf(path, namesSuffix), names)
}

// Names returns the names that were kept of the archive at path, or none.
func (c *Cache) Names(path string) Names {
	var names Names
	if !c.readJSON(fileOf(path, namesSuffix), &names) {
		return nil
	}
	return names
}

// Kinds returns one spelling of each kind that starts with prefix.
func (n Names) Kinds(prefix string) (words []string) {
	for _, k := range n {
		if i := slices.IndexFunc(k.Spellings, func(word string) bool { return strings.HasPrefix(word, prefix) }); i >= 0 {
			words = append(words, k.Spellings[i])
		}
	}
	return words
}

// Namespaces returns those that hold an object or are one.
func (n Names) Namespaces() []string {
	words := n.Objects("namespaces", "")
	for _, k := range n {
		words = slices.AppendSeq(words, maps.Keys(k.Objects))
	}
	return words
}

// Objects returns the names of a kind, in one namespace or, for "", in all.
func (n Names) Objects(kind, namespace string) (words []string) {
	for _, k := range n {
		if !slices.Contains(k.Spellings, strings.ToLower(kind)) {
			continue
		}
		for in, names := range k.Objects {
			if namespace == "" || in == "" || in == namespace {
				words = append(words, names...)
			}
		}
	}
	return words
}

// Containers returns those of a pod, in one namespace or, for "", in all.
func (n Names) Containers(pod, namespace string) (words []string) {
	for _, k := range n {
		for key, containers := range k.Containers {
			if key == namespace+"/"+pod || namespace == "" && strings.HasSuffix(key, "/"+pod) {
				words = append(words, containers...)
			}
		}
	}
	return words
}
