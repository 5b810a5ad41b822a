package marks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// released holds what release 78b9f9f kept and saved of two logs that have one name and one first line.
const released = "testdata/78b9f9f/"

func openPath(t *testing.T, folder string, paths ...string) window {
	c := casefile.New(Open(t, index.Options{}, paths...), casefile.Options{})
	w := window{Notebook: marks.New(c, c.Diagnose(t.Context()).Findings, folder), t: t, c: c}
	Must(t, w.Reload())
	return w
}

func (w window) sortedNotes() []string { return slices.Sorted(slices.Values(w.notes())) }

func TestArchivesThatBeginAlikeKeepTheirOwnMarks(t *testing.T) {
	const version = "{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, spec: {clusterID: %s}}"
	for name, alike := range map[string]string{
		"a.log":         "2023-01-01T00:00:00Z Copying system trust bundle\n",
		"no-uid.yaml":   "{apiVersion: v1, kind: Namespace, metadata: {name: default, creationTimestamp: '2020-01-01T00:00:00Z'}}",
		"scrubbed.yaml": fmt.Sprintf(version, "REDACTED"),
		"zeros.yaml":    fmt.Sprintf(version, "00000000-0000-0000-0000-000000000000"),
	} {
		files := func(customer string) demo.Files {
			return demo.Files{name: []byte(alike), "z.log": []byte("2023-01-01T00:00:00Z " + customer + "\n")}
		}
		folder := t.TempDir()
		acme := open(t, files("acme"), folder)
		acme.put(acme.line(index.Origin{File: name, Line: 1}), "acme")
		globex := open(t, files("globex"), folder)
		Equal(t, name+": marks of the other", len(globex.All()), 0)
		Equal(t, name+": its saved marks are refused", globex.Check(marks.Bare(acme.All())) != nil, true)
		repacked := openPath(t, folder, File(t, "renamed.tgz", Gzip(t, Tar(t, files("acme")))))
		Equal(t, name+": the same files elsewhere", repacked.notes(), []string{"acme"})
		Must(t, repacked.Check(marks.Bare(acme.All())))
	}
}

func TestAnArchiveThatGrowsKeepsItsMarksAndOneInItsPlaceDoesNot(t *testing.T) {
	const head = "2023-01-01T00:00:00Z started\n2023-01-01T00:00:01Z "
	folder, path := t.TempDir(), Folder(t, demo.Files{"a.log": []byte(head + "acme\n"), "case-notes.md": []byte("a draft\n")})
	write := func(name, text string) { Must(t, os.WriteFile(filepath.Join(path, name), []byte(text), 0o600)) }
	w := openPath(t, folder, path)
	w.put(w.line(index.Origin{File: "a.log", Line: 2}), "mine")
	write("case-notes.md", "# Case notes\n")
	write("b.log", head+"more\n")
	write("a.log", head+"acme\n"+head+"again\n")
	Equal(t, "grown", openPath(t, folder, path).notes(), []string{"mine"})
	write("a.log", head+"globex\n")
	Equal(t, "replaced", len(openPath(t, folder, path).All()), 0)
}

func TestMarksThatTheReleaseMixedAreParted(t *testing.T) {
	folder := t.TempDir()
	Must(t, os.CopyFS(folder, os.DirFS(released+"state")))
	own := func(customer string) []string {
		return []string{customer + " entry", customer + " first line", customer + " line"}
	}
	third := File(t, "apiserver.log", []byte("Copying system trust bundle\n2023-10-01T00:00:00Z all is well\n"))
	Equal(t, "a third archive", len(openPath(t, folder, third).All()), 0)
	for _, customer := range []string{"globex", "acme"} {
		path := released + customer + "/apiserver.log"
		w := openPath(t, folder, path)
		Equal(t, customer, w.sortedNotes(), own(customer))
		Must(t, w.Remove(w.All()[slices.Index(w.notes(), customer+" entry")].Mark))
		Equal(t, customer+" after a change", openPath(t, folder, path).sortedNotes(), own(customer)[1:])
	}
}

func TestSavedMarksOfTheReleasesOpenOnlyWithTheirArchive(t *testing.T) {
	first, acme := InProject("testdata/releases/eab25fd")+"/", released+"acme/apiserver.log"
	others := []string{released + "globex/apiserver.log", Folder(t, demo.New(2, "4.14.8").Files())}
	for file, made := range map[string]struct {
		in    string
		marks int
	}{
		first + "marks.json":         {first + "demo.tar.gz", 2},
		released + "acme-marks.json": {acme, 3},
		released + "acme-notes.json": {acme, 3},
	} {
		saved, err := marks.Read(file)
		Must(t, err)
		w := openPath(t, t.TempDir(), made.in)
		Must(t, w.Check(saved))
		w.Show(saved)
		Equal(t, file+": marks in their place", len(slices.DeleteFunc(w.All(), func(p marks.Placed) bool { return !p.Here() })), made.marks)
		for _, other := range others {
			Equal(t, file+" is refused with "+other, openPath(t, t.TempDir(), other).Check(saved) != nil, true)
		}
	}
}

// The names are those that release 78b9f9f gives these archives' files.
func TestAnIdentifiedClusterKeepsTheReleasesFile(t *testing.T) {
	for name, object := range map[string]string{
		"0a1b2c3d-0000-4000-8000-123456789abc.json": "{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, " +
			"spec: {clusterID: 0a1b2c3d-0000-4000-8000-123456789abc}}",
		"07ed013b8618f7dc.json": "{apiVersion: v1, kind: Node, metadata: {name: a, uid: u1, creationTimestamp: '2020-01-01T00:00:00Z'}}",
	} {
		Equal(t, "file", filepath.Base(open(t, demo.Files{"a.yaml": []byte(object)}, t.TempDir()).Path()), name)
	}
}
