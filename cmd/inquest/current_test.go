//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// newShell starts a shell in a session of its own, as a terminal does. What it returns runs a line there, and gives stdout and stderr.
func newShell(t *testing.T) func(line string) string {
	cmd := exec.CommandContext(t.Context(), "sh")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	in, err := cmd.StdinPipe()
	Must(t, err)
	out, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end has killed it
	printed := bufio.NewReader(out)
	return func(line string) string {
		_, err := io.WriteString(in, "{ "+line+"; } 2>&1; printf '\\0'\n")
		Must(t, err)
		text, err := printed.ReadString(0)
		Must(t, err)
		return strings.TrimSuffix(text, "\x00")
	}
}

func customersArchive(t *testing.T, name string) string {
	return File(t, name+".tar.gz", Gzip(t, Tar(t, demo.Files{"n.yaml": fmt.Appendf(nil,
		"{apiVersion: v1, kind: Node, metadata: {name: %s, creationTimestamp: '2023-01-01T00:00:00Z'}}", name)})))
}

func TestEachTerminalKeepsItsArchive(t *testing.T) {
	newCache(t)
	const nodes = "inquest get nodes -o name"
	acme, globex := customersArchive(t, "acme"), customersArchive(t, "globex")
	first, second, third := newShell(t), newShell(t), newShell(t)
	first("inquest use " + acme)
	second("echo $(inquest use " + globex + ")")
	Equal(t, "the first", first(nodes), "node/acme\n")
	Equal(t, "a script in the first", first("sh -c '"+nodes+" | cat'"), "node/acme\n")
	Equal(t, "the second", second(nodes), "node/globex\n")

	borrowed := third(nodes)
	Equal(t, "one that has chosen nothing names the last", strings.Contains(borrowed, "globex.tar.gz, the last archive used"), true)
	Equal(t, "and reads it", strings.HasSuffix(borrowed, "node/globex\n"), true)
	Equal(t, "its path is in what is anonymized", strings.Contains(third("inquest diagnose --anonymize"), "globex.tar"), false)

	second("inquest use --forget " + acme)
	Equal(t, "the first, once another forgot its cache", first(nodes), "node/acme\n")
	Must(t, os.Remove(acme))
	second("inquest use " + globex)
	Equal(t, "the first fails once its archive is gone", strings.Contains(first(nodes), "acme.tar.gz: no such file"), true)
}

func TestALaterTerminalWithTheSameIDInheritsNoChoice(t *testing.T) {
	dir := newCache(t)
	shell := newShell(t)
	shell("inquest use " + customersArchive(t, "globex"))
	choices, err := filepath.Glob(filepath.Join(dir, "*.terminal"))
	Must(t, err)
	text, err := os.ReadFile(choices[0])
	Must(t, err)
	Must(t, os.WriteFile(choices[0], []byte(strings.Replace(string(text), `"started":"`, `"started":"earlier `, 1)), 0o600))
	Equal(t, "it is told", strings.Contains(shell("inquest get nodes"), "the last archive used"), true)
}

func TestUseRemovesTheCachesOfNoMoreUse(t *testing.T) {
	for _, next := range [][]string{{"use"}, {"use", customersArchive(t, "next")}, {"use", "--forget", "other.tar.gz"}} {
		dir, state := newCache(t), t.TempDir()
		t.Setenv("XDG_STATE_HOME", state)
		marks := filepath.Join(state, "inquest", "marks", "a.json")
		Must(t, os.MkdirAll(filepath.Dir(marks), 0o700))
		Must(t, os.WriteFile(marks, []byte("[]"), 0o600))
		gone, changed, good := customersArchive(t, "gone"), customersArchive(t, "changed"), customersArchive(t, "good")
		for _, path := range []string{gone, changed, good} {
			output(t, "use", path)
		}
		Must(t, os.Remove(gone))
		Must(t, os.WriteFile(changed, []byte("other"), 0o600))
		said := newShell(t)("inquest " + strings.Join(next, " "))
		for _, want := range []string{"gone.tar.gz, as the archive is gone", "changed.tar.gz, as the archive has changed"} {
			Equal(t, fmt.Sprint(next, " says ", want), strings.Contains(said, want), true)
		}
		files, err := os.ReadDir(dir)
		Must(t, err)
		var left string
		for _, f := range files {
			text, err := os.ReadFile(filepath.Join(dir, f.Name()))
			Must(t, err)
			left += string(text)
		}
		Equal(t, "a trace is left", strings.Contains(left, `"gone"`) || strings.Contains(left, "gone.tar") || strings.Contains(left, "changed.tar"), false)
		Equal(t, "the good one is kept", strings.Contains(output(t, "use"), "good.tar.gz"), true)
		Equal(t, "marks are kept", exists(marks), true)
	}
}

func TestWhatIsPassedOnNamesItsArchive(t *testing.T) {
	newCache(t)
	output(t, "use", customersArchive(t, "acme"))
	for _, args := range [][]string{{"report", "--out", "-"}, {"notes"}, {"notes", "-o", "json"}, {"export"}, {"export", "-o", "intervals"}} {
		written := output(t, args...)
		Equal(t, fmt.Sprint(args, " names it"), strings.Contains(written, "acme.tar.gz"), true)
		Equal(t, fmt.Sprint(args, " is whole"), written[0] != '{' || json.Valid([]byte(written)), true)
		Equal(t, fmt.Sprint(args, " names it when anonymized"), strings.Contains(output(t, append(args, "--anonymize")...), "acme.tar"), false)
	}
}
