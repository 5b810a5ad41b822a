package prose

import (
	"strings"
)

// InBrackets gives " (s)", or "" for an empty s.
func InBrackets(s string) string {
	if s == "" {
		return ""
	}
	return " (" + s + ")"
}

// Subject words "node a is" or "3 nodes are".
func Subject(names []string, noun, one, many string) string {
	if len(names) == 1 {
		return noun + " " + names[0] + " " + one
	}
	return Count(len(names), noun) + " " + many
}

// Capitalized gives s an upper-case first letter.
func Capitalized(s string) string { return strings.ToUpper(s[:min(len(s), 1)]) + s[min(len(s), 1):] }

// WithCause appends ": cause" to a title, if there is a cause.
func WithCause(title, cause string) string {
	if cause == "" {
		return title
	}
	return title + ": " + cause
}
