package archive

import "golang.org/x/sys/unix"

// preferHugePages spares a fault for every 4 KiB of a slab. A kernel without them refuses, which is harmless.
func preferHugePages(slab []byte) { _ = unix.Madvise(slab, unix.MADV_HUGEPAGE) }
