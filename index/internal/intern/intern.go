// Package intern takes strings out of buffers that are about to be reused.
package intern

import (
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// A Table shares the copies of strings that recur. It is for one goroutine.
type Table struct {
	slots [1 << 16]string
}

// Copy returns a copy of s that does not hold on to the text around it.
func (t *Table) Copy(s string) string {
	if s == "" {
		return ""
	}
	slot := &t.slots[xxhash.Sum64String(s)%uint64(len(t.slots))]
	if *slot != s {
		*slot = strings.Clone(s)
	}
	return *slot
}

// View reads a buffer as a string without copying it. Whatever outlives the
// buffer must go through Table.Copy or strings.Clone.
func View(buffer []byte) string { return unsafe.String(unsafe.SliceData(buffer), len(buffer)) }
