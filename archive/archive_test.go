package archive_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"inquest/archive"
	"inquest/internal/base/blocks"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func read(t *testing.T, content []byte, opts archive.Options) (*archive.Archive, error) {
	t.Helper()
	opts.Stdin = bytes.NewReader(content)
	a, err := archive.Read(t.Context(), "-", opts)
	if err == nil {
		t.Cleanup(a.Close)
	}
	return a, err
}

func contents(t *testing.T, a *archive.Archive) demo.Files {
	t.Helper()
	files := demo.Files{}
	for _, f := range a.Files {
		content, err := io.ReadAll(f.Open())
		Must(t, err)
		files[f.Path] = content
	}
	return files
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that says %q", err, text)
	}
}

func TestAnyPartOfAFileCanBeReadAgain(t *testing.T) {
	SeedProperties(t)
	rapid.Check(t, func(r *rapid.T) {
		var content []byte
		for _, length := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 90, 40_000, 65_535, 200_000, blocks.MaxLine + 5}), 1, 6).Draw(r, "lines") {
			content = append(append(content, bytes.Repeat([]byte{byte('a' + len(content)%23)}, length)...), '\n')
		}
		a, err := read(t, Tar(t, demo.Files{"f": content}), archive.Options{Memory: rapid.SampledFrom([]int64{1, 0}).Draw(r, "memory")})
		Must(t, err)
		defer a.Close()
		f := a.Files[0]
		from := rapid.IntRange(0, len(content)).Draw(r, "from")
		got := make([]byte, rapid.IntRange(0, len(content)-from).Draw(r, "length"))
		if _, err := f.ReadAt(got, int64(from)); err != nil || !bytes.Equal(got, content[from:from+len(got)]) {
			r.Fatalf("ReadAt gave other bytes, or %v", err)
		}
		line := rapid.IntRange(1, f.Lines).Draw(r, "line")
		block, err := f.ReadBlock(f.BlockOfLine(line), nil)
		Must(t, err)
		start := bytes.Split(block.Data, []byte("\n"))[line-block.Line]
		if want := bytes.Split(content, []byte("\n"))[line-1]; !bytes.HasPrefix(want, start) || len(start) < min(len(want), blocks.MaxLine) {
			r.Fatalf("line %d does not start in its block", line)
		}
	})
}

func TestLimits(t *testing.T) {
	Long(t)
	small := Tar(t, demo.Files{"a.log": bytes.Repeat([]byte("line\n"), 1000)})
	_, err := read(t, small, archive.Options{MaxSize: 1000})
	wantError(t, err, "--max-size")

	bomb := Gzip(t, bytes.Repeat(Gzip(t, make([]byte, 16<<20)), 200))
	if _, err = read(t, bomb, archive.Options{Memory: 1 << 20}); !errors.Is(err, archive.ErrLimit) {
		t.Errorf("a bomb gave %v", err)
	}
	wantError(t, err, "1000:1")

	nested := small
	for range 4 {
		nested = Tar(t, demo.Files{"inner.tar": nested, "kept.log": []byte("x\n")})
	}
	a, err := read(t, nested, archive.Options{})
	Must(t, err)
	Equal(t, "files", len(a.Files), 4)
	Equal(t, "problems", a.Problems, []archive.Problem{{
		File: "inner.tar!/inner.tar!/inner.tar!/inner.tar", Damage: true, Message: "skipped: archives are nested more than 3 deep",
	}})
}

func TestTooManyFiles(t *testing.T) {
	Equal(t, "the limit", archive.LowerMaxFiles(t, 1000), 2_000_000)
	one := Tar(t, demo.Files{"a": nil})
	header, end := one[:512], one[512:]
	unwanted := archive.Options{Hooks: blocks.Hooks{Want: func(string) bool { return false }}}
	_, err := read(t, slices.Concat(bytes.Repeat(header, 999), end), unwanted)
	Must(t, err)
	_, err = read(t, slices.Concat(bytes.Repeat(header, 1001), end), unwanted)
	wantError(t, err, "1000 files")
}

func TestImpostorsAreNamed(t *testing.T) {
	for says, content := range map[string][]byte{
		"HTML page":          []byte("\n<!DOCTYPE html><html><title>Log in</title></html>"),
		"password-protected": Zip(t, demo.Files{"a.yaml": []byte("kind: x")}, 1),
		"7-Zip":              []byte("7z\xbc\xaf\x27\x1c\x00\x04"),
		"cut short":          Gzip(t, make([]byte, 9000))[:11],
	} {
		_, err := read(t, content, archive.Options{})
		wantError(t, err, says)
	}
}

func TestCutZipGivesItsFirstFiles(t *testing.T) {
	files := demo.Files{}
	for i := range 20 {
		files[fmt.Sprintf("%02d.log", i)] = fmt.Appendf(nil, "content of file %d\n", i)
	}
	whole := Zip(t, files, 0)
	a, err := read(t, whole[:len(whole)/3], archive.Options{})
	Must(t, err)
	Equal(t, "an early file", contents(t, a)["07.log"], files["07.log"])
	Equal(t, "damage", a.Problems[len(a.Problems)-1].Damage, true)
}

func TestTarSurvivesABadHeaderAndFindsAnAppendedOne(t *testing.T) {
	first := Tar(t, demo.Files{"a": []byte("1"), "b": []byte("2"), "c": []byte("3")})
	first[1024+5] ^= 0xff
	a, err := read(t, append(first, Tar(t, demo.Files{"d": []byte("4")})...), archive.Options{})
	Must(t, err)
	Equal(t, "files", contents(t, a), demo.Files{"a": []byte("1"), "c": []byte("3"), "d": []byte("4")})
	Equal(t, "problems", a.Problems, []archive.Problem{{File: "stdin", Damage: true, Message: "a file header is corrupt after a; that file is lost"}})
}

func TestLinksAndPathsStayInside(t *testing.T) {
	var out bytes.Buffer
	tw := tar.NewWriter(&out)
	Must(t, tw.WriteHeader(&tar.Header{Name: "../../escape", Size: 2}))
	_, err := tw.Write([]byte("x\n"))
	Must(t, errors.Join(err, tw.WriteHeader(&tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../../escape"}),
		tw.WriteHeader(&tar.Header{Name: "soft", Typeflag: tar.TypeSymlink, Linkname: "/nowhere"}), tw.Close()))
	a, err := read(t, out.Bytes(), archive.Options{})
	Must(t, err)
	Equal(t, "files", contents(t, a), demo.Files{"escape": []byte("x\n"), "hard": []byte("x\n")})
	Equal(t, "problems", len(a.Problems), 0)

	Equal(t, "a link was skipped", archive.SkippedLinks(a), false)

	a, err = read(t, out.Bytes(), archive.Options{Hooks: blocks.Hooks{Want: func(path string) bool { return path != "escape" }}})
	Must(t, err)
	Equal(t, "a link to what is not wanted was skipped, as damage", archive.SkippedLinks(a) && a.Problems[0].Damage, true)
}

func TestSpillLeavesNoFileAndNamesABadFolder(t *testing.T) {
	content, dir := Tar(t, demo.Files{"a.log": []byte("line\n")}), t.TempDir()
	t.Setenv("TMPDIR", dir)
	a, err := read(t, content, archive.Options{Memory: 1})
	Must(t, err)
	left, err := os.ReadDir(dir)
	Must(t, err)
	Equal(t, "files in the temporary folder while the archive is open", len(left), 0)
	a.Close()
	_, err = io.ReadAll(a.Files[0].Open())
	wantError(t, err, "closed")

	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	_, err = read(t, content, archive.Options{Memory: 1})
	wantError(t, err, "cannot write to the temporary folder "+filepath.Join(dir, "missing"))
}
