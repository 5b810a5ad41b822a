// Package archive reads a folder, tarball or zip in one pass, without unpacking
// it, and gives random access to every file afterwards.
//
// Packaging is told apart by content. Compressed files and nested archives are
// opened, and UTF-16 text with a byte-order mark arrives as UTF-8.
package archive

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"sync/atomic"

	"inquest/internal/base/blocks"
)

// Defaults for the limits that Options can change.
const (
	DefaultMaxSize = 200 << 30
	DefaultMemory  = 512 << 20
)

// Options adjusts Read. The zero value reads everything within the default limits.
type Options struct {
	// MaxSize is the most unpacked bytes to accept.
	MaxSize int64
	// Memory is the most file content to hold in memory. Where there is more, all
	// of it goes to an unlinked temporary file.
	Memory int64
	// Workers is the number of goroutines that work on the files.
	Workers int
	// Stdin is read where the path is "-".
	Stdin io.Reader
	// Progress, if set, is updated during the pass.
	Progress *Progress
	// Hooks are for inquest's own scan.
	blocks.Hooks
}

// An Archive is the result of a pass: its Path, its Files sorted by path, their size in Bytes, and its Problems.
// File finds a file by its path, and Close releases all contents. It is safe for concurrent use.
type Archive = blocks.Archive

// A File is one regular file, after any decompression: its Path, ModTime, Size and Lines. Open and ReadAt read it.
type File = blocks.File

// A Problem is something that could not be read as it should: its File, Line and Message, and whether it is Damage.
type Problem = blocks.Problem

// Progress counts the work of a pass. It is safe to read while the pass runs.
type Progress struct {
	// Read and Total are bytes of input. Total is 0 where it is not known.
	Read, Total atomic.Int64
	// Files and Unpacked count what has come out.
	Files, Unpacked atomic.Int64
}

// Read makes the one pass over path: a folder, a file, or "-". Damage that
// leaves something readable is listed in Problems rather than returned.
func Read(ctx context.Context, path string, opts Options) (*Archive, error) {
	opts.MaxSize = cmp.Or(opts.MaxSize, DefaultMaxSize)
	opts.Memory = cmp.Or(opts.Memory, DefaultMemory)
	opts.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	if opts.Progress == nil {
		opts.Progress = new(Progress)
	}
	p := startPass(ctx, opts)
	if err := p.finish(p.readInput(path)); err != nil {
		p.Discard()
		return nil, &InputError{Path: path, Err: err}
	}
	return p.Archive(path, p.unpacked.Load()), nil
}

// An InputError says why nothing could be read from Path.
type InputError struct {
	Path string
	Err  error
}

func (e *InputError) Error() string {
	if e.Path == "-" {
		return "standard input: " + e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

func (e *InputError) Unwrap() error { return e.Err }
