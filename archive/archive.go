// Package archive reads a folder, tarball or zip in one pass, without unpacking
// it, and gives random access to every file afterwards.
//
// Packaging is told apart by content. Compressed files and nested archives are
// opened, and UTF-16 text arrives as UTF-8.
package archive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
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
	// Memory is the most file content to hold in memory. The rest goes to an
	// unlinked temporary file.
	Memory int64
	// Workers is the number of goroutines that call Visitors.
	Workers int
	// Stdin is read where the path is "-".
	Stdin io.Reader
	// Want, if set, chooses the files to read. It is not asked about nested
	// archives. On disk it is also asked about folders, whose paths end in "/".
	Want func(path string) bool
	// Closed, if set, chooses files to keep as they are, even if they are archives.
	Closed func(path string) bool
	// Visit is called with the first block of each file that is not empty, and
	// returns what to do with the file. It may be called from
	// several goroutines at once, and must not keep head.
	Visit func(f *File, head []byte) Visitor
	// Progress, if set, is updated during the pass.
	Progress *Progress
}

// A Visitor says what the workers do with one file. Any function may be nil.
// Calls with the same worker number never overlap.
type Visitor struct {
	// Block sees the file's blocks, concurrently and in any order, and must not
	// keep b.Data. If it returns false, reading the block again may give ErrNotKept.
	Block func(worker int, b Block) (keep bool)
	// Continues reports whether the line after this one belongs with it. No block
	// ends between the two, unless together they would be longer than MaxLine.
	Continues func(line []byte) bool
	// Done is called once the whole file can be read.
	Done func(worker int)
}

// ErrNotKept is wrapped by the error for reading a block that its Visitor let go.
var ErrNotKept = errors.New("this part was not kept")

// Progress counts the work of a pass. It is safe to read while the pass runs.
type Progress struct {
	// Read and Total are bytes of input. Total is 0 where it is not known.
	Read, Total atomic.Int64
	// Files and Unpacked count what has come out.
	Files, Unpacked atomic.Int64
}

// A Problem is something in the input that could not be read as it should.
type Problem struct {
	File    string
	Line    int  // 1-based; 0 where no line applies
	Damage  bool // data was lost
	Message string
}

// An Archive is the result of a pass. It is safe for concurrent use.
type Archive struct {
	Path     string
	Files    []*File // sorted by path
	Bytes    int64   // unpacked size of Files
	Problems []Problem

	store    *store
	unpacked int64 // as the limits count it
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
		p.store.close()
		return nil, &InputError{Path: path, Err: err}
	}
	a := &Archive{Path: path, Files: p.files, Problems: p.problems, store: p.store, unpacked: p.unpacked.Load()}
	slices.SortStableFunc(a.Files, func(x, y *File) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(y.Size, x.Size))
	})
	sortProblems(a.Problems)
	for _, f := range a.Files {
		a.Bytes += f.Size
	}
	return a, nil
}

func sortProblems(problems []Problem) {
	slices.SortFunc(problems, func(x, y Problem) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Message, y.Message))
	})
}

// File returns the file at path, or nil.
func (a *Archive) File(path string) *File {
	if files := a.filesAt(path); len(files) > 0 {
		return files[0]
	}
	return nil
}

// filesAt returns the files at path, largest first. A tar may hold several.
func (a *Archive) filesAt(path string) []*File {
	from, _ := slices.BinarySearchFunc(a.Files, path, func(f *File, p string) int { return cmp.Compare(f.Path, p) })
	to := from
	for to < len(a.Files) && a.Files[to].Path == path {
		to++
	}
	return a.Files[from:to]
}

// Close releases stored contents. Reading them afterwards is an error.
func (a *Archive) Close() { a.store.close() }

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
