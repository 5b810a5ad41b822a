package match

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
)

var (
	seedPatterns = []string{
		"refused", "conn(ection|) refused", "a+b|c*", "^E0", "took \\d+ms$", "(?i)kelvin", "(?i:s)top", "x{2,}y?", "[Kk]ube",
		"é", "ſ", "İ", "ς", `\x{FFFD}`, "", "(a|bc)(d|ef)", `\bpod\b`, "a\nb", `\Qa.b`,
	}
	seedTexts = []string{
		"", "Connection Refused", "connection refused", "aab", "E0803 took 12ms", "\u212aelvin", "ſtop", "STOP", "xxy",
		"É", "i", "İ", "Σ", "σ", "\xff", "bcef", "a pod", "a\nb", "a.b", "\u212aube",
	}
)

func FuzzRegexp(f *testing.F) {
	for _, expr := range seedPatterns {
		for _, text := range seedTexts {
			f.Add(expr, text, false)
			f.Add(expr, text, true)
		}
	}
	f.Fuzz(func(t *testing.T, expr, text string, ignoreCase bool) {
		re, err := Compile(expr, ignoreCase)
		reference, referenceErr := regexp.Compile(expr)
		if referenceErr == nil && ignoreCase {
			reference, referenceErr = regexp.Compile("(?i)" + expr)
		}
		if (err == nil) != (referenceErr == nil) {
			t.Fatalf("%q: error %v, but regexp says %v", expr, err, referenceErr)
		}
		if err != nil {
			return
		}
		want := reference.MatchString(text)
		if got := re.MatchString(text); got != want || re.Match([]byte(text)) != want {
			t.Errorf("%q in %q, ignoring case %v: got %v, but regexp says %v", expr, text, ignoreCase, got, want)
		}
		got := []any{
			re.FindString(text), re.FindStringIndex(text), re.FindStringSubmatch(text), re.FindStringSubmatchIndex(text),
			re.FindAllString(text, 2), re.FindAllStringIndex(text, -1), re.FindAllStringSubmatch(text, 2), re.FindAllStringSubmatchIndex(text, -1),
			re.ReplaceAllString(text, "<$1>"), re.ReplaceAllStringFunc(text, strings.ToUpper),
		}
		if r := reference; !reflect.DeepEqual(got, []any{
			r.FindString(text), r.FindStringIndex(text), r.FindStringSubmatch(text), r.FindStringSubmatchIndex(text),
			r.FindAllString(text, 2), r.FindAllStringIndex(text, -1), r.FindAllStringSubmatch(text, 2), r.FindAllStringSubmatchIndex(text, -1),
			r.ReplaceAllString(text, "<$1>"), r.ReplaceAllStringFunc(text, strings.ToUpper),
		}) {
			t.Errorf("%q in %q, ignoring case %v: regexp finds other than %#v", expr, text, ignoreCase, got)
		}
		if want && !re.MayBeIn("before\n"+text+"\nafter") {
			t.Errorf("%q: a block that holds %q is passed over", expr, text)
		}
	})
}

func TestBlocksWithoutANeededLiteralArePassedOver(t *testing.T) {
	for _, expr := range []string{"refused", `took \d+ms`, "(timeout|refused)+", "(?i)leader.*lost", "dial.*(tcp|udp)"} {
		re, err := Compile(expr, false)
		if err != nil {
			t.Fatal(err)
		}
		if re.MayBeIn("the leader took 5s to dial") {
			t.Errorf("%q would be run on a block that cannot match", expr)
		}
	}
}

func TestWordAgreesWithContains(t *testing.T) {
	for _, word := range append([]string{"REFUSED", "b", "ms", "0803 T", "e0803 took 12ms!"}, seedTexts...) {
		for _, text := range []string{"", "b", "aab", "Connection Refused", "E0803 took 12ms", "dÉjà", "@`[{"} {
			want := strings.Contains(strings.ToLower(text), strings.ToLower(word))
			if got := NewWord(word).In(text); got != want {
				t.Errorf("%q in %q: got %v", word, text, got)
			}
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, value string
		want           bool
	}{
		{pattern: "etcd", value: "ETCD", want: true},
		{pattern: "etcd", value: "etcd-0"},
		{pattern: "etcd-*", value: "Etcd-0", want: true},
		{pattern: "*-operator", value: "dns-operator-1"},
		{pattern: "a*b*c", value: "a-c-b-c", want: true},
		{pattern: "a*b*c", value: "a-c"},
		{pattern: "ab*ba", value: "aba"},
		{pattern: "*", value: "", want: true},
		{pattern: "a.?", value: "abc"},
	} {
		if got := Glob(c.pattern)(c.value); got != c.want {
			t.Errorf("%q on %q: got %v", c.pattern, c.value, got)
		}
	}
}

func TestFuzzyKeepsOrderAndWidth(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  bool
	}{
		{text: "Kube-API-Server", width: 10, want: true},
		{text: "Kube-API-Server", width: 9},
		{text: "k........ kas", width: 3, want: true},
		{text: "sak", width: 9},
		{text: "ka", width: 9},
	} {
		if got := Fuzzy(c.text, "kas", c.width); got != c.want {
			t.Errorf("%q within %d: got %v", c.text, c.width, got)
		}
	}
}

func TestClosestForgivesOnlySlips(t *testing.T) {
	choices := []string{"pods", "nodes", "timeline"}
	for word, want := range map[string]string{"ndoes": "nodes", "Pod": "pods", "tmielin": "timeline", "jobs": "", "": ""} {
		if got := Closest(word, choices); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestABadExpressionOfOurOwnFailsTestsUnused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it was accepted")
		}
	}()
	MustCompile("a(")
}
