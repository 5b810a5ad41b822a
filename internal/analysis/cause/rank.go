package cause

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// weights gives the worth of a signal at full strength. Of several of one kind, the strongest counts.
var weights = map[Kind]float64{
	Stated: 8, Violates: 6, Missing: 6, Quoted: 4, Changed: 3.5, Governs: 3.5, Differs: 3, Customised: 2.5, Shared: 1,
	PeerHasIt: -3, WorkedSince: -3, Unrelated: -4,
}

// The score that a culprit needs at all, and the score and the lead over its next rival that each confidence needs.
const (
	enough                    = 2.2
	likelyScore, likelyLead   = 5, 1
	certainScore, certainLead = 8, 3
	// tied is what an edit needs beside its time.
	tied = 0.8
	// singledOut is what a field needs of its own, to stand for the object or the field that it is in.
	singledOut = 1.6
	mostRivals = 3
)

// holds reports whether the field at one path is, or lies above, that at another.
func holds(above, below string) bool {
	rest, ok := strings.CutPrefix(below, above)
	return ok && (above == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Rank merges the suspects by field, and picks the culprit. Their order does not matter.
func Rank(suspects []*Suspect) (v Verdict) {
	byObject := map[index.Ref][]*Suspect{}
	for _, s := range suspects {
		byObject[s.Object] = append(byObject[s.Object], s)
	}
	var ranked []Suspect
	for _, ofObject := range byObject {
		slices.SortStableFunc(ofObject, func(a, b *Suspect) int {
			return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(worth(b.Signals[0]), worth(a.Signals[0])))
		})
		for i, s := range ofObject {
			if i == 0 || s.Path != ofObject[i-1].Path {
				ranked = append(ranked, merge(ofObject[i:i+countAt(ofObject[i:])], ofObject[:i]))
			}
		}
	}
	slices.SortFunc(ranked, func(a, b Suspect) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ChangedAt, a.ChangedAt), a.Object.Compare(b.Object), strings.Compare(a.Path, b.Path))
	})
	// Nearness in time alone convicts nothing.
	ranked = slices.DeleteFunc(ranked, func(s Suspect) bool { return ownWorth(s) < tied && !s.Has(Differs) })
	if len(ranked) == 0 || ranked[0].Score < enough {
		return v
	}
	best := widen(ranked)
	v.Culprit, v.Confidence = &best, graph.Possible
	lead := best.Score
	for _, rival := range ranked[1:] {
		isSame := func(s Suspect) bool {
			return s.Object == rival.Object && (holds(s.Path, rival.Path) || holds(rival.Path, s.Path))
		}
		if isSame(best) || slices.ContainsFunc(v.Rivals, isSame) {
			continue
		}
		lead = min(lead, best.Score-rival.Score)
		if len(v.Rivals) < mostRivals && rival.Score >= max(enough, best.Score-certainLead) && ownWorth(rival) >= enough {
			v.Rivals = append(v.Rivals, rival)
		}
	}
	switch {
	// What is known of a setting speaks in several signals, but is one reason.
	case best.Score >= certainScore && lead >= certainLead && (!best.Has(Customised) || best.Has(Stated, Missing, Quoted, Differs)):
		v.Confidence = graph.Certain
	case best.Score >= likelyScore && lead >= likelyLead:
		v.Confidence = graph.Likely
	}
	return v
}

// IsStrong reports whether s has the score of a likely culprit, whatever its rivals have.
func (s *Suspect) IsStrong() bool { return s.Score >= likelyScore }

func worth(s Signal) float64 { return weights[s.Kind] * s.Strength }

// ownWorth is what speaks against a suspect, apart from its having been edited.
func ownWorth(s Suspect) (sum float64) {
	for _, signal := range s.Signals {
		if signal.Kind != Changed && signal.Kind != Customised && signal.Kind != Differs {
			sum += worth(signal)
		}
	}
	return sum
}

// countAt counts the suspects at the start of a list that have one path.
func countAt(sorted []*Suspect) int {
	n := 1
	for n < len(sorted) && sorted[n].Path == sorted[0].Path {
		n++
	}
	return n
}

// merge gives a field its own signals and, if those single it out, the signals of the fields above it, which are among
// the suspects before it. That a whole object is at fault says nothing of a field that has only been edited.
func merge(own, before []*Suspect) Suspect {
	merged := Suspect{Field: own[0].Field}
	add := func(s *Suspect) {
		signal := s.Signals[0]
		if i := slices.IndexFunc(merged.Signals, func(known Signal) bool { return known.Kind == signal.Kind }); i < 0 {
			merged.Signals = append(merged.Signals, signal)
		} else if signal.Strength > merged.Signals[i].Strength {
			merged.Signals[i] = signal
		}
		merged.ChangedBy, merged.ChangedAt = cmp.Or(merged.ChangedBy, s.ChangedBy), cmp.Or(merged.ChangedAt, s.ChangedAt)
		merged.Advice = cmp.Or(merged.Advice, s.Advice)
	}
	for _, s := range own {
		add(s)
		merged.Was, merged.Want, merged.Before = cmp.Or(merged.Was, s.Was), cmp.Or(merged.Want, s.Want), cmp.Or(merged.Before, s.Before)
		if merged.Added = merged.Added || s.Added; s.Was != "" { // of a file, the line that changed
			merged.Value = s.Value
		}
	}
	itsOwn, edited := ownWorth(merged), merged.Has(Changed, Customised, Differs)
	for _, s := range slices.Backward(before) {
		if holds(s.Path, merged.Path) && (itsOwn >= singledOut || itsOwn >= tied && s.Has(Changed, Customised) || edited && (s.Path != "" || s.Has(Violates))) {
			add(s)
		}
	}
	// A fresh change is a customisation too, and counts once.
	if at := slices.IndexFunc(merged.Signals, func(s Signal) bool { return s.Kind == Changed }); at >= 0 {
		lesser := Changed
		if !slices.ContainsFunc(merged.Signals, func(s Signal) bool { return s.Kind == Customised && worth(s) > worth(merged.Signals[at]) }) {
			lesser = Customised
		}
		merged.Signals = slices.DeleteFunc(merged.Signals, func(s Signal) bool { return s.Kind == lesser })
	}
	slices.SortStableFunc(merged.Signals, func(a, b Signal) int { return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a.Kind, b.Kind)) })
	for _, signal := range merged.Signals {
		merged.Score += worth(signal)
	}
	merged.Score = math.Round(merged.Score*100) / 100
	return merged
}

// widen returns the best suspect or, where nothing tells it from its siblings, the field that holds them all.
func widen(ranked []Suspect) Suspect {
	best := ranked[0]
	common := best.Steps
	for _, equal := range ranked[1:] {
		if equal.Score < best.Score || equal.Object != best.Object {
			continue
		}
		shared := common
		for len(shared) > 0 && !holds(shared.String(), equal.Path) {
			shared = shared[:len(shared)-1]
		}
		if len(shared) > 1 &&
			(containerOf(best.Steps) == "" && last(shared).Name != "spec" && last(shared).Name != "config" || containerOf(shared[:len(shared)-1]) != "") {
			common = shared
		}
	}
	// Of equal words in a list, the first that the error quotes will do.
	if isWord := len(best.Steps) > 0 && last(best.Steps).Item && isLeaf(best.Steps) && best.Has(Quoted); len(common) < len(best.Steps) && !isWord {
		best.Path, best.Value, best.Steps, best.Was, best.Before = common.String(), shown(best.Object, common.Value()), common, "", nil
		best.Origin, best.Added, best.Want = best.Origin.At(common.Value()), false, ""
	}
	return best
}
