package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/testing/testkit"
	"inquest/internal/view/show"
)

func TestNoPlantedCredentialIsCopiedOrSaved(t *testing.T) {
	cluster := testkit.Scenario(t, "C", 0)
	testkit.PlantCredentials(cluster, 1)
	files := cluster.Files()
	d := drive(t, testkit.Index(t, files), 100, 30)
	var copies strings.Builder
	copyHere := func() {
		d.copied = ""
		copies.WriteString(d.press("c").copied + "\n")
	}
	for range d.diagnosis.Findings {
		copyHere()
		d.press("j")
	}
	for range d.press("2", "/", "sev:warning", "enter", "g").timeline.entries() {
		copyHere()
		d.press("j")
	}
	// Each line that holds a credential is copied and marked, in its file and in its log.
	const plantedStart = "Qz7Kv"
	lines := 0
	for path, content := range files {
		for i, line := range strings.Split(string(content), "\n") {
			if !strings.Contains(line, plantedStart) {
				continue
			}
			lines++
			d.openSource(index.Origin{File: path, Line: i + 1})
			copyHere()
			if lines%16 == 0 {
				d.press("m", "enter")
			}
			if strings.HasSuffix(path, ".log") {
				d.press("5")
				copyHere()
			}
		}
	}
	if lines < 20 || !strings.Contains(copies.String(), "[REDACTED]") {
		t.Fatalf("only %d lines have a planted credential", lines)
	}
	testkit.NoPlanted(t, "copies", copies.String())
	for _, name := range []string{"case.md", "case.json", "case.html"} {
		testkit.NoPlanted(t, name, d.saves(name))
	}
	d.press("2", "/", "ctrl+u", "enter", "R")
	for _, name := range []string{"timeline.md", "timeline.json"} {
		testkit.NoPlanted(t, name, d.saves(name, "tab"))
	}
}

func TestNoPlantedCredentialIsCopiedFromATable(t *testing.T) {
	cluster := testkit.Scenario(t, "C", 0)
	testkit.PlantCredentials(cluster, 1)
	d := drive(t, testkit.Index(t, cluster.Files()), 100, 30)
	sheets := []sheetKey{}
	for _, kind := range d.Kinds() {
		sheets = append(sheets, sheetKey{kind: kind})
	}
	for _, topic := range show.Topics() {
		sheets = append(sheets, sheetKey{topic: topic})
	}
	var copies strings.Builder
	for _, key := range sheets {
		for _, table := range key.read(t.Context(), d.Case).Tables {
			for _, row := range table.Rows {
				d.selection = selection{object: row.Object, text: rowText(&row)}
				copies.WriteString(d.press("c").copied + "\n")
			}
		}
	}
	testkit.Equal(t, "a row with a credential was copied", strings.Contains(copies.String(), "[REDACTED]"), true)
	testkit.NoPlanted(t, "copies", copies.String())
}

func TestAnonymisedScreensCopiesAndSavesHoldNoName(t *testing.T) {
	testkit.Long(t)
	t.Chdir(t.TempDir())
	ix, folder := testkit.Dump(t, "4.16-drain-blocked"), t.TempDir()
	d := driveCase(t, casefile.New(ix, casefile.Options{Anonymize: true}), folder, 120, 30)
	check := func(what, text string) {
		t.Helper()
		for _, name := range []string{"gstfj", "9lztv", ix.Cluster.ID[:8]} {
			if strings.Contains(text, name) {
				t.Fatalf("%s has %q:\n%s", what, name, text)
			}
		}
	}
	d.press("enter", "m", "a note", "enter")
	for _, name := range []string{"case.md", "case.json", "case.html"} {
		check(name, d.saves(name))
	}
	standIn := d.Anonymize("build0-gstfj-ci-prowjobs-worker-b-9lztv")
	d.press("2", "/", "node:"+standIn, "enter").shows("/ node:"+standIn, "Ready=True")

	keys := strings.Fields(
		"1 2 3 4 j j j k G g enter enter tab esc esc a M S n r D Y R s w e f c c ctrl+p / node: pgdown [ !",
	)
	for rng, step := rand.New(rand.NewPCG(1, 0)), 0; step < 800; step++ {
		d.press(keys[rng.IntN(len(keys))])
		check("a copy", d.copied)
		showsFile := d.view == pagerID && d.pager.doc.file != nil ||
			d.view == objectsID && d.objects.level == objectLevel
		if !showsFile {
			check("the screen", d.screen())
		}
	}
	// What is kept for the user themselves has the real names.
	driveCase(t, casefile.New(ix, casefile.Options{}), folder, 120, 30).press("M").shows("a note", "9lztv")
}
