// Package graph knows what each object of a cluster needs, and its health. It knows nothing of rules.
//
// Edges and health are worked out on demand, outwards from what is unhealthy, so a healthy archive
// costs little. kinds.go lists the kinds that have a reading of their own, each in the file of its
// area; generic.go reads all others, and mentions.go the objects that messages name. walk.go follows
// failed needs down to their roots.
package graph

import (
	"sync"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/base/parallel"
)

// A Graph is the needs and health of the objects of one index. It is not safe for concurrent use.
type Graph struct {
	Index *index.Index
	clock clock
	// tables are what is looked up by something other than an object's name.
	tables
	names        func() *nameTable
	troubled     func() map[State][]index.Ref
	absentWrites func() []*index.Entry
	remediations func() []*index.Entry

	values     map[index.Ref]*index.Value
	labels     map[index.Ref]*index.Value
	workloads  map[index.Ref]index.Ref
	calls      map[string]errtext.Call
	health     map[index.Ref]Health
	needs      map[index.Ref][]Edge
	blockers   map[index.Ref][]Edge
	errors     map[index.Ref][]index.Note
	logged     map[index.Ref][]loggedError // by pod
	byOperator map[string][]index.Ref
	labelled   map[string]podsByLabel // by namespace
	placements placements
	claimUsers map[string]map[string][]*index.Pod // by namespace and claim
	drivers    map[string][]*index.Pod
	volumes    func() *volumeTable
	unreadable []index.Problem
}

// New returns the graph of an index.
func New(ix *index.Index) *Graph {
	g := &Graph{
		Index:      ix,
		clock:      newClock(ix),
		tables:     newTables(ix),
		values:     map[index.Ref]*index.Value{},
		labels:     map[index.Ref]*index.Value{},
		workloads:  map[index.Ref]index.Ref{},
		calls:      map[string]errtext.Call{},
		health:     map[index.Ref]Health{},
		needs:      map[index.Ref][]Edge{},
		blockers:   map[index.Ref][]Edge{},
		errors:     map[index.Ref][]index.Note{},
		logged:     map[index.Ref][]loggedError{},
		labelled:   map[string]podsByLabel{},
		drivers:    map[string][]*index.Pod{},
		claimUsers: map[string]map[string][]*index.Pod{},
	}
	g.names = sync.OnceValue(func() *nameTable { return newNameTable(g) })
	g.volumes = sync.OnceValue(func() *volumeTable { return newVolumeTable(g) })
	g.troubled = sync.OnceValue(func() map[State][]index.Ref { return findTroubled(g) })
	g.absentWrites = sync.OnceValue(func() []*index.Entry { return findAbsentWrites(g) })
	g.remediations = sync.OnceValue(func() []*index.Entry { return remediationsIn(ix) })
	return g
}

// Object returns the object that r names, or nil.
func (g *Graph) Object(r index.Ref) *index.Object { return g.Index.Object(r) }

// OfKind returns the objects of a kind in a namespace, which is "" for a cluster-scoped kind.
func (g *Graph) OfKind(group, kind, namespace string) []index.Ref {
	return g.inNamespace(index.Ref{Group: group, Kind: kind, Namespace: namespace})
}

// Value returns the content of an object, or nil.
func (g *Graph) Value(r index.Ref) *index.Value {
	v, seen := g.values[r]
	if seen || r.Name == "" {
		return v
	}
	if o := g.Object(r); o != nil {
		var err error
		if v, err = o.Decode(); err != nil {
			g.unreadable = append(g.unreadable, index.Problem{Origin: o.Origin, Damage: true, Message: err.Error()})
		}
		g.values[r] = v
	}
	return v
}

// ReadAhead decodes on all cores the objects whose Value is about to be asked for.
func (g *Graph) ReadAhead(refs []index.Ref) {
	objects := make([]*index.Object, 0, len(refs))
	for _, r := range refs {
		if o := g.Object(r); o != nil && g.values[r] == nil {
			objects = append(objects, o)
		}
	}
	decode := func(o *index.Object) *index.Value {
		v, _ := o.Decode() // Value lists the problem, if it is asked
		return v
	}
	for i, v := range parallel.Map(objects, decode) {
		if v != nil {
			g.values[objects[i].Ref] = v
		}
	}
}

// Problems returns the objects that could not be read so far.
func (g *Graph) Problems() []index.Problem { return g.unreadable }

// OriginOf returns where a field of an object stands or, for nil, the object.
func (g *Graph) OriginOf(r index.Ref, field *index.Value) index.Origin {
	if o := g.Object(r); o != nil {
		return o.Origin.At(field)
	}
	return index.Origin{}
}

// Created returns when an object was made, or 0.
func (g *Graph) Created(r index.Ref) index.Time {
	if o := g.Object(r); o != nil {
		return o.Created
	}
	return 0
}

// Owned returns the objects that r owns.
func (g *Graph) Owned(r index.Ref) []index.Ref { return g.owned[r] }

// PodsOn returns the pods that are bound to a node.
func (g *Graph) PodsOn(node string) []*index.Pod { return g.podsOn[node] }

// Warnings returns the Warning events about an object, in time order.
func (g *Graph) Warnings(r index.Ref) []*index.Entry { return g.warnings()[r] }

// Health says how an object is doing.
func (g *Graph) Health(r index.Ref) Health {
	h, seen := g.health[r]
	if seen {
		return h
	}
	g.health[r] = Health{} // ends a circle of references
	if o := g.Object(r); o == nil {
		h = absentHealth(g, r)
	} else {
		// A later gather that did not look at it does not make its troubles older.
		defer func(now index.Time) { g.clock.now = now }(g.clock.now)
		g.clock.now = g.Index.SeenAt(o)
		h = readingOf(r).health(g, o)
		if h.State == Healthy && lacksStatus(g, o) {
			h = Health{Problem: NoStatus}
		}
		if h.Origin.File == "" {
			h.Origin = o.Origin
		}
	}
	g.health[r] = h
	return h
}

// HealthAt is the Health of what an edge leads to, which the edge may know to be missing.
func (g *Graph) HealthAt(edge Edge) Health {
	h := g.Health(edge.To)
	if h.State == Unknown && edge.Absent {
		return Health{State: Missing, Problem: NotFound}
	}
	return h
}

// Failed returns every object that is failed and harms by itself, in a fixed order.
func (g *Graph) Failed() []index.Ref { return g.troubled()[Failed] }

// Settling returns those that are still progressing.
func (g *Graph) Settling() []index.Ref { return g.troubled()[Progressing] }

// Needs returns what an object needs. For one that is not healthy, that includes what its errors name.
func (g *Graph) Needs(r index.Ref) []Edge {
	if edges, seen := g.needs[r]; seen {
		return edges
	}
	n := &needList{Graph: g, from: r, value: g.Value(r), origin: g.OriginOf(r, nil), byRef: map[index.Ref]*Edge{}}
	readingOf(r).needs(n)
	ownedNeeds(n)
	finalizerNeeds(n)
	if g.Health(r).State >= Progressing {
		for _, said := range g.Errors(r) {
			mentionedNeeds(n, said)
		}
	}
	edges := make([]Edge, len(n.edges))
	for i, edge := range n.edges {
		edges[i] = *edge
	}
	g.needs[r] = edges
	return edges
}

// NeedsIn returns the needs that an error of an object gives away, where that error is not part of its Health.
func (g *Graph) NeedsIn(r index.Ref, said index.Note) []Edge {
	n := &needList{Graph: g, from: r, byRef: map[index.Ref]*Edge{}}
	mentionedNeeds(n, said)
	var edges []Edge
	for _, edge := range n.edges {
		edges = append(edges, *edge)
	}
	return edges
}

// Errors returns what an object says of its own failure, the most telling first.
func (g *Graph) Errors(r index.Ref) []index.Note {
	said, seen := g.errors[r]
	if !seen {
		said = errorsOf(g, r)
		g.errors[r] = said
	}
	return said
}

// Blockers returns the failed or missing needs that may account for an object's own failure.
func (g *Graph) Blockers(r index.Ref) []Edge {
	edges, seen := g.blockers[r]
	if !seen {
		edges = findBlockers(g, r)
		g.blockers[r] = edges
	}
	return edges
}

// Dependants returns the edges that lead to an object.
func (g *Graph) Dependants(r index.Ref) []Edge {
	var edges []Edge
	for _, from := range possibleDependants(g, r) {
		for _, edge := range g.Needs(from) {
			if edge.To == r {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}
