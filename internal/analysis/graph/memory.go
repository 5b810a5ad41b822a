package graph

import "inquest/index"

// A Memory is what any walk of a graph begins with, worked out ahead: what is troubled, and the needs of that and of the
// objects outside namespaces, with their health.
type Memory struct {
	troubled map[State][]index.Ref
	health   map[index.Ref]Health
	needs    map[index.Ref][]Edge
}

// Survey returns the Memory of an index, or nil where inquest fails on it. The walk that meets that fault then reports it.
func Survey(ix *index.Index) *Memory {
	defer func() { _ = recover() }()
	g := New(ix)
	for _, r := range possibleDependants(g, index.Ref{}) {
		for _, edge := range g.Needs(r) {
			g.Health(edge.To)
		}
	}
	return &Memory{troubled: g.troubled(), health: g.health, needs: g.needs}
}

// Recall is New with a Memory of the same index, which it takes over.
func Recall(ix *index.Index, m *Memory) *Graph {
	g := New(ix)
	g.health, g.needs, g.troubled = m.health, m.needs, func() map[State][]index.Ref { return m.troubled }
	return g
}
