package diagnose

import (
	"cmp"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
)

// link gives each finding its causes. It is the one linker, for users' own rules too: a link needs a path of
// needs from an object of the symptom to one that the cause breaks, and a cause that did not begin clearly later.
func link(g *graph.Graph, findings []*Finding) {
	faults := newFaults(g, findings)
	for _, symptom := range findings {
		if symptom.Severity == Info || len(symptom.Subjects) == 0 {
			continue
		}
		leads := faults.leadsOf(symptom)
		slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(a.path.Confidence(), b.path.Confidence()) })
		for _, l := range leads {
			if !slices.Contains(symptom.CausedBy, l.cause) && !l.cause.StemsFrom(symptom) {
				symptom.CausedBy = append(symptom.CausedBy, l.cause)
				symptom.Causes = append(symptom.Causes, causeOf(symptom, l))
			}
		}
		dropGuesses(symptom)
	}
	for _, f := range findings {
		dropShortcuts(f)
	}
	for _, f := range findings {
		if f.Severity == Critical {
			raiseCauses(f)
		}
	}
}

func causeOf(symptom *Finding, l lead) Cause {
	if len(l.path) == 0 {
		return Cause{
			Finding:    l.cause,
			Confidence: graph.Likely,
			Path:       []index.Ref{l.at},
		}
	}
	cause := Cause{Finding: l.cause, Why: l.path.String() + ".", Confidence: l.path.Confidence(), Path: l.path.Refs(), Edges: l.path}
	// That an operator answers for something that has been broken for days does not make it today's cause.
	if cause.Confidence == graph.Likely && !l.path[0].Named && !l.cause.Undated && symptom.Time.Sub(l.cause.Time) > standing {
		cause.Confidence = graph.Possible
	}
	return cause
}

// dropGuesses takes out the links that are only possible, where a stronger one accounts for the finding.
func dropGuesses(f *Finding) {
	strong := collect.Without(f.Causes, func(c Cause) bool { return c.Confidence == graph.Possible })
	if len(strong) == 0 {
		return
	}
	f.Causes, f.CausedBy = strong, nil
	for _, cause := range strong {
		f.CausedBy = append(f.CausedBy, cause.Finding)
	}
}

// dropShortcuts takes out the link from A to C where A causes C through B, as it says nothing more.
func dropShortcuts(f *Finding) {
	if len(f.Causes) < 2 {
		return
	}
	indirect := map[*Finding]bool{}
	for _, cause := range f.CausedBy {
		for _, ancestor := range cause.Ancestors() {
			indirect[ancestor] = true
		}
	}
	f.Causes = collect.Without(f.Causes, func(c Cause) bool { return indirect[c.Finding] })
	f.CausedBy = collect.Without(f.CausedBy, func(c *Finding) bool { return indirect[c] })
}

// raiseCauses makes a fault weigh as much as the worst thing that it brings on, where the link is strong.
func raiseCauses(f *Finding) {
	for _, cause := range f.Causes {
		if cause.Confidence != graph.Possible && !cause.Over && !cause.Harmless && cause.Severity != Critical {
			cause.Severity = Critical
			raiseCauses(cause.Finding)
		}
	}
}
