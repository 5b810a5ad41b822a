//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// newCache gives the test an empty cache, and returns its folder.
func newCache(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", home)
	return filepath.Join(home, "inquest")
}

func onlyEntry(t *testing.T, dir string) string {
	t.Helper()
	entries, err := filepath.Glob(filepath.Join(dir, "*.archive"))
	if err != nil || len(entries) != 1 {
		t.Fatalf("got entries %v, %v", entries, err)
	}
	return entries[0]
}

// questions returns a use of every command that reads an archive, with things that this one holds.
func questions(t *testing.T, path string) [][]string {
	ix, err := index.Open(t.Context(), []string{path}, index.Options{})
	Must(t, err)
	defer ix.Close()
	pod, node := "none", "none"
	if i := slices.IndexFunc(ix.Logs, func(log *index.Log) bool { return log.Object.Kind == "Pod" }); i >= 0 {
		pod = ix.Logs[i].Object.Name
	}
	if len(ix.Nodes) > 0 {
		node = ix.Nodes[0].Name
	}
	return [][]string{
		{"diagnose", path, "--all"}, {"export", path}, {"report", path, "--out", "-"},
		{"timeline", path, "-q", "sev:error since:-1h"}, {"related", path, ix.Entries()[len(ix.Entries())/2].ID.String()},
		{"get", path, "co,nodes", "-o", "yaml"}, {"get", path, "pods", "-n", "openshift-etcd", "-o", "wide"},
		{"logs", path, pod}, {"logs", path, "node/" + node, "--tail", "50"},
		{"grep", path, "-i", "connection refused"}, {"grep", path, "-F", "panic", "-C", "2"}, {"audit", path},
		{"diff", path, path}, {"describe", path, "node", node}, {"show", path, "etcd"}, {"notes", path},
		{"why", path, "node/" + node},
	}
}

func answers(t *testing.T, questions [][]string) map[string]result {
	results := map[string]result{}
	for _, question := range questions { // in turn, as each may hold a whole sample in memory
		results[strings.Join(question, " ")] = inquest(t, nil, question...)
	}
	return results
}

// sameAnswers allows stderr one more line, which must give the reason for passing over the cache.
func sameAnswers(t *testing.T, got, want map[string]result, reason string) {
	t.Helper()
	for command, w := range want {
		g := got[command]
		if g.code != w.code || g.stdout != w.stdout {
			t.Errorf("%s: exit %d, want %d: %s", command, g.code, w.code, g.stderr)
			Equal(t, "lines", strings.Split(g.stdout, "\n"), strings.Split(w.stdout, "\n"))
		}
		var stderr strings.Builder
		for line := range strings.Lines(g.stderr) {
			if reason == "" || !strings.Contains(line, "passed over, as "+reason) {
				stderr.WriteString(line)
			}
		}
		Equal(t, command+": stderr", stderr.String(), w.stderr)
	}
}

// sameWithTheCache asks the questions of the given commands, or of all.
func sameWithTheCache(t *testing.T, path string, commands ...string) {
	dir, asked := newCache(t), questions(t, path)
	if len(commands) > 0 {
		asked = slices.DeleteFunc(asked, func(question []string) bool { return !slices.Contains(commands, question[0]) })
	}
	want := answers(t, asked)
	if r := inquest(t, nil, "use", path); r.code != 0 && r.code != exitDamaged {
		t.Fatal(r.stderr)
	}
	onlyEntry(t, dir)
	sameAnswers(t, answers(t, asked), want, "")
}

func eventfulFiles(t *testing.T) demo.Files {
	c := Scenario(t, "A", 0)
	c.AuditCertificateFight()
	c.Log(c.Pod("openshift-etcd", "etcd", ""), "E", c.Ago(9), "dial: Connection refused")
	return c.Files()
}

func TestTheCacheChangesNoAnswer(t *testing.T) {
	files := eventfulFiles(t)
	files[demo.Root+"namespaces/a/core/secrets.yaml"] = []byte("a: b: c")
	packed := Gzip(t, Tar(t, files))
	for name, path := range map[string]string{
		"tar.gz": File(t, "a.tar.gz", packed), "cut": File(t, "a.tar.gz", packed[:len(packed)*9/10]),
		"tar": File(t, "a.tar", Tar(t, files)), "zip": File(t, "a.zip", Zip(t, files, 0)), "folder": Folder(t, files),
	} {
		t.Run(name, func(t *testing.T) { sameWithTheCache(t, path) })
	}
}

func TestTheCacheChangesNoAnswerOnTheSamples(t *testing.T) {
	for name := range Dumps {
		t.Run(name, func(t *testing.T) { sameWithTheCache(t, SamplePath(t, "upgrades/"+name)) })
	}
	// Each sample gets export, which shows every entry and finding, and the commands that read its files back.
	// The other commands get one sample each.
	for name, commands := range map[string][]string{
		"aws-4.8": {"diagnose", "diff", "notes"}, "metal-4.9": {"timeline", "related", "why"}, "gcp-4.18": {"report", "show"},
	} {
		t.Run(name, func(t *testing.T) {
			content := Tar(t, SampleFiles(t, name))
			if name == "metal-4.9" { // one is enough to have its content in the cache, and the others are read faster
				content = Gzip(t, content)
			}
			sameWithTheCache(t, File(t, name, content), append(commands, "export", "get", "logs", "grep", "audit", "describe")...)
		})
	}
}

// A cache that was never read would pass the other tests.
func TestTheCacheIsReadInPlaceOfTheArchive(t *testing.T) {
	path := File(t, "a.tar.gz", Gzip(t, Tar(t, eventfulFiles(t))))
	dir := newCache(t)
	output(t, "use", path)
	forged, err := os.ReadFile(onlyEntry(t, dir))
	Must(t, err)
	other := File(t, "other.tar.gz", Gzip(t, Tar(t, demo.New(0, "4.9.9").Files())))
	otherDir := newCache(t)
	output(t, "use", other)
	body, err := os.ReadFile(onlyEntry(t, otherDir))
	Must(t, err)
	endOfHeader := func(entry []byte) int { return bytes.IndexByte(entry, '}') + 1 }
	Must(t, os.WriteFile(onlyEntry(t, dir), slices.Concat(forged[:endOfHeader(forged)], body[endOfHeader(body):]), 0o600))
	Must(t, os.Remove(answersOf(onlyEntry(t, dir))))

	t.Setenv("XDG_CACHE_HOME", filepath.Dir(dir))
	for _, args := range [][]string{{"diagnose"}, {"diagnose", path}, {"get", path, "clusterversion"}} {
		Equal(t, fmt.Sprint(args, " answers from the cache"), strings.Contains(output(t, args...), "4.9.9"), true)
	}
}

func TestOnlyItsOwnerCanReadTheCache(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	dir := newCache(t)
	Must(t, os.Mkdir(dir, 0o777))
	output(t, "use", Folder(t, eventfulFiles(t)))
	Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		Must(t, err)
		Equal(t, "what others may do with "+path, info.Mode().Perm()&0o077, 0)
		return nil
	}))
}

// A usedArchive is the current archive, and the answers that it gave before it had a cache.
type usedArchive struct {
	path, entry string
	asked       [][]string
	want        map[string]result
}

func useAnArchive(t *testing.T) usedArchive {
	dir := newCache(t)
	u := usedArchive{path: File(t, "a.tar.gz", Gzip(t, Tar(t, eventfulFiles(t))))}
	u.asked = [][]string{{"export", u.path}, {"get", u.path, "co,pods", "-o", "yaml"}, {"grep", u.path, "."}}
	u.want = answers(t, u.asked)
	output(t, "use", u.path)
	u.entry = onlyEntry(t, dir)
	return u
}

func TestACutOrCorruptCacheGivesTheSameAnswers(t *testing.T) {
	u := useAnArchive(t)
	good, err := os.ReadFile(u.entry)
	Must(t, err)
	damaged := [][]byte{nil, good[:20], good[:len(good)/2], good[:len(good)-1], make([]byte, len(good))}
	const places = 25
	for i := range places {
		bad := bytes.Clone(good)
		bad[i*(len(good)-1)/(places-1)] ^= 0x10
		damaged = append(damaged, bad)
	}
	for _, bad := range damaged {
		Must(t, os.WriteFile(u.entry, bad, 0o600))
		sameAnswers(t, answers(t, u.asked), u.want, "the cache is damaged")
		Equal(t, "use lists the damage", strings.Contains(output(t, "use"), "damaged"), true)
	}
	output(t, "use", u.path)
	sameAnswers(t, answers(t, u.asked), u.want, "")
}

func TestAChangedArchiveIsReadAgain(t *testing.T) {
	node := func(name string) demo.Files {
		return demo.Files{
			"a.txt": make([]byte, 100_000), "z.txt": make([]byte, 100_000),
			"node.yaml": []byte("{apiVersion: v1, kind: Node, metadata: {name: " + name + "}}"),
		}
	}
	// Nothing changes but some bytes in the middle: not the size, the date or the inode.
	overwrite := func(path string, content []byte) {
		info, err := os.Stat(path)
		Must(t, err)
		time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
		Must(t, os.WriteFile(path, content, 0o600))
		Must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
	file, folder := File(t, "a.tar", Tar(t, node("old"))), Folder(t, node("old"))
	for path, change := range map[string]func(){
		file:   func() { overwrite(file, Tar(t, node("new"))) },
		folder: func() { overwrite(filepath.Join(folder, "node.yaml"), node("new")["node.yaml"]) },
	} {
		newCache(t)
		output(t, "use", path)
		change()
		r := inquest(t, nil, "export")
		var export struct{ Nodes []struct{ Name string } }
		Must(t, json.Unmarshal([]byte(r.stdout), &export))
		Equal(t, "node", export.Nodes[0].Name, "new")
		Equal(t, "the reason is given", strings.Contains(r.stderr, "the archive has changed"), true)

		Must(t, os.RemoveAll(path))
		Equal(t, "exit once it is gone", inquest(t, nil, "export").code, exitFailed)
		Equal(t, "it is listed as gone", strings.Contains(output(t, "use"), "is gone"), true)
		output(t, "use", "--forget")
		Equal(t, "what is kept", output(t, "use"), "")
	}
}

func TestAnotherBuildDoesNotTrustTheCache(t *testing.T) {
	u := useAnArchive(t)
	self, err := exec.LookPath("inquest")
	Must(t, err)
	program, err := os.ReadFile(self)
	Must(t, err)
	other := filepath.Join(t.TempDir(), "inquest")
	Must(t, os.WriteFile(other, append(program, "another build"...), 0o700))
	for program, trusts := range map[string]bool{self: true, other: false} {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), program, "export", u.path)
		cmd.Stderr = &stderr
		stdout, err := cmd.Output()
		Must(t, err)
		Equal(t, "export", string(stdout), u.want["export "+u.path].stdout)
		Equal(t, "trusts it", !strings.Contains(stderr.String(), "another version"), trusts)
	}
}

func TestAFullDiskLeavesTheCacheAsItWas(t *testing.T) {
	u := useAnArchive(t)
	before := output(t, "use")
	other := File(t, "b.tar.gz", Gzip(t, Tar(t, demo.New(0, "4.9.9").Files())))
	// A limit on the size of files fails a write as a full disk does.
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 8; exec inquest use "$0"`, other).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "cannot write") || !strings.Contains(string(out), "is still") {
		t.Errorf("got %v: %s", err, out)
	}
	Equal(t, "what is kept", output(t, "use"), before)
	files, err := os.ReadDir(filepath.Dir(u.entry))
	Must(t, err)
	Equal(t, "files", len(files), 5)
	sameAnswers(t, answers(t, u.asked), u.want, "")
}

func TestAKillWhileWritingLeavesNoWrongAnswer(t *testing.T) {
	u := useAnArchive(t)
	start := time.Now()
	Must(t, os.Remove(u.entry))
	Must(t, exec.CommandContext(t.Context(), "inquest", "use", u.path).Run())
	whole := time.Since(start)
	const kills = 12
	for i := range time.Duration(kills) {
		Must(t, os.RemoveAll(u.entry))
		cmd := exec.CommandContext(t.Context(), "inquest", "use", u.path)
		Must(t, cmd.Start())
		time.Sleep(whole * i / kills)
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
		sameAnswers(t, answers(t, u.asked), u.want, "")
	}
}

func TestCommandsAtOnceAgree(t *testing.T) {
	u := useAnArchive(t)
	var all sync.WaitGroup
	for range 2 {
		all.Go(func() {
			for range 5 {
				inquest(t, nil, "use", "--forget", u.path)
				Equal(t, "stderr of use", inquest(t, nil, "use", u.path).stderr, "")
			}
		})
		all.Go(func() {
			for range 5 {
				sameAnswers(t, answers(t, u.asked), u.want, "")
			}
		})
	}
	all.Wait()
}
