package logline

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"
)

type payloadFormat uint8

const (
	textFormat payloadFormat = iota
	jsonFormat
	logfmtFormat
)

// payload finds the level and, where the envelope gave none, the time.
func (s *Scanner) payload() {
	p := s.Payload
	if p != "" && p[0] == '\x1b' {
		p = ansi.Strip(p)
	}
	s.Text = p
	if p == "" || s.klog(p) {
		return
	}
	switch c := p[0]; {
	case c == '{':
		s.json(p)
	case c >= '0' && c <= '9':
		s.timeFirst(p)
	case c == 't' && (strings.HasPrefix(p, "time=") || strings.HasPrefix(p, "ts=") || strings.HasPrefix(p, "t=")),
		c == 'l' && (strings.HasPrefix(p, "level=") || strings.HasPrefix(p, "logger=")):
		s.logfmt(p)
	case c == 'p' && strings.HasPrefix(p, "panic: "), c == 'f' && strings.HasPrefix(p, "fatal error: "):
		s.Level = Panic
	case s.Unit == "systemd":
		if strings.Contains(p, ": Failed with result ") {
			s.Level = Warning
		}
	default:
		s.levelFirst(p, false)
	}
}

// klog reads "E0803 09:20:53.388639       1 file.go:185] text".
func (s *Scanner) klog(p string) bool {
	if len(p) < 22 || p[5] != ' ' || p[8] != ':' || p[11] != ':' || twoDigits(p[1], p[2]) < 0 {
		return false
	}
	switch p[0] {
	case 'I':
	case 'W':
		s.Level = Warning
	case 'E':
		s.Level = Error
	case 'F':
		s.Level = Fatal
	default:
		return false
	}
	if i := strings.IndexByte(p, ']'); i > 0 {
		s.Text = p[min(i+2, len(p)):]
	}
	if s.Time == 0 {
		day, ok := s.yearless.midnight(noYear, twoDigits(p[1], p[2]), twoDigits(p[3], p[4]))
		if nanos, n := clock(p[6:]); ok && n > 0 {
			s.Time = day + nanos
		}
	}
	return true
}

func (s *Scanner) json(p string) {
	s.format = jsonFormat
	const usual, received = `{"level":"`, `"requestReceivedTimestamp":"`
	if strings.HasPrefix(p, auditStart) {
		if i := strings.LastIndex(p, received); i >= 0 && s.Time == 0 {
			s.Time, _ = s.dates.dated(p[i+len(received):])
		}
	} else if strings.HasPrefix(p, usual) {
		word, _, _ := strings.Cut(p[len(usual):], `"`)
		s.Level, _ = levelNamed(word)
	} else if strings.Contains(p, `level"`) || strings.Contains(p, `"severity"`) {
		s.Level, _ = levelNamed(firstField(p, "level", "severity", `\@level`, `log\.level`).Str)
	}
	if s.Time != 0 {
		return
	}
	ts := firstField(p, "ts", "time", "timestamp", `\@timestamp`, "requestReceivedTimestamp")
	if ts.Type == gjson.String {
		s.Time, _ = s.dates.dated(ts.Str)
	} else if ts.Num > 1e9 && ts.Num < 7e9 {
		s.Time = int64(ts.Num*1e6) * 1e3
	} else if ts.Num > 1e12 && ts.Num < 7e12 {
		s.Time = int64(ts.Num*1e3) * 1e3
	}
}

func firstField(object string, paths ...string) gjson.Result {
	for _, path := range paths {
		if r := gjson.Get(object, path); r.Exists() {
			return r
		}
	}
	return gjson.Result{}
}

func (s *Scanner) logfmt(p string) {
	s.format = logfmtFormat
	needTime := s.Time == 0
	for found := false; p != "" && (!found || needTime); {
		var key, value string
		key, value, p = cutPair(p)
		switch key {
		case "level", "lvl":
			s.Level, _ = levelNamed(strings.Trim(value, `"`))
			found = true
		case "time", "ts", "t":
			if needTime {
				s.Time, _ = s.dates.dated(strings.Trim(value, `"`))
				needTime = false
			}
		}
	}
}

// cutPair takes key=value off the front of s. A quoted value keeps its quotes.
func cutPair(s string) (key, value, rest string) {
	key, s, _ = strings.Cut(s, "=")
	end := 0
	if s != "" && s[0] == '"' {
		for end = 1; end < len(s) && s[end] != '"'; end++ {
			if s[end] == '\\' {
				end++
			}
		}
	}
	for end < len(s) && s[end] != ' ' {
		end++
	}
	end = min(end, len(s))
	return key, s[:end], strings.TrimLeft(s[end:], " ")
}

// timeFirst reads the formats that start with a date: zap's console, etcd 3.4, Open vSwitch and their kin.
func (s *Scanner) timeFirst(p string) {
	t, n := s.dates.dated(p)
	if n == 0 {
		// Some zap consoles count seconds: "1.6e+09\tERROR\t…".
		if number, rest, ok := strings.Cut(p[:min(len(p), 32)], "\t"); ok && rest != "" {
			if seconds, err := strconv.ParseFloat(number, 64); err == nil && seconds > 1e9 && seconds < 7e9 {
				t, n = int64(seconds*1e6)*1e3, len(number)
			}
		}
		if n == 0 {
			return
		}
	}
	if s.Time == 0 {
		s.Time = t
	}
	rest := strings.TrimLeft(p[n:], " \t-")
	s.Text = rest
	switch {
	case len(rest) > 4 && rest[1:4] == " | ":
		s.Text = rest[4:]
		if i := strings.IndexByte("WEC", rest[0]); i >= 0 {
			s.Level = Warning + Level(i)
		}
	case rest != "" && rest[0] == '|':
		_, rest, _ = strings.Cut(rest[1:], "|")
		_, rest, _ = strings.Cut(rest, "|")
		s.levelFirst(rest, true)
	case rest != "" && !s.klog(rest):
		s.levelFirst(rest, true)
	}
}

// levelFirst reads a leading "ERROR", "[warn]", "<error>" or "Error:". Without a
// time before it, a bare lower-case word is taken for prose.
func (s *Scanner) levelFirst(p string, afterTime bool) {
	const longest = len("[CRITICAL]")
	start := 0
	if p != "" && (p[0] == '[' || p[0] == '<') {
		start = 1
	}
	end := start
	for end < min(len(p), longest) && p[end]|0x20 >= 'a' && p[end]|0x20 <= 'z' {
		end++
	}
	if end-start < 3 || end == len(p) || strings.IndexByte(" \t:|]>[", p[end]) < 0 {
		return
	}
	shouted := p[end-1] <= 'Z'
	if level, ok := levelNamed(p[start:end]); ok && (start == 1 || shouted || p[end] == ':' || afterTime && p[end] == '\t') {
		s.Level = min(level, Fatal)
		if shouted || start == 1 || afterTime {
			s.Text = strings.TrimLeft(p[end:], " \t:|]>")
		}
	}
}

func levelNamed(word string) (Level, bool) {
	var lower [8]byte
	if len(word) > len(lower) {
		return Info, false
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "info", "debug", "dbg", "notice", "trace":
		return Info, true
	case "warn", "warning":
		return Warning, true
	case "error", "err", "eror":
		return Error, true
	case "fatal", "crit", "critical", "emer", "alert", "panic", "dpanic":
		return Fatal, true
	}
	return Info, false
}
