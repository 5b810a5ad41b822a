package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"inquest/internal/testing/testkit"
)

const keysIntroduction = `# Keys

This page is generated from the definitions that the footer and ` + "`?`" + ` show.

The five views share one selection and moment, so each opens where the last one was. The UI fits from 80x24 up, and takes
its colours from the terminal; with ` + "`NO_COLOR`" + ` it uses none. In the time column, a date stands for an entry on another day
than the selection's. Copying needs a terminal that allows OSC 52.

- **Findings.** The detail starts with the culprit. From a finding, "around" reaches back to its culprit's change, up to a day.
- **Timeline.** Routine entries are hidden and counted, unless they are a finding's evidence or marked. A [filter](queries.md) that
  picks by content finds them; one that picks only by place, time or severity does not. The related list starts with what the
  entry's object needs and what needs it.
- **Around a moment** lists what changed, what began to fail, what was failing already and which patterns were new in their logs.
  Like entries are one row. Nearness, severity, repeats, the number of objects and being evidence rank them.
- **Lanes** are unknown where the archive has no record. The last column is the state at the end. A lane has settled when it is healthy
  and at rest from then on.
- **Objects** has the [topics](state.md), and for each kind the columns of ` + "`get`" + ` with each object's health. A table holds up to
  25,000 objects; narrowing finds the others by name.
- **Logs.** A line must match one of the filters that keep, and none of those that hide. Up to 1,000 repeats, or the lines
  of a stack trace, fold into a row. Typing narrows the list of logs. A second log stays at the time of the cursor, and lies below
  the first on a screen of under 120 columns.
- **Marks** are kept as they are made; see [marks and the write-up](notes.md).

Logs, files and an object's YAML are shown as they are. All else, and every copy and save, is [masked](masking.md).
`

func TestTheListOfKeysIsGenerated(t *testing.T) {
	d, page := driveScenario(t, "C", 100, 30), keysIntroduction
	table := func(title string, actions []action) {
		page += "\n## " + title + "\n\n| keys | action |\n|---|---|\n"
		for _, a := range actions {
			page += fmt.Sprintf("| `%s` | %s |\n", strings.NewReplacer(" ", "` `", "|", `\|`).Replace(a.label), a.help)
		}
	}
	table("Everywhere", d.globalActions())
	for _, place := range [][]string{
		{"Findings", "1"}, {"Findings: the detail", "enter"}, {"Timeline", "2"}, {"Around a moment", "a"}, {"Lanes", "3"}, {"Objects: a table", "S", "n"},
		{"Objects: one object", "enter"}, {"Logs", "5"}, {"Logs: the list", "tab"}, {"Marks", "esc", "M"},
	} {
		own := d.press(place[1:]...).current().actions(d.model)
		table(
			place[0],
			slices.DeleteFunc(
				own,
				func(a action) bool { return a.label == keyDescribe.label || a.label == keyWhy.label },
			),
		)
	}
	testkit.Golden(t, "docs/keys.md", page)
}

// TestTheREADMEShowsRealScreens finds each screen in the README by its chosen tab.
func TestTheREADMEShowsRealScreens(t *testing.T) {
	text, err := os.ReadFile(testkit.InProject("README.md"))
	testkit.Must(t, err)
	blocks := strings.Split(string(text), "```")
	for tab, name := range map[string]string{"[1 Findings]": "findings", "[2 Timeline]": "timeline"} {
		i := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, tab) })
		if i < 0 {
			t.Fatalf("README.md has no screen with %s", tab)
		}
		language, _, _ := strings.Cut(blocks[i], "\n")
		blocks[i] = language + "\n" + goldenScreens[name].draw(t)
	}
	testkit.Golden(t, "README.md", strings.Join(blocks, "```"))
}
