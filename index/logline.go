package index

import (
	"inquest/index/internal/layout"
	"inquest/index/internal/logline"
)

// A Line is one line of a log. Lines are made on demand, and never held by the index.
type Line struct {
	Log    *Log
	Number int
	// Time is the line's own or, without one, that of the line before it.
	Time     Time
	Node     string
	Severity Severity
	// Raw is the line as in the file, and Payload what the program wrote.
	Raw, Payload string
}

// Origin returns where the line stands.
func (l *Line) Origin() Origin { return l.Log.at(l.Number) }

// Position returns the place of l.
func (l *Line) Position() Position {
	return Position{Time: l.Time, log: l.Log.store.Ordinal, line: l.Number}
}

// Entry returns the line as an entry of its own, which queries can match.
func (l *Line) Entry() Entry {
	return Entry{
		Time: l.Time, End: l.Time, Object: l.Log.subject(l.Node), Node: l.Node, Actor: l.actor(),
		Message: l.Payload, Origin: l.Origin(), Count: 1, Source: SourceLog, Severity: l.Severity,
	}
}

// actor is, in a journal of all units, the line's own unit.
func (l *Line) actor() string {
	if l.Log.Unit == layout.WholeJournal {
		if identifier := l.parse().Unit; identifier != "" {
			return unitOf(identifier)
		}
	}
	return l.Log.actor()
}

func (l *Line) parse() *logline.Line {
	var s logline.Scanner
	s.Reset(l.Raw, l.Number, false)
	s.Next()
	return &s.Line
}

// Message returns the line's message as a log entry would have it.
func (l *Line) Message() string { return l.parse().Message() }

// Pattern returns the line's message with numbers, hashes, addresses, times and generated names blanked out.
func (l *Line) Pattern() string { return string(l.parse().AppendPattern(nil)) }
