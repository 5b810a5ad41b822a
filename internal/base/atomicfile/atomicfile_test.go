//go:build unix

package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"inquest/internal/base/atomicfile"
	. "inquest/internal/testing/testkit"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func content(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}

func TestModes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	const absent = 0
	for _, c := range []struct {
		name         string
		write        func(string, func(io.Writer) error) error
		before, want fs.FileMode
	}{
		{name: "a new file follows the umask", write: atomicfile.Write, before: absent, want: 0o644},
		{name: "a private file stays so", write: atomicfile.Write, before: 0o600, want: 0o600},
		{name: "a shared file stays so", write: atomicfile.Write, before: 0o664, want: 0o664},
		{name: "new and private", write: atomicfile.WritePrivate, before: absent, want: 0o600},
		{name: "private over a shared file", write: atomicfile.WritePrivate, before: 0o664, want: 0o600},
	} {
		path := filepath.Join(t.TempDir(), "out")
		if c.before != absent {
			Must(t, os.WriteFile(path, []byte("older and longer"), c.before))
			Must(t, os.Chmod(path, c.before))
		}
		Must(t, c.write(path, text("new")))
		info, err := os.Stat(path)
		Must(t, err)
		Equal(t, c.name, info.Mode().Perm(), c.want)
		Equal(t, "content", content(t, path), "new")
	}
}

func TestFailureChangesNothing(t *testing.T) {
	path := File(t, "out", []byte("old"))
	err := atomicfile.Write(path, func(w io.Writer) error {
		Must(t, text(strings.Repeat("x", 1<<20))(w))
		Equal(t, "content while writing", content(t, path), "old")
		return syscall.ENOSPC
	})
	Equal(t, "the cause is kept", errors.Is(err, syscall.ENOSPC), true)
	Equal(t, "content", content(t, path), "old")
	files, err := os.ReadDir(filepath.Dir(path))
	Must(t, err)
	Equal(t, "files in the folder", len(files), 1)
}

func TestErrorNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out")
	Equal(t, "error", atomicfile.Write(path, text("")).Error(), "cannot write "+path+": no such file or directory")
}

func TestLinkIsFollowed(t *testing.T) {
	target, link := File(t, "target", []byte("old")), filepath.Join(t.TempDir(), "link")
	Must(t, os.Symlink(target, link))
	Must(t, atomicfile.Write(link, text("new")))
	Equal(t, "the target", content(t, target), "new")
}

func TestPipeIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	Must(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	Must(t, err)
	defer reader.Close()
	Must(t, atomicfile.Write(path, text("through")))
	got, err := io.ReadAll(reader)
	Must(t, err)
	Equal(t, "what the reader got", string(got), "through")
}
