package images

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A layer is a set of files. Its sources are relative to the root that unpack fills.
type layer struct {
	copies       map[string]string // files and trees, each with its source, or "" for the same path
	linked       []string          // patterns for the sources whose shared libraries are added
	folders      []string          // anyone may write to these
	texts, links map[string]string
}

func (l layer) pack(ctx context.Context, root string) ([]byte, error) {
	files, err := l.libraries(ctx, root)
	if err != nil {
		return nil, err
	}
	for name, source := range l.copies {
		top := filepath.Join(root, cmp.Or(source, name))
		err = errors.Join(err, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files[name+strings.TrimPrefix(path, top)] = path
			}
			return err
		}))
	}
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, name := range l.folders {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o1777}))
	}
	for name, source := range files {
		content, failure := os.ReadFile(source)
		err = errors.Join(err, failure, addFile(archive, name, 0o755, content))
	}
	for name, text := range l.texts {
		err = errors.Join(err, addFile(archive, name, 0o644, []byte(text)))
	}
	for name, target := range l.links {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}))
	}
	err = errors.Join(err, archive.Close())
	return packed.Bytes(), err
}

var (
	foundLibrary   = regexp.MustCompile(`(/\S+) \(0x`)
	missingLibrary = regexp.MustCompile(`(\S+) => not found`)
)

// libraries maps paths in the image to files in root or, for what root lacks, on the host.
func (l layer) libraries(ctx context.Context, root string) (map[string]string, error) {
	files := map[string]string{}
	for _, pattern := range l.linked {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			return nil, err
		}
		cmd := exec.CommandContext(ctx, "ldd", paths...)
		cmd.Env = []string{"LD_LIBRARY_PATH=" + root + "/usr/lib/x86_64-linux-gnu"}
		output, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("ldd %s: %w", pattern, err)
		}
		if missing := missingLibrary.FindSubmatch(output); missing != nil {
			return nil, fmt.Errorf("needs Debian's package of %s, for %s", missing[1], pattern)
		}
		for _, found := range foundLibrary.FindAllStringSubmatch(string(output), -1) {
			files[strings.TrimPrefix(filepath.Clean(found[1]), root)[1:]] = found[1]
		}
	}
	return files, nil
}

func addFile(archive *tar.Writer, name string, mode int64, content []byte) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := archive.Write(content)
	return err
}
