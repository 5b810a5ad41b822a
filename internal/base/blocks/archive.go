// Package blocks holds the files of an archive as blocks of whole lines: it cuts them, hands them to workers, stores
// them compressed, reads them again, and saves and restores them. Package archive takes the packaging off first.
package blocks

import (
	"cmp"
	"errors"
	"io"
	"slices"
)

// MaxLine is the length past which a line is spread over several blocks.
const MaxLine = 1 << 20

// Hooks let a scan choose and see the files of a pass.
type Hooks struct {
	// Want, if set, chooses the files to read. It is not asked about nested
	// archives. On disk it is also asked about folders, whose paths end in "/".
	Want func(path string) bool
	// Closed, if set, chooses files to keep as they are, even if they are archives.
	Closed func(path string) bool
	// Unfold, if set, is asked about each plain file, with its first bytes. What it returns, unless that is nil, reads the
	// file and emits its parts. They are members of the file, but for a part without a name, which must be its start.
	Unfold func(path string, head []byte) func(r io.Reader, emit func(name string, r io.Reader))
	// Visit is called with the first block of each file that is not empty, and
	// returns what to do with the file. It may be called from
	// several goroutines at once, and must not keep head.
	Visit func(f *File, head []byte) Visitor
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
