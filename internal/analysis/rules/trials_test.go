package rules_test

import (
	"path/filepath"
	"sync"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/testkit"
	"inquest/internal/testing/trial"
)

var lightSamples sync.Map

// lightSample returns a sample with its logs cut short. The result is shared.
func lightSample(t *testing.T, name string) demo.Files {
	t.Helper()
	if files, ok := lightSamples.Load(name); ok {
		return files.(demo.Files)
	}
	files := trial.Lighten(testkit.SampleFiles(t, name))
	lightSamples.Store(name, files)
	return files
}

// Each trial is a fault from a public bug report, written over a real sample without sight of the rules.
func TestTheFirstFindingOfEachTrialGivesItsCause(t *testing.T) {
	paths, err := filepath.Glob(testkit.InProject("testdata/trials/*/*.txtar"))
	testkit.Must(t, err)
	testkit.Equal(t, "there are trials", len(paths) > 0, true)
	for _, path := range paths {
		fault, err := trial.Load(path)
		testkit.Must(t, err)
		t.Run(filepath.Base(filepath.Dir(path))+"/"+fault.Name, func(t *testing.T) {
			sample := lightSample(t, fault.Sample)
			t.Parallel()
			files, err := fault.Apply(sample)
			testkit.Must(t, err)
			first := ruletest.Diagnose(t, testkit.Index(t, files)).Findings[0]
			if first.Severity == diagnose.Info || !fault.Met(first.Title+"\n"+first.Explanation) {
				t.Errorf("the cause is: %s\nThe first finding is: %s", fault.Cause, ruletest.Whole(first))
			}
		})
	}
}
