package yamlscan

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

// Difference says where two trees differ, or "".
func Difference(got, want *Node) string {
	if got.kind != want.kind || got.key != want.key || got.text != want.text || len(got.kids) != len(want.kids) || got.key != "" && got.line != want.line {
		return fmt.Sprintf("got %.200s, want %.200s", got.describe(), want.describe())
	}
	for i := range got.kids {
		if d := Difference(&got.kids[i], &want.kids[i]); d != "" {
			return d
		}
	}
	return ""
}

func (n *Node) describe() string {
	return fmt.Sprintf("line %d key %q kind %d with %d children and text %q", n.line, n.key, n.kind, len(n.kids), n.text)
}

// Reference and Scan are for the tests that need the samples.
var Reference, Scan = reference, scan

// disagreement reports whether the scanner was sure of text and, if so, how it differs from yaml.v3.
func disagreement(text string) (sure bool, difference string) {
	got, _ := scan(text, 1, nil)
	fields := Select("a.b metadata.name kind")
	part, _ := scan(text, 1, fields)
	if (got == nil) != (part == nil) {
		return false, "skipping and building judge it differently"
	} else if got == nil {
		return false, ""
	}
	want, err := reference(text, 1)
	if err != nil {
		return true, "yaml.v3 refuses it: " + err.Error()
	}
	if d := Difference(got, want); d != "" {
		return true, d
	}
	want.prune(fields)
	return true, Difference(part, want)
}

var seeds = []string{
	"a: 1\nb:\n- x\n- k: v\n  l: null\nc: {}\n", "a:\n  b: long text\n    goes on\n\n    here\n", "a: 'it''s\n  folded'\n",
	"a: \"x\\n\\u00e9\\\n  \\ y\"\n", "a: |\n  one\n\n    two\nb: |-\n  three\n", "a: |+\n  kept\n\nb: |2\n    indented\n",
	"- - a\n  - b\n-\n  k: v\n", "'k: x': \"v\"\r\nb: 2\r\n", "# note\na: b # c\n", "a: &x [1]\nb: *x\n", "a: b: c\n", "a:\n\tb: 1\n",
}

func FuzzScanner(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, d := disagreement(text); d != "" {
			t.Errorf("%q: %s", text, d)
		}
		if start := Salvage(text); !strings.HasPrefix(text, start) {
			t.Errorf("salvaged %q from %q", start, text)
		}
		err := Split(strings.NewReader(text), func(p Piece) {
			_, _ = p.Parse(nil)
			if p.Item && !strings.HasPrefix(text[p.Offset:], p.Text) {
				t.Errorf("the item %q is not at %d of %q", p.Text, p.Offset, text)
			}
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func value(depth int) *rapid.Generator[any] {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"word", "a b", " ", "\n", ": ", "#", "'", `"`, `\`, "-", "é", "null", "12", "true"}), 0, 8),
		func(parts []string) string { return strings.Join(parts, "") })
	if depth == 0 {
		return rapid.OneOf(text.AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
	}
	return rapid.OneOf(value(0), rapid.SliceOfN(value(depth-1), 0, 3).AsAny(),
		rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "kind", "x.y/z", "1", "k: v"}), value(depth-1), 0, 4).AsAny())
}

func TestScannerAgreesOnGeneratedDocuments(t *testing.T) {
	sure, total := 0, 0
	for seed := range 3000 {
		var out bytes.Buffer
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2 + seed%3)
		if err := encoder.Encode(map[string]any{"a": value(3).Example(seed)}); err != nil {
			t.Fatal(err)
		}
		scanned, d := disagreement(out.String())
		if d != "" {
			t.Fatalf("%q: %s", out.String(), d)
		}
		total++
		if scanned {
			sure++
		}
	}
	if sure < total*3/4 {
		t.Errorf("the scanner read only %d of %d documents itself", sure, total)
	}
}

func TestHostileDocumentsAreRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, says := range map[string]string{
		"a: [" + strings.Repeat("1,", 2e6) + "]": "a million",
		bomb:                                     "aliases", "a: &a [*a]": "200 levels", strings.Repeat("- ", 300) + "x": "200 levels", strings.Repeat("[", 300) + strings.Repeat("]", 300): "200 levels",
	} {
		if _, err := Parse(text, 1, Select("kind")); err == nil || !strings.Contains(err.Reason, says) {
			t.Errorf("%.20q gave %v, want %q", text, err, says)
		}
	}
}
