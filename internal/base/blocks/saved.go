package blocks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"inquest/internal/base/codec"
	"inquest/internal/base/parallel"
)

// A saved archive is a run of S2-compressed chunks: the blocks, the attachments, and a table of both. It ends with
// the table's own chunk reference. Every reference has a checksum, so nothing is believed that was not written.

// Saved is what Save wrote. Only the same build of the program can read it.
type Saved interface {
	io.ReaderAt
	io.Closer
	Size() int64
	// Damaged is called when a part turns out corrupt. It returns nil if the original is still unchanged,
	// and may stand in for it.
	Damaged() error
}

// InMemory returns what Save wrote, where that has no original.
func InMemory(data []byte) Saved { return inMemory{bytes.NewReader(data)} }

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error   { return nil }
func (inMemory) Damaged() error { return errCorrupt }

type savedTable struct {
	unpacked int64
	files    []savedFile
	problems []Problem // but for those of files
}

type savedFile struct {
	path       string
	modTime    [2]int64 // seconds and nanoseconds
	size       int64
	lines      int
	place      *Place
	damage     *Problem
	extents    []extent
	attachment location
}

// Save writes a for Restore, with what attach returns for each file. attach is called from several goroutines
// at once. Content that lies on disk as it is, in a folder or a plain tar, is not copied.
func Save(a *Archive, w io.Writer, attach func(*File) ([]byte, error)) error {
	out := &chunkWriter{w: w}
	table := savedTable{unpacked: a.unpacked, files: make([]savedFile, len(a.Files))}
	errs := make([]error, len(a.Files))
	scratch := make([][]byte, runtime.GOMAXPROCS(0))
	parallel.Each(len(scratch), len(a.Files), func(worker, i int) {
		table.files[i], errs[i] = a.Files[i].save(out, &scratch[worker], attach)
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	ofFiles := map[Problem]int{}
	for _, f := range a.Files {
		if f.damage != nil {
			ofFiles[*f.damage]++
		}
	}
	for _, p := range a.Problems {
		if ofFiles[p]--; ofFiles[p] < 0 {
			table.problems = append(table.problems, p)
		}
	}
	encoded, err := tableCodec.Encode(&table)
	if err != nil {
		return err
	}
	at, err := out.write(s2.Encode(nil, encoded))
	if err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, trailer{Offset: at.offset, Size: at.size, Sum: at.sum})
}

var tableCodec = codec.For[savedTable]()

type trailer struct {
	Offset int64
	Size   int32
	Sum    uint32
}

func (f *File) save(out *chunkWriter, scratch *[]byte, attach func(*File) ([]byte, error)) (savedFile, error) {
	saved := savedFile{
		path: f.Path, modTime: [2]int64{f.ModTime.Unix(), int64(f.ModTime.Nanosecond())},
		size: f.Size, lines: f.Lines, place: f.place, damage: f.damage,
	}
	for _, e := range f.extents {
		moved := *e
		if e.stored.size > 0 {
			err := f.store.withPacked(e.stored, func(packed []byte) (err error) {
				moved.stored, err = out.write(packed)
				return err
			})
			if err != nil {
				return saved, err
			}
		}
		saved.extents = append(saved.extents, moved)
	}
	data, err := attach(f)
	if err == nil && len(data) > 0 {
		saved.attachment, err = out.write(compress(data, scratch))
	}
	return saved, err
}

type chunkWriter struct {
	mu     sync.Mutex
	w      io.Writer
	offset int64
}

func (c *chunkWriter) write(packed []byte) (location, error) {
	at := location{size: int32(len(packed)), sum: checksum(packed)}
	c.mu.Lock()
	defer c.mu.Unlock()
	at.offset = c.offset
	c.offset += int64(len(packed))
	_, err := c.w.Write(packed)
	return at, err
}

// A Restoring says what to restore, and how.
type Restoring struct {
	// Want, if set, chooses the files.
	Want    func(path string) bool
	MaxSize int64
	Workers int
	// Attached, if set, gets the attachment of each chosen file, from several goroutines at once, and may keep it.
	Attached func(f *File, data []byte) error
	// ReadOriginal is called where a block turns out corrupt later.
	ReadOriginal func() (*Archive, error)
}

// Restore gives what was read of path, from what Save wrote of it, and reads no block. After an error the caller should
// read the original. saved is closed with the Archive, or at an error.
func Restore(ctx context.Context, saved Saved, path string, opts Restoring) (*Archive, error) {
	a := &Archive{Path: path, store: &store{saved: saved}}
	if err := a.restore(ctx, opts); err != nil {
		if errors.Is(err, errCorrupt) {
			_ = saved.Damaged() // no answer is under way yet, so the original is read whatever its state
		}
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Archive) restore(ctx context.Context, opts Restoring) error {
	table, err := readTable(a.store)
	if err != nil {
		return err
	}
	if table.unpacked > opts.MaxSize {
		return errors.New("it is past the size limit")
	}
	a.unpacked, a.Problems = table.unpacked, table.problems
	var attachments []location
	for i := range table.files {
		saved := &table.files[i]
		if opts.Want != nil && !opts.Want(saved.path) {
			continue
		}
		a.Files, a.Bytes = append(a.Files, saved.restore(a.store)), a.Bytes+saved.size
		attachments = append(attachments, saved.attachment)
		if saved.damage != nil {
			a.Problems = append(a.Problems, *saved.damage)
		}
	}
	sortProblems(a.Problems)
	a.store.original = &original{path: a.Path, read: opts.ReadOriginal}
	errs := make([]error, len(a.Files))
	parallel.Each(cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)), len(a.Files), func(_, i int) {
		if attachments[i].size == 0 || opts.Attached == nil || ctx.Err() != nil {
			return
		}
		data, err := a.store.unpack(attachments[i], nil)
		if err == nil {
			err = opts.Attached(a.Files[i], data)
		}
		errs[i] = err
	})
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

func readTable(s *store) (*savedTable, error) {
	var t trailer
	end := s.saved.Size() - int64(binary.Size(t))
	err := binary.Read(io.NewSectionReader(s.saved, end, s.saved.Size()-end), binary.LittleEndian, &t)
	if err != nil || t.Size <= 0 || t.Offset < 0 || t.Offset+int64(t.Size) != end {
		return nil, errCorrupt
	}
	data, err := s.unpack(location{offset: t.Offset, size: t.Size, sum: t.Sum}, nil)
	if err != nil {
		return nil, err
	}
	return tableCodec.Decode(data)
}

func (s *savedFile) restore(from *store) *File {
	f := &File{
		Path: s.path, ModTime: time.Unix(s.modTime[0], s.modTime[1]), Size: s.size, Lines: s.lines,
		place: s.place, damage: s.damage, store: from, extents: make([]*extent, len(s.extents)),
	}
	for i := range s.extents {
		f.extents[i] = &s.extents[i]
	}
	return f
}

var errCorrupt = errors.New("cut short or corrupt")

// An original stands in for the corrupt blocks of a saved archive. By the time that one is met, an answer
// is under way and cannot start again.
type original struct {
	path string
	read func() (*Archive, error)

	once    sync.Once
	archive *Archive
	err     error
}

func (o *original) readAt(f *File, buf []byte, offset int64) error {
	o.once.Do(func() {
		if o.err = f.store.saved.Damaged(); o.err == nil {
			o.archive, o.err = o.read()
		}
	})
	if o.err != nil {
		return o.err
	}
	for _, same := range o.archive.filesAt(f.Path) {
		if same.Size == f.Size {
			_, err := same.ReadAt(buf, offset)
			return err
		}
	}
	return fmt.Errorf("it is no longer in %s", o.path)
}

func (o *original) close() {
	o.once.Do(func() { o.err = errClosed })
	if o.archive != nil {
		o.archive.Close()
	}
}
