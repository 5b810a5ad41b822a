package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"inquest/internal/testkit"
)

const keysIntroduction = `# Keys

This page is generated from the definitions that the footer and ` + "`?`" + ` show.

The five views share one selection and moment, so each opens where the last one was. The UI fits from 80x24 up, and takes
its colours from the terminal; with ` + "`NO_COLOR`" + ` it uses none. In the time column, a date stands for an entry on another day
than the selection's. Copying needs a terminal that allows OSC 52.
`

func TestTheListOfKeysIsGenerated(t *testing.T) {
	d, page := driveScenario(t, "C", 100, 30), keysIntroduction
	table := func(title string, actions []action) {
		page += "\n## " + title + "\n\n| keys | action |\n|---|---|\n"
		for _, a := range actions {
			page += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(a.label, " ", "` `"), a.help)
		}
	}
	table("Everywhere", d.globalActions())
	for i, name := range viewNames {
		table(name, d.press(fmt.Sprint(i+1)).current().actions(d.model))
	}
	testkit.Golden(t, "docs/keys.md", page)
}

func TestTheREADMEShowsRealScreens(t *testing.T) {
	readme, err := os.ReadFile(testkit.InProject("README.md"))
	testkit.Must(t, err)
	for _, name := range []string{"findings", "timeline"} {
		screen, err := os.ReadFile(testkit.InProject("testdata/screens/" + name + ".txt"))
		testkit.Must(t, err)
		testkit.Equal(t, "README.md has testdata/screens/"+name+".txt", strings.Contains(string(readme), string(screen)), true)
	}
}
