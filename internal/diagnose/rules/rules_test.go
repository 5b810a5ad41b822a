package rules

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"inquest/internal/diagnose"
	"inquest/internal/synth"
	"inquest/internal/testkit"
)

func TestTheBuiltInRulesAreValid(t *testing.T) {
	testkit.Must(t, diagnose.Validate(All()))
}

func TestTheOrderOfTheListMeansNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range synth.Scenarios() {
		ix := testkit.Index(t, s.Build(0).Files())
		describe := func(list []*diagnose.Rule) (lines []string) {
			for _, f := range diagnose.Run(t.Context(), ix, list, conclude).Findings {
				lines = append(lines, fmt.Sprint(f.Depth, f.ID, f.Severity, f.Title, f.Explanation, len(f.Evidence)))
			}
			return lines
		}
		shuffled := All()
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		testkit.Equal(t, s.Name, describe(shuffled), describe(All()))
	}
}
