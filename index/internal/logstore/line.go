package logstore

import (
	"cmp"
	"strings"
	"time"

	"inquest/index/internal/logline"
)

// A Line is one line of a log.
type Line struct {
	Log    *Log
	Number int
	// Time is the line's own or, without one, that of the line before it.
	Time  int64
	Node  string
	Level logline.Level
	// Raw is the line as in the file, and Payload what the program wrote.
	Raw, Payload string
}

func (l *Line) position() Position { return Position{Time: l.Time, Log: l.Log.Ordinal, Line: l.Number} }

// detach copies the line's text out of the block that it was read from.
func (l *Line) detach() {
	raw := strings.Clone(l.Raw)
	if strings.HasSuffix(raw, l.Payload) {
		l.Payload = raw[len(raw)-len(l.Payload):]
	} else {
		l.Payload = strings.Clone(l.Payload)
	}
	l.Raw, l.Node = raw, strings.Clone(l.Node)
}

// A Position is a place among the lines of all logs.
type Position struct {
	Time      int64
	Log, Line int // Log is an Ordinal
}

// Compare orders positions as a Search does.
func (p Position) Compare(q Position) int {
	if p.Time != q.Time {
		return cmp.Compare(p.Time, q.Time)
	}
	return cmp.Or(p.Log-q.Log, p.Line-q.Line)
}

// A lineReader yields the lines of one settled block, without those that another file repeats.
type lineReader struct {
	logline.Scanner
	log    *Log
	hidden []overlap
	at     int64
	// shift dates the times without a year that fall on the same day as shifted.
	shift, shifted int64
	// before is how many bytes were unread before the current line.
	before int
}

func (r *lineReader) next(line *Line) bool {
	r.Clock = r.log.Mode.Clock
	for r.before = r.Unread(); r.Next(); r.before = r.Unread() {
		if t := r.Time; t > 0 {
			r.at = t
		} else if t < 0 {
			const day = int64(24 * time.Hour)
			if r.shift == 0 || t/day != r.shifted/day {
				r.shift, r.shifted = logline.ResolveYear(t, r.log.Year)-t, t
			}
			r.at = t + r.shift
		}
		if !r.log.hides(r.hidden, r.at, r.Host) {
			*line = Line{
				Log: r.log, Number: r.Number, Time: r.at, Node: r.log.NodeOf(r.Host), Level: r.Level,
				Raw: r.Raw, Payload: r.Payload,
			}
			return true
		}
	}
	return false
}
