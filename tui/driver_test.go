package tui

import (
	"io"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	builtin "inquest/internal/diagnose/rules"
	"inquest/internal/report"
	"inquest/internal/testkit"
)

// A driver plays Bubble Tea's part: it sends messages, runs commands and draws.
type driver struct {
	*model
	t       testing.TB
	queue   []tea.Cmd
	holding bool // commands wait until settle
	quitted bool
}

func drive(t testing.TB, ix *index.Index, width, height int) *driver {
	d := &driver{model: newModel(t.Context(), report.New(ix, false), builtin.Run(t.Context(), ix)), t: t}
	d.title, d.terminal = "made-up cluster", io.Discard
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func driveScenario(t testing.TB, name string, width, height int) *driver {
	return drive(t, testkit.Index(t, testkit.Scenario(t, name, 0).Files()), width, height)
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		d.queue = append(d.queue, msg...)
	case tea.QuitMsg:
		d.quitted = true
	default:
		if _, cmd := d.Update(msg); cmd != nil {
			d.queue = append(d.queue, cmd)
		}
	}
	if !d.holding {
		d.settle()
	}
}

func (d *driver) settle() {
	for len(d.queue) > 0 {
		cmd := d.queue[0]
		d.queue = d.queue[1:]
		d.send(cmd())
	}
}

var namedKeys = func() map[string]tea.KeyType {
	names := map[string]tea.KeyType{}
	for k := tea.KeyF20; k <= tea.KeyCtrlQuestionMark; k++ {
		names[k.String()] = k
	}
	return names
}()

// press sends named keys, and types anything else.
func (d *driver) press(keys ...string) *driver {
	for _, k := range keys {
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(k)}
		if named, ok := namedKeys[k]; ok {
			msg.Type = named
		}
		d.send(msg)
		d.View()
	}
	return d
}

func (d *driver) screen() string {
	rows := strings.Split(ansi.Strip(d.View()), "\n")
	for i := range rows {
		rows[i] = strings.TrimRight(rows[i], " ")
	}
	return strings.Join(rows, "\n") + "\n"
}

func (d *driver) shows(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.screen(), text) {
			d.t.Fatalf("the screen does not show %q:\n%s", text, d.screen())
		}
	}
	return d
}

// chosen checks the row under the cursor.
func (d *driver) chosen(text string) *driver {
	d.t.Helper()
	_, row, _ := strings.Cut(d.screen(), "▶")
	row, _, _ = strings.Cut(row, "\n")
	if !strings.Contains(row, text) {
		d.t.Fatalf("the cursor is not on %q:\n%s", text, d.screen())
	}
	return d
}
