package yamlscan_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"inquest/index/internal/yamlscan"
	. "inquest/internal/testing/testkit"
)

// The reference reads each file whole, so this checks the splitting into items as well.
func TestScannerAgreesOnEverySampleFile(t *testing.T) {
	files := map[string][]byte{}
	for _, sample := range Samples {
		for path, content := range SampleFiles(t, sample) {
			files[path] = content
		}
	}
	dumps, err := filepath.Glob(SamplePath(t, "upgrades") + "/*/*.yaml")
	Must(t, err)
	for _, path := range dumps {
		files[path], err = os.ReadFile(path)
		Must(t, err)
	}
	var scanned, total int
	for path, content := range files {
		if !strings.HasSuffix(path, ".yaml") || len(content) == 0 {
			continue
		}
		whole, bad := yamlscan.Reference(string(content), 1)
		if bad != nil {
			t.Fatalf("%s: %v", path, bad)
		}
		items := whole.Each("items")
		Must(t, yamlscan.Split(bytes.NewReader(content), func(p yamlscan.Piece) {
			got, bad := p.Parse(nil)
			want := whole
			switch {
			case bad != nil || p.Err != nil:
				t.Fatalf("%s: %v %v", path, bad, p.Err)
			case p.List:
				got, want = got.Get("kind"), whole.Get("kind")
				Equal(t, path, got.Text(), want.Text())
				return
			case p.Item:
				want, items = items[0], items[1:]
			}
			if d := yamlscan.Difference(got, want); d != "" {
				t.Errorf("%s: %s", path, d)
			}
			if n, _ := yamlscan.Scan(p.Text, 1, nil); n != nil {
				scanned += len(p.Text)
			}
			total += len(p.Text)
		}))
		Equal(t, path+": items left over", len(items), 0)
	}
	t.Logf("the scanner read %d of %d bytes itself", scanned, total)
	if scanned < total/100*95 {
		t.Error("too much went to yaml.v3")
	}
}
