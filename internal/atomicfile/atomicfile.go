// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path with what fill writes. If anything fails, path stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	err := write(path, fill)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // such as /dev/stdout, which must not be replaced
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(buffered(f, fill), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft := filepath.Join(filepath.Dir(path), ".inquest-"+rand.Text())
	f, name, err := createDraft(draft)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := buffered(f, fill); err != nil {
		return cmp.Or(err, f.Close())
	}
	if err := cmp.Or(name(), f.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func buffered(f *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 64<<10)
	return cmp.Or(fill(w), w.Flush())
}

func createNamed(path string) (f *os.File, name func() error, err error) {
	f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return f, func() error { return nil }, err
}
