//go:build unix

package blocks

import (
	"os"
	"syscall"
)

// allocateSlab maps memory outside the Go heap, where it would raise the
// collector's threshold and so double its own cost.
func allocateSlab() ([]byte, error) {
	return syscall.Mmap(-1, 0, slabSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
}

func freeSlab(slab []byte) { _ = syscall.Munmap(slab) }

func createUnlinked(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "inquest-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}
