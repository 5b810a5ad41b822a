package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "inquest/internal/testkit"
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

func TestTheGoAPIOnlyGrows(t *testing.T) {
	Long(t)
	current, err := apiOf(InProject("."))
	Must(t, err)
	for _, folder := range releases(t) {
		released, err := readAPI(filepath.Join(folder, "api"))
		Must(t, err)
		messages, err := breaks(released, current)
		Must(t, err)
		for _, message := range messages {
			t.Errorf("since %s: %s", filepath.Base(folder), message)
		}
	}
}

func TestBreaksAreToldFromAdditions(t *testing.T) {
	released, err := readAPI(filepath.Join(releases(t)[0], "api"))
	Must(t, err)
	for _, c := range []struct{ pkg, old, new, want string }{
		{pkg: "index", old: "func (*Value) Text(", new: "func (*Value) String(", want: "(*Value).Text: removed"},
		{pkg: "index", old: "Line() int", new: "Line() int64", want: "(*Value).Line: changed"},
		{pkg: "index", old: "SourceLog Source = 9", new: "SourceLog Source = 11", want: "SourceLog: value changed"},
		{pkg: "index", old: "type Ref struct {", new: "type Ref struct {\nLabels []string", want: "Ref: old is comparable"},
		{pkg: "archive", old: "var ErrLimit", new: "var ErrTooLarge", want: "ErrLimit: removed"},
		{pkg: "tui", old: "ShowSecrets", new: "Unmasked", want: "Options.ShowSecrets: removed"},
		{pkg: "tui", old: "type Options struct {", new: "func New()\ntype Options struct {\nMarks string"},
	} {
		changed := maps.Clone(released)
		changed[c.pkg] = strings.Replace(released[c.pkg], c.old, c.new, 1)
		Equal(t, c.old+" is in the record", changed[c.pkg] != released[c.pkg], true)
		messages, err := breaks(released, changed)
		Must(t, err)
		got := strings.Join(messages, "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s → %s: got %q, want %q", c.old, c.new, got, c.want)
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
