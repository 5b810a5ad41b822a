package blocks

import (
	"bytes"
	"path"
	"slices"
)

// A holeFinder looks through the blocks of a file for zeros where text should be.
type holeFinder struct {
	// line is where the first hole starts, or 0.
	line int
	// isText is decided by the first block.
	isText bool
}

var (
	shortestHole = make([]byte, 64)
	neverInText  = []byte{1, 2, 3, 4, 5, 6}
)

func (h *holeFinder) see(name string, b Block) {
	if b.Index == 0 {
		h.isText = startsAsText(name, b.Data)
	}
	if !h.isText || h.line > 0 || bytes.IndexByte(b.Data, 0) < 0 {
		return
	}
	if at := bytes.Index(b.Data, shortestHole); at >= 0 {
		h.line = b.Line + bytes.Count(b.Data[:at], []byte{'\n'})
	}
}

// startsAsText goes by what comes before the first zero. Where that is less than a line, it goes by the name.
func startsAsText(name string, data []byte) bool {
	const sample = 4 << 10
	text, _, hasZero := bytes.Cut(data[:min(len(data), sample)], []byte{0})
	holds := func(c byte) bool { return bytes.IndexByte(text, c) >= 0 }
	if hasZero && !bytes.HasPrefix(data[len(text):], shortestHole) || slices.ContainsFunc(neverInText, holds) {
		return false
	}
	return !hasZero || bytes.Contains(text, []byte{'\n'}) || slices.Contains([]string{".log", ".yaml", ".yml", ".json"}, path.Ext(name))
}
