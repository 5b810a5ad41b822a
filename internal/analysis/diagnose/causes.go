package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
)

// Faults finds, among some findings, those that account for an object: by breaking it, or something that it needs.
type Faults struct {
	graph    *graph.Graph
	breaking map[index.Ref][]*Finding
	// owners holds what owns a broken object, through which a path may lead however healthy it looks.
	owners   map[index.Ref]bool
	byName   map[string][]index.Ref
	earliest map[*Finding]index.Time
	below    map[search][]lead
}

// A lead is a path to an object that a finding breaks.
type lead struct {
	cause *Finding
	at    index.Ref
	path  graph.Path
}

// A search is for the causes of what began at an object at a time.
type search struct {
	from  index.Ref
	since index.Time
}

// newFaults leaves out the findings of severity Info, which cause nothing.
func newFaults(g *graph.Graph, findings []*Finding) *Faults {
	faults := &Faults{
		graph: g, breaking: map[index.Ref][]*Finding{}, owners: map[index.Ref]bool{}, byName: map[string][]index.Ref{},
		earliest: map[*Finding]index.Time{}, below: map[search][]lead{},
	}
	for _, f := range findings {
		if f.Severity == Info {
			continue
		}
		earliest := f.Time
		for _, r := range brokenBy(f) {
			if len(faults.breaking[r]) == 0 {
				faults.byName[r.Name] = append(faults.byName[r.Name], r)
			}
			faults.breaking[r] = collect.AppendNew(faults.breaking[r], f)
			for _, owner := range g.Index.OwnersOf(r) {
				faults.owners[owner] = true
			}
			if h := g.Health(r); h.State >= graph.Progressing && f.Role.Layer == State && r.Kind != "MachineConfigPool" {
				earliest = min(earliest, h.Earliest)
			}
		}
		if f.Undated {
			earliest = 0
		}
		faults.earliest[f] = earliest
	}
	return faults
}

// Breaking returns the findings that break an object.
func (faults *Faults) Breaking(r index.Ref) []*Finding { return faults.breaking[r] }

// Behind returns the finding that accounts for something that an object has shown since a time, or nil.
// said, which may be "", is what it says of that.
func (faults *Faults) Behind(r index.Ref, since index.Time, said string) *Finding {
	leads := faults.at(r, since, nil)
	if len(leads) == 0 && len(faults.breaking) > 0 {
		leads = slices.Concat(faults.under(r, since), faults.named(r, since, index.Note{Text: said}))
	}
	if len(leads) == 0 {
		return nil
	}
	return leads[0].cause
}

// at returns the findings that break an object, and began in time. Those nearest the surface come first.
func (faults *Faults) at(r index.Ref, since index.Time, path graph.Path) (leads []lead) {
	for _, f := range faults.breaking[r] {
		endedBefore := f.Over && f.End.Add(index.Recent) < since
		if !endedBefore && graph.InOrder(faults.earliest[f], since) {
			leads = append(leads, lead{cause: f, at: r, path: path})
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(a.cause.Role.Layer, b.cause.Role.Layer) })
	return leads
}

// under follows an object's needs down to the first findings on each way.
func (faults *Faults) under(from index.Ref, since index.Time) []lead {
	leads, known := faults.below[search{from, since}]
	if !known {
		leads = faults.along(from, faults.graph.Needs(from), since)
		faults.below[search{from, since}] = leads
	}
	return leads
}

// along searches from some edges of an object, breadth first, so that each path is the shortest.
func (faults *Faults) along(from index.Ref, edges []graph.Edge, since index.Time) (leads []lead) {
	seen := map[index.Ref]bool{from: true}
	var queue []graph.Path
	enqueue := func(path graph.Path, edges []graph.Edge) {
		for _, edge := range edges {
			if !edge.Irrelevant && !seen[edge.To] {
				seen[edge.To], queue = true, append(queue, path.Extend(edge))
			}
		}
	}
	for enqueue(nil, edges); len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		edge := path[len(path)-1]
		found := faults.at(edge.To, since, path)
		leads = append(leads, found...)
		// A finding that only shows a symptom there hides nothing below it.
		if slices.ContainsFunc(found, func(l lead) bool { return l.cause.Role.Layer > Symptom }) {
			continue
		}
		switch h := faults.graph.HealthAt(edge); {
		case h.State >= graph.Progressing && graph.InOrder(h.Earliest, since), faults.owners[edge.To]:
			enqueue(path, faults.graph.Needs(edge.To))
		case edge.Named && edge.To.Kind == "MachineConfigPool", edge.To.Kind == "Node":
			// These can be healthy, and still pass on a fault: a pool that of its config, a node that of its cordon.
			enqueue(path, faults.graph.Needs(edge.To))
		}
	}
	return leads
}

// named searches from what an error of an object names. That takes in the subjects of findings, which the graph may hold
// to be healthy or may lack. It goes by name alone, as a synced Secret or ConfigMap keeps its name in another namespace.
func (faults *Faults) named(from index.Ref, since index.Time, said index.Note) []lead {
	if said.Text == "" {
		return nil
	}
	edges := faults.graph.NeedsIn(from, said)
	for _, word := range errtext.Words(said.Text) {
		for _, r := range faults.byName[word] {
			isItsOwn := graph.IsWorkload(r) || r.Kind == "Pod" || r.Kind == "ClusterOperator" || r.Kind == "Namespace" ||
				r.Kind == from.Kind
			isPlace := r.Kind == "Node" && (from.Kind == "Pod" || from.Kind == "Machine")
			isVictim := strings.Contains(from.Kind, "Webhook")
			if strings.ContainsAny(word, "-.") && !isItsOwn && !isPlace && !isVictim {
				edges = append(
					edges,
					graph.Edge{From: from, To: r, Why: "names", Origin: said.Origin, Confidence: graph.Likely, Named: true},
				)
			}
		}
	}
	return faults.along(from, edges, since)
}

// standing is how long before its symptom a fault may have begun, and still be its likely cause with nothing else to
// tie them.
const standing = 24 * time.Hour

// leadsOf returns the findings that may have caused a symptom.
func (faults *Faults) leadsOf(symptom *Finding) []lead {
	var leads []lead
	broken := map[index.Ref]bool{}
	for _, r := range brokenBy(symptom) {
		broken[r] = true
	}
	for i, from := range followedBy(symptom) {
		since := faults.startOf(symptom, from)
		for _, l := range faults.at(from, since, nil) {
			if !broken[from] || l.cause.Role.Layer > symptom.Role.Layer {
				leads = append(leads, l)
			}
		}
		if !broken[from] && len(faults.breaking[from]) > 0 {
			continue
		}
		below := faults.under(from, since)
		if i == 0 {
			below = slices.Concat(faults.named(from, since, index.Note{Text: symptom.Text}), below)
		}
		leads = append(leads, preferNamed(from, below)...)
	}
	return slices.DeleteFunc(leads, func(l lead) bool {
		return l.cause == symptom || l.cause.Role.Layer == Symptom && symptom.Role.Layer > State
	})
}

// startOf is the latest that a symptom's trouble with an object may have begun, or 0 where that is open.
func (faults *Faults) startOf(symptom *Finding, from index.Ref) index.Time {
	first := faults.graph.Health(symptom.Subjects[0])
	if symptom.Undated || first.State >= graph.Progressing && first.Since == 0 {
		return 0
	}
	return max(symptom.Time, graph.LatestStart(faults.graph, from))
}

// preferNamed is for an operator, which needs many things: where it names some of those that are broken, those are
// the ones.
func preferNamed(from index.Ref, leads []lead) []lead {
	isNamed := func(l lead) bool {
		return slices.ContainsFunc(l.path, func(e graph.Edge) bool { return e.From == from && e.Named })
	}
	if from.Kind != "ClusterOperator" || !slices.ContainsFunc(leads, isNamed) {
		return leads
	}
	return collect.Without(leads, func(l lead) bool { return !isNamed(l) })
}
