package logline

import (
	"slices"
	"strconv"
	"strings"
)

// klog writes a value that has line breaks as key=<, then each line after a tab, then " >" and any further keys.
const valueOpens, valueCloses = "=<", " >"

// mostValueLines bounds how far the scanner looks ahead.
const mostValueLines = 200

// Unfolded returns the current line's Text with each value of several lines quoted in place. It does
// not move the scanner. A panic's stack trace is left out, as it is read as a stack.
func (s *Scanner) Unfolded() string {
	text := s.Text
	if !strings.HasSuffix(text, valueOpens) || strings.HasSuffix(text, " stacktrace"+valueOpens) {
		return text
	}
	ahead := *s
	for strings.HasSuffix(text, valueOpens) {
		var value []string
		further := ""
		for ahead.Next() && ahead.Number <= s.Number+mostValueLines {
			if ahead.Host != s.Host || ahead.Unit != s.Unit || ahead.Container != s.Container {
				continue
			}
			line, inValue := strings.CutPrefix(ahead.Payload, "\t")
			if !inValue && line != "" {
				if after, closes := strings.CutPrefix(line, valueCloses); closes {
					further = after
				}
				break
			}
			value = append(value, line)
		}
		if len(value) == 0 {
			break
		}
		text = strings.TrimSuffix(text, "<") + strconv.Quote(strings.Join(value, "\n")) + further
	}
	return text
}

// continuing are the signs of a line within a value or a stack trace.
var continuing = []string{" \t", "    at ", "Exception", "Error: ", "Caused by: ", tracebackStart, `  File "`, "Z     "}

// Continues reports whether the next line may belong with this one, so that no block should end between them.
func Continues(line string) bool {
	const envelope = 120
	start := line[:min(len(line), envelope)]
	return IsPiece(line) || strings.HasSuffix(strings.TrimRight(line, "\r\n"), valueOpens) ||
		strings.HasPrefix(line, "\t") || slices.ContainsFunc(continuing, func(sign string) bool { return strings.Contains(start, sign) })
}
