package marks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// A window is one process with a case open.
type window struct {
	*marks.Notebook
	t *testing.T
	c *casefile.Case
}

func open(t *testing.T, files demo.Files, folder string) window {
	c := casefile.New(Index(t, files), casefile.Options{ShowSecrets: true})
	w := window{Notebook: marks.New(c, c.Diagnose(t.Context()).Findings, folder), t: t, c: c}
	Must(t, w.Reload())
	return w
}

func (w window) put(m marks.Mark, note string) {
	m.Note = note
	Must(w.t, w.Put(m, ""))
}

// origin finds the first line with a text in the file whose path has an ending.
func origin(t *testing.T, files demo.Files, ending, text string) index.Origin {
	t.Helper()
	for path, content := range files {
		if before, _, found := strings.Cut(string(content), text); found && strings.HasSuffix(path, ending) {
			return index.Origin{File: path, Line: strings.Count(before, "\n") + 1}
		}
	}
	t.Fatalf("no %s has %q", ending, text)
	return index.Origin{}
}

func (w window) line(at index.Origin) marks.Mark {
	m, err := w.OfLine(at)
	Must(w.t, err)
	return m
}

func (w window) notes() (notes []string) {
	for _, p := range w.All() {
		notes = append(notes, p.Note)
	}
	return notes
}

func TestEveryKindIsFoundInALaterGather(t *testing.T) {
	folder, c := t.TempDir(), Scenario(t, "C", 0)
	pod := c.AddPod("shop", "web", "web", "worker-0", c.Ago(60))
	c.Log(pod, "I", c.Ago(50), "rotated away")
	c.Log(pod, "I", c.Ago(40), "still there")
	first := c.Files()
	first[demo.Root+"extra/notes/app.conf"] = []byte("a = 1\nb = 2\n")
	w := open(t, first, folder)
	f := w.c.Diagnose(t.Context()).Findings[0]
	evidence := slices.IndexFunc(f.Evidence, func(e graph.Evidence) bool { return e.Entry == nil })
	w.put(w.OfFinding(f), "finding")
	w.put(w.OfEvidence(f, &f.Evidence[evidence]), "evidence")
	w.put(w.OfEntry(w.c.Operator("machine-config").Degraded().Entry), "entry")
	w.put(w.OfObject(w.c.Nodes[0].Ref), "object")
	w.put(w.line(origin(t, first, "current.log", "rotated away")), "gone")
	w.put(w.line(origin(t, first, "current.log", "still there")), "log line")
	w.put(w.line(origin(t, first, "app.conf", "b = 2")), "file line")

	later := demo.Files{}
	for path, content := range first {
		if strings.Contains(string(content), "rotated away") {
			_, rest, _ := strings.Cut(string(content), "rotated away\n")
			content = []byte(rest)
		} else if strings.HasSuffix(path, "app.conf") {
			content = []byte("# new\nc = 3\na = 1\nb = 2\n")
		}
		later["must-gather.local.2/other-image/"+strings.TrimPrefix(path, demo.Root)] = content
	}
	found := map[string]marks.Placed{}
	for _, p := range open(t, later, folder).All() {
		found[p.Note] = p
		Equal(
			t,
			p.Note+" is in the later gather",
			strings.HasPrefix(p.Origin.File, "must-gather.local.2/"),
			p.Note != "gone",
		)
	}
	Equal(t, "marks", len(found), 7)
	Equal(t, "the log line", found["log line"].Origin, origin(t, later, "current.log", "still there"))
	Equal(t, "the file's line", found["file line"].Origin, origin(t, later, "app.conf", "b = 2"))
	Equal(t, "what is gone keeps its text", strings.HasSuffix(found["gone"].Record.Message, "rotated away"), true)
}

func TestClustersKeepTheirOwnMarks(t *testing.T) {
	folder := t.TempDir()
	pod := func(uid string, more string) demo.Files {
		const text = "apiVersion: v1\nkind: Pod\nmetadata: {name: %s, namespace: a, uid: %s, creationTimestamp: '%s-01-01T00:00:00Z'}\n"
		return demo.Files{
			"a.yaml": fmt.Appendf(nil, text, "old", uid, "2020"),
			"b.yaml": fmt.Appendf(nil, text, more, more, "2021"),
		}
	}
	for _, files := range []demo.Files{demo.New(1, "4.14.8").Files(), pod("u1", "x")} {
		w := open(t, files, folder)
		w.put(w.OfObject(w.c.Pods[0].Ref), "mine")
	}
	Equal(t, "another cluster", len(open(t, demo.New(2, "4.14.8").Files(), folder).All()), 0)
	Equal(t, "another without an id", len(open(t, pod("u2", "x"), folder).All()), 0)
	Equal(t, "the same without an id, later", open(t, pod("u1", "y"), folder).notes(), []string{"mine"})
}

func TestWindowsLoseNothingOfEachOther(t *testing.T) {
	folder, files := t.TempDir(), Scenario(t, "C", 0).Files()
	a, b := open(t, files, folder), open(t, files, folder)
	var writers sync.WaitGroup
	for side, w := range []window{a, b} {
		writers.Go(func() {
			for i := range 10 {
				if err := w.Put(w.OfEntry(w.c.Entries()[2*i+side]), ""); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	Equal(t, "marks", len(open(t, files, folder).All()), 20)

	seen := a.OfEntry(a.c.Entries()[0])
	a.put(seen, "from a")
	b.put(seen, "from b")
	Equal(t, "two notes on one thing", b.Find(seen.Key()).Note, "from a; from b")
	Must(t, a.Remove(a.Find(seen.Key()).Mark))
	Equal(t, "a note that the remover never saw", a.Find(seen.Key()).Note, "from a; from b")
	Must(t, a.Remove(a.Find(seen.Key()).Mark))
	b.put(b.OfEntry(b.c.Entries()[30]), "")
	Equal(t, "a removed mark comes back", b.Find(seen.Key()) != nil, false)
}

func TestKeptMarksArePrivateAndMasked(t *testing.T) {
	c := Scenario(t, "C", 0)
	c.Degrade("dns", 3, "Proxy", "cannot reach http://me:hunter22@proxy.example")
	c.Object("OAuthClient", "", "console")["secret"] = "plain"
	files := c.Files()
	body := strings.Repeat("MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0tRgeLezV6ffAt0gun\n", 25)
	files["extra/key.txt"] = []byte("-----BEGIN RSA PRIVATE KEY-----\n" + body + "-----END RSA PRIVATE KEY-----\n")
	w := open(t, files, filepath.Join(t.TempDir(), "state"))
	w.put(w.OfEntry(w.c.Operator("dns").Degraded().Entry), "")
	w.put(w.line(origin(t, files, "dns.yaml", "hunter22")), "")
	w.put(w.line(index.Origin{File: "extra/key.txt", Line: 12}), "")
	w.put(w.line(origin(t, files, "console.yaml", "secret: plain")), "")
	kept, err := os.ReadFile(w.Path())
	Must(t, err)
	if text := string(
		kept,
	); strings.Contains(text, "hunter22") || strings.Contains(text, "MIIEow") ||
		strings.Contains(text, "plain") ||
		!strings.Contains(text, "proxy.example") {
		t.Errorf("the store holds:\n%s", text)
	}
	for _, p := range w.All() {
		Equal(t, "the masked "+string(p.Kind)+" is found again", p.Here(), true)
	}
	for path, want := range map[string]os.FileMode{w.Path(): 0o600, filepath.Dir(w.Path()): 0o700} {
		info, err := os.Stat(path)
		Must(t, err)
		Equal(t, "mode of "+path, info.Mode().Perm(), want)
	}
}

func TestAStoreThatCannotBeReadIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`[{"version": 3, "entry": 7}]`: "needs a newer inquest",
		`[{"note": "cut sho`:           "no JSON array of marks",
		`[{"note": "x"}]`:              "mark 1 has no entry",
		`{"schema": "inquest/v1"}`:     `"marks" member`,
	} {
		w := open(t, demo.Files{"a.log": []byte("2023-01-01T00:00:00Z one line\n")}, t.TempDir())
		Must(t, os.WriteFile(w.Path(), []byte(content), 0o600))
		err := w.Put(w.line(index.Origin{File: "a.log", Line: 1}), "")
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), w.Path()) {
			t.Errorf("%s: got %v, want %q and the path", content, err, want)
		}
		after, _ := os.ReadFile(w.Path())
		Equal(t, "the file", string(after), content)
		Equal(t, "the mark holds in memory", len(w.All()) == 1 && w.Unsaved(), true)

		Must(t, os.Remove(w.Path()))
		w.put(w.OfObject(index.RefTo("Node", "", "n")), "")
		saved, err := marks.Read(w.Path())
		Must(t, err)
		Equal(t, "marks written once it is fixed", len(saved), 2)
	}
}

func TestTheReleasesMarksOpenWhole(t *testing.T) {
	saved, err := marks.Read(InProject("testdata/releases/eab25fd/marks.json"))
	Must(t, err)
	c := casefile.New(Open(t, index.Options{}, InProject("testdata/releases/eab25fd/demo.tar.gz")), casefile.Options{})
	w := window{Notebook: marks.New(c, nil, t.TempDir()), t: t, c: c}
	Must(t, w.Import(saved))
	Must(t, w.Import(saved))
	Equal(
		t,
		"notes",
		w.notes(),
		[]string{`A raw log line, with "quotes" and ünïcode`, "The operator fails from here on"},
	)
	line, entry := w.All()[0], w.All()[1]
	Equal(t, "the line's mark is the one that is made today", line.Key(), new(w.line(line.Origin)).Key())
	Equal(t, "the entry", entry.Entry == c.Operator("machine-config").Degraded().Entry, true)
}

func TestEvidenceKeepsItsKeyAsItAges(t *testing.T) {
	key := func(note string) marks.Key {
		return marks.EvidenceKey(&diagnose.Finding{ID: "f"}, &graph.Evidence{Note: note})
	}
	first := key("pod/web-1 has refused to go 240 times for 3m")
	Equal(t, "a day later", key("pod/web-1 has refused to go 17,520 times for 1d2h") == first, true)
	Equal(t, "another pod", key("pod/web-2 has refused to go 240 times for 3m") == first, false)
}
