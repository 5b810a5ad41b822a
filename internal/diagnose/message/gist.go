package message

import (
	"regexp"
	"strconv"
	"strings"

	"inquest/internal/prose"
)

// Gist returns the part of a message that says most: of its first line that
// reports anything in words, the innermost quoted error.
func Gist(message string) string {
	const limit = 150
	var line string
	for l := range strings.Lines(WithoutFileContent(message)) {
		l = strings.TrimSpace(SubCondition.ReplaceAllString(l, ""))
		isDump := strings.Count(line, "{") > 1 && !strings.Contains(l, "{")
		if l != "" && (line == "" || isDump || HasAny(line, "all master nodes are ready", "no unhealthy members",
			"all is well")) {
			line = l
		}
	}
	for inner := innerError(line); inner != ""; inner = innerError(line) {
		line, _, _ = strings.Cut(inner, "\n")
	}
	if _, failure, ok := strings.Cut(line, " failure="); ok {
		line = failure
	} else if i := strings.Index(line, "x509: "); i >= 0 {
		return prose.Clip(line[i:], limit)
	}
	// Errors wrap from the left, so the cause is near the end; it is usually the longest part there.
	if len(line) > limit {
		parts := wrappedErrors(line)
		cause := len(parts) - 1
		for i := cause - 1; i >= max(len(parts)-4, 0); i-- {
			if len(parts[i]) > len(parts[cause])+len(parts[cause])/8 {
				cause = i
			}
		}
		line = strings.Join(parts[cause:], ": ")
	}
	for _, brackets := range []string{"[]", "()", "{}"} {
		if strings.Count(line, brackets[1:]) > strings.Count(line, brackets[:1]) {
			line = strings.TrimSuffix(line, brackets[1:])
		}
	}
	return strings.TrimSuffix(prose.Clip(line, limit), ":")
}

var startsAsValue = regexp.MustCompile(`^(?:\(|(?:"[^" ]*"|\d+|true|false)(?:[ ,)]|$))`)

// wrappedErrors splits a line at its colons, but not at those that only lead to a value, as in (ready: 5,
// unavailable: 1).
func wrappedErrors(line string) (parts []string) {
	for part := range strings.SplitSeq(line, ": ") {
		if last := len(parts) - 1; last >= 0 && startsAsValue.MatchString(part) {
			parts[last] += ": " + part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// innerError returns the first quoted sentence that follows a colon or "err=", unquoted, or "".
func innerError(text string) string {
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return ""
		}
		from += i
		quoted, err := strconv.QuotedPrefix(text[from:])
		if err != nil {
			if strings.HasSuffix(text[:from], ": ") && len(text) > from+20 { // its end was cut off
				return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(text[from+1:])
			}
			return ""
		}
		inner, _ := strconv.Unquote(quoted)
		if before := text[:from]; strings.Count(inner, " ") >= 3 &&
			(strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "err=") || strings.HasSuffix(before, "error=")) {
			return inner
		}
		from += len(quoted)
	}
}
