package tui

import (
	"strings"

	"inquest/internal/base/match"
)

// frame matches a line within a stack trace of Java, Node, Python or Go.
var frame = match.MustCompile(`^(?:\s+at \S.*[(:]|\s+\.\.\. \d+ (?:more|common frames omitted)|Caused by: |  File "|` +
	`goroutine \d+ .*\[|created by \S+|\t\S+\.(?:go|s):\d+|(?:panic|[\w./%-]+\.[\w.*()\[\]-]+)\([^ ]*(?:, [^ ]+)*\)$)`)

// takesIntoTrace folds a line into the row where the later of the two is a frame, and reports whether it did.
func (r *logRow) takesIntoTrace(next logRow, direction int) bool {
	earlier, later := *r, next
	if direction < 0 {
		earlier, later = later, earlier
	}
	isSource := strings.HasPrefix(later.Payload, "    ") && (earlier.frames > 0 && direction > 0 || later.frames > 0) // Python's, below a frame
	if r.Log != next.Log || r.count > 1 || r.frames >= longestFold || !isSource && !frame.MatchString(later.Payload) {
		return false
	}
	earlier.frames, earlier.last = earlier.frames+later.frames+1, later.last
	if later.cause != "" {
		earlier.cause = later.cause
	} else if strings.HasPrefix(later.Payload, "Caused by: ") {
		earlier.cause = later.Payload
	}
	*r = earlier
	return true
}
