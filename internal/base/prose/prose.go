// Package prose words counts, lists, durations and quotations for people, and makes an archive's text safe to print.
package prose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// JSONTime is the layout of times in JSON. Its nine decimals make them sort as text.
const JSONTime = "2006-01-02T15:04:05.000000000Z"

// Duration gives d in its two largest units: 45s, 12m, 2h10m, 3d4h.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	two := func(large, small time.Duration, largeUnit, smallUnit string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s%d%s", d/large, largeUnit, rest, smallUnit)
		}
		return fmt.Sprintf("%d%s", d/large, largeUnit)
	}
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return two(time.Hour, time.Minute, "h", "m")
	}
	return two(day, time.Hour, "d", "h")
}

// Number groups the digits of n, which is not negative.
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Bytes gives a size in decimal units.
func Bytes(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%d MB", n/1e6)
	}
	return fmt.Sprintf("%d kB", (n+999)/1e3)
}

// Count gives "1 node" or "3 nodes".
func Count(n int, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "ry"); ok && n != 1 {
		return Number(n) + " " + stem + "ries"
	}
	return Number(n) + " " + noun + Pick(n, "", "s")
}

// Pick returns one where n is 1, else many.
func Pick(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List gives "a, b and c", or the first few of a long list and how many more there are.
func List(items []string) string {
	const most = 4
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), n-most+1)
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Clip puts s on one line of about limit bytes. It cuts between words only, so
// that a credential is either whole, and can be masked, or gone.
func Clip(s string, limit int) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(s) {
		if out.Len()+len(word) >= limit && (out.Len() > 0 || len(word) > 4*limit) {
			return out.String() + " …"
		}
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

// LinesOnlyIn returns the lines of text that other lacks, without empty ones.
func LinesOnlyIn(text, other string) []string {
	others := strings.Split(other, "\n")
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" || slices.Contains(others, line) })
}

// Wrap breaks one line at spaces into rows of at most width columns. A longer
// word, such as a path, gets a row of its own; names are never broken at hyphens.
func Wrap(line string, width int) (rows []string) {
	start, used := 0, 0
	for at := 0; at < len(line); {
		word, _, _ := strings.Cut(line[at:], " ")
		columns := ansi.StringWidth(word)
		if used > 0 && used+columns > width {
			rows, start, used = append(rows, strings.TrimRight(line[start:at], " ")), at, 0
		}
		at, used = at+len(word)+1, used+columns+1
	}
	return append(rows, line[start:])
}

// Printable spells out control characters, direction overrides and invalid
// bytes, which could otherwise command a terminal. It keeps tabs and line feeds.
func Printable(s string) string {
	var out []byte
	copied := 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < 0x7f || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case strings.HasPrefix(s[i:], "\r\n"):
			out, copied = append(out, s[copied:i]...), i+size
		case size == 1:
			out, copied = fmt.Appendf(out, `%s\x%02x`, s[copied:i], s[i]), i+size
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out, copied = fmt.Appendf(out, `%s\u%04x`, s[copied:i], r), i+size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	return string(out) + s[copied:]
}

// OneLine is Printable for text that must stay on its line.
func OneLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Printable(s), "\n", " ⏎ "), "\t", " ")
}
