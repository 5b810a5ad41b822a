package collector

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// askForHugePages has the next bytes of the heap backed by huge pages, which most systems give only on request. Advice holds only for
// memory that is mapped, so the heap is grown once, untouched, and freed again.
func askForHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
