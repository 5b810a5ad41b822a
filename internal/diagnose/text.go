package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

// says reports whether text holds one of the lower-case fragments, in any case.
func says(text string, fragments ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(fragments, func(f string) bool { return strings.Contains(text, f) })
}

func lineSaying(text string, fragments ...string) string {
	for line := range strings.Lines(text) {
		if says(line, fragments...) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// mentions reports whether text holds name, and not as a part of a longer name.
// A prefix is allowed, as in the pod etcd-<node>.
func mentions(text, name string) bool {
	for name != "" {
		before, after, found := strings.Cut(text, name)
		if !found {
			break
		}
		if (before == "" || !isAlphanumeric(before[len(before)-1]) || strings.HasSuffix(before, `\n`)) &&
			(after == "" || !isAlphanumeric(after[0]) && after[0] != '-') {
			return true
		}
		text = text[len(before)+1:]
	}
	return false
}

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// capture returns the first group of re that matches something in text, or "".
func capture(re *regexp.Regexp, text string) string {
	for i, group := range re.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

func patternOf(text string) string { return (&index.Entry{Message: text}).Pattern() }

var (
	subCondition = regexp.MustCompile(`^\w+(?:Degraded|Available|Failing|Progressing|Upgradeable): `)
	fileMismatch = regexp.MustCompile(`(?:content|mode) mismatch for file:? \\*"?(/[^\s"\\:;,]+)(?:\\*")?`)
)

// withoutFileContent cuts a drift report after the file's path. What follows is
// the file itself, which may be the pull secret.
func withoutFileContent(text string) string {
	if at := fileMismatch.FindStringIndex(text); at != nil {
		return text[:at[1]]
	}
	return text
}

// gist returns the part of a message that says most: of its first line that
// reports anything in words, the innermost quoted error.
func gist(message string) string {
	const limit = 150
	var line string
	for l := range strings.Lines(withoutFileContent(message)) {
		l = strings.TrimSpace(subCondition.ReplaceAllString(l, ""))
		isDump := strings.Count(line, "{") > 1 && !strings.Contains(l, "{")
		if l != "" && (line == "" || isDump || says(line, "all master nodes are ready", "no unhealthy members", "all is well")) {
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

// wrappedErrors splits a line at its colons, but not at those that only lead to a value, as in (ready: 5, unavailable: 1).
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

// subjectAnd words "node a is" or "3 nodes are".
func subjectAnd(names []string, noun, one, many string) string {
	if len(names) == 1 {
		return noun + " " + names[0] + " " + one
	}
	return prose.Count(len(names), noun) + " " + many
}

func capitalized(s string) string { return strings.ToUpper(s[:min(len(s), 1)]) + s[min(len(s), 1):] }

// withCause appends ": cause" to a title, if there is a cause.
func withCause(title, cause string) string {
	if cause == "" {
		return title
	}
	return title + ": " + cause
}

// timeFact writes a time as the JSON output does.
func timeFact(t index.Time) string { return t.UTC().Format(prose.JSONTime) }
