package marks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"inquest/internal/base/atomicfile"
)

// Folder returns where the user's marks are kept.
func Folder() string { return filepath.Join(xdg.StateHome, "inquest", "marks") }

// AnyKept reports whether folder may have marks. That is so where it cannot be read, so that reading them says why.
func AnyKept(folder string) bool {
	files, err := os.ReadDir(folder)
	return len(files) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// A store is the file of one owner's marks. Several processes may use it at once.
type store struct{ path string }

// load needs no lock, as the file is only ever replaced whole.
func (s store) load() ([]Mark, error) {
	list, err := Read(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

// update applies change to the marks as they are on disk now, and returns the outcome.
// Where the file cannot be read or change fails, it is left as it is.
func (s store) update(change func([]Mark) ([]Mark, error)) ([]Mark, error) {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return nil, err
	}
	const patience, retry = 5 * time.Second, 2 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, retry); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", s.path, err)
	}
	defer lock.Close()
	list, err := s.load()
	if err != nil {
		return nil, err
	}
	if list, err = change(list); err != nil {
		return nil, err
	}
	return list, atomicfile.WritePrivate(s.path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]Mark{}, list...))
	})
}
