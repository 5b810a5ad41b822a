package blocks

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

// blockSize trades compression against how much must be decoded to reach one line.
const blockSize = 64 << 10

// endBlocks is how many blocks are NearEnd. The very last may hold a single line.
const endBlocks = 2

var buffers = sync.Pool{New: func() any { return new(make([]byte, blockSize)) }}

func newBuffer() *[]byte { return buffers.Get().(*[]byte) }

func releaseBuffer(b *[]byte) { buffers.Put(b) }

// Read takes in one file. place, if not nil, is where it lies on disk, so that it need not be stored.
func (p *Pass) Read(path string, modTime time.Time, place *Place, r io.Reader) {
	f := &File{Path: path, ModTime: modTime, place: place, store: p.store}
	v := new(visit)
	v.unfinished.Add(1)
	var holes holeFinder
	if err := p.cutIntoBlocks(f, r, v, &holes); err != nil {
		f.damage = &Problem{File: f.Path, Line: max(f.Lines, 1), Damage: true, Message: p.config.Describe(err)}
	} else if holes.line > 0 {
		f.damage = &Problem{File: f.Path, Line: holes.line, Damage: true, Message: "has zeros in place of text, as after an unfinished download"}
	}
	if f.damage != nil {
		p.Report(*f.damage)
	}
	if v.Done != nil {
		p.release(v)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files = append(p.files, f)
}

// cutIntoBlocks hands the content of f to the workers. After an error, f holds what came before it.
func (p *Pass) cutIntoBlocks(f *File, r io.Reader, v *visit, holes *holeFinder) error {
	line, continued, visited := 1, false, false
	buf := newBuffer()
	held := make([]job, 0, endBlocks+1) // until it is known whether they are near the end
	defer func() {
		releaseBuffer(buf)
		for _, j := range held {
			j.block.NearEnd = true
			p.send(j)
		}
	}()
	for carried := (*buf)[:0]; ; {
		data, end, err := readLines(r, carried)
		if end > 0 && !visited && p.config.Visit != nil {
			v.Visitor, visited = p.config.Visit(f, data[:end]), true
		}
		if err == nil && v.Continues != nil {
			whole := withoutOpenLines(data[:end], v.Continues)
			if len(whole) > 0 {
				end = len(whole)
			} else if len(data) <= MaxLine {
				carried = data
				continue
			}
		}
		if end > 0 {
			if !p.config.Count(end) {
				return p.ctx.Err()
			}
			j := job{block: Block{Index: len(f.extents), Line: line, Continued: continued, Data: data[:end]}, buf: buf, visit: v}
			holes.see(f.Path, j.block)
			e := &extent{offset: f.Size, line: line, size: end, continued: continued}
			if f.place == nil {
				j.extent = e
			}
			f.extents = append(f.extents, e)
			f.Size += int64(end)
			line += bytes.Count(data[:end], []byte{'\n'})
			continued = data[end-1] != '\n'
			f.Lines = line - 1
			if continued {
				f.Lines++
			}
			buf = newBuffer()
			carried = append((*buf)[:0], data[end:]...)
			v.unfinished.Add(1)
			if held = append(held, j); len(held) > endBlocks {
				p.send(held[0])
				held = slices.Delete(held, 0, 1)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// withoutOpenLines takes off the end of text the lines that go on beyond it.
func withoutOpenLines(text []byte, continues func([]byte) bool) []byte {
	for len(text) > 0 {
		start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
		if !continues(text[start:]) {
			break
		}
		text = text[:start]
	}
	return text
}

// readLines extends data, the start of a line, to about a block. data[:end] is
// whole lines, or the end of the input, or a piece of a line longer than MaxLine.
func readLines(r io.Reader, data []byte) (_ []byte, end int, err error) {
	for size := blockSize; ; size = min(size+blockSize, MaxLine+1) {
		searched := len(data)
		if size > cap(data) {
			data = append(make([]byte, 0, min(2*size, MaxLine+1)), data...)
		}
		var n int
		n, err = Fill(r, data[searched:max(size, searched)])
		data = data[:searched+n]
		if err != nil {
			return data, len(data), err
		}
		if i := bytes.LastIndexByte(data[searched:], '\n'); i >= 0 {
			return data, searched + i + 1, nil
		}
		if len(data) > MaxLine {
			return data, len(data), nil
		}
	}
}
