package tui

import (
	"fmt"
	"os"
	"slices"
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
