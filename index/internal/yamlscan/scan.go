package yamlscan

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A scanner reads block-style YAML a line at a time. It checks unwanted subtrees
// as strictly as wanted ones, but builds nothing for them. Its methods return
// false where it is unsure; it never decides that text is invalid.
type scanner struct {
	text    string
	next    int    // offset of the line after the current one
	line    int    // number of the current line
	col     int    // column of rest, or atEnd
	rest    string // what is left of the current line
	hasTabs bool
	stack   []Node          // children of the open maps and lists
	open    *[MaxDepth]Node // the child being read at each depth
	arena   *arena
	scratch []byte
}

const atEnd = -2

// An arena holds the nodes of one piece after another, which would otherwise be a fifth of all that a pass allocates.
type arena struct{ nodes []Node }

// copy returns a copy that is valid until reset or, from a nil arena, for good.
func (a *arena) copy(nodes []Node) []Node {
	const size = 4096
	if a == nil || len(a.nodes)+len(nodes) > size {
		return slices.Clone(nodes)
	}
	start := len(a.nodes)
	a.nodes = append(slices.Grow(a.nodes, size-start), nodes...)
	return slices.Clip(a.nodes[start:])
}

func (a *arena) reset() { a.nodes = a.nodes[:0] }

var scanners = sync.Pool{New: func() any { return &scanner{open: new([MaxDepth]Node)} }}

// scan returns nil, and the line where it stopped, if it is unsure.
func scan(text string, line int, want Fields) (_ *Node, stop int) {
	return scanInto(nil, text, line, want)
}

func scanInto(nodes *arena, text string, line int, want Fields) (_ *Node, stop int) {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(text, "\r\n", "\n")
		if i := strings.Index(text, "\r"); i >= 0 {
			return nil, line + strings.Count(text[:i], "\n")
		}
	}
	if i := firstOddCharacter(text); i >= 0 {
		return nil, line + strings.Count(text[:i], "\n")
	}
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	*s = scanner{
		text: text, line: line - 1, hasTabs: strings.IndexByte(text, '\t') >= 0,
		stack: s.stack[:0], open: s.open, arena: nodes, scratch: s.scratch,
	}
	s.advance()
	n := new(Node)
	if s.col == atEnd || !s.block(n, want, 0) || s.col != atEnd {
		return nil, s.line
	}
	return n, 0
}

// The hottest loops look at eight bytes at a time. These have a bit in each of the eight.
const ones, highs = 0x0101010101010101, 0x8080808080808080

// wordAt returns s[i:i+8], with the first byte lowest.
func wordAt(s string, i int) uint64 {
	b := s[i : i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// bytesEqual sets its lowest bit within the first byte of word that is c, and is 0 where there is none.
func bytesEqual(word uint64, c byte) uint64 {
	word ^= uint64(c) * ones
	return (word - ones) &^ word & highs
}

// firstOddCharacter finds a character that YAML forbids or takes for a line break, else -1.
func firstOddCharacter(s string) int {
	for i := 0; i < len(s); {
		if i+8 <= len(s) {
			w := wordAt(s, i)
			// With all bytes below 0x7f, sums stay within their byte: each must reach ' ' or equal '\n'.
			if (w|(w+ones))&highs == 0 && ((w+0x60*ones)|^((w^'\n'*ones)+0x7f*ones))&highs == highs {
				i += 8
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r < ' ' && r != '\n' && r != '\t', r >= 0x7f && r < 0xa0, r == utf8.RuneError && size == 1,
			r == 0x2028, r == 0x2029, r == 0xfeff, r == 0xfffe, r == 0xffff:
			return i
		}
		i += size
	}
	return -1
}

// rawLine moves to the next line, whatever it holds.
func (s *scanner) rawLine() {
	if s.next >= len(s.text) {
		s.col, s.rest = atEnd, ""
		return
	}
	line, col := s.text[s.next:], 0
	for ; col+8 <= len(line); col += 8 {
		if others := wordAt(line, col) ^ ' '*ones; others != 0 {
			col += bits.TrailingZeros64(others) / 8
			break
		}
	}
	for col < len(line) && line[col] == ' ' {
		col++
	}
	rest := line[col:]
	if i := strings.IndexByte(rest, '\n'); i >= 0 {
		rest = rest[:i]
	}
	s.next += col + len(rest) + 1
	s.line++
	s.col, s.rest = col, rest
}

// advance moves to the next line that is neither blank nor a comment.
func (s *scanner) advance() {
	s.rawLine()
	s.skipBlank()
}

func (s *scanner) skipBlank() {
	for s.col != atEnd && (s.rest == "" || s.rest[0] == '#') {
		s.rawLine()
	}
}

// eat passes n bytes of the current line, and the spaces after them.
func (s *scanner) eat(n int) {
	for n < len(s.rest) && s.rest[n] == ' ' {
		n++
	}
	s.col, s.rest = s.col+n, s.rest[n:]
}

func isDash(s string) bool { return s != "" && s[0] == '-' && (len(s) == 1 || s[1] == ' ') }

// block reads the map or list at the current position. Here and below, a nil n means "build nothing".
func (s *scanner) block(n *Node, want Fields, depth int) bool {
	if depth >= MaxDepth-1 {
		return false
	}
	line, mark, kind := s.line, len(s.stack), Map
	if isDash(s.rest) {
		kind = List
	}
	for col := s.col; s.col == col && isDash(s.rest) == (kind == List); {
		var into *Node
		if n != nil {
			into, s.open[depth] = &s.open[depth], Node{}
		}
		var ok bool
		if kind == List {
			ok = s.element(into, want, depth)
		} else {
			into, ok = s.entry(into, want, depth)
		}
		if !ok || s.col > col {
			return false
		}
		if into != nil {
			s.stack = append(s.stack, *into)
		}
	}
	if n != nil {
		n.kind, n.line = kind, int32(line)
		if len(s.stack) > mark {
			n.kids = s.arena.copy(s.stack[mark:])
			clear(s.stack[mark:])
			s.stack = s.stack[:mark]
		}
	}
	return true
}

func (s *scanner) element(n *Node, want Fields, depth int) bool {
	col := s.col
	s.eat(1)
	if s.rest == "" {
		s.advance()
		if s.col <= col {
			return false
		}
		return s.block(n, want, depth+1)
	}
	if _, length := splitKey(s.rest); length > 0 || isDash(s.rest) {
		return s.block(n, want, depth+1)
	}
	if n != nil {
		n.line = int32(s.line)
	}
	return s.scalar(n, col)
}

// entry reads a key and its value. It returns n, or nil if the key is not wanted.
func (s *scanner) entry(n *Node, want Fields, depth int) (_ *Node, ok bool) {
	col, line := s.col, s.line
	key, length := splitKey(s.rest)
	if length == 0 || s.hasTabs && strings.IndexByte(s.rest[:length], '\t') >= 0 {
		return nil, false
	}
	if n != nil {
		var keep bool
		want, keep = want.pick(key)
		if !keep {
			n = nil
		}
	}
	s.eat(length)
	if s.rest != "" {
		ok = s.scalar(n, col)
	} else if s.advance(); s.col > col || s.col == col && isDash(s.rest) {
		ok = s.block(n, want, depth+1)
	} else {
		ok = true
	}
	if n != nil {
		n.key, n.line = key, int32(line)
	}
	return n, ok
}

// splitKey returns the key that starts line and its length with the colon, or 0.
func splitKey(line string) (key string, length int) {
	const longestKey = 1000
	if quote := line[0]; quote == '"' || quote == '\'' {
		end := strings.IndexByte(line[1:], quote) + 1
		if end == 0 || end > longestKey || !colonAt(line, end+1) || strings.IndexByte(line[:end], '\\') >= 0 {
			return "", 0
		}
		return line[1:end], end + 2
	}
	if !startsPlain(line) {
		return "", 0
	}
	for i, end := 1, min(len(line), longestKey); i < end; i++ {
		if i+8 <= end {
			marks := bytesEqual(wordAt(line, i), ':') | bytesEqual(wordAt(line, i), '#')
			if marks == 0 {
				i += 7
				continue
			}
			i += bits.TrailingZeros64(marks) / 8
		}
		switch c := line[i]; {
		case c == ':' && colonAt(line, i):
			if line[i-1] == ' ' || line[:i] == "<<" {
				return "", 0
			}
			return line[:i], i + 1
		case c == '#' && line[i-1] == ' ':
			return "", 0
		}
	}
	return "", 0
}

func colonAt(s string, i int) bool {
	return i < len(s) && s[i] == ':' && (i+1 == len(s) || s[i+1] == ' ')
}

// startsPlain reports whether s surely starts a plain scalar.
func startsPlain(s string) bool {
	switch s[0] {
	case '-', '?', ':':
		return len(s) > 1 && s[1] != ' ' && s[1] != '\t' && !strings.HasPrefix(s, "---")
	case '.':
		return !strings.HasPrefix(s, "...")
	case ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`', '\t':
		return false
	}
	return true
}
