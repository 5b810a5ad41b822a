package diagnose

import (
	"cmp"
	"slices"
)

// inChains orders linked findings for reading, and sets their Effects and Depth.
func inChains(findings []*Finding) []*Finding {
	type weight struct {
		worst Severity
		size  int
	}
	weights := map[*Finding]weight{}
	for _, symptom := range findings {
		for _, f := range append(symptom.ancestors(), symptom) {
			weights[f] = weight{max(weights[f].worst, symptom.Severity), weights[f].size + 1}
		}
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		return cmp.Or(int(weights[b].worst-weights[a].worst), boolRank(a.Over)-boolRank(b.Over), weights[b].size-weights[a].size,
			int(b.Severity-a.Severity), cmp.Compare(a.Time, b.Time))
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

// ancestors returns the causes of f, and theirs.
func (f *Finding) ancestors() (all []*Finding) {
	for _, cause := range f.CausedBy {
		all = appendNew(all, append(cause.ancestors(), cause)...)
	}
	return all
}

func (f *Finding) stemsFrom(cause *Finding) bool {
	return slices.ContainsFunc(f.CausedBy, func(c *Finding) bool { return c == cause || c.stemsFrom(cause) })
}
