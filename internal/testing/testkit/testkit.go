// Package testkit gives tests the real samples, and made-up clusters as archives and indexes.
package testkit

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/s2"
	"github.com/mikelolasagasti/xz"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/demo"
)

// Samples are the names of the whole must-gathers.
var Samples = []string{"aws-4.8", "metal-4.9"}

// Dumps gives, for each set of loose upgrade dumps, the --now that it needs, or "".
var Dumps = map[string]string{
	"4.14-degraded": "2023-11-03T17:27:05Z", "4.16-drain-blocked": "", "4.15-mco-unavailable": "2023-11-24T15:48:23Z",
	"4.14-three-pools": "", "4.16-compact": "", "4.15-early": "2023-11-21T15:04:15Z", "4.14-idle": "2023-11-02T13:11:40Z",
}

// projectRoot is found when the tests start, as some of them change the working directory.
var projectRoot = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// InProject returns a path from the project's root.
func InProject(name string) string { return filepath.Join(projectRoot, name) }

// Missing skips the test for want of something, or fails it in CI, where everything is required.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is required in CI", what)
	}
	t.Skipf("skipped: %s is not here", what)
}

// Long skips a test of large input under -short, where the race detector would make it take minutes.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped with -short")
	}
}

// SamplePath returns the path of a real sample, which lies beside the project in ../shared/samples.
func SamplePath(t testing.TB, name string) string {
	t.Helper()
	if strings.HasSuffix(name, ".tar.xz") {
		Long(t)
	}
	path := InProject("../shared/samples/" + name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the sample ../shared/samples/"+name)
	}
	return path
}

// CasePath returns the path of an input in ../shared/cases, such as "links/quota.tar.gz".
func CasePath(t testing.TB, name string) string {
	t.Helper()
	if strings.HasPrefix(name, "field/") {
		Long(t)
	}
	path := InProject("../shared/cases/" + name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the case ../shared/cases/"+name)
	}
	return path
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal reports any difference between got and want.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", what, diff)
	}
}

// repacked holds each sample's tar as S2, which is far faster to decode than xz, and far smaller to keep than the files.
var repacked sync.Map

func sampleTar(t testing.TB, name string) io.Reader {
	t.Helper()
	packed, ok := repacked.Load(name)
	if !ok {
		f, err := os.Open(SamplePath(t, name+".tar.xz"))
		Must(t, err)
		defer f.Close()
		plain, err := xz.NewReader(bufio.NewReader(f), 0)
		Must(t, err)
		var out bytes.Buffer
		w := s2.NewWriter(&out)
		_, err = io.Copy(w, plain)
		Must(t, errors.Join(err, w.Close()))
		packed = out.Bytes()
		repacked.Store(name, packed)
	}
	return s2.NewReader(bytes.NewReader(packed.([]byte)))
}

// SampleFiles unpacks a whole sample without the archive package, so that tests can check against it.
// Each call makes a new copy, of about 100 MB.
func SampleFiles(t testing.TB, name string) demo.Files {
	t.Helper()
	files := demo.Files{}
	for tr := tar.NewReader(sampleTar(t, name)); ; {
		h, err := tr.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		Must(t, err)
		if h.Typeflag == tar.TypeReg {
			content := make([]byte, h.Size)
			_, err = io.ReadFull(tr, content)
			Must(t, err)
			files[path.Clean(h.Name)] = content
		}
	}
}

// Tar packs files as a plain tar.
func Tar(t testing.TB, files demo.Files) []byte {
	t.Helper()
	size := 0
	for _, content := range files {
		size += len(content) + 2048 // with its headers and padding
	}
	out := bytes.NewBuffer(make([]byte, 0, size))
	Must(t, files.WriteTar(out))
	return out.Bytes()
}

// File writes content to a new temporary file.
func File(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, content, 0o600))
	return path
}

// Folder writes files to a new temporary folder.
func Folder(t testing.TB, files demo.Files) string {
	t.Helper()
	dir := t.TempDir()
	Must(t, files.WriteFolder(dir))
	return dir
}

// Open indexes paths until the test ends.
func Open(t testing.TB, opts index.Options, paths ...string) *index.Index {
	t.Helper()
	ix, err := index.Open(t.Context(), paths, opts)
	Must(t, err)
	t.Cleanup(ix.Close)
	return ix
}

// Index indexes files until the test ends.
func Index(t testing.TB, files demo.Files) *index.Index {
	t.Helper()
	// A pipe spares a second copy of the files.
	r, w := io.Pipe()
	defer r.Close()
	go func() {
		buffered := bufio.NewWriterSize(w, 64<<10)
		w.CloseWithError(errors.Join(files.WriteTar(buffered), buffered.Flush()))
	}()
	return Open(t, index.Options{Read: archive.Options{Stdin: r}}, "-")
}

// Dump indexes one set of upgrade dumps.
func Dump(t testing.TB, name string) *index.Index {
	t.Helper()
	return Open(t, index.Options{Now: index.ParseTime(Dumps[name])}, SamplePath(t, "upgrades/"+name))
}

// Scenario builds a made-up cluster with the named fault.
func Scenario(t testing.TB, name string, seed uint64) *demo.Cluster {
	t.Helper()
	s, ok := demo.Find(name)
	if !ok {
		t.Fatalf("no scenario %q", name)
	}
	return s.Build(seed)
}

// Filter returns the entries that match a query.
func Filter(t testing.TB, ix *index.Index, query string) []*index.Entry {
	t.Helper()
	q, err := index.ParseQuery(query)
	Must(t, err)
	entries, err := ix.Filter(t.Context(), q)
	Must(t, err)
	return entries
}

// Golden compares got with a file of the project. With UPDATE=1 it writes the file instead.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	path := InProject(name)
	if os.Getenv("UPDATE") != "" {
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	Must(t, err)
	Equal(t, name+" is out of date; UPDATE=1 go test rewrites it", got, string(want))
}

// SeedProperties makes rapid's property tests repeatable, unless a seed was asked for.
func SeedProperties(t testing.TB) {
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		Must(t, errors.Join(seed.Value.Set("1"), flag.Set("rapid.nofailfile", "true")))
	}
}
