package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
)

// saveMarks has the UI itself mark an entry of the timeline, and save that as marks.json.
func saveMarks(b *binary) error {
	const ctrlS, ctrlU = "\x13", "\x15" // save, and clear the prompt
	cmd := b.command("demo.tar.gz")
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		return err
	}
	defer terminal.Close()
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()

	var loaded, asksForNote atomic.Bool
	go func() {
		var seen strings.Builder
		for chunk := make([]byte, 64<<10); ; {
			n, err := terminal.Read(chunk)
			if err != nil {
				return
			}
			seen.Write(chunk[:n])
			loaded.Store(strings.Contains(seen.String(), "Timeline"))
			asksForNote.Store(strings.Contains(seen.String(), "Note:"))
		}
	}()
	isSaved := func() bool {
		_, err := os.Stat(filepath.Join(b.folder, "marks.json"))
		return err == nil
	}
	if err := typeUntil(terminal, "", loaded.Load); err != nil {
		return err
	}
	// m does nothing until the timeline is there, and what is typed too often lands in the note.
	if err := typeUntil(terminal, "2m", asksForNote.Load); err != nil {
		return err
	}
	const note = `A note, with "quotes" and ünïcode`
	if _, err := terminal.WriteString(ctrlU + note + "\r" + ctrlS + ctrlU + "marks.json\r"); err != nil {
		return err
	}
	return typeUntil(terminal, "", isSaved)
}

func typeUntil(terminal *os.File, keys string, done func() bool) error {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("saving marks: the UI did not answer its keys")
		}
		if _, err := terminal.WriteString(keys); err != nil {
			return err
		}
	}
	return nil
}
