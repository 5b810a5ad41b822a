//go:build unix

package archive_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"inquest/archive"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestFolderLinksAndPipesAreNotOpened(t *testing.T) {
	files := demo.Files{"a.log": []byte("x\n")}
	dir, outside := Folder(t, files), File(t, "outside.log", []byte("y\n"))
	Must(t, errors.Join(os.Symlink(outside, filepath.Join(dir, "out.log")), os.Symlink("nowhere", filepath.Join(dir, "dangling")),
		os.Symlink(".", filepath.Join(dir, "loop")), syscall.Mkfifo(filepath.Join(dir, "pipe.log"), 0o600)))
	a, err := archive.Read(t.Context(), dir, archive.Options{})
	Must(t, err)
	defer a.Close()
	Equal(t, "files", contents(t, a), files)
	Equal(t, "problems", a.Problems, []archive.Problem{
		{File: "out.log", Message: "a link out of the folder, not followed"},
		{File: "pipe.log", Message: "a pipe, socket or device, not opened"},
	})
}

func TestAWorkingFolderReachedThroughALink(t *testing.T) {
	dir := Folder(t, demo.Files{"here/a.log": []byte("a\n"), "beside/b.log": []byte("b\n")})
	link := filepath.Join(t.TempDir(), "link")
	Must(t, os.Symlink(filepath.Join(dir, "here"), link))
	t.Chdir(link)
	Equal(t, ".", contents(t, readPath(t, ".")), demo.Files{"a.log": []byte("a\n")})
	Equal(t, "../beside", contents(t, readPath(t, "../beside")), demo.Files{"b.log": []byte("b\n")})
}
