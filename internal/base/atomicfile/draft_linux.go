package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createDraft opens a file that gets its path only when link is called, so that a kill leaves nothing behind.
func createDraft(path string, mode fs.FileMode) (f *os.File, link func() error, err error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return createNamed(path, mode)
	}
	if f, err = os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, mode); err != nil {
		return createNamed(path, mode)
	}
	return f, func() error {
		return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(f.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
