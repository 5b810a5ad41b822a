package tui

import (
	"maps"
	"slices"

	"inquest/internal/analysis/diagnose"
)

// mostEffects is how many effects of one finding are listed until the user asks for all.
const mostEffects = 5

// A findingRow is a finding in its tree or, with more set, the effects of that finding which are folded away.
type findingRow struct {
	finding *diagnose.Finding
	branch  string
	more    int
}

// A findingTree is the rows that list the chains. It is never changed: folding makes a new one.
type findingTree struct {
	rows []findingRow
	// listed says, for a finding that the user has folded or unfolded, how many of its effects are listed.
	listed map[*diagnose.Finding]int
}

func newFindingTree(findings []*diagnose.Finding, listed map[*diagnose.Finding]int) *findingTree {
	t := &findingTree{listed: listed}
	for _, f := range findings {
		if f.Depth == 0 {
			t.add(f, "", "")
		}
	}
	return t
}

// add puts f after branch, and all below it after stem.
func (t *findingTree) add(f *diagnose.Finding, branch, stem string) {
	t.rows = append(t.rows, findingRow{finding: f, branch: branch})
	listed, chosen := t.listed[f]
	if !chosen {
		listed = len(f.Effects)
		if listed > mostEffects+1 {
			listed = mostEffects
		}
	}
	for i, effect := range f.Effects[:listed] {
		if i == len(f.Effects)-1 {
			t.add(effect, stem+"└─ ", stem+"   ")
		} else {
			t.add(effect, stem+"├─ ", stem+"│  ")
		}
	}
	if rest := f.Effects[listed:]; len(rest) > 0 {
		t.rows = append(t.rows, findingRow{finding: f, branch: stem + "└─ ", more: countBelow(rest)})
	}
}

func countBelow(findings []*diagnose.Finding) int {
	n := len(findings)
	for _, f := range findings {
		n += countBelow(f.Effects)
	}
	return n
}

// listing returns the tree with the first n effects of f listed.
func (t *findingTree) listing(findings []*diagnose.Finding, f *diagnose.Finding, n int) *findingTree {
	listed := map[*diagnose.Finding]int{}
	maps.Copy(listed, t.listed)
	listed[f] = n
	return newFindingTree(findings, listed)
}

// revealing returns the tree with f in it, and f's row.
func (t *findingTree) revealing(findings []*diagnose.Finding, f *diagnose.Finding) (*findingTree, int) {
	isOwn := func(row findingRow) bool { return row.finding == f && row.more == 0 }
	if at := slices.IndexFunc(t.rows, isOwn); at >= 0 {
		return t, at
	}
	// Each finding comes after its cause, and after nothing else that is nearer the root.
	depth := f.Depth
	for _, above := range slices.Backward(findings[:slices.Index(findings, f)]) {
		if above.Depth < depth {
			t, depth = t.listing(findings, above, len(above.Effects)), above.Depth
		}
	}
	return t, slices.IndexFunc(t.rows, isOwn)
}
