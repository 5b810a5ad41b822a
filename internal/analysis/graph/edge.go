package graph

import (
	"fmt"
	"slices"
	"strings"

	"inquest/index"
)

// An Edge says that one object needs another.
type Edge struct {
	From, To index.Ref
	// Why stands between the two in a sentence: "mounts".
	Why        string
	Origin     index.Origin // of the field or message that says so
	Confidence Confidence
	// Named is set where From's own error names To.
	Named bool
	// Irrelevant is set where the need cannot account for how From is failing: a pod that is not scheduled has not missed its
	// Secrets yet.
	Irrelevant bool
	// Absent is set where the cluster itself says that To is not found.
	Absent bool
}

// A Path leads from an object down to something that it needs, directly or not.
type Path []Edge

// Refs returns the objects of the path, from the top.
func (p Path) Refs() []index.Ref {
	var refs []index.Ref
	for i, edge := range p {
		if i == 0 {
			refs = append(refs, edge.From)
		}
		refs = append(refs, edge.To)
	}
	return refs
}

// Confidence is that of the weakest edge.
func (p Path) Confidence() Confidence {
	weakest := Certain
	for _, edge := range p {
		weakest = max(weakest, edge.Confidence)
	}
	return weakest
}

// String words the path as one sentence, without its full stop.
func (p Path) String() string {
	var text strings.Builder
	for i, edge := range p {
		if i == 0 {
			fmt.Fprintf(&text, "%s %s %s", edge.From.Short(), edge.Why, edge.To.Short())
		} else {
			fmt.Fprintf(&text, ", which %s %s", edge.Why, edge.To.Short())
		}
	}
	return text.String()
}

// Extend returns a new path that goes on along an edge.
func (p Path) Extend(edge Edge) Path { return append(slices.Clip(p), edge) }

// needList gathers the needs of one object. An extractor for its kind fills it.
type needList struct {
	*Graph
	from   index.Ref
	value  *index.Value // nil where the archive lacks the object
	origin index.Origin
	edges  []*Edge
	byRef  map[index.Ref]*Edge
}

// add records a need that field, which may be nil, states. The edge that it returns may be adjusted.
// A need is listed once, so adjusting the result for one that is nameless or known changes nothing.
func (n *needList) add(to index.Ref, why string, field *index.Value) *Edge {
	edge := &Edge{From: n.from, To: to, Why: why, Origin: n.origin.At(field)}
	if to.Name != "" && to != n.from && n.byRef[to] == nil {
		n.edges, n.byRef[to] = append(n.edges, edge), edge
	}
	return edge
}

// addNamed records a need for the object of a kind, in the same namespace, that field names.
func (n *needList) addNamed(kind, why string, field *index.Value) *Edge {
	return n.add(index.RefTo(kind, n.from.Namespace, field.Text()), why, field)
}

// infer records a need that no field states.
func (n *needList) infer(to index.Ref, why string, confidence Confidence) *Edge {
	edge := n.add(to, why, nil)
	edge.Confidence = confidence
	return edge
}
