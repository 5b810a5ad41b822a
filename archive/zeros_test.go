package archive_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func padded(tar []byte, record int) []byte {
	return slices.Concat(tar, make([]byte, (record-len(tar)%record)%record))
}

func TestAZeroFilledTarIsDamage(t *testing.T) {
	for name, whole := range map[string][]byte{"unpadded": Tar(t, noisyFiles()), "padded": padded(Tar(t, noisyFiles()), 10240)} {
		header := func(i int) int { return bytes.Index(whole, fmt.Appendf(nil, "%02d.log", i)) }
		for where, hole := range map[string][2]int{
			"from a header on":    {header(10), len(whole)},
			"from within a file":  {header(10) + 700, len(whole)},
			"in the last file":    {header(29) + 700, len(whole)},
			"between two headers": {header(10), header(20)},
			"within one file":     {header(10) + 700, header(10) + 2000},
		} {
			t.Run(name+" "+where, func(t *testing.T) {
				part := bytes.Clone(whole)
				clear(part[hole[0]:hole[1]])
				a := readPath(t, File(t, "a.tar", part))
				wantDamage(t, a, "unfinished download")
				Equal(t, "an earlier file is kept", a.File("09.log") != nil, true)
				wantDamage(t, readPath(t, File(t, "a.tar.gz", Gzip(t, part))), "unfinished download")
			})
		}
	}
}

func TestPaddingIsNoDamage(t *testing.T) {
	files := noisyFiles()
	files["z.db"] = slices.Concat([]byte("\x01\x02\n"), make([]byte, 50_000))
	for _, record := range []int{512, 5120, 10240, 32 << 10, 126 * 512, 1 << 20} {
		tar := padded(Tar(t, files), record)
		for name, content := range map[string][]byte{"plain": tar, "gzip": Gzip(t, tar), "joined": slices.Concat(tar, tar)} {
			Equal(t, fmt.Sprint("problems, ", name, " in records of ", record), len(readPath(t, File(t, "a", content)).Problems), 0)
		}
	}
}

func TestZerosInTextAreDamage(t *testing.T) {
	zeros := string(make([]byte, 4096))
	for name, line := range map[string]int{"tail.txt": 3, "hole.txt": 2, "nothing.yaml": 1} {
		content := map[string]string{"tail.txt": "a\nb\n" + zeros, "hole.txt": "a\n" + zeros + "b\n", "nothing.yaml": zeros}[name]
		a := readPath(t, Folder(t, demo.Files{name: []byte(content)}))
		wantDamage(t, a, "unfinished download")
		Equal(t, "line in "+name, a.Problems[0].Line, line)
	}
}
