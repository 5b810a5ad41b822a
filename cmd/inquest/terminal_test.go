//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	. "inquest/internal/testing/testkit"
)

// A terminal runs the real binary in a pseudo-terminal.
type terminal struct {
	t           *testing.T
	cmd         *exec.Cmd
	master, tty *os.File
	before      *term.State
	chunks      chan string
	seen        string
}

func startInTerminal(t *testing.T, stdin *os.File, args ...string) *terminal {
	master, tty, err := pty.Open()
	Must(t, err)
	t.Cleanup(func() { _, _ = master.Close(), tty.Close() })
	Must(t, pty.Setsize(tty, &pty.Winsize{Rows: 30, Cols: 120}))
	x := &terminal{t: t, cmd: exec.CommandContext(t.Context(), "inquest", args...), master: master, tty: tty, chunks: make(chan string, 4096)}
	x.before, err = term.GetState(int(tty.Fd()))
	Must(t, err)
	x.cmd.Env = append(os.Environ(), "TERM=xterm-256color", "CI=", "NO_COLOR=")
	x.cmd.Stdin, x.cmd.Stdout, x.cmd.Stderr = tty, tty, tty
	if stdin != nil {
		x.cmd.Stdin = stdin
	}
	x.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	Must(t, x.cmd.Start())
	go func() {
		for buf := make([]byte, 1<<16); ; {
			n, err := master.Read(buf)
			if err != nil {
				return
			}
			x.chunks <- string(buf[:n])
		}
	}()
	return x
}

// await waits for text, and then types keys. Its deadline only keeps a hang from lasting.
func (x *terminal) await(text, keys string) *terminal {
	x.t.Helper()
	for deadline := time.After(time.Minute); !strings.Contains(x.seen, text); {
		select {
		case chunk := <-x.chunks:
			x.seen += chunk
		case <-deadline:
			x.t.Fatalf("never saw %q in %q", text, x.seen)
		}
	}
	_, err := x.master.WriteString(keys)
	Must(x.t, err)
	return x
}

func (x *terminal) endsRestored() {
	x.t.Helper()
	Must(x.t, x.cmd.Wait())
	after, err := term.GetState(int(x.tty.Fd()))
	Must(x.t, err)
	Equal(x.t, "the terminal's modes are as before", *after == *x.before, true)
	x.await("\x1b[?1049l", "").await("\x1b[?25h", "").await("\x1b[?1002l", "")
	Equal(x.t, "it asked for the background colour", strings.Contains(x.seen, "\x1b]11;?"), false)
}

func TestTheRealBinaryRestoresTheTerminal(t *testing.T) {
	startInTerminal(t, nil, "demo").await("left behind", "y").await("generated-by-controller-version", "\x03").endsRestored()
}

func TestTheUIHasStandInsAndWritesTheWayBack(t *testing.T) {
	key := filepath.Join(t.TempDir(), "map.json")
	ui := startInTerminal(t, nil, "demo", "--anonymize-map", key)
	ui.await("left behind", "3").await("master-anon1", "\x03").endsRestored()
	text, err := os.ReadFile(key)
	Must(t, err)
	Equal(t, "the map has the nodes", strings.Contains(string(text), `"master-anon1"`), true)
}

func TestInterruptEndsALoadThatWouldNeverFinish(t *testing.T) {
	silent, held, err := os.Pipe()
	Must(t, err)
	defer held.Close()
	startInTerminal(t, silent, "-").await("ctrl+c stops", "\x03").endsRestored()
}

func TestTerminalOutputIsColouredAndSafe(t *testing.T) {
	c := Scenario(t, "C", 0)
	c.Log(c.AddPod("a", "hostile", "c", "n", c.Ago(9)), "E", c.Ago(1), "\x1b]0;owned\a")
	path := Folder(t, c.Files())
	Must(t, startInTerminal(t, nil, "timeline", path, "-q", "sev:error").await("\x1b[31mE operator", "").cmd.Wait())
	Must(t, startInTerminal(t, nil, "logs", path, "hostile").await(`\x1b]0;owned\x07`, "").cmd.Wait())
}

func TestAClosedPipeIsQuiet(t *testing.T) {
	closed, out, err := os.Pipe()
	Must(t, err)
	Must(t, closed.Close())
	defer out.Close()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "inquest", "timeline", Folder(t, Scenario(t, "C", 0).Files()))
	cmd.Stdout, cmd.Stderr = out, &stderr
	Must(t, cmd.Run())
	Equal(t, "stderr", stderr.String(), "")
}
