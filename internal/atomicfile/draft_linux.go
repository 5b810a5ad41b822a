package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createDraft opens a file that gets its path only when name is called, so that a kill leaves nothing behind.
func createDraft(path string) (f *os.File, name func() error, err error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return createNamed(path)
	}
	if f, err = os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o666); err != nil {
		return createNamed(path)
	}
	return f, func() error {
		return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(f.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
