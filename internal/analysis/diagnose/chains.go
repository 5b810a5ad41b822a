package diagnose

import (
	"cmp"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose/collect"
)

// harmOf is how much of a cluster a finding takes with it, by itself.
func harmOf(f *Finding) (harm int) {
	weights := map[string]int{"ClusterVersion": 20, "ClusterOperator": 10, "Node": 10, "MachineConfigPool": 5}
	counted := map[index.Ref]bool{}
	for _, r := range brokenBy(f) {
		if !counted[r] {
			counted[r], harm = true, harm+cmp.Or(weights[r.Kind], 1)
		}
	}
	if f.Role.Layer == Symptom {
		return 1
	}
	return harm
}

// platformHarm is the harm of one operator or node. Of chains that differ by less, the one with the surer culprit goes first.
const platformHarm = 10

// sureness is the score of the culprit. An error in the log of a healthy pod is often the echo of what a status shows elsewhere.
func (f *Finding) sureness() float64 {
	switch {
	case f.Culprit == nil:
		return 0
	case f.Unseen:
		return f.Culprit.Score - 1
	}
	return f.Culprit.Score
}

// isWarningToActOn reports whether f takes nothing down, and has good reason to name a culprit.
func (f *Finding) isWarningToActOn() bool {
	return f.Severity == Warning && f.Culprit != nil && f.Culprit.IsStrong()
}

// inChains orders linked findings for reading, the most harmful chain first, and sets their Effects and Depth.
func inChains(findings []*Finding) []*Finding {
	type weight struct {
		worst Severity
		harm  int
	}
	weights := map[*Finding]weight{}
	for _, symptom := range findings {
		symptom.Effects = nil
		harm := harmOf(symptom)
		for _, f := range append(symptom.Ancestors(), symptom) {
			weights[f] = weight{worst: max(weights[f].worst, symptom.Severity), harm: weights[f].harm + harm}
		}
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		return cmp.Or(
			cmp.Compare(weights[b].worst, weights[a].worst),
			collect.Rank(a.Over)-collect.Rank(b.Over),
			cmp.Compare(b.Severity, a.Severity),
			collect.Rank(b.isWarningToActOn())-collect.Rank(a.isWarningToActOn()),
			cmp.Compare(weights[b].harm/platformHarm, weights[a].harm/platformHarm),
			cmp.Compare(b.sureness(), a.sureness()),
			cmp.Compare(weights[b].harm, weights[a].harm),
			cmp.Compare(a.Time, b.Time),
			collect.Rank(len(a.Subjects) == 0)-collect.Rank(len(b.Subjects) == 0),
		)
	})
	symptoms := map[*Finding][]*Finding{}
	for _, f := range findings {
		for _, cause := range f.CausedBy {
			symptoms[cause] = append(symptoms[cause], f)
		}
	}
	var ordered []*Finding
	placed := map[*Finding]bool{}
	var place func(f *Finding, depth int)
	place = func(f *Finding, depth int) {
		f.Depth, placed[f], ordered = depth, true, append(ordered, f)
		for _, symptom := range symptoms[f] {
			if !placed[symptom] {
				f.Effects = append(f.Effects, symptom)
				place(symptom, depth+1)
			}
		}
	}
	for _, f := range findings {
		if len(f.CausedBy) == 0 {
			place(f, 0)
		}
	}
	return ordered
}

// Ancestors returns the causes of f, and theirs, the nearest first.
func (f *Finding) Ancestors() []*Finding {
	all := slices.Clone(f.CausedBy)
	seen := map[*Finding]bool{}
	for _, cause := range all {
		seen[cause] = true
	}
	for i := 0; i < len(all); i++ {
		for _, cause := range all[i].CausedBy {
			if !seen[cause] {
				seen[cause], all = true, append(all, cause)
			}
		}
	}
	return all
}

// StemsFrom reports whether cause is among the Ancestors of f.
func (f *Finding) StemsFrom(cause *Finding) bool { return slices.Contains(f.Ancestors(), cause) }
