package archive_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"inquest/archive"
	"inquest/internal/base/blocks"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

type savedBytes struct {
	*bytes.Reader
	damaged error // what Damaged answers
	told    int
}

func (*savedBytes) Close() error { return nil }

func (s *savedBytes) Damaged() error {
	s.told++
	return s.damaged
}

func save(t *testing.T, path string, opts archive.Options) []byte {
	t.Helper()
	a, err := archive.Read(t.Context(), path, opts)
	Must(t, err)
	defer a.Close()
	var out bytes.Buffer
	Must(t, blocks.Save(a, &out, func(f *archive.File) ([]byte, error) { return []byte("of " + f.Path), nil }))
	return out.Bytes()
}

func restore(t *testing.T, saved *savedBytes, path string, opts archive.Options) (*archive.Archive, error) {
	t.Helper()
	var attached sync.Map
	a, err := blocks.Restore(t.Context(), saved, path, blocks.Restoring{
		Want: opts.Want, MaxSize: cmp.Or(opts.MaxSize, archive.DefaultMaxSize),
		Attached: func(f *archive.File, data []byte) error {
			attached.Store(f, string(data))
			return nil
		},
		ReadOriginal: func() (*archive.Archive, error) { return archive.Read(t.Context(), path, archive.Options{}) },
	})
	if err != nil {
		return nil, err
	}
	t.Cleanup(a.Close)
	for _, f := range a.Files {
		got, _ := attached.Load(f)
		Equal(t, "attachment", got, any("of "+f.Path))
	}
	return a, nil
}

func TestRestoreGivesWhatReadGives(t *testing.T) {
	files := noisyFiles()
	files["long.log"] = bytes.Repeat([]byte("a line of a long log\n"), 20_000)
	files["cut.log.gz"] = Gzip(t, files["long.log"])[:500]
	whole := Gzip(t, Tar(t, files))
	for _, path := range []string{
		File(t, "a.tar.gz", whole), File(t, "cut.tar.gz", whole[:len(whole)/2]), File(t, "a.tar", Tar(t, files)), Folder(t, files),
	} {
		saved := save(t, path, archive.Options{Memory: 30_000})
		for _, want := range []func(string) bool{nil, func(path string) bool { return strings.HasPrefix(path, "0") }} {
			read, err := archive.Read(t.Context(), path, archive.Options{Hooks: blocks.Hooks{Want: want}})
			Must(t, err)
			restored, err := restore(t, &savedBytes{Reader: bytes.NewReader(saved)}, path, archive.Options{Hooks: blocks.Hooks{Want: want}})
			Must(t, err)
			Equal(t, "contents", contents(t, restored), contents(t, read))
			Equal(t, "problems", restored.Problems, read.Problems)
			Equal(t, "bytes", restored.Bytes, read.Bytes)
			Equal(t, "time", restored.Files[0].ModTime, read.Files[0].ModTime)
			read.Close()
		}
		_, err := restore(t, &savedBytes{Reader: bytes.NewReader(saved)}, path, archive.Options{MaxSize: 1000})
		Equal(t, "refused", fmt.Sprint(err), "it is past the size limit")
	}
}

func TestNoChangedByteOfASavedArchiveIsBelieved(t *testing.T) {
	files := demo.Files{"a.log": []byte("first\n"), "b.log": []byte("second\n")}
	path := File(t, "a.tar.gz", Gzip(t, Tar(t, files)))
	good, inBlock := save(t, path, archive.Options{}), 0
	for i := range good {
		if _, err := restore(t, &savedBytes{Reader: bytes.NewReader(good[:i])}, path, archive.Options{}); err == nil {
			t.Errorf("cut at %d, and restored", i)
		}
		bad := bytes.Clone(good)
		bad[i] ^= 1
		saved := &savedBytes{Reader: bytes.NewReader(bad)}
		if a, err := restore(t, saved, path, archive.Options{}); err == nil {
			Equal(t, "contents", contents(t, a), files)
			Equal(t, "calls of Damaged", saved.told, 1)
			inBlock = i
		}
	}

	good[inBlock] ^= 1
	changed := errors.New("the original has changed too")
	a, err := restore(t, &savedBytes{Reader: bytes.NewReader(good), damaged: changed}, path, archive.Options{})
	Must(t, err)
	_, err = io.ReadAll(io.MultiReader(a.Files[0].Open(), a.Files[1].Open()))
	wantError(t, err, changed.Error())
}
