package ruletest

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules"
	"inquest/internal/testing/testkit"
)

// Diagnose diagnoses ix, and checks what must hold of every diagnosis.
func Diagnose(t *testing.T, ix *index.Index) *diagnose.Diagnosis {
	t.Helper()
	d := rules.Run(t.Context(), ix)
	testkit.Equal(t, "problems", d.Problems, nil)
	for _, f := range d.Findings {
		if f.Title == "" || f.Explanation == "" || len(f.Evidence) == 0 && f.Rule != "gather-incomplete" ||
			len(f.Next) == 0 ||
			strings.Contains(Whole(f), "%!") {
			t.Errorf("an incomplete finding: %s", Whole(f))
		}
		checkNamespace(t, f)
		for _, e := range f.Evidence {
			checkEvidence(t, ix, f, e)
		}
	}
	return d
}

// checkNamespace wants a title that names a subject to name its namespace too, unless it counts several.
func checkNamespace(t *testing.T, f *diagnose.Finding) {
	t.Helper()
	words := strings.FieldsFunc(f.Title, func(r rune) bool { return strings.ContainsRune(" /,:()", r) })
	at := slices.IndexFunc(f.Subjects, func(r index.Ref) bool {
		isNode := r.Kind == "Machine" && f.IsAbout(index.RefTo("Node", "", r.Name)) // the two share a name
		return r.Namespace != "" && slices.Contains(words, r.Name) && !isNode
	})
	if at >= 0 && !strings.Contains(f.Title, f.Subjects[at].Namespace) && !slices.Contains(words, "namespaces") {
		t.Errorf("the title of %s lacks the namespace of %s: %s", f.Rule, f.Subjects[at], f.Title)
	}
}

// Whole gives all the text of a finding.
func Whole(f *diagnose.Finding) string {
	text := fmt.Sprintln(f.Rule, f.Title, f.Explanation, f.Subjects, f.Facts, f.Next, f.Error.Text, f.Fix)
	if c := f.Culprit; c != nil {
		text += fmt.Sprintf("culprit: %s = %q, was %q, want %q, by %q\n", Culprit(f), c.Value, c.Was, c.Want, c.ChangedBy)
		for _, signal := range c.Signals {
			text += fmt.Sprintf("%s: %s\n", signal.Kind, signal.Note)
		}
	}
	for _, e := range f.Evidence {
		text += e.Text() + "\n"
	}
	return text
}

// Culprit gives a finding's culprit as "Kind namespace/name path", without the parts that it lacks, or "" for none.
func Culprit(f *diagnose.Finding) string {
	c := f.Culprit
	if c == nil {
		return ""
	}
	return strings.TrimSpace(c.Object.Kind + " " + path.Join(c.Object.Namespace, c.Object.Name) + " " + c.Path)
}

// Blames checks that a finding's Culprit is one of some.
func Blames(t *testing.T, f *diagnose.Finding, culprits ...string) {
	t.Helper()
	if !slices.Contains(culprits, Culprit(f)) {
		t.Errorf("the culprit is %q, want one of %q:\n%s", Culprit(f), culprits, Whole(f))
	}
}

// letters leaves out the quoting, escapes and folding by which a file's text differs from its value.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, strings.NewReplacer(`\n`, "", `\t`, "", "msg", "").Replace(text))
}

// checkEvidence opens the file, and looks for the quotation in the line, field or list item that starts at the origin.
func checkEvidence(t *testing.T, ix *index.Index, f *diagnose.Finding, e graph.Evidence) {
	t.Helper()
	content, err := io.ReadAll(ix.File(e.Origin).Open())
	testkit.Must(t, err)
	lines := bytes.Split(content, []byte("\n"))[e.Origin.Line-1:]
	indent := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
	end := 1
	for end < len(lines) && (len(lines[end]) == 0 || indent(lines[end]) > indent(lines[0])) {
		end++
	}
	if bytes.HasPrefix(lines[0], []byte("apiVersion:")) || string(lines[0]) == "{" { // a file of one object
		end = len(lines)
	}
	place := string(bytes.Join(lines[:end], []byte("\n")))
	want := []string{e.Quote}
	if e.Quote == "" { // without words to quote, the place must at least be of the right kind
		want = []string{"not-after", "tls.crt", "reboot", "status:", "dbSize", "alarm", "drain", "rendered"}
	}
	// The message of a structured log line is its fields in another order.
	if log := ix.LogAt(e.Origin); log != nil && e.Quote != "" {
		isAbsent := func(word string) bool { return !strings.Contains(letters(place), letters(word)) }
		if !slices.ContainsFunc(strings.FieldsFunc(e.Quote, func(r rune) bool { return r == ' ' || r == '=' }), isAbsent) {
			return
		}
	}
	if !slices.ContainsFunc(want, func(quote string) bool { return strings.Contains(letters(place), letters(quote)) }) {
		t.Errorf("%s: %s does not show %q:\n%.600s", f.Rule, e.Origin, e.Text(), place)
	}
}

// Outline gives the findings above info as a tree: "severity rule", indented by depth.
func Outline(d *diagnose.Diagnosis) (lines []string) {
	for _, f := range d.Findings {
		if f.Severity > diagnose.Info {
			lines = append(lines, strings.Repeat("  ", f.Depth)+f.Severity.String()+" "+f.Rule)
		}
	}
	return lines
}

// Roots gives the rules of the findings above info that have no cause.
func Roots(d *diagnose.Diagnosis) (rules []string) {
	for _, f := range d.Findings {
		if f.Severity > diagnose.Info && len(f.CausedBy) == 0 {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

// Says checks that each fragment is somewhere in the finding.
func Says(t *testing.T, f *diagnose.Finding, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(Whole(f), fragment) {
			t.Errorf("the finding does not say %q:\n%s", fragment, Whole(f))
		}
	}
}
