package yamlscan

import "bytes"

// A jsonSplitter cuts a stream of JSON values into Pieces. The elements of a
// top-level array count as items, as do those of a top-level "items".
type jsonSplitter struct {
	*splitter
	nesting
	itemDepth int  // depth between items; 0 outside the items
	indent    int  // blanks that start the current line, or -1 once it has other text
	itemLine  int  // indent of the open item's first line, or -1 if it shares that line
	hasItems  bool // the open list has had an object
	one       [1]byte
}

func (s *splitter) splitJSON() error {
	j := jsonSplitter{splitter: s}
	for {
		if j.indent == 0 && j.doc.line == 0 && j.skipPasted() {
			continue
		}
		j.takeRun()
		c, err := s.in.ReadByte()
		if err != nil {
			j.end()
			return ignoreEOF(err)
		}
		j.take(c)
		s.offset++
		switch {
		case c == '\n':
			s.line++
			j.indent = 0
		case j.indent >= 0 && (c == ' ' || c == '\t'):
			j.indent++
		default:
			j.indent = -1
		}
	}
}

// skipPasted passes over the next line if it is of the terminal or the message around the JSON.
func (j *jsonSplitter) skipPasted() bool {
	line, _ := j.in.Peek(1024)
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end+1]
	}
	if len(line) == 0 || !j.isPasted(line) {
		return false
	}
	j.offset += int64(len(line))
	j.line += bytes.Count(line, []byte{'\n'})
	_, _ = j.in.Discard(len(line)) // it has been peeked at
	return true
}

// takeRun is a short cut for the bytes of an open piece that change nothing: indentation, and the plain part of a string.
func (j *jsonSplitter) takeRun() {
	if j.escaped || j.inString == (j.indent >= 0) {
		return
	}
	into := &j.item
	if j.item.line == 0 {
		if into = &j.doc; j.doc.line == 0 || j.itemDepth > 0 {
			return
		}
	}
	ahead, _ := j.in.Peek(j.in.Buffered()) // neither this nor Discard can fail within the buffer
	n := 0
	if j.inString {
		for n < len(ahead) && ahead[n] != '"' && ahead[n] != '\\' && ahead[n] != '\n' {
			n++
		}
	} else {
		n = len(ahead) - len(bytes.TrimLeft(ahead, " "))
		j.indent += n
	}
	j.add(into, ahead[:n])
	j.offset += int64(n)
	_, _ = j.in.Discard(n)
}

func (j *jsonSplitter) take(c byte) {
	j.one[0] = c
	switch {
	case j.item.line != 0:
		j.add(&j.item, j.one[:])
		j.step(c)
		if c == '}' && j.closesItem() {
			j.nesting = nesting{depth: j.itemDepth}
			j.flush(&j.item, Piece{Item: true})
		}
	case j.itemDepth > 0:
		j.betweenItems(c)
	case j.doc.line != 0 || c == '{' || c == '[':
		j.garbage = false
		opensItems := c == '[' && !j.inString && (j.depth == 0 || j.depth == 1 && endsInItemsKey(j.doc.buf))
		j.add(&j.doc, j.one[:])
		j.step(c)
		if opensItems {
			j.itemDepth, j.list, j.hasItems = j.depth, true, false
		}
		j.endIfClosed()
	case !isSpace(c) && !j.garbage:
		j.garbage = true
		j.fail(j.line, "not valid JSON: text outside any value")
	}
}

// closesItem reports whether the brace just read ends the open item. In indented
// JSON that is the brace under the opening one, whatever damage lies between.
func (j *jsonSplitter) closesItem() bool {
	second, ownLine := bytes.CutPrefix(bytes.TrimPrefix(j.item.buf[1:], []byte("\r")), []byte("\n"))
	if ownLine && j.itemLine >= 0 && len(second)-len(bytes.TrimLeft(second, " \t")) > j.itemLine {
		return j.indent == j.itemLine
	}
	return j.depth == j.itemDepth && !j.inString
}

func (j *jsonSplitter) betweenItems(c byte) {
	between := j.depth == j.itemDepth && !j.inString
	// A list of strings or numbers holds no objects, but is valid.
	inScalar := !j.hasItems && bytes.IndexByte([]byte(`"[+-.0123456789Eaeflnrstu`), c) >= 0
	if between && !inScalar && !isSpace(c) && c != ',' && c != '{' && c != ']' && j.itemDepth > 1 && !j.garbage {
		j.garbage = true
		j.fail(j.line, "not valid JSON: this text belongs to no item of the list")
	}
	j.step(c)
	switch {
	case between && c == '{':
		j.itemLine, j.garbage, j.hasItems = j.indent, false, true
		j.add(&j.item, j.one[:])
	case j.depth < j.itemDepth:
		j.itemDepth = 0
		j.add(&j.doc, j.one[:])
		j.endIfClosed()
	}
}

func (j *jsonSplitter) endIfClosed() {
	if j.depth <= 0 {
		j.flush(&j.doc, Piece{List: j.list})
		j.nesting, j.list = nesting{}, false
	}
}

func (j *jsonSplitter) end() {
	if j.doc.line == 0 {
		return
	}
	last := j.line
	if j.indent == 0 {
		last--
	}
	j.fail(last, "cut short: the JSON ends unexpectedly")
	if j.list {
		j.emit(Piece{Text: "{}", Line: j.doc.line, List: true})
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func endsInItemsKey(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(text, " \t\r\n:"), []byte(`"items"`))
}
