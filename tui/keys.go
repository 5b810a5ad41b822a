package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// A key is the keystrokes that mean one thing. Each is defined here, once;
// the footer and the help are built from the actions that use them.
type key struct {
	label   string
	strokes []string
}

func newKey(strokes ...string) key { return key{label: strings.Join(strokes, " "), strokes: strokes} }

func (k key) as(label string) key { return key{label: label, strokes: k.strokes} }

func (k key) matches(msg tea.KeyPressMsg) bool { return slices.Contains(k.strokes, msg.String()) }

// A key with two directions lists its strokes in pairs: forward, then back.
var (
	keyView       = newKey("1", "2", "3", "4", "5").as("1-5")
	keyPane       = newKey("tab", "shift+tab").as("tab")
	keyLine       = newKey("j", "k", "down", "up").as("j k ↓ ↑")
	keyPage       = newKey("pgdown", "pgup", "ctrl+f", "ctrl+b", "space", "b").as("pgdn pgup")
	keyEnds       = newKey("G", "g", "end", "home").as("G g")
	keySideways   = newKey("right", "left").as("← →")
	keyEnter      = newKey("enter")
	keyEscape     = newKey("esc")
	keyFilter     = newKey("/")
	keyMatch      = newKey("n", "N")
	keyLikeThis   = newKey("f", "F")
	keyError      = newKey("e", "E")
	keyWarning    = newKey("w", "W")
	keyObject     = newKey("o", "O")
	keyHistory    = newKey("]", "[").as("[ ]")
	keyGoTo       = newKey("ctrl+p")
	keyTime       = newKey("t")
	keyAround     = newKey("a")
	keyRoutine    = newKey("R")
	keyOrder      = newKey("s")
	keyReverse    = newKey("r")
	keyRivals     = newKey("r")
	keyWide       = newKey("w")
	keyTopic      = newKey("S")
	keyDescribe   = newKey("D", "d").as("D")
	keyWhy        = newKey("Y")
	keyZoom       = newKey("z", "Z")
	keyClock      = newKey("T")
	keySource     = newKey("y")
	keyLog        = newKey("l")
	keyAllLogs    = newKey("L")
	keyLevel      = newKey("v")
	keyWrap       = newKey("r")
	keyKeepHide   = newKey("i", "x")
	keyUndo       = newKey("backspace")
	keyFold       = newKey("d")
	keyAsWritten  = newKey("p")
	keyBeside     = newKey("|")
	keyAlone      = newKey("\\")
	keyFollow     = newKey("*")
	keyTick       = newKey("space")
	keyWriters    = newKey("A")
	keyDifference = newKey("=")
	keyCompare    = newKey("C")
	keyMark       = newKey("m")
	keyMarks      = newKey("M")
	keyEdit       = newKey("e")
	keyNextMark   = newKey("u", "U")
	keyCopy       = newKey("c")
	keySave       = newKey("ctrl+s")
	keyProblems   = newKey("!")
	keyHelp       = newKey("?")
	keyQuit       = newKey("q")
	keyInterrupt  = newKey("ctrl+c")
	keyChoose     = newKey("down", "up", "ctrl+n", "ctrl+p").as("↓ ↑")
)

// A press says which of a key's strokes was typed.
type press int

// direction is 1 for the first stroke of a pair, and -1 for the second.
func (p press) direction() int { return 1 - 2*int(p%2) }

func earlierOrLater(direction int) string {
	if direction < 0 {
		return "earlier"
	}
	return "later"
}

// An action is what a key does in one place.
type action struct {
	key
	// hint, if set, is shown in the footer. help is shown under "?".
	hint, help string
	do         func(press)
}

// does binds an action to k.
func (k key) does(hint, help string, do func(press)) action {
	return action{key: k, hint: hint, help: help, do: do}
}

func perform(actions []action, msg tea.KeyPressMsg) bool {
	for _, a := range actions {
		if i := slices.Index(a.strokes, msg.String()); i >= 0 {
			a.do(press(i))
			return true
		}
	}
	return false
}

const farthest = 1 << 40

// globalActions work in every view that does not use their keys itself.
func (m *model) globalActions() []action {
	moving := []action{
		keyView.does("", "switch view, keeping the moment and the selection", func(p press) { m.show(viewID(p)) }),
		keyLine.does("", "move; so do the wheel and a click", func(p press) { m.current().move(m, p.direction()) }),
		keyPage.does("", "move by a page", func(p press) { m.current().move(m, p.direction()*max(m.height-8, 1)) }),
		keyEnds.does("", "go to the end, or the start", func(p press) { m.current().move(m, p.direction()*farthest) }),
		keyFilter.does("", "filter the timeline", func(press) { m.show(timelineID); m.timeline.editFilter(m) }),
		keyAround.does(
			"around",
			"what changed, began to fail and was new in the logs around this moment",
			func(press) { m.openAround() },
		),
		keyMark.does(
			"mark",
			"mark what is under the cursor, with a note, or unmark it",
			func(press) { m.toggleMark() },
		),
		keySource.does("source", "the selection's file, at its line", func(press) { m.openSource(m.selection.origin) }),
		keyLog.does("log", "the selection's log at this moment", func(press) { m.openOwnLog() }),
		keyAllLogs.does(
			"",
			"all logs at this moment, merged, within the timeline's filter",
			func(press) { m.openAllLogs() },
		),
		keyHistory.does("back, forward", "back and forward through jumps", func(p press) { m.travel(p.direction()) }),
		keyEscape.does("", "back", func(press) { m.travel(-1) }),
		keyGoTo.does("go to", "go to any object, kind, topic, finding or file", func(press) { m.openPicker() }),
		keyTopic.does(
			"topics",
			"show a topic: overview, readiness, etcd, certs, rollout and others",
			func(press) { m.askTopic() },
		),
		keyWriters.does("", "who wrote to the selection's object, and when", func(press) { m.openWriters() }),
		keyDifference.does("", "what the selected rollout or new revision changed", func(press) { m.openDifference() }),
		keyCompare.does("", "compare with another gather", func(press) { m.askOtherGather() }),
		keyTime.does("", "go to a time", func(press) { m.askTime() }),
		keyClock.does("", "show times as UTC, local, or relative to the selection", func(press) { m.nextClock() }),
	}
	keeping := []action{
		keyMarks.does("", "list the marks", func(press) { m.openMarks() }),
		keyNextMark.does("", "next or previous mark", func(p press) { m.stepToMark(p.direction()) }),
		keyCopy.does("", "copy the selection", func(press) { m.copySelection() }),
		keySave.does(
			"",
			"save the write-up, or the timeline as filtered",
			func(press) { m.askSave(len(m.notebook.All()) > 0 || m.view != timelineID) },
		),
		keyProblems.does("", "list the problems with the input", func(press) { m.openProblems() }),
		keyHelp.does("", "this help", func(press) { m.openHelp() }),
		keyQuit.does("", "quit; marks are kept", func(press) { m.askQuit() }),
	}
	return slices.Concat(moving, m.objectActions(false), keeping)
}

// backAction leaves a view that lies over the others.
func (m *model) backAction(k key, hint string) action {
	return k.does(hint, "back", func(press) { m.travel(-1) })
}
