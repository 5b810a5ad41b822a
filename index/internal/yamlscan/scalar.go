package yamlscan

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// scalar reads the value at the current position. Lines that continue it are
// indented deeper than parent.
func (s *scanner) scalar(n *Node, parent int) bool {
	var text string
	kind, ok := String, true
	switch c := s.rest[0]; {
	case c == '"' || c == '\'':
		text, ok = s.quoted(parent, n != nil)
	case c == '|':
		text, ok = s.literal(parent, n != nil)
	case s.rest == "{}":
		kind = Map
		s.advance()
	case s.rest == "[]":
		kind = List
		s.advance()
	default:
		kind = Plain
		text, ok = s.plain(parent, n != nil)
		if text == "null" || text == "~" || text == "Null" || text == "NULL" {
			kind, text = Null, ""
		}
	}
	if n != nil {
		n.kind, n.text = kind, text
	}
	return ok
}

// plainLine returns the current line as a piece of a plain scalar.
func (s *scanner) plainLine() (string, bool) {
	line := s.rest
	if line[len(line)-1] == ' ' {
		line = strings.TrimRight(line, " ")
	}
	for rest := line; ; {
		i := strings.IndexByte(rest, ':')
		if i < 0 {
			break
		}
		if colonAt(rest, i) {
			return "", false
		}
		rest = rest[i+1:]
	}
	comment := strings.IndexByte(line, '#') >= 0 && (line[0] == '#' || strings.Contains(line, " #"))
	return line, !comment && (!s.hasTabs || strings.IndexByte(line, '\t') < 0)
}

// nextFolded moves to the next line with text, and returns what the line breaks before it fold into.
func (s *scanner) nextFolded() string {
	blank := 0
	for s.rawLine(); s.col != atEnd && s.rest == ""; s.rawLine() {
		blank++
	}
	if blank == 0 {
		return " "
	}
	return strings.Repeat("\n", blank)
}

func (s *scanner) plain(parent int, build bool) (string, bool) {
	first, ok := s.plainLine()
	if !ok || !startsPlain(first) {
		return "", false
	}
	var folded strings.Builder
	for joint := s.nextFolded(); s.col > parent; joint = s.nextFolded() {
		line, ok := s.plainLine()
		if !ok {
			return "", false
		}
		if build {
			if folded.Len() == 0 {
				folded.WriteString(first)
			}
			folded.WriteString(joint)
			folded.WriteString(line)
		}
	}
	s.skipBlank()
	if folded.Len() > 0 {
		return folded.String(), true
	}
	return first, true
}

func (s *scanner) quoted(parent int, build bool) (string, bool) {
	quote, line := s.rest[0], s.rest[1:]
	if end := strings.IndexByte(line, quote); end >= 0 && end == len(line)-1 && strings.IndexByte(line, '\\') < 0 {
		s.advance()
		return line[:end], true
	}
	out := s.scratch[:0]
	for {
		if s.hasTabs && strings.IndexByte(line, '\t') >= 0 {
			return "", false
		}
		if !build {
			out = out[:0]
		}
		var end lineEnd
		out, end = appendQuoted(out, line, quote)
		s.scratch = out
		switch end {
		case unsure:
			return "", false
		case closed:
			s.advance()
			if !build {
				return "", true
			}
			return string(out), true
		}
		joint := s.nextFolded()
		if s.col <= parent {
			return "", false
		}
		if end == open || joint != " " {
			out = append(out, joint...)
		}
		line = s.rest
	}
}

// lineEnd is how a line of a quoted scalar ends.
type lineEnd int

const (
	unsure lineEnd = iota
	closed
	open
	escapedBreak
)

func appendQuoted(out []byte, line string, quote byte) ([]byte, lineEnd) {
	for {
		i := 0
		for i < len(line) && line[i] != quote && (line[i] != '\\' || quote == '\'') {
			i++
		}
		if i == len(line) {
			return append(out, strings.TrimRight(line, " ")...), open
		}
		out, line = append(out, line[:i]...), line[i:]
		switch {
		case strings.HasPrefix(line, "''"):
			out, line = append(out, '\''), line[2:]
		case line[0] == quote && strings.TrimLeft(line[1:], " ") == "":
			return out, closed
		case line[0] == quote:
			return out, unsure
		case len(line) == 1:
			return out, escapedBreak
		default:
			r, length := unescape(line)
			if length == 0 {
				return out, unsure
			}
			out, line = utf8.AppendRune(out, r), line[length:]
		}
	}
}

// unescape decodes the escape that starts s. Its length is 0 for a rare or bad one.
func unescape(s string) (r rune, length int) {
	const names, values = `ntr"\ 0abefv`, "\n\t\r\"\\ \x00\a\b\x1b\f\v"
	if i := strings.IndexByte(names, s[1]); i >= 0 {
		return rune(values[i]), 2
	}
	if i := strings.IndexByte("xuU", s[1]); i >= 0 && len(s) >= 2+2<<i {
		length = 2 + 2<<i
		if code, err := strconv.ParseUint(s[2:length], 16, 31); err == nil && utf8.ValidRune(rune(code)) {
			return rune(code), length
		}
	}
	return 0, 0
}

// literal reads a "|" block.
func (s *scanner) literal(parent int, build bool) (string, bool) {
	header, indent := s.rest[1:], 0
	if header != "" && header[0] >= '1' && header[0] <= '9' {
		header, indent = header[1:], parent+int(header[0]-'0')
	}
	if header != "" && header != "-" && header != "+" {
		return "", false
	}
	var out strings.Builder
	breaks, started := 0, false // line breaks since the last text
	for s.rawLine(); s.col != atEnd; s.rawLine() {
		if indent == 0 && (s.rest != "" || s.col > 0) {
			if s.rest == "" || s.rest[0] == '\t' || s.col <= parent {
				return "", false
			}
			indent = s.col
		}
		if s.rest != "" && s.col < indent {
			break
		}
		if s.rest != "" || s.col > indent {
			if build {
				end := s.next - 1
				out.WriteString(strings.Repeat("\n", breaks))
				out.WriteString(s.text[end-len(s.rest)-s.col+indent : end])
			}
			breaks, started = 0, true
		}
		if s.next <= len(s.text) {
			breaks++
		}
	}
	if !started {
		return "", false
	}
	if build && header == "+" {
		out.WriteString(strings.Repeat("\n", breaks))
	} else if build && header == "" && breaks > 0 {
		out.WriteByte('\n')
	}
	s.skipBlank()
	return out.String(), true
}
