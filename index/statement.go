package index

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"inquest/index/internal/logline"
)

// A Statement is one thing that a program said: a line, or a whole stack trace.
type Statement struct {
	// Line is, for a trace, that of its deepest cause.
	Line
	// Text is the message as a log entry would have it.
	Text  string
	Trace bool
	// PatternID is that of the entry that counts the line. A trace has none.
	PatternID string
}

// Fatal reports whether its level says that the program ends with it.
func (s Statement) Fatal() bool { return s.parse().Level >= logline.Fatal }

// Statements reads consecutive lines of a log, of which it needs Raw, Number and Time.
func Statements(lines []Line) (all []Statement) {
	var traces logline.TraceReader
	byNumber := map[int]Line{}
	addTrace := func(t *logline.Trace) {
		if t == nil {
			return
		}
		s := Statement{Line: byNumber[t.Line], Trace: true}
		s.Severity = Error
		for len(all) > 0 && (all[len(all)-1].Number >= t.First || all[len(all)-1].Text == "") {
			all = all[:len(all)-1]
		}
		if n := len(all) - 1; n >= 0 && !t.Go && !all[n].Trace && all[n].Severity != Info && t.Follows(all[n].parse(), int64(all[n].Time)) {
			t.Announce(all[n].Text)
			s.Severity, all = all[n].Severity, all[:n]
		}
		s.Text = t.Message()
		all = append(all, s)
	}
	for _, line := range lines {
		if logline.IsCollectors(line.Raw) {
			continue
		}
		parsed := line.parse()
		line.Payload, line.Severity = parsed.Payload, severityOf(parsed.Level)
		byNumber[line.Number] = line
		ended, inTrace := traces.Add(parsed, int64(line.Time))
		addTrace(ended)
		if !inTrace && !logline.IsFrame(parsed.Payload) {
			counted := Entry{pattern: xxhash.Sum64(parsed.AppendPattern(nil))}
			all = append(all, Statement{Line: line, Text: strings.TrimSpace(parsed.Message()), PatternID: counted.PatternID()})
		}
	}
	addTrace(traces.End())
	return all
}

// FetchError returns the line in which the collector says that it could not get a log, or no Note.
func (log *Log) FetchError() Note {
	const banners = 2
	if log.Lines() > 4*(banners+1) { // of each container
		return Note{}
	}
	for _, line := range log.Tail() {
		if logline.IsFetchError(line.Raw) {
			return Note{Text: line.Raw, Origin: line.Origin()}
		}
	}
	return Note{}
}
