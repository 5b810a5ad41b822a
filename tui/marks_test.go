package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

func TestACaseIsMarkedAndFinishedAfterARestart(t *testing.T) {
	folder := t.TempDir()
	start := func() *driver {
		ix := testkit.Index(t, testkit.Scenario(t, "C", 0).Files())
		return driveCase(t, casefile.New(ix, casefile.Options{}), folder, 80, 24)
	}
	d := start().press("m", "the root, up here", "enter").chosen("CRITICAL*")
	d.press("enter").downTo("was written by").press("m", "the proof", "enter").chosen("* ").shows("* the proof")
	d.press("y", "j", "m", "a line of YAML", "enter").chosen("*")
	d.press("ctrl+p", "mcp master", "enter", "m", "the pool", "enter")
	d.press("2", "/", "reason:Required*", "enter", "m", "the symptom", "enter").chosen("*E")
	d.press("l", "m", "what it logged", "enter").chosen("*").shows("6 marks")
	testkit.Equal(t, "it quits without a question", d.press("q").quitted, true)

	d = start().chosen("CRITICAL*").press("M").shows("6 marks", "* the root, up here")
	d.press("G", "k", "e", "ctrl+u", "the manifest", "enter", "enter").
		shows("97-master-generated-kubelet.yaml").
		chosen("*")
	inOrder(
		t,
		d.saves("case.md"),
		"## Cluster",
		"4.12.2 → 4.13.0",
		"## Cause",
		"97-master-generated-kubelet",
		"Affects",
		"co/machine-config (degraded)",
		"## What happened",
		"the root, up here",
		"05:23:00Z** the symptom",
		"Degraded=True RequiredPoolsFailed",
		"clusteroperators/machine-config.yaml:19",
		"## Marked objects and lines",
		"the manifest",
		"the pool",
		"## Next steps",
		"1. ",
	)

	visited := map[string]bool{}
	for d.press("M", "g", "enter"); !strings.HasPrefix(d.notice, "No later") && len(visited) < 9; d.press("u") {
		if visited[d.notice] {
			t.Fatalf("u came to %q twice", d.notice)
		}
		visited[d.notice] = true
	}
	testkit.Equal(t, "marks that u visits", len(visited), 6)
}

func TestRemovingANoteAsksFirst(t *testing.T) {
	d := driveScenario(t, "C", 80, 24).press("m", "enter").shows("1 mark").press("m").shows("Unmarked").lacks("1 mark")
	d.press("m", "dear", "enter", "m").shows("Remove the mark and its note?").press("n").shows("1 mark", "* dear")
	d.press("m", "e", "ctrl+u", "enter").shows("Remove the note?").press("esc").shows("* dear")
	d.press("m", "e", "er", "enter").shows("* dearer").press("m", "y").lacks("1 mark", "dearer")
}

func TestTwoWindowsSeeEachOthersMarks(t *testing.T) {
	folder, c := t.TempDir(), casefile.New(testkit.Index(t, testkit.Scenario(t, "C", 0).Files()), casefile.Options{})
	left, right := driveCase(t, c, folder, 100, 30), driveCase(t, c, folder, 100, 30)
	left.press("m", "from the left", "enter")
	right.press("j", "m", "from the right", "enter")
	left.press("M").shows("from the left", "from the right")
	saved, err := marks.Read(testkit.File(t, "saved.json", []byte(right.saves("saved.json"))))
	testkit.Must(t, err)
	testkit.Equal(t, "marks saved as JSON", len(saved), 2)
}

func TestQuittingAsksWhereMarksCannotBeKept(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	testkit.Must(t, os.WriteFile(blocked, nil, 0o600))
	c := casefile.New(testkit.Index(t, testkit.Scenario(t, "C", 0).Files()), casefile.Options{})
	d := driveCase(
		t,
		c,
		filepath.Join(blocked, "marks"),
		100,
		30,
	).press("m", "mine", "enter").
		shows("Not kept for next time", "* mine")
	testkit.Equal(t, "it quit", d.press("q").shows("not saved").press("n").quitted, false)
	inOrder(t, d.saves("case.md"), "mine")
	testkit.Equal(t, "it quits once they are saved", d.press("q").quitted, true)
}

func TestQuittingWaitsForASave(t *testing.T) {
	t.Chdir(t.TempDir())
	d := driveScenario(t, "C", 80, 24)
	d.holding = true
	d.press("ctrl+s", "enter").shows("Saving").press("q").shows("still being saved").settle()
	testkit.Equal(t, "it quit", d.shows("Saved").quitted, false)
}

func TestAWriteUpSaysWhenItsStoryIsNotAboutTheCause(t *testing.T) {
	const remark = "Nothing that was marked is among its evidence"
	d := driveScenario(t, "C", 80, 24).press("ctrl+p", "co dns", "enter", "m", "enter")
	inOrder(t, d.saves("a.md"), "## Cause", remark, "97-master-generated-kubelet")
	testkit.Equal(t, "it says so with the finding marked", strings.Contains(d.press("1", "m", "enter").saves("b.md"), remark), false)
}

func TestAnotherClustersMarksAreRefused(t *testing.T) {
	d := driveScenario(t, "C", 80, 24).press("m", "mine", "enter")
	other := testkit.Folder(t, demo.New(2, "4.14.8").Files())
	for what, path := range map[string]string{
		"marks":                   testkit.File(t, "a.json", []byte(d.saves("a.json"))),
		"a saved timeline":        testkit.File(t, "b.json", []byte(d.saves("b.json", "tab"))),
		"marks without a cluster": testkit.InProject("testdata/releases/eab25fd/marks.json"),
	} {
		_, err := load(t.Context(), Options{Paths: []string{other}, Marks: path}, nil)
		testkit.Equal(t, what+" refused", err != nil && strings.Contains(err.Error(), "cluster"), true)
	}
}

func TestASaveReplacesNoArchiveOrInput(t *testing.T) {
	input := testkit.Folder(t, demo.Files{"a.log": []byte("2023-01-01T00:00:00Z one line\n"), "readme": []byte("words")})
	t.Chdir(t.TempDir())
	testkit.Must(t, os.WriteFile("other", testkit.Gzip(t, []byte("words")), 0o600))
	testkit.Must(t, os.WriteFile("saved.json", []byte("[]"), 0o600))
	d := drive(t, testkit.Open(t, index.Options{}, input), 300, 24)
	d.files.add(Options{Marks: "saved.json", AnonymizeMap: "key.json"})
	for path, why := range map[string]string{
		filepath.Join(input, "readme"): "part of the input", "saved.json": "part of the input", "other": "is an archive", "./key.json": "are one file",
	} {
		d.press("ctrl+s", "ctrl+u").send(tea.PasteMsg{Content: path})
		d.press("enter").shows(why).lacks("Replace it?", "Saved")
	}
}
