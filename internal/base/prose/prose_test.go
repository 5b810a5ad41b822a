package prose

import "testing"

func TestOneLineSpellsOutOnlyWhatATerminalWouldActOn(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "",
		"×3 naïve \ufffd":       "×3 naïve \ufffd",
		"\x1b[2J×\x7f\xff.":     `\x1b[2J×\x7f\xff.`,
		"é\u202eb\u0085c\u2028": `é\u202eb\u0085c\u2028`,
		"\r\na\tb\rc\n":         ` ⏎ a b\x0dc ⏎ `,
	} {
		if got := OneLine(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
