package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// ErrNotRepeatable is the error for input that cannot be looked at twice.
var ErrNotRepeatable = errors.New("is a pipe or device, and cannot be read again; save it as a file first")

// Fingerprint returns a text that changes whenever the file or folder at path does, without reading all of it.
// It covers the name, size and time of every file and, where the system has them, its inode and the time of that
// inode's last change, which no copy and no touch can set. Of a single file it also covers both ends.
func Fingerprint(path string) (string, error) {
	if path == "-" {
		return "", ErrNotRepeatable
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	switch {
	case info.IsDir():
		err = describeFolder(sum, path)
	case info.Mode().IsRegular():
		describeFile(sum, "", info)
		err = copyEnds(sum, path)
	default:
		err = ErrNotRepeatable
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

func describeFile(w io.Writer, name string, info fs.FileInfo) {
	fmt.Fprintf(w, "%q %d %d %d %s\n", name, info.Mode(), info.Size(), info.ModTime().UnixNano(), inodeOf(info))
}

func describeFolder(w io.Writer, root string) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	return filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		switch name := path[len(root):]; {
		case err != nil && path == root:
			return err
		case err != nil: // reading lists it as damage, and goes on
			fmt.Fprintf(w, "%q cannot be listed\n", name)
		case !info.IsDir():
			describeFile(w, name, info)
		}
		return nil
	})
}

// copyEnds writes the first and the last bytes of a file. There compressed formats keep their
// checksums, and Go keeps the id of a build.
func copyEnds(w io.Writer, path string) error {
	const end = 64 << 10
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, io.MultiReader(io.NewSectionReader(f, 0, end), io.NewSectionReader(f, max(size-end, end), end)))
	return err
}

// Build identifies the running program. Its version would not do: that is the same for every build between two
// commits. Copies of one program have the same Build.
var Build = sync.OnceValues(func() (string, error) {
	path := "/proc/self/exe" // still this program after an upgrade has replaced its file
	if _, err := os.Stat(path); err != nil {
		if path, err = os.Executable(); err != nil {
			return "", err
		}
	}
	sum := sha256.New()
	err := copyEnds(sum, path)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
})
