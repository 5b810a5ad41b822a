package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Current is what commands read when they name no archive.
type Current struct {
	Path string `json:"path"`
	Root string `json:"root,omitempty"`
	// Borrowed is set where this terminal has chosen nothing, and gets the archive that was used last in any.
	Borrowed bool `json:"-"`
}

// A terminal is known by its first process: the leader of the session or, on Windows, the shell.
type terminal struct {
	// Host tells apart machines and containers that share a home folder.
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// Started tells the process from a later one with its id. It is "" once the process has ended.
	Started string `json:"started"`
}

func thisTerminal() terminal {
	host, _ := os.Hostname()                     // without it, Started still tells machines apart
	space, _ := os.Readlink("/proc/self/ns/pid") // only Linux has it
	pid := leader()
	return terminal{Host: host + " " + space, PID: pid, Started: startOf(pid)}
}

func (t terminal) file() string {
	sum := sha256.Sum256(fmt.Append(nil, t.Host, " ", t.PID))
	return fmt.Sprintf("%x%s", sum[:12], choiceSuffix)
}

// A choice is the current archive of one terminal.
type choice struct {
	Current
	Terminal terminal `json:"terminal"`
}

// Current returns the current archive of this terminal. Its Path is "" where there is none.
func (c *Cache) Current() Current {
	var own choice
	// A job that outlives its terminal keeps the choice: while it runs, no other session can get that id.
	if t := thisTerminal(); c.readJSON(t.file(), &own) && (t.Started == own.Terminal.Started || t.Started == "") {
		return own.Current
	}
	var last Current
	if !c.readJSON(lastFile, &last) {
		return Current{}
	}
	last.Borrowed = true
	return last
}

// SetCurrent makes an archive the current one of this terminal, and of those that have chosen none.
func (c *Cache) SetCurrent(current Current) error {
	current.Path = Resolve(current.Path)
	t := thisTerminal()
	c.removeOldChoices(t.Host)
	if err := c.writeJSON(t.file(), choice{Current: current, Terminal: t}); err != nil {
		return err
	}
	return c.writeJSON(lastFile, current)
}

// unchoose leaves other terminals their choice, so that none of them starts to read another archive.
func (c *Cache) unchoose(path string) (found bool, err error) {
	for _, name := range []string{thisTerminal().file(), lastFile} {
		if current := new(Current); c.readJSON(name, current) && current.Path == Resolve(path) {
			removed, removeErr := c.remove(name)
			found, err = found || removed, errors.Join(err, removeErr)
		}
	}
	return found, err
}

// removeOldChoices clears those of terminals that were closed, once any job that they left is long over.
func (c *Cache) removeOldChoices(host string) {
	const longestJob = 30 * 24 * time.Hour
	files, _ := os.ReadDir(c.Dir) // what is not cleared now is tried again next time
	for _, f := range files {
		var old choice
		info, err := f.Info()
		if err != nil || !strings.HasSuffix(f.Name(), choiceSuffix) || time.Since(info.ModTime()) < longestJob || !c.readJSON(f.Name(), &old) {
			continue
		}
		if t := old.Terminal; t.Host == host && (t.Started == "" || startOf(t.PID) != t.Started) {
			_ = os.Remove(filepath.Join(c.Dir, f.Name()))
		}
	}
}
