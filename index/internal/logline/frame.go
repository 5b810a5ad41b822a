package logline

import (
	"strconv"
	"strings"
)

const tracebackStart = "Traceback (most recent call last)"

func isIndented(text string) bool { return text != "" && (text[0] == ' ' || text[0] == '\t') }

// IsFrame reports whether text is a frame of Java or Node.
func IsFrame(text string) bool {
	if !isIndented(text) {
		return false
	}
	place, ok := strings.CutPrefix(strings.TrimLeft(text, " \t"), "at ")
	return ok && strings.ContainsAny(place, "(:")
}

// HoldsFrame is IsFrame for a line that is still in its envelope.
func HoldsFrame(raw string) bool {
	start := raw[:min(len(raw), 64)]
	return strings.Contains(start, "\tat ") || strings.Contains(start, "    at ")
}

// isException reports whether text starts with the type of an exception, as the first line of one does.
func isException(text string) bool {
	if strings.HasPrefix(text, "Exception in thread ") {
		return true
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(text, "Uncaught "), ":")
	name, _, _ = strings.Cut(name, " [") // Node's code
	return !strings.Contains(name, " ") && (strings.Contains(name, "Exception") || strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Throwable"))
}

// InGoStack reports whether text can be a line of a goroutine's stack.
func InGoStack(text string) bool {
	for _, start := range []string{"\t", " ", "/", "goroutine ", "[signal ", "created by ", "panic(", "runtime stack:"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	call, _, _ := strings.Cut(text, "(")
	if file, line, ok := strings.Cut(text, ".go:"); ok && !strings.Contains(file, " ") {
		_, err := strconv.Atoi(strings.Fields(line + " x")[0])
		return err == nil
	}
	return text == "" || strings.HasSuffix(text, ")") && strings.Contains(call, ".") && !strings.Contains(call, " ")
}
