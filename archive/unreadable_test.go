package archive_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"inquest/archive"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func readPath(t *testing.T, path string) *archive.Archive {
	t.Helper()
	a, err := archive.Read(t.Context(), path, archive.Options{})
	Must(t, err)
	t.Cleanup(a.Close)
	return a
}

func wantDamage(t *testing.T, a *archive.Archive, text string) {
	t.Helper()
	if !slices.ContainsFunc(a.Problems, func(p archive.Problem) bool { return p.Damage && strings.Contains(p.Message, text) }) {
		t.Errorf("got problems %v, want damage that says %q", a.Problems, text)
	}
}

// The counts are those of xz -dc | tar t.
func TestXZGivesWhatTheToolGives(t *testing.T) {
	cut := readPath(t, CasePath(t, "input/cut.tar.xz"))
	Equal(t, "files before the cut", len(cut.Files), 185)
	wantDamage(t, cut, "cut short")

	filtered := readPath(t, CasePath(t, "input/bcj.tar.xz"))
	Equal(t, "files behind a filter", len(filtered.Files), 20)
	Equal(t, "problems", len(filtered.Problems), 0)
}

func noisyFiles() demo.Files {
	files, random := demo.Files{}, rand.New(rand.NewPCG(1, 1))
	for i := range 30 {
		name := fmt.Sprintf("%02d.log", i)
		for range 200 {
			files[name] = fmt.Appendf(files[name], "%x\n", random.Uint64())
		}
	}
	return files
}

func TestPartsOfASplitArchiveAreNamed(t *testing.T) {
	tarball, zipped := Gzip(t, Tar(t, noisyFiles())), Zip(t, noisyFiles(), 0)
	for _, c := range []struct {
		first, second string
		whole         []byte
		advice        string
	}{
		{"mg.tar.gz.aa", "mg.tar.gz.ab", tarball, "cat mg.tar.gz?* > mg.tar.gz"},
		{"mg.tar.gzaa", "mg.tar.gzab", tarball, "cat mg.tar.gz?* > mg.tar.gz"},
		{"mg.tgz.part1", "mg.tgz.part2", tarball, "cat mg.tgz?* > mg.tgz"},
		{"mg.tar.gz_part-00", "mg.tar.gz_part-01", tarball, "cat mg.tar.gz?* > mg.tar.gz"},
		{"mg.zip.001", "mg.zip.002", zipped, "cat mg.zip?* > mg.zip"},
		{"xaa", "xab", tarball, "cat x?? > whole"},
	} {
		half := len(c.whole) / 2
		first := readPath(t, File(t, c.first, c.whole[:half]))
		wantDamage(t, first, c.advice)
		Equal(t, "an early file of "+c.first, contents(t, first)["03.log"], noisyFiles()["03.log"])

		_, err := archive.Read(t.Context(), File(t, c.second, c.whole[half:]), archive.Options{})
		wantError(t, err, c.advice)
		Equal(t, "problems of a whole archive named "+c.first, len(readPath(t, File(t, c.first, c.whole)).Problems), 0)
	}
	for _, name := range []string{"mg.tar.gz", "mg.tar.xz", "mg.tar.bz2", "mg.tar.gz.1", "mg-01.tgz"} {
		for _, p := range readPath(t, File(t, name, tarball[:len(tarball)/2])).Problems {
			if strings.Contains(p.Message, "split") {
				t.Errorf("%s is only cut, but: %s", name, p.Message)
			}
		}
	}
}

func TestPartsOfASplitZipAreNamed(t *testing.T) {
	whole := Zip(t, noisyFiles(), 0)
	last := bytes.Clone(whole[len(whole)/2:])
	last[len(last)-18] = 2 // the number of this part, in the end record
	for name, content := range map[string][]byte{
		"first":  append([]byte("PK\x07\x08"), whole[:9000]...),
		"mg.z02": whole[9000:18000],
		"mg.zip": last,
	} {
		_, err := archive.Read(t.Context(), File(t, name, content), archive.Options{})
		wantError(t, err, "zip -s 0")
	}
}

func TestLZ4IsNamedWhereverItLies(t *testing.T) {
	frame := []byte("\x04\x22\x4d\x18\x64\x40\xa7\x00\x00\x00\x00")
	_, err := read(t, frame, archive.Options{})
	wantError(t, err, "lz4 -d")
	wantDamage(t, readPath(t, Folder(t, demo.Files{"kubelet.log.lz4": frame, "a.log": []byte("x\n")})), "lz4 -d")
}

func TestDeflate64IsNamedOnceAndTheRestIsRead(t *testing.T) {
	var out bytes.Buffer
	zw := zip.NewWriter(&out)
	for name, method := range map[string]uint16{"large.log": 9, "larger.log": 9, "small.log": zip.Deflate} {
		create := zw.CreateHeader
		if method != zip.Deflate {
			create = zw.CreateRaw
		}
		w, err := create(&zip.FileHeader{Name: name, Method: method})
		Must(t, err)
		_, err = w.Write([]byte("x\n"))
		Must(t, err)
	}
	Must(t, zw.Close())
	a, err := read(t, out.Bytes(), archive.Options{})
	Must(t, err)
	Equal(t, "files", contents(t, a), demo.Files{"small.log": []byte("x\n")})
	Equal(t, "problems", len(a.Problems), 1)
	wantDamage(t, a, "2 of its files with Deflate64")
}
