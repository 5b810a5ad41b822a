package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Sweep removes the entries that no build can use again, and returns them. Terminals keep their choice,
// so a command in one whose archive is gone fails, and reads no other.
func (c *Cache) Sweep() (removed []Kept, err error) {
	c.removeDrafts()
	files, _ := os.ReadDir(c.Dir) // List and Keep report a folder that cannot be used
	for _, f := range files {
		stem, isEntry := strings.CutSuffix(f.Name(), entrySuffix)
		if !isEntry {
			continue
		}
		kept, h := c.describe(stem)
		if h != nil {
			kept.Stale = h.archiveHolds()
		}
		if h != nil && !errors.Is(kept.Stale, errGone) && !errors.Is(kept.Stale, errChanged) {
			continue
		}
		found, removeErr := c.remove(filesOf(stem)...)
		if err = errors.Join(err, removeErr); found && removeErr == nil {
			removed = append(removed, kept)
		}
	}
	return removed, err
}

// describe returns the entry with this stem and its header. Without a header, which is then nil, it is damaged.
func (c *Cache) describe(stem string) (Kept, *header) {
	name := stem + entrySuffix
	kept := Kept{Path: filepath.Join(c.Dir, name), Stale: errDamaged}
	for _, file := range filesOf(stem) {
		if info, err := os.Stat(filepath.Join(c.Dir, file)); err == nil {
			kept.Bytes += info.Size()
		}
	}
	var h header
	if !c.readJSON(name, &h) || fileOf(h.Path, entrySuffix) != name {
		return kept, nil
	}
	kept.Path, kept.Current = h.Path, h.Path == c.Current().Path
	return kept, &h
}
