package index

import (
	"cmp"
	"iter"
	"strings"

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

// Entry returns the line as an entry of its own, which queries can match.
func (l *Line) Entry() Entry {
	e := Entry{
		Time: l.Time, End: l.Time, Object: l.Log.Object, Node: l.Node, Actor: cmp.Or(l.Log.Container, l.Log.Unit),
		Message: l.Payload, Origin: l.Origin(), Count: 1, Source: SourceLog, Severity: l.Severity,
	}
	if l.Log.Unit != "" && l.Node != "" {
		e.Object = RefTo("Node", "", l.Node)
	}
	return e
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

// detach copies the line's text out of the block that it was read from.
func (l *Line) detach() {
	raw := strings.Clone(l.Raw)
	l.Raw, l.Payload, l.Node = raw, raw[len(raw)-len(l.Payload):], strings.Clone(l.Node)
}

// A blockReader yields the lines of one settled block, without those that another file repeats.
type blockReader struct {
	logline.Scanner
	log    *Log
	hidden []overlap
	at     Time
	year   Time // added to a yearless time, while it stays near the last
	last   int64

	before int // bytes that were unread before the current line
}

func (r *blockReader) next(line *Line) bool {
	for r.before = r.Unread(); r.Next(); r.before = r.Unread() {
		if t := r.Time; t > 0 {
			r.at = Time(t)
		} else if t < 0 {
			const day = 24 * 3600e9
			if r.year == 0 || t/day != r.last/day {
				r.year, r.last = Time(t).inYearOf(r.log.ix.yearOf)-Time(t), t
			}
			r.at = Time(t) + r.year
		}
		if !r.log.hides(r.hidden, r.at, r.Host) {
			*line = Line{r.log, r.Number, r.at, r.log.nodeOfLine(r.Host), severityOf(r.Level), r.Raw, r.Payload}
			return true
		}
	}
	return false
}

// Read yields the lines of the file in their order, from the line of a number on.
// It leaves out those that a better file of the same instance of the container repeats.
func (log *Log) Read(from int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		var buf []byte
		hidden := log.overlapsWith(func(other *Log) bool { return other.Previous == log.Previous })
		for i := log.file.BlockOfLine(from); i < len(log.blocks); i++ {
			block, err := log.file.ReadBlock(i, buf)
			if err != nil {
				yield(Line{}, err)
				return
			}
			buf = block.Data
			r := blockReader{log: log, hidden: hidden, at: log.blocks[i].start}
			r.Reset(string(buf), block.Line, block.Continued)
			var line Line
			for r.next(&line) {
				if line.Number >= from && !yield(line, nil) {
					return
				}
			}
		}
	}
}
