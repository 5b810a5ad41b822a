// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The most that a file's mode may allow. The umask narrows that of a new file further.
const (
	anyone    fs.FileMode = 0o777
	ownerOnly fs.FileMode = 0o700
)

// Write replaces path with what fill writes, and keeps its mode. If anything fails, path stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	return describe(path, write(path, anyone, fill))
}

// WritePrivate is Write for content that only the file's owner may read, whatever the mode was before.
func WritePrivate(path string, fill func(io.Writer) error) error {
	return describe(path, write(path, ownerOnly, fill))
}

// describe names path in err, and not the draft.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func write(path string, allowed fs.FileMode, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	replacing := err == nil
	if replacing && !old.Mode().IsRegular() {
		return writeInPlace(path, fill)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := 0o666 & allowed
	if replacing {
		mode = old.Mode().Perm() & allowed
	}
	draft := filepath.Join(filepath.Dir(path), ".inquest-"+rand.Text())
	f, link, err := createDraft(draft, mode)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	defer f.Close()
	if replacing {
		// This undoes the umask. Where a file system refuses it, the mode is only narrower than it was.
		_ = f.Chmod(mode)
	}
	if err := buffered(f, fill); err != nil {
		return err
	}
	// Without this, a crash could leave the new name on a file whose content never reached the disk.
	if err := f.Sync(); err != nil {
		return err
	}
	if err := link(); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// writeInPlace is for a pipe or a device, such as /dev/stdout, which must not be replaced.
func writeInPlace(path string, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := buffered(f, fill); err != nil {
		return err
	}
	return f.Close()
}

func buffered(f *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 64<<10)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

func createNamed(path string, mode fs.FileMode) (f *os.File, link func() error, err error) {
	f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return f, func() error { return nil }, err
}
