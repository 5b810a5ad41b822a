// Package message searches and shortens the text of conditions, events and log lines.
package message

import (
	"slices"
	"strings"

	"inquest/internal/base/match"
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

// Capture returns the first group of re that matches something in text, or "".
func Capture(re *match.Regexp, text string) string {
	for i, group := range re.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

var (
	SubCondition = match.MustCompile(`^\w+(?:Degraded|Available|Failing|Progressing|Upgradeable): `)
	FileMismatch = match.MustCompile(`(?:content|mode) mismatch for file:? \\*"?(/[^\s"\\:;,]+)(?:\\*")?`)
)
