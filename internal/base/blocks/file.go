package blocks

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"syscall"
	"time"
)

// A File is one regular file of an archive, after any decompression.
// Size and Lines are final only once the pass has ended.
type File struct {
	Path    string // nested archives are joined with "!/"
	ModTime time.Time
	Size    int64
	Lines   int

	extents []*extent
	place   *Place // set where the content can be read again from disk
	store   *store
	damage  *Problem // what it has lost
}

// A Block is a run of whole lines, except that a line longer than MaxLine is
// spread over several blocks. The same content always gives the same blocks.
type Block struct {
	Index     int
	Line      int  // number of its first line, from 1
	Continued bool // it starts in the middle of a line
	NearEnd   bool // in a pass, it is one of the last two of its file
	Data      []byte
}

// extent is where one block lies in its file and, if stored, in the store.
type extent struct {
	offset    int64
	line      int
	size      int
	continued bool
	stored    location
}

// A Place is a position in a file on disk.
type Place struct {
	Path   string // absolute
	Offset int64
}

// PlaceOf returns where f lies on disk as it is, or nil.
func PlaceOf(f *File) *Place { return f.place }

// Plus returns the place n bytes on, or nil for nil.
func (p *Place) Plus(n int64) *Place {
	if p == nil {
		return nil
	}
	return &Place{p.Path, p.Offset + n}
}

// BlockOfLine returns the index of the block in which a line starts.
func (f *File) BlockOfLine(line int) int {
	after := sort.Search(len(f.extents), func(i int) bool {
		e := f.extents[i]
		return e.line > line || e.line == line && e.continued
	})
	return max(after-1, 0)
}

// ReadBlock reads block i, into buf if that is large enough.
func (f *File) ReadBlock(i int, buf []byte) (Block, error) {
	if i < 0 || i >= len(f.extents) {
		return Block{}, fmt.Errorf("%s: no block %d", f.Path, i)
	}
	e := f.extents[i]
	buf = slices.Grow(buf[:0], e.size)[:e.size]
	var err error
	if f.place != nil {
		err = f.readInPlace(buf, e.offset)
	} else {
		_, err = f.store.unpack(e.stored, buf)
	}
	if errors.Is(err, errCorrupt) {
		err = f.store.original.readAt(f, buf, e.offset)
	}
	if err != nil {
		return Block{}, fmt.Errorf("%s: %w", f.Path, err)
	}
	return Block{Index: i, Line: e.line, Continued: e.continued, Data: buf}, nil
}

// A longBlock is the text of a block that outgrows a buffer, as those of a list on one line do.
type longBlock struct {
	*extent
	data []byte
}

// peekBlock is ReadBlock for data that stays unchanged. It keeps the last long block, whose objects are mostly asked for in turn.
func (f *File) peekBlock(i int, buf []byte) ([]byte, error) {
	if last := f.store.lastLong.Load(); last != nil && last.extent == f.extents[i] {
		return last.data, nil
	}
	b, err := f.ReadBlock(i, buf)
	if len(b.Data) > cap(buf) {
		f.store.lastLong.Store(&longBlock{extent: f.extents[i], data: b.Data})
	}
	return b.Data, err
}

func (f *File) readInPlace(buf []byte, offset int64) error {
	disk, err := os.OpenFile(f.place.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // which spares Go four calls of fcntl
	if err != nil {
		return err
	}
	defer disk.Close()
	_, err = disk.ReadAt(buf, f.place.Offset+offset)
	if errors.Is(err, io.EOF) {
		return errors.New("the file has shrunk since it was opened")
	}
	return err
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("%s: negative offset", f.Path)
	}
	if f.place != nil && offset+int64(len(p)) <= f.Size { // a block may be a thousand times what is asked for
		if err := f.readInPlace(p, offset); err != nil {
			return 0, fmt.Errorf("%s: %w", f.Path, err)
		}
		return len(p), nil
	}
	r := f.readerAt(offset)
	n, err := io.ReadFull(r, p)
	if len(r.rest) > 0 {
		releaseBuffer(r.buf)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// Open returns a reader of the whole content.
func (f *File) Open() io.Reader { return f.readerAt(0) }

func (f *File) readerAt(offset int64) *fileReader {
	i := sort.Search(len(f.extents), func(i int) bool {
		return f.extents[i].offset+int64(f.extents[i].size) > offset
	})
	r := &fileReader{file: f, next: i}
	if i < len(f.extents) {
		r.skip = int(offset - f.extents[i].offset)
	}
	return r
}

type fileReader struct {
	file *File
	next int // block to read next
	skip int // bytes of it to pass over
	buf  *[]byte
	rest []byte
}

func (r *fileReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		if r.next == len(r.file.extents) {
			return 0, io.EOF
		}
		r.buf = newBuffer()
		data, err := r.file.peekBlock(r.next, *r.buf)
		if err != nil {
			return 0, err
		}
		r.rest, r.skip = data[r.skip:], 0
		r.next++
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	if len(r.rest) == 0 {
		releaseBuffer(r.buf)
	}
	return n, nil
}
