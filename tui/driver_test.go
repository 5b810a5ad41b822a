package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/testing/testkit"
)

// A driver plays Bubble Tea's part: it sends messages, runs commands and draws.
type driver struct {
	*model
	t       testing.TB
	queue   []tea.Cmd
	holding bool // commands wait until settle
	quitted bool
	copied  string
}

func drive(t testing.TB, ix *index.Index, width, height int) *driver {
	return driveCase(t, casefile.New(ix, casefile.Options{}), t.TempDir(), width, height)
}

// driveCase opens a window that keeps its marks in folder.
func driveCase(t testing.TB, c *casefile.Case, folder string, width, height int) *driver {
	d := &driver{model: newModel(t.Context(), c, folder), t: t}
	d.title = "made-up cluster"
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
		if reflect.TypeOf(msg) == reflect.TypeOf(tea.SetClipboard("")()) {
			d.copied = fmt.Sprint(msg)
		}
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

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
}

// press sends named keys, and types anything else.
func (d *driver) press(keys ...string) *driver {
	for _, k := range keys {
		if code, named := namedKeys[k]; named {
			d.send(tea.KeyPressMsg{Code: code})
		} else if letter, held := strings.CutPrefix(k, "ctrl+"); held {
			d.send(tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else if k == "shift+tab" {
			d.send(tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift})
		} else {
			for _, r := range k {
				d.send(tea.KeyPressMsg{Code: r, Text: string(r)})
			}
		}
		d.View()
	}
	return d
}

func (d *driver) screen() string {
	rows := strings.Split(ansi.Strip(d.View().Content), "\n")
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
	if !strings.Contains(d.chosenRow(), text) {
		d.t.Fatalf("the cursor is not on %q:\n%s", text, d.screen())
	}
	return d
}

func (d *driver) lacks(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		if strings.Contains(d.screen(), text) {
			d.t.Fatalf("the screen shows %q:\n%s", text, d.screen())
		}
	}
	return d
}

// saves has the UI save to a new file, and returns what is in it.
func (d *driver) saves(name string, keys ...string) string {
	d.t.Helper()
	path := filepath.Join(d.t.TempDir(), name)
	d.press("ctrl+s").press(keys...).press("ctrl+u")
	d.send(tea.PasteMsg{Content: path})
	d.press("enter").shows("Saved")
	text, err := os.ReadFile(path)
	testkit.Must(d.t, err)
	return string(text)
}

// inOrder checks that text holds the parts, one after the other.
func inOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}

// downTo moves the cursor down to the row with a text.
func (d *driver) downTo(text string) *driver {
	d.t.Helper()
	for range 40 {
		if strings.Contains(d.chosenRow(), text) {
			break
		}
		d.press("j")
	}
	return d.chosen(text)
}

func (d *driver) chosenRow() string {
	_, row, _ := strings.Cut(d.screen(), "▶")
	row, _, _ = strings.Cut(row, "\n")
	return row
}
