package cache

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"syscall"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/scanplan"
)

// An entry's file is a header in JSON, what index.Open saved, and a checksum of both. Commands go by the
// checksums of the parts that they read. The last one tells Keep whether an entry is worth keeping.
type header struct {
	Path        string `json:"path"`
	Fingerprint string `json:"fingerprint"`
	Build       string `json:"build"`
}

// The reasons for which an entry is not used.
var (
	errDamaged    = errors.New("the cache is damaged")
	errChanged    = errors.New("the archive has changed")
	errGone       = errors.New("the archive is gone")
	errOtherBuild = errors.New("another version of inquest wrote it")
)

// headerFor returns the header that an entry of path would get now.
func headerFor(path string) (header, error) {
	fingerprint, err := Fingerprint(path)
	if err != nil {
		return header{}, err
	}
	build, err := Build()
	return header{Path: Resolve(path), Fingerprint: fingerprint, Build: build}, err
}

func (h header) stillHolds() error {
	if err := h.archiveHolds(); err != nil {
		return err
	}
	build, err := Build()
	if err == nil && build != h.Build {
		return errOtherBuild
	}
	return err
}

func (h header) archiveHolds() error {
	now, err := Fingerprint(h.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return errGone
	case errors.Is(err, ErrNotRepeatable), err == nil && now != h.Fingerprint:
		return errChanged
	}
	return err
}

// Keep reads the archive at path into its entry, unless that is whole and up to date.
// If it fails, the cache is as it was.
func (c *Cache) Keep(ctx context.Context, path string, opts index.Options) error {
	h, err := headerFor(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return &archive.InputError{Path: path, Err: err}
	}
	c.removeDrafts()
	if c.check(path, (*entry).checkSum) == nil {
		return nil
	}
	err = c.write(fileOf(path, entrySuffix), func(file io.Writer) error {
		sum := crc32.NewIEEE()
		w := io.MultiWriter(file, sum)
		line, err := json.Marshal(h)
		if err != nil {
			return err
		}
		if _, err := w.Write(line); err != nil {
			return err
		}
		opts.SaveTo = w
		if _, err := index.Open(ctx, []string{path}, opts); err != nil {
			return err
		}
		if now, err := Fingerprint(path); err != nil || now != h.Fingerprint {
			return &archive.InputError{Path: path, Err: errors.New("changed while it was read; try again once it is complete")}
		}
		return binary.Write(file, binary.BigEndian, sum.Sum32())
	})
	if input, ok := errors.AsType[*archive.InputError](err); ok { // no fault of the file that was being written
		return input
	}
	return err
}

// Find returns the entry of the archive at path, or nil where there is none that can be used. It is a scanplan.Plan.Cache.
func (c *Cache) Find(path string) scanplan.Kept {
	e, err := c.openEntry(path)
	if err == nil {
		return e
	}
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errGone) {
		c.passOver(path, err)
	}
	return nil
}

type entry struct {
	*io.SectionReader // what index.Open saved
	file              *os.File
	size              int64
	header            header
	named             string // the archive, as the user named it
	cache             *Cache
}

func (c *Cache) openEntry(path string) (*entry, error) {
	if path == "-" {
		return nil, fs.ErrNotExist
	}
	f, err := c.open(fileOf(path, entrySuffix))
	if err != nil {
		return nil, fs.ErrNotExist // or the folder is another user's: either way there is nothing to tell
	}
	e := &entry{file: f, named: path, cache: c}
	if err := e.readHeader(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return e, nil
}

func (e *entry) readHeader() error {
	decoder := json.NewDecoder(e.file)
	info, err := e.file.Stat()
	if err != nil || decoder.Decode(&e.header) != nil || fileOf(e.header.Path, "") != fileOf(e.named, "") {
		return errDamaged
	}
	start := decoder.InputOffset()
	e.size = info.Size()
	e.SectionReader = io.NewSectionReader(e.file, start, max(e.size-start-crc32.Size, 0))
	return e.header.stillHolds()
}

func (e *entry) Close() error { return e.file.Close() }

func (e *entry) Damaged() error {
	e.cache.passOver(e.named, errDamaged)
	return e.header.stillHolds()
}

// check says why the entry of the archive at path cannot be opened, or which of checks it fails first.
func (c *Cache) check(path string, checks ...func(*entry) error) error {
	e, err := c.openEntry(path)
	if err != nil {
		return err
	}
	defer e.Close()
	for _, check := range checks {
		if err := check(e); err != nil {
			return err
		}
	}
	return nil
}

// checkSum reads all of the entry.
func (e *entry) checkSum() error {
	whole, sum := io.NewSectionReader(e.file, 0, e.size), crc32.NewIEEE()
	var want uint32
	if _, err := io.CopyN(sum, whole, e.size-crc32.Size); err != nil {
		return errDamaged
	}
	if binary.Read(whole, binary.BigEndian, &want) != nil || want != sum.Sum32() {
		return errDamaged
	}
	return nil
}
