package cause_test

import (
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// A story is one fault, and the healthy cluster that is most like it. Both are sketches over what is given.
type story struct {
	given, fault, lookAlike string
	// fix is the heading of the first subject, or "" where several would do.
	culprit string
	// title holds fragments of the title; says and omits, of the title and the explanation.
	title, says, omits []string
}

func words(fragments ...string) []string { return fragments }

// tell checks that each fault is one chain whose first finding says why, and that its look-alike is silent.
func tell(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			for _, f := range rootsIn(t, s.given, s.lookAlike) {
				t.Errorf("the look-alike is reported: %s", ruletest.Whole(f))
			}
			roots := rootsIn(t, s.given, s.fault)
			if len(roots) != 1 {
				for _, f := range roots {
					t.Log(f.Rule, f.Title)
				}
				t.Fatalf("%d chains, want one", len(roots))
			}
			s.check(t, roots[0])
		})
	}
}

func (s story) check(t *testing.T, f *diagnose.Finding) {
	t.Helper()
	if s.culprit != "" {
		Equal(t, "the thing to fix", f.Subjects[0].String(), sketch.Ref(s.culprit).String())
	}
	text := f.Title + "\n" + f.Explanation
	expect := func(text string, fragments []string, present bool) {
		t.Helper()
		for _, fragment := range fragments {
			if strings.Contains(text, fragment) != present {
				t.Errorf("holds %q is %t:\n%s", fragment, !present, text)
			}
		}
	}
	expect(f.Title, s.title, true)
	expect(text, s.says, true)
	expect(text, s.omits, false)
}

func rootsIn(t *testing.T, sketches ...string) (roots []*diagnose.Finding) {
	t.Helper()
	for _, f := range ruletest.Diagnose(t, Index(t, sketch.Cluster(sketches...).Files())).Findings {
		if f.Severity > diagnose.Info && len(f.CausedBy) == 0 {
			roots = append(roots, f)
		}
	}
	return roots
}
