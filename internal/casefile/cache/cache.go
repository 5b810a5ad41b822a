// Package cache keeps what reading an archive gave in the user's cache folder, and remembers each terminal's current archive.
//
// It is only a cache. An entry is used only by the build that wrote it, and only while its archive has the same
// Fingerprint; anything else about it that is wrong shows in a checksum. Every file is put in place by a rename,
// so commands need no lock. Entries hold credentials, so only their owner can read them.
package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"inquest/internal/base/atomicfile"
	"inquest/internal/base/realpath"
)

// The files in the folder. An archive has three, named by a hash of its path, and a terminal has one.
const (
	lastFile      = "current.json"
	choiceSuffix  = ".terminal"
	entrySuffix   = ".archive"
	namesSuffix   = ".names"
	answersSuffix = ".answers"
)

// filesOf returns the names of all files of the archive with a stem.
func filesOf(stem string) []string {
	return []string{stem + entrySuffix, stem + answersSuffix, stem + namesSuffix}
}

// A Cache is one folder of entries. Only the Keep methods and SetCurrent create anything. It is safe for concurrent use.
type Cache struct {
	// Dir is "" where the user has no cache folder.
	Dir string

	mu    sync.Mutex
	notes []string
}

// New returns the user's cache.
func New() *Cache {
	home := os.Getenv("XDG_CACHE_HOME") // on every system, which os.UserCacheDir does not do
	if !filepath.IsAbs(home) {
		var err error
		if home, err = os.UserCacheDir(); err != nil {
			return new(Cache)
		}
	}
	return &Cache{Dir: filepath.Join(home, "inquest")}
}

// Notes returns why entries were passed over, once.
func (c *Cache) Notes() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	notes := c.notes
	c.notes = nil
	return notes
}

func (c *Cache) passOver(path string, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	note := fmt.Sprintf("the cache of %s was passed over, as %v; inquest use makes it again", path, why)
	if !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// Resolve returns the one path under which an archive is kept. A link to a file keeps its own name, as origins may show it.
func Resolve(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path += string(filepath.Separator)
	}
	folder, name := filepath.Split(path)
	if whole, err := realpath.Of(cmp.Or(folder, ".")); err == nil {
		return filepath.Join(whole, name)
	}
	if absolute, err := filepath.Abs(path); err == nil { // its folder is gone, but it can still be forgotten
		return absolute
	}
	return path
}

func fileOf(path, suffix string) string {
	sum := sha256.Sum256([]byte(Resolve(path)))
	return fmt.Sprintf("%x%s", sum[:12], suffix)
}

func (c *Cache) open(name string) (*os.File, error) {
	if c.Dir == "" {
		return nil, fs.ErrNotExist
	}
	return os.Open(filepath.Join(c.Dir, name))
}

func (c *Cache) write(name string, fill func(io.Writer) error) error {
	if c.Dir == "" {
		return errors.New("there is no cache folder: set HOME or XDG_CACHE_HOME")
	}
	if err := cmp.Or(os.MkdirAll(c.Dir, 0o700), os.Chmod(c.Dir, 0o700)); err != nil {
		return fmt.Errorf("cannot make the cache folder: %w; point XDG_CACHE_HOME at another", err)
	}
	return atomicfile.WritePrivate(filepath.Join(c.Dir, name), fill)
}

func (c *Cache) writeJSON(name string, v any) error {
	return c.write(name, func(w io.Writer) error { return json.NewEncoder(w).Encode(v) })
}

// readJSON reads the first value of a file, and reports whether it could.
func (c *Cache) readJSON(name string, v any) bool {
	f, err := c.open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	return json.NewDecoder(f).Decode(v) == nil
}

// Forget removes all that is kept of the archive at path, and reports whether there was anything.
func (c *Cache) Forget(path string) (found bool, err error) {
	if c.Dir == "" {
		return false, nil
	}
	c.removeDrafts()
	chosen, err := c.unchoose(path)
	found, removeErr := c.remove(filesOf(fileOf(path, ""))...)
	return found || chosen, errors.Join(err, removeErr)
}

func (c *Cache) remove(names ...string) (found bool, err error) {
	for _, name := range names {
		if err := os.Remove(filepath.Join(c.Dir, name)); err == nil {
			found = true
		} else if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return found, nil
}

// removeDrafts clears what a kill left behind, on systems where a file must have a name while it is written.
func (c *Cache) removeDrafts() {
	const longestWrite = time.Hour
	files, _ := os.ReadDir(c.Dir) // what is not cleared now is tried again next time
	for _, f := range files {
		info, err := f.Info()
		if err == nil && strings.HasPrefix(f.Name(), ".inquest-") && time.Since(info.ModTime()) > longestWrite {
			_ = os.Remove(filepath.Join(c.Dir, f.Name()))
		}
	}
}

// Kept describes one entry.
type Kept struct {
	// Path is that of the archive or, where even that is lost, of the entry.
	Path    string
	Bytes   int64
	Current bool
	// Stale says why the entry cannot be used, and is nil where it can.
	Stale error
}

// List returns the entries, by path.
func (c *Cache) List() ([]Kept, error) {
	files, err := os.ReadDir(c.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var list []Kept
	for _, f := range files {
		stem, isEntry := strings.CutSuffix(f.Name(), entrySuffix)
		if !isEntry {
			continue
		}
		kept, h := c.describe(stem)
		if h != nil {
			kept.Stale = c.check(h.Path, (*entry).checkSum, (*entry).checkAnswers)
		}
		list = append(list, kept)
	}
	slices.SortFunc(list, func(a, b Kept) int { return strings.Compare(a.Path, b.Path) })
	return list, nil
}
