package index

import (
	"slices"
	"strings"

	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
)

// A nameTable finds objects by the words that messages use for them.
type nameTable struct {
	objects   map[string][]Ref // by name, and nodes and pods by address
	kinds     map[string]*Kind // by lower-case name and plural
	dependent map[Ref][]Ref    // the objects that each one owns
}

func newNameTable(ix *Index) *nameTable {
	t := &nameTable{objects: map[string][]Ref{}, kinds: map[string]*Kind{}, dependent: map[Ref][]Ref{}}
	for _, k := range ix.kinds {
		for _, word := range []string{strings.ToLower(k.Name), k.Plural, k.FullName()} {
			if other := t.kinds[word]; other == nil || k.preference() < other.preference() {
				t.kinds[word] = k
			}
		}
		if k.Name == "Event" {
			continue
		}
		for _, o := range ix.OfKind(k) {
			t.objects[o.Name] = append(t.objects[o.Name], o.Ref)
			if o.Owner != nil {
				t.dependent[*o.Owner] = append(t.dependent[*o.Owner], o.Ref)
			}
		}
	}
	t.kinds["pool"], t.kinds["mc"] = t.kinds["machineconfigpool"], t.kinds["machineconfig"]
	t.kinds["operator"], t.kinds["operators"] = t.kinds["clusteroperator"], t.kinds["clusteroperator"]
	for _, n := range ix.Nodes {
		for _, address := range append([]string{layout.Stem(n.Name)}, n.Addresses...) {
			if !slices.Contains(t.objects[address], n.Ref) {
				t.objects[address] = append(t.objects[address], n.Ref)
			}
		}
	}
	for _, p := range ix.Pods {
		if p.IP != "" && p.Phase == "Running" {
			t.objects[p.IP] = append(t.objects[p.IP], p.Ref)
		}
	}
	return t
}

func inName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '.'
}

// named returns the objects that a text names, in order. A name such as "master"
// counts only after its kind. Among objects of one name, those in namespace are preferred.
func (t *nameTable) named(text, namespace string) (refs []Ref) {
	const most = 12
	words := strings.FieldsFunc(strings.ReplaceAll(text, `\n`, " "), func(r rune) bool { return r > 127 || !inName(byte(r)) })
	for i, word := range words {
		word = strings.Trim(word, ".")
		if strings.HasSuffix(word, ".go") || i > 0 && strings.EqualFold(words[i-1], "container") { // no objects
			continue
		}
		var kind *Kind
		if i > 0 {
			kind = t.kinds[strings.ToLower(words[i-1])]
		}
		near := namespace
		if i+2 < len(words) && words[i+1] == "-n" {
			near = words[i+2]
		}
		for _, r := range t.resolve(word, kind, near, near != namespace) {
			if !slices.Contains(refs, r) && len(refs) < most {
				refs = append(refs, r)
			}
		}
	}
	return refs
}

// resolve picks the objects that word stands for. If stated, the namespace was written out.
func (t *nameTable) resolve(word string, kind *Kind, namespace string, stated bool) []Ref {
	candidates := t.objects[word]
	distinctive := len(word) >= 7 && strings.ContainsAny(word, "-.")
	only := func(keep func(Ref) bool) []Ref {
		return slices.DeleteFunc(slices.Clone(candidates), func(r Ref) bool { return !keep(r) })
	}
	if kind != nil {
		ofKind := only(func(r Ref) bool { return r.Kind == kind.Name })
		switch {
		case stated && kind.Namespaced:
			return []Ref{kind.Ref(namespace, word)}
		case len(ofKind) > 0:
			candidates, distinctive = ofKind, true
		case len(candidates) == 0 && distinctive && word == strings.ToLower(word) && word[0] != '-' && kinds.Known[kind.Name] != nil:
			if !kind.Namespaced {
				return []Ref{kind.Ref("", word)}
			}
			return []Ref{kind.Ref(strings.TrimSuffix(namespace, "-operator"), word)}
		}
	}
	if !distinctive {
		return nil
	}
	if nodes := only(func(r Ref) bool { return r.Kind == "Node" }); len(nodes) > 0 {
		return nodes
	}
	operand := strings.TrimSuffix(namespace, "-operator")
	if near := only(func(r Ref) bool { return r.Namespace == namespace || r.Namespace == operand }); len(near) > 0 {
		candidates = near
	}
	const tooCommon = 3
	if len(candidates) > tooCommon {
		return nil
	}
	// A namespace, or the plural that a definition is named after, is in every other message and says little.
	return only(func(r Ref) bool {
		return r.Kind != "Namespace" &&
			(kind != nil || r.Name != operand && r.Name != namespace && r.Kind != "CustomResourceDefinition")
	})
}

// holdsName reports whether text holds name as a whole word.
func holdsName(text, name string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], name)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(name)
		if (start == 0 || !inName(text[start-1])) && (end == len(text) || !inName(text[end]) || text[end] == '.') {
			return true
		}
		from = start + 1
	}
}
