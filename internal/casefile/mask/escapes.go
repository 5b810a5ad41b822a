package mask

import (
	"html"
	"strconv"
	"strings"

	"inquest/internal/base/match"
)

// escapes matches a terminal's colour code, as it is or spelt out, a character reference of HTML, and JSON's \u of an ASCII character.
var escapes = match.MustCompile(`(?:\x1b|\\+(?:x1[bB]|u001[bB]|033|e)|#033)\[[\d;:]*[mK]|` +
	`&(?:amp;)*(?:[a-z]{2,6}|#\d{2,3}|#[xX][\da-fA-F]{2});|\\+u00[2-7][\da-fA-F]`)

// mayHoldEscape spares most texts the expression.
func mayHoldEscape(text string) bool {
	if strings.IndexByte(text, '\x1b') >= 0 || strings.Contains(text, "#033[") {
		return true
	}
	for _, rest, ok := strings.Cut(text, `\`); ok; _, rest, ok = strings.Cut(rest, `\`) {
		if oneOf("xu0e")(byteAt(rest, 0)) {
			return true
		}
	}
	for _, rest, ok := strings.Cut(text, "&"); ok; _, rest, ok = strings.Cut(rest, "&") {
		if byteAt(rest, 0) == '#' || byteAt(rest, skip(rest, 0, isLower)) == ';' {
			return true
		}
	}
	return false
}

// withoutEscapes returns text as a terminal or a browser shows it, and the place in text of each of its bytes.
// The places are nil where text has no escapes.
func withoutEscapes(text string) (plain string, places []span) {
	if !mayHoldEscape(text) {
		return text, nil
	}
	found := escapes.FindAllStringIndex(text, -1)
	if found == nil {
		return text, nil
	}
	out, done := make([]byte, 0, len(text)), 0
	places = make([]span, 0, len(text))
	copyUpTo := func(end int) {
		for ; done < end; done++ {
			out, places = append(out, text[done]), append(places, span{from: done, to: done + 1})
		}
	}
	for _, at := range found {
		copyUpTo(at[0])
		for _, c := range []byte(meaningOf(text[at[0]:at[1]])) {
			out, places = append(out, c), append(places, span{from: at[0], to: at[1]})
		}
		done = at[1]
	}
	copyUpTo(len(text))
	return string(out), places
}

func meaningOf(escape string) string {
	switch {
	case strings.Contains(escape, "["):
		return ""
	case escape[0] == '&':
		return html.UnescapeString("&" + strings.ReplaceAll(escape[1:], "amp;", ""))
	}
	code, _ := strconv.ParseUint(escape[len(escape)-2:], 16, 8) // two hex digits, by the expression
	return string(rune(code))
}
