package main

import (
	"bufio"
	"bytes"
	"fmt"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// markSteps mark a timeline entry and a log line, and save both. Each step waits for text, and then types.
var markSteps = []struct{ await, keys string }{
	{await: "left behind", keys: "2"},
	{await: "[2 Timeline]", keys: "m"},
	{await: "Note:", keys: "The operator fails from here on\r"},
	{await: "", keys: "L"},
	{await: "[5 Logs]", keys: ""},
	{await: ".go:", keys: "m"},
	{await: "Note:", keys: "A raw log line, with \"quotes\" and ünïcode\r"},
	{await: "", keys: "\x13"},
	{await: "Save 2 marks", keys: "\x15marks.json\r"},
	{await: "Saved", keys: "\x03"},
}

// saveMarks has the UI itself write marks.json.
func saveMarks(b *binary) error {
	cmd := b.command("demo.tar.gz")
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		return err
	}
	defer terminal.Close()
	watchdog := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() }) // which ends the read below
	defer watchdog.Stop()
	screen := bufio.NewReader(terminal)
	for _, step := range markSteps {
		if err := await(screen, step.await); err != nil {
			return err
		}
		if _, err := terminal.WriteString(step.keys); err != nil {
			return err
		}
	}
	return cmd.Wait()
}

// await reads up to the end of text.
func await(screen *bufio.Reader, text string) error {
	var seen []byte
	for !bytes.HasSuffix(seen, []byte(text)) {
		next, err := screen.ReadByte()
		if err != nil {
			return fmt.Errorf("saving marks: the UI showed %q, and never %q: %w", ansi.Strip(string(seen)), text, err)
		}
		seen = append(seen, next)
	}
	return nil
}
