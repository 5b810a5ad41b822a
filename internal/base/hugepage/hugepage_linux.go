package hugepage

import "golang.org/x/sys/unix"

// A kernel without huge pages refuses, which is harmless.
func prefer(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
