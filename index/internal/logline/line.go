// Package logline takes log lines apart without allocating: an envelope from the
// collector around a payload from the program.
package logline

import (
	"cmp"
	"strconv"
	"strings"

	"inquest/internal/base/blocks"

	"github.com/tidwall/gjson"
)

// Level is how bad a line says it is.
type Level uint8

// The levels, in rising order. A line that names none is Info.
const (
	Info Level = iota
	Warning
	Error
	Fatal
	Panic // the first line of a Go panic or runtime abort
)

// A Line is one parsed log line. Its strings are parts of the scanned text.
type Line struct {
	Number  int
	Time    int64 // 0 if it has none; negative until ResolveYear if it has no year
	Level   Level
	Raw     string // as in the file; the pieces of a split CRI line are joined
	Payload string // without the envelope
	Text    string // without the payload's header, where that is cheap to find
	Host    string // from a journal
	Unit    string // from a journal
	// Container is "pod/container", from oc logs --prefix.
	Container string
	// TooLong is set where the line goes on past the end of the text.
	TooLong bool
	// Joined is set where the line was put together from pieces, or decoded, so that the text may not hold it as it is.
	Joined bool

	format payloadFormat
}

// A Scanner reads the lines of one block of a log.
type Scanner struct {
	Line
	// Clock, if set, dates the times that have no year. It outlasts Reset.
	Clock Clock

	rest            string
	next            int
	dates, yearless dayCache
	minute          minuteCache
	stretch         stretch
}

// Reset starts on text, whose first line has the given number. If continued,
// that line began earlier and is passed over.
func (s *Scanner) Reset(text string, number int, continued bool) {
	s.rest, s.next, s.stretch = text, number, stretch{}
	if continued {
		s.take()
	}
}

// Unread returns how many bytes of the text lie after the current line.
func (s *Scanner) Unread() int { return len(s.rest) }

// MaxLine is the length at which a line is cut: the most of it that one block holds.
const MaxLine = blocks.MaxLine

func (s *Scanner) take() string {
	line := s.rest
	if i := strings.IndexByte(line, '\n'); i >= 0 {
		line, s.rest = line[:i], line[i+1:]
	} else {
		s.rest = ""
	}
	s.next++
	if n := len(line); n > 0 && line[n-1] == '\r' {
		return line[:n-1]
	}
	return line
}

// Next parses the next line into s.Line.
func (s *Scanner) Next() bool {
	if s.rest == "" {
		return false
	}
	s.Line = Line{Number: s.next}
	s.Raw = s.take()
	if len(s.Raw) > MaxLine {
		s.Raw, s.TooLong = s.Raw[:MaxLine], true
	}
	if partial := s.envelope(); partial {
		s.joinPieces()
	}
	s.payload()
	if s.Time < 0 && s.Clock.Latest != 0 {
		s.Time = s.toUTC(s.Time)
	}
	return true
}

// envelope reports whether the line is a CRI piece that the next line continues.
func (s *Scanner) envelope() (partial bool) {
	raw := s.Raw
	if raw != "" && raw[0] == '[' {
		s.Container, raw = CutPrefix(raw)
	}
	s.Payload = raw
	t, n := s.minute.stamped(raw, &s.dates)
	if n > 0 {
		// A space for the T, or no zone, marks a time that the program itself wrote.
		if raw[10] != 'T' || n < len(raw) && raw[n] != ' ' {
			return false
		}
		s.Time, s.Payload = t, raw[min(n+1, len(raw)):]
		if rest, tag := cutCRI(s.Payload); tag != 0 {
			s.Payload = rest
			return tag == 'P' && s.Container == ""
		}
		if raw[n-1] != 'Z' && (raw[n-3] != ':' || hasProcessTag(s.Payload)) { // journalctl -o short-iso, and rsyslog
			s.journal(s.Payload)
		}
	} else if t, n := s.yearless.syslog(raw); n > 0 && n < len(raw) {
		s.Time, s.Payload = t, raw[n+1:]
		s.journal(s.Payload)
	} else if host, record, ok := strings.Cut(raw[:min(len(raw), 300)], " "); ok && strings.HasPrefix(record, auditStart) { // from oc adm node-logs
		s.Host, s.Payload = host, raw[len(host)+1:]
	} else if raw != "" {
		s.otherEnvelope()
	}
	return false
}

const auditStart = `{"kind":"Event"`

// cutCRI takes "stderr F " off s. The tag is 0 if that is not there.
func cutCRI(s string) (rest string, tag byte) {
	if len(s) < 8 || s[0] != 's' || s[:7] != "stderr " && s[:7] != "stdout " || s[7] != 'F' && s[7] != 'P' || len(s) > 8 && s[8] != ' ' {
		return s, 0
	}
	return s[min(9, len(s)):], s[7]
}

// IsPiece reports whether line is a CRI piece that a later line continues.
func IsPiece(line string) bool {
	_, rest, _ := strings.Cut(line[:min(len(line), 64)], " ")
	_, tag := cutCRI(rest)
	return tag == 'P'
}

// journal reads "host unit[pid]: payload".
func (s *Scanner) journal(rest string) {
	host := strings.IndexByte(rest, ' ')
	if host <= 0 {
		return
	}
	tag, payload, _ := strings.Cut(rest[host+1:], " ")
	if len(tag) < 2 || tag[len(tag)-1] != ':' {
		return
	}
	s.Unit, _, _ = strings.Cut(tag[:len(tag)-1], "[")
	s.Host, s.Payload = rest[:host], payload
}

func (s *Scanner) joinPieces() {
	header := len(s.Raw) - len(s.Payload)
	joined := []byte(s.Raw)
	_, stream, _ := strings.Cut(s.Raw, " ")
	stream = stream[:len("stderr")]
	for tag := byte('P'); tag == 'P' && s.rest != "" && len(joined) < MaxLine; {
		rest, next := s.rest, s.next
		_, piece, _ := strings.Cut(s.take(), " ")
		sameStream := strings.HasPrefix(piece, stream)
		piece, tag = cutCRI(piece)
		if tag == 0 || !sameStream {
			s.rest, s.next = rest, next
			break
		}
		joined = append(joined, piece...)
	}
	s.Raw, s.Joined = string(joined), true
	s.Payload = s.Raw[header:]
}

// IsJournalHeader reports whether l is a note from journalctl, such as "-- Reboot --".
func (l *Line) IsJournalHeader() bool { return l.Time == 0 && strings.HasPrefix(l.Raw, "-- ") }

// otherEnvelope reads the envelopes in which people save logs, as opposed to collectors.
func (s *Scanner) otherEnvelope() {
	raw := s.Raw
	switch c := raw[0]; {
	case c == '{':
		if !strings.HasPrefix(raw, auditStart) && IsJournalJSON(raw) {
			s.journalJSON()
		}
	case c >= 'F' && c <= 'W' && len(raw) > 28 && raw[3] == ' ' && raw[8] == '-': // journalctl -o short-full
		if t, n := s.dates.dated(raw[4:]); n > 0 && 4+n < len(raw) {
			name, rest, _ := strings.Cut(raw[4+n+1:], " ")
			offset, certain := namedZone(name)
			if own, ok := (namedMoment{t, name}).offsetIn(s.Clock.Zone); ok {
				offset = own
			} else if !certain && s.Clock.Latest != 0 {
				offset = s.Clock.Offset
			}
			s.Time, s.Payload = t-offset, rest
			s.journal(rest)
		}
	case c == '1' && len(raw) > 18 && raw[10] == '.' && raw[17] == ' ' && hasProcessTag(raw[18:]): // journalctl -o short-unix
		if micros, err := strconv.ParseInt(raw[:10]+raw[11:17], 10, 64); err == nil {
			s.Time = micros * 1e3
			s.journal(raw[18:])
		}
	}
}

func (s *Scanner) journalJSON() {
	var unit string
	for key, value := range gjson.Parse(s.Raw).All() {
		switch key.Str {
		case "__REALTIME_TIMESTAMP":
			if micros := value.Int(); micros > 0 && micros < 7e15 {
				s.Time = micros * 1e3
			}
		case "_HOSTNAME":
			s.Host = value.Str
		case "SYSLOG_IDENTIFIER":
			s.Unit = value.Str
		case "_SYSTEMD_UNIT":
			unit = strings.TrimSuffix(value.Str, ".service")
		case "MESSAGE":
			s.Payload = journalText(value)
		case "PRIORITY": // as in syslog
			if priority := value.Int(); priority <= 3 {
				s.Level = Error
			} else if priority == 4 {
				s.Level = Warning
			}
		}
	}
	s.Unit, s.Joined = cmp.Or(s.Unit, unit), true
}
