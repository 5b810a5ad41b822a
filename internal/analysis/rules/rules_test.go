package rules

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

func TestTheBuiltInRulesAreValid(t *testing.T) {
	testkit.Must(t, diagnose.Validate(All()))
}

func TestTheOrderOfTheListMeansNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range demo.Scenarios() {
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

// A rule that is missing from the list would never run, and one without its test could ignore anything.
func TestEachRuleIsListedAndHasItsTestBesideIt(t *testing.T) {
	declaration := regexp.MustCompile(`(?m)^var (\w+) = &diagnose\.Rule\{\s+ID: +"([^"]+)"`)
	files, err := filepath.Glob("*/*.go")
	testkit.Must(t, err)
	var declared, listed []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		testkit.Must(t, err)
		for _, m := range declaration.FindAllStringSubmatch(string(source), -1) {
			name, id := m[1], m[2]
			declared = append(declared, id)
			testFile := strings.TrimSuffix(file, ".go") + "_test.go"
			test, _ := os.ReadFile(testFile) // a missing file fails as an empty one does
			if call := "ruletest.For(t, " + filepath.Dir(file) + "." + name + ")"; !strings.Contains(string(test), call) {
				t.Errorf("%s does not call %s", testFile, call)
			}
		}
	}
	for _, rule := range All() {
		listed = append(listed, rule.ID)
	}
	slices.Sort(declared)
	slices.Sort(listed)
	testkit.Equal(t, "rules", listed, declared)
}
