package logline

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Unquote is strconv.Unquote, but several times as fast on long text whose escapes are the usual ones.
func Unquote(quoted string) (string, error) {
	if len(quoted) < 2 || quoted[0] != '"' || quoted[len(quoted)-1] != '"' {
		return strconv.Unquote(quoted)
	}
	rest := quoted[1 : len(quoted)-1]
	if !strings.Contains(rest, `\`) || strings.Contains(rest, "\n") || !utf8.ValidString(rest) {
		return strconv.Unquote(quoted)
	}
	var out strings.Builder
	out.Grow(len(rest))
	for {
		plain, after, escaped := strings.Cut(rest, `\`)
		if strings.Contains(plain, `"`) {
			return "", strconv.ErrSyntax
		}
		out.WriteString(plain)
		if !escaped {
			return out.String(), nil
		}
		const names, values = `"\nt`, "\"\\\n\t"
		if after == "" || strings.IndexByte(names, after[0]) < 0 {
			return strconv.Unquote(quoted)
		}
		out.WriteByte(values[strings.IndexByte(names, after[0])])
		rest = after[1:]
	}
}
