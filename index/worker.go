package index

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"inquest/archive"
	"inquest/index/internal/logline"
)

// A worker is the private state of one loading goroutine.
type worker struct {
	objects     []*Object
	problems    []Problem
	alerts      []*Alert
	credentials []string
	latest      Time
	missedText  bool // it tried to read a block that was not kept

	kept    [1 << 16]string
	scanner logline.Scanner
	open    map[burstKey]int // positions in bursts
	bursts  []burst
	pattern []byte
	block   []byte
}

func newWorker() *worker { return &worker{open: map[burstKey]int{}} }

// keep returns a copy of s that does not hold on to the text around it. Copies
// are shared while they stay in a small cache.
func (w *worker) keep(s string) string {
	if s == "" {
		return ""
	}
	slot := &w.kept[xxhash.Sum64String(s)%uint64(len(w.kept))]
	if *slot != s {
		*slot = strings.Clone(s)
	}
	return *slot
}

func (w *worker) damage(at Origin, message string) {
	w.problems = append(w.problems, Problem{at, true, message})
}

// survive is deferred around the reading of a file, so that a fault in a parser costs that file alone.
func (w *worker) survive(at Origin) {
	if cause := recover(); cause != nil {
		w.damage(at, fmt.Sprintf("inquest failed while reading this, which is a bug: %v", cause))
	}
}

func (w *worker) unreadable(at Origin, err error) {
	if errors.Is(err, archive.ErrNotKept) {
		w.missedText = true
	} else {
		w.damage(at, err.Error())
	}
}

// time reads the time at path, and notes that something happened then.
func (w *worker) time(v *Value, path ...string) Time {
	t := ParseTime(v.Text(path...))
	w.latest = max(w.latest, t)
	return t
}

// view reads a block as a string without copying it. Whatever outlives the
// block must go through keep or strings.Clone.
func view(block []byte) string { return unsafe.String(unsafe.SliceData(block), len(block)) }
