package cause_test

import (
	"math/rand/v2"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/graph"
	. "inquest/internal/testing/testkit"
)

// suspects proposes one key of a ConfigMap once for each kind of signal, at full strength.
func suspects(name string, kinds ...cause.Kind) (list []*cause.Suspect) {
	field := cause.Field{Object: index.RefTo("ConfigMap", "shop", name), Path: "data.mode"}
	for _, kind := range kinds {
		list = append(list, &cause.Suspect{Field: field, Signals: []cause.Signal{{Kind: kind, Strength: 1}}})
	}
	return list
}

func TestTheOrderOfSuspectsMeansNothing(t *testing.T) {
	list := suspects("a", cause.Violates, cause.Changed)
	list = append(list, suspects("b", cause.Missing, cause.Governs)...) // as strong as a
	list = append(list, suspects("c", cause.Quoted, cause.Governs)...)
	list = append(list, suspects("d", cause.Stated, cause.PeerHasIt)...)
	want := cause.Rank(list)
	Equal(t, "rivals", len(want.Rivals), 2)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		Equal(t, "verdict", cause.Rank(list), want)
	}
}

func TestTimeAloneConvictsNothing(t *testing.T) {
	edited := suspects("edited", cause.Changed, cause.Customised)
	Equal(t, "the culprit", cause.Rank(edited).Culprit, nil)
	v := cause.Rank(append(edited, suspects("governing", cause.Governs)...))
	Equal(t, "the culprit beside a weak suspect", v.Culprit.Object.Name, "governing")
	Equal(t, "its rivals", v.Rivals, nil)
}

func TestTheMarginGivesTheConfidence(t *testing.T) {
	for want, rival := range map[graph.Confidence][]cause.Kind{
		graph.Certain:  {cause.Governs},
		graph.Likely:   {cause.Stated},
		graph.Possible: {cause.Violates, cause.Governs},
	} {
		v := cause.Rank(append(suspects("best", cause.Violates, cause.Quoted), suspects("rival", rival...)...))
		Equal(t, "the culprit", v.Culprit.Object.Name, "best")
		Equal(t, "confidence", v.Confidence, want)
	}
	Equal(t, "a weak suspect alone", cause.Rank(suspects("weak", cause.Governs)).Confidence, graph.Possible)
}
