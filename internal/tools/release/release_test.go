package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "inquest/internal/testing/testkit"
)

func releases(t *testing.T) (folders []string) {
	records, err := filepath.Glob(InProject("testdata/releases/*/promises.txt"))
	Must(t, err)
	if len(records) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, record := range records {
		folders = append(folders, filepath.Dir(record))
	}
	return folders
}

func TestReleasedExamplesStillRun(t *testing.T) {
	Long(t)
	examples, err := filepath.Glob(InProject("testdata/releases/*/example.txt"))
	Must(t, err)
	Equal(t, "a release has examples", len(examples) > 0, true)
	for _, example := range examples {
		source, err := os.ReadFile(example)
		Must(t, err)
		run := exec.Command("go", "test", "-v", File(t, "example_test.go", source))
		run.Dir = InProject(".")
		if out, err := run.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: Example") {
			t.Errorf("%s: %v\n%s", example, err, out)
		}
	}
}

func TestScriptsKeepWorking(t *testing.T) {
	Long(t)
	path, err := build(InProject("."), t.TempDir())
	Must(t, err)
	for _, folder := range releases(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			b := &binary{path: path, folder: folder, scratch: t.TempDir()}
			checkMarks(t, *b)
			current, err := promisesOf(b)
			if err != nil {
				t.Error(err)
			}
			recorded, err := os.ReadFile(filepath.Join(folder, "promises.txt"))
			Must(t, err)
			for promise := range strings.SplitSeq(strings.TrimSpace(string(recorded)), "\n") {
				if _, kept := slices.BinarySearch(current, promise); !kept {
					t.Errorf("no longer true: %s", promise)
				}
			}
		})
	}
}

type mark struct {
	Note  string
	Entry struct {
		Time, Message string
		Origin        struct {
			File string
			Line int
		}
	}
}

func readJSON[T any](t *testing.T, path string) (v T) {
	text, err := os.ReadFile(path)
	Must(t, err)
	Must(t, json.Unmarshal(text, &v))
	return v
}

// checkMarks opens the release's marks, and saves new ones, which must have the same names.
func checkMarks(t *testing.T, b binary) {
	saved := filepath.Join(b.folder, "marks.json")
	b.scratch = t.TempDir()
	opened := decodeAll[struct{ Marks []mark }](&b, "notes", "demo.tar.gz", "--marks", "marks.json", "-o", "json")
	Must(t, b.err)
	Equal(t, "the marks that open", opened[0].Marks, readJSON[[]mark](t, saved))

	demo, err := os.ReadFile(filepath.Join(b.folder, "demo.tar.gz"))
	Must(t, err)
	b.folder, b.scratch = filepath.Dir(File(t, "demo.tar.gz", demo)), t.TempDir()
	Must(t, saveMarks(&b))
	before, after := promises{}, promises{}
	before.names("", readJSON[any](t, saved))
	after.names("", readJSON[any](t, filepath.Join(b.folder, "marks.json")))
	for name := range before {
		isOnlyOfLogs := strings.Contains(name, ".actor")
		Equal(t, "saved marks have "+name, after[name] || isOnlyOfLogs, true)
	}
}
