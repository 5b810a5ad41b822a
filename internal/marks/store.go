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
	"regexp"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"inquest/index"
	"inquest/internal/atomicfile"
)

// Folder returns where the user's marks are kept.
func Folder() string { return filepath.Join(xdg.StateHome, "inquest", "marks") }

// AnyKept reports whether folder has the marks of some cluster.
func AnyKept(folder string) bool {
	files, _ := os.ReadDir(folder) // a folder that cannot be read has none to offer
	return len(files) > 0
}

// A store is the file of one cluster's marks. Several processes may use it at once.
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
// A file that cannot be read is left as it is.
func (s store) update(change func([]Mark) []Mark) ([]Mark, error) {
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
	list = change(list)
	return list, atomicfile.WritePrivate(s.path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]Mark{}, list...))
	})
}

var plainID = regexp.MustCompile(`^[0-9a-f][0-9a-f-]{7,63}$`)

// fileName names the store of the cluster in ix. Without the cluster's id it goes by content that a later
// gather is likely to share, and never by the archive's path, which another cluster's may take tomorrow.
func fileName(ix *index.Index) string {
	if id := ix.Cluster.ID; plainID.MatchString(id) {
		return id + ".json"
	} else if id != "" {
		return hash(id) + ".json"
	}
	if o := oldestObject(ix); o != nil {
		content, _ := o.Decode() // without it, the name and time still tell much
		return hash(o.String(), o.Created.String(), content.Text("metadata", "uid")) + ".json"
	}
	for _, log := range ix.Logs {
		for line, err := range log.Read(1) {
			if err == nil {
				return hash(line.Raw) + ".json"
			}
		}
	}
	return hash(ix.Now.String()) + ".json"
}

// oldestObject prefers any object with a time of creation to one without.
func oldestObject(ix *index.Index) *index.Object {
	var oldest *index.Object
	for _, kind := range ix.Kinds() {
		for _, o := range ix.OfKind(kind) {
			if oldest == nil || o.Created != 0 && (oldest.Created == 0 || o.Created < oldest.Created) {
				oldest = o
			}
		}
	}
	return oldest
}
