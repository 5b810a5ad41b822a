package logstore

import (
	"bytes"
	"slices"

	"inquest/index/internal/intern"
	"inquest/index/internal/logline"
	"inquest/internal/base/blocks"
)

// Bounds on a Tail. Its last line is kept whatever its length. Frames have a bound of their own, so that a
// long stack trace does not push out its cause.
const (
	tailLines  = 40
	tailBytes  = 16 << 10
	frameBytes = 64 << 10
)

// A Tail is the last lines of a log.
type Tail struct {
	Line int // the number of the first
	Text string
}

// A TailSaver finds the Tail of a log from its last two blocks, in either order. The very last may hold a single line.
type TailSaver struct {
	before, last blockEnd
}

type blockEnd struct {
	index int
	line  int // 0 while there is none
	text  []byte
	whole bool // text is all of its block
}

// Add looks at one more block.
func (s *TailSaver) Add(block blocks.Block) {
	into := &s.before
	if s.last.line == 0 || block.Index > s.last.index {
		s.before, s.last = s.last, s.before
		into = &s.last
	}
	start := startOfTail(block.Data)
	*into = blockEnd{
		index: block.Index,
		line:  block.Line + bytes.Count(block.Data[:start], []byte{'\n'}),
		text:  append(into.text[:0], block.Data[start:]...),
		whole: start == 0,
	}
}

// Tail returns the last lines of the blocks that were added.
func (s *TailSaver) Tail() Tail {
	line, text := s.last.line, s.last.text
	if s.last.whole && s.before.line != 0 {
		line, text = s.before.line, slices.Concat(s.before.text, text)
	}
	start := startOfTail(text)
	return Tail{Line: line + bytes.Count(text[:start], []byte{'\n'}), Text: string(text[start:])}
}

func startOfTail(text []byte) int {
	start, frames := len(text), 0
	for lines := 0; lines < tailLines && start > 0; {
		earlier := startOfLine(text[:start-1])
		if frames+start-earlier <= frameBytes && logline.HoldsFrame(intern.View(text[earlier:start])) {
			frames += start - earlier
		} else if lines++; lines > 1 && len(text)-earlier-frames > tailBytes {
			break
		}
		start = earlier
	}
	return start
}

// startOfLine returns the offset after the last line break. bytes.LastIndexByte looks at one byte at a time.
func startOfLine(text []byte) int {
	const step = 32
	end := len(text)
	for end > step && bytes.IndexByte(text[end-step:end], '\n') < 0 {
		end -= step
	}
	return bytes.LastIndexByte(text[:end], '\n') + 1
}
