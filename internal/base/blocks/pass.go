package blocks

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// A Config is what a Pass needs of the reader of the packaging.
type Config struct {
	Hooks
	Workers int
	// Memory is the most content to hold in memory.
	Memory int64
	// Count is told of each block, and reports whether the pass may go on.
	Count func(bytes int) bool
	// Describe words a read error.
	Describe func(error) string
}

// A Pass joins the goroutines that cut files into blocks to the workers that visit and store them.
type Pass struct {
	config Config
	ctx    context.Context
	abort  context.CancelCauseFunc
	store  *store
	workerPool

	mu       sync.Mutex
	files    []*File
	problems []Problem
}

// NewPass returns a Pass that winds down when ctx ends, and calls abort at a fatal error. Start begins it.
func NewPass(ctx context.Context, abort context.CancelCauseFunc, config Config) *Pass {
	return &Pass{config: config, ctx: ctx, abort: abort, store: &store{budget: config.Memory}}
}

// Report lists a problem.
func (p *Pass) Report(problem Problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.problems = append(p.problems, problem)
}

// Spool stores r in small pieces, for a reader that asks for a few kilobytes at a time. The file is not part of the Archive.
func (p *Pass) Spool(path string, r io.Reader, mayGoOn func(size int64) bool) *File {
	f := &File{Path: path, store: p.store}
	piece := make([]byte, 8<<10)
	var scratch []byte
	for {
		n, readErr := Fill(r, piece)
		if n > 0 {
			at, err := p.store.put(piece[:n], &scratch)
			if err != nil {
				p.abort(err)
			}
			f.extents = append(f.extents, &extent{offset: f.Size, size: n, stored: at})
			f.Size += int64(n)
		}
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			p.Report(Problem{File: path, Damage: true, Message: p.config.Describe(readErr)})
		}
		if readErr != nil || !mayGoOn(f.Size) {
			return f
		}
	}
}

// Archive returns what has been read. It is for after Wait. unpacked is the size as the limits count it.
func (p *Pass) Archive(path string, unpacked int64) *Archive {
	a := &Archive{Path: path, Files: p.files, Problems: p.problems, store: p.store, unpacked: unpacked}
	slices.SortStableFunc(a.Files, func(x, y *File) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(y.Size, x.Size))
	})
	sortProblems(a.Problems)
	for _, f := range a.Files {
		a.Bytes += f.Size
	}
	return a
}

// Files returns those read so far, in the order of their ends. It is for after Wait, as is Problems.
func (p *Pass) Files() []*File { return p.files }

// Problems returns those reported so far.
func (p *Pass) Problems() []Problem { return p.problems }

// Discard releases what a pass has stored, in place of Archive.
func (p *Pass) Discard() { p.store.close() }

// Fill is io.ReadFull that keeps a clean end apart from a cut one.
func Fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var got int
		got, err = r.Read(buf[n:])
		n += got
	}
	return n, err
}

// WithoutPath drops the operation and path from err, for callers that name the file themselves.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
