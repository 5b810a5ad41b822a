package score_test

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/score"
	"inquest/internal/testing/testkit"
	"inquest/internal/testing/trial"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(300) // each case is garbage at once, so collect seldom, but within a limit
	debug.SetMemoryLimit(700 << 20)
	os.Exit(m.Run())
}

var bases = map[string]*trial.Base{}

// base returns a lightened sample, which is shared. Call it before t.Parallel.
func base(t *testing.T, sample string) *trial.Base {
	t.Helper()
	if bases[sample] == nil {
		files, err := trial.Unpack(testkit.SamplePath(t, sample+".tar.xz")) // testkit.SampleFiles would keep all of it in memory
		testkit.Must(t, err)
		bases[sample] = trial.NewBase(files)
	}
	return bases[sample]
}

// hold diagnoses a case, and holds its score to the list of known misses.
func hold(t *testing.T, name string, files demo.Files, truth score.Truth) {
	t.Helper()
	reader, writer := io.Pipe() // saves a copy of the whole case
	defer reader.Close()
	go func() { writer.CloseWithError(files.WriteTar(writer)) }()
	ix, err := index.Open(t.Context(), []string{"-"}, index.Options{Read: archive.Options{Stdin: reader}})
	testkit.Must(t, err)
	defer ix.Close() // t.Cleanup would keep every case's index in memory until the parent test ends
	score.Hold(t, name, score.Judge(ruletest.Diagnose(t, ix), truth))
}

// Each trial is a fault from a public bug report, written over a real sample without sight of the rules.
func TestTrials(t *testing.T) {
	paths, err := filepath.Glob(testkit.InProject("testdata/trials/*/*.txtar"))
	testkit.Must(t, err)
	testkit.Equal(t, "there are trials", len(paths) > 0, true)
	for _, path := range paths {
		fault, err := trial.Load(path)
		testkit.Must(t, err)
		name := filepath.Base(filepath.Dir(path)) + "/" + fault.Name
		t.Run(name, func(t *testing.T) {
			if len(fault.Culprits) == 0 || len(fault.Harmless) < 2 {
				t.Fatal("a trial needs a culprit and at least two harmless edits")
			}
			sample := base(t, fault.Sample)
			t.Parallel()
			files, err := fault.Apply(sample.Files)
			testkit.Must(t, err)
			hold(t, "trials/"+name, sample.Thin(files), fault.Truth())
		})
	}
}

func TestPlatform(t *testing.T) {
	archives, err := os.ReadDir(testkit.CasePath(t, "platform"))
	testkit.Must(t, err)
	testkit.Equal(t, "cases with an answer", len(trial.PlatformCases), len(archives))
	for _, c := range trial.PlatformCases {
		t.Run(c.Name, func(t *testing.T) {
			sample := base(t, trial.PlatformSample)
			t.Parallel()
			changed, err := trial.Unpack(testkit.CasePath(t, "platform/"+c.Name+".tar.xz"))
			testkit.Must(t, err)
			fresh := trial.Overlay(sample.Files, changed)
			old, err := c.Backdate(fresh)
			testkit.Must(t, err)
			t.Run("fresh", func(t *testing.T) { hold(t, "platform/"+c.Name, sample.Thin(fresh), c.Truth()) })
			t.Run("old", func(t *testing.T) { hold(t, "platform-old/"+c.Name, sample.Thin(old), c.Truth()) })
		})
	}
}

func TestSharedLab(t *testing.T) {
	testkit.Long(t)
	lab, err := trial.Unpack(testkit.CasePath(t, "lab.tar.xz"))
	testkit.Must(t, err)
	var answers map[string]score.Truth
	testkit.Must(t, json.Unmarshal(lab["lab/answers.json"], &answers))
	testkit.Equal(t, "there are answers", len(answers) > 0, true)
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		for _, gather := range []string{"early/" + name, "late/" + name} {
			t.Run(gather, func(t *testing.T) {
				t.Parallel()
				files := maps.Clone(lab)
				maps.DeleteFunc(files, func(path string, _ []byte) bool { return !strings.HasPrefix(path, "lab/"+gather+"/") })
				hold(t, "shared-lab/"+gather, files, answers[name])
			})
		}
	}
}
