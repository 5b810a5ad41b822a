package yamlscan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"unsafe"
)

// A Piece is a part of a file that can be parsed on its own: one item of a
// top-level "items" list, or a document without those items.
type Piece struct {
	// Text, and all that is parsed from it, is valid only until the next piece. See Clone.
	Text   string
	Offset int64
	Line   int
	Item   bool
	// List is set on a document whose items came before it as Pieces.
	List bool
	// Suspect is set on an item that may lack its end: garbage or a cut follows it.
	Suspect bool
	// Err is set, in place of Text, where a part had to be left out.
	Err *Error

	// gap is how many lines of items were taken out before line gapAt of Text.
	gap, gapAt int
	arena      *arena // nil where what is parsed must stay valid
}

// Clone returns a piece that stays valid.
func (p Piece) Clone() Piece {
	p.Text, p.arena = strings.Clone(p.Text), nil
	return p
}

// Parse reads the piece.
func (p Piece) Parse(want Fields) (*Node, *Error) {
	n, err := parse(p.Text, p.Line, want, p.arena)
	if err != nil && err.Line >= p.gapAt {
		err.Line += p.gap
	}
	if err == nil && p.Item && n.IsList() && len(n.kids) == 1 && !LooksLikeJSON(p.Text) {
		n = &n.kids[0]
	}
	return n, err
}

// Kind guesses the piece's "kind" without parsing it.
func (p Piece) Kind() string {
	key := "\nkind: "
	if p.Item {
		key = "\n  kind: "
	}
	_, rest, _ := strings.Cut(p.Text, key)
	kind, _, _ := strings.Cut(rest, "\n")
	return kind
}

var splitters = sync.Pool{New: func() any { return &splitter{in: bufio.NewReaderSize(nil, 64<<10)} }}

// Split streams r as Pieces, so that a list of any length needs the memory of
// one item and a bad item spoils no other. It returns only r's errors.
func Split(r io.Reader, emit func(Piece)) error {
	s := splitters.Get().(*splitter)
	defer splitters.Put(s)
	s.in.Reset(r)
	*s = splitter{
		in: s.in, emit: emit, line: 1, arena: s.arena,
		doc: gathered{buf: s.doc.buf[:0]}, item: gathered{buf: s.item.buf[:0]},
	}
	peeked, _ := s.in.Peek(4096)
	head := unsafe.String(unsafe.SliceData(peeked), len(peeked))
	skip, fenced := preamble(head)
	s.fenced = fenced
	s.offset, s.line = int64(skip), 1+strings.Count(head[:skip], "\n")
	isJSON := LooksLikeJSON(head[skip:])
	if _, err := s.in.Discard(skip); err != nil {
		return err
	}
	if isJSON {
		return s.splitJSON()
	}
	return s.splitYAML()
}

type splitter struct {
	in        *bufio.Reader
	emit      func(Piece)
	offset    int64
	line      int
	doc, item gathered
	arena     arena

	// In a message with blocks of code, fenced is set within one and prose between them.
	fenced, prose bool

	list       bool // the document has an items list
	inItems    bool
	dash       int  // column of the items' dashes; -1 until the first
	closed     bool // a key followed the items
	takesList  bool // the last line at the margin is an element, or a key that may hold a list
	gap, gapAt int  // of the document's Piece
	garbage    bool // lines are being passed over until the next item or key
}

// gathered is the text of a piece so far.
type gathered struct {
	buf      []byte
	offset   int64
	line     int
	tooLarge bool
}

func (s *splitter) add(g *gathered, text []byte) {
	if g.line == 0 {
		g.offset, g.line = s.offset, s.line
	}
	g.tooLarge = g.tooLarge || len(g.buf)+len(text) > MaxSize
	if !g.tooLarge {
		g.buf = append(g.buf, text...)
	}
}

func (s *splitter) flush(g *gathered, p Piece) {
	if g.line == 0 {
		return
	}
	p.Offset, p.Line = g.offset, g.line
	if g.tooLarge {
		p.Err = &Error{Line: g.line, Reason: errTooLarge.Error()}
	} else {
		p.Text = unsafe.String(unsafe.SliceData(g.buf), len(g.buf))
	}
	*g = gathered{buf: g.buf[:0]}
	p.arena = &s.arena
	s.emit(p)
	s.arena.reset()
}

func (s *splitter) fail(line int, reason string) {
	s.emit(Piece{Line: line, Err: &Error{Line: line, Reason: reason}})
}

func (s *splitter) splitYAML() error {
	var into *gathered
	for fresh := true; ; {
		if fresh {
			s.addIndentedLines()
		}
		text, err := s.in.ReadSlice('\n')
		if len(text) > 0 {
			if fresh {
				into = s.route(text)
			}
			if into != nil {
				s.add(into, text)
			}
			s.offset += int64(len(text))
			fresh = text[len(text)-1] == '\n'
			if fresh {
				s.line++
			}
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			s.endDocument(!fresh)
			return ignoreEOF(err)
		}
	}
}

// addIndentedLines is a short cut for most lines: it takes at once those in the buffer that route would add to the open piece.
func (s *splitter) addIndentedLines() {
	into := &s.doc
	if s.inItems {
		if s.dash != 0 || s.garbage {
			return
		}
		into = &s.item
	}
	ahead, _ := s.in.Peek(s.in.Buffered()) // neither this nor Discard can fail within the buffer
	end, lines := 0, 0
	for end < len(ahead) && ahead[end] == ' ' {
		length := bytes.IndexByte(ahead[end:], '\n') + 1
		if length == 0 {
			break
		}
		end, lines = end+length, lines+1
	}
	if end > 0 {
		s.add(into, ahead[:end])
		s.offset, s.line = s.offset+int64(end), s.line+lines
		_, _ = s.in.Discard(end)
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// route says which piece a line belongs to, ending the pieces before it.
func (s *splitter) route(line []byte) *gathered {
	if s.isPasted(line) {
		s.endDocument(false)
		return nil
	}
	col := 0
	for col < len(line) && line[col] == ' ' {
		col++
	}
	if !s.inItems && col > 0 {
		return &s.doc
	}
	if s.inItems && s.dash >= 0 && col > s.dash && !s.garbage {
		return &s.item
	}
	rest := bytes.TrimRight(line[col:], " \t\r\n")
	switch {
	case col == 0 && isMarker(rest):
		s.endDocument(false)
		return nil
	case len(rest) == 0 || rest[0] == '#' || rest[0] == '%' && s.doc.line == 0:
		if s.item.line != 0 {
			return &s.item
		} else if s.inItems || s.doc.line == 0 {
			return nil
		}
	case !s.inItems && s.doc.line != 0 && !s.takesList && bytes.HasPrefix(rest, []byte("- apiVersion:")):
		s.fail(s.doc.line, "not valid YAML: the start of the list is lost")
		s.doc = gathered{buf: s.doc.buf[:0]}
		s.inItems, s.list, s.dash = true, true, 0
		return &s.item
	case !s.inItems:
		key, value := topKey(rest)
		s.takesList = rest[0] == '-' || rest[len(rest)-1] == ':' || value == "" || strings.IndexByte("#&!", value[0]) >= 0
		if key == "items" && (value == "" || value[0] == '#') {
			s.inItems, s.dash = true, -1
		}
	case (s.dash < 0 || col == s.dash) && rest[0] == '-' && (len(rest) == 1 || rest[1] == ' '):
		s.flush(&s.item, Piece{Item: true})
		s.list, s.dash, s.garbage = true, col, false
		return &s.item
	default:
		if key, _ := topKey(rest); s.dash >= 0 && (col > 0 || key != "kind" && key != "metadata" && key != "apiVersion") {
			if !s.garbage {
				s.flush(&s.item, Piece{Item: true, Suspect: true})
				s.fail(s.line, "not valid YAML: this line belongs to no item of the list")
			}
			s.garbage = true
			return nil
		}
		s.flush(&s.item, Piece{Item: true})
		s.inItems, s.closed, s.garbage, s.takesList = false, true, false, true
		if s.doc.line != 0 {
			s.gapAt = s.doc.line + bytes.Count(s.doc.buf, []byte{'\n'})
			s.gap = s.line - s.gapAt
		}
	}
	return &s.doc
}

// isPasted reports whether line is no part of oc's output, but of the terminal or the message around it.
func (s *splitter) isPasted(line []byte) bool {
	switch {
	case line[0] == ' ':
		return s.prose
	case (s.fenced || s.prose) && isFence(line):
		s.fenced, s.prose = s.prose, s.fenced
		return true
	}
	// Within a list, what oc printed to stderr costs the list no more than other garbage does.
	return s.prose || !s.inItems && isTerminalLine(line)
}

// isMarker reports whether line only starts or ends a document.
func isMarker(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return false
	}
	rest := bytes.TrimLeft(line[3:], " \t")
	return len(rest) == 0 || rest[0] == '#'
}

func topKey(line []byte) (key, value string) {
	const enough = 32
	key, value, _ = strings.Cut(string(line[:min(len(line), enough)]), ":")
	return strings.Trim(key, `"' `), strings.TrimSpace(value)
}

// endDocument ends the open pieces. As oc writes "kind" after the items, a list
// that has not said its kind by now was cut.
func (s *splitter) endDocument(midLine bool) {
	cut := s.inItems && !s.closed && !bytes.Contains(s.doc.buf, []byte("kind"))
	if cut && midLine && s.item.line != 0 {
		s.item.buf = s.item.buf[:bytes.LastIndexByte(s.item.buf, '\n')+1]
	}
	s.flush(&s.item, Piece{Item: true, Suspect: cut})
	if cut && !s.garbage && bytes.Contains(s.doc.buf, []byte("apiVersion")) {
		last := s.line
		if !midLine {
			last--
		}
		s.fail(last, "cut short: the list ends before its kind")
	}
	s.flush(&s.doc, Piece{List: s.list, gap: s.gap, gapAt: s.gapAt})
	s.list, s.inItems, s.closed, s.garbage, s.takesList, s.gap = false, false, false, false, false, 0
}
