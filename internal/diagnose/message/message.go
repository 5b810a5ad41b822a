// Package message searches and shortens the text of conditions, events and log lines.
package message

import (
	"regexp"
	"slices"
	"strings"

	"inquest/index"
)

// HasAny reports whether text holds one of the lower-case fragments, in any case.
func HasAny(text string, fragments ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(fragments, func(f string) bool { return strings.Contains(text, f) })
}

// LineWith returns the first line that holds one of the lower-case fragments, or "".
func LineWith(text string, fragments ...string) string {
	for line := range strings.Lines(text) {
		if HasAny(line, fragments...) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// Mentions reports whether text holds name, and not as a part of a longer name.
// A prefix is allowed, as in the pod etcd-<node>.
func Mentions(text, name string) bool {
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

// Capture returns the first group of re that matches something in text, or "".
func Capture(re *regexp.Regexp, text string) string {
	for i, group := range re.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// Pattern returns text with its names and numbers blanked, so that like messages compare equal.
func Pattern(text string) string { return (&index.Entry{Message: text}).Pattern() }

var (
	SubCondition = regexp.MustCompile(`^\w+(?:Degraded|Available|Failing|Progressing|Upgradeable): `)
	FileMismatch = regexp.MustCompile(`(?:content|mode) mismatch for file:? \\*"?(/[^\s"\\:;,]+)(?:\\*")?`)
)

// WithoutFileContent cuts a drift report after the file's path. What follows is
// the file itself, which may be the pull secret.
func WithoutFileContent(text string) string {
	if at := FileMismatch.FindStringIndex(text); at != nil {
		return text[:at[1]]
	}
	return text
}
