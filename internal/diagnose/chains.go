package diagnose

import (
	"cmp"
	"slices"

	"inquest/internal/diagnose/collect"
)

// inChains orders linked findings for reading, and sets their Effects and Depth.
func inChains(findings []*Finding) []*Finding {
	type weight struct {
		worst Severity
		size  int
	}
	weights := map[*Finding]weight{}
	for _, symptom := range findings {
		for _, f := range append(symptom.Ancestors(), symptom) {
			weights[f] = weight{worst: max(weights[f].worst, symptom.Severity), size: weights[f].size + 1}
		}
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		return cmp.Or(int(weights[b].worst-weights[a].worst), collect.Rank(a.Over)-collect.Rank(b.Over),
			weights[b].size-weights[a].size,
			int(b.Severity-a.Severity), cmp.Compare(a.Time, b.Time),
			collect.Rank(len(a.Subjects) == 0)-collect.Rank(len(b.Subjects) == 0))
	})
	var ordered []*Finding
	placed := map[*Finding]bool{}
	var place func(f *Finding, depth int)
	place = func(f *Finding, depth int) {
		f.Depth, placed[f], ordered = depth, true, append(ordered, f)
		for _, symptom := range findings {
			if !placed[symptom] && slices.Contains(symptom.CausedBy, f) {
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

// Ancestors returns the causes of f, and theirs.
func (f *Finding) Ancestors() (all []*Finding) {
	for _, cause := range f.CausedBy {
		all = collect.AppendNew(all, append(cause.Ancestors(), cause)...)
	}
	return all
}

func (f *Finding) StemsFrom(cause *Finding) bool {
	return slices.ContainsFunc(f.CausedBy, func(c *Finding) bool { return c == cause || c.StemsFrom(cause) })
}
