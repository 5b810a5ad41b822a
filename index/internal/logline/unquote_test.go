package logline

import (
	"strconv"
	"testing"
)

// Every text of up to five of these pieces, with and without quotes around it.
func TestUnquoteIsThatOfStrconv(t *testing.T) {
	pieces := []string{"a", `\`, `"`, "n", "t", "\n", "é", "\xff", `\u00e9`}
	var try func(text string, more int)
	try = func(text string, more int) {
		for _, quoted := range []string{text, `"` + text + `"`} {
			got, err := Unquote(quoted)
			if want, wantErr := strconv.Unquote(quoted); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s: got %q, %v; want %q, %v", quoted, got, err, want, wantErr)
			}
		}
		for i := 0; more > 0 && i < len(pieces); i++ {
			try(text+pieces[i], more-1)
		}
	}
	try("", 5)
}
