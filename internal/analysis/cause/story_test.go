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
	// culprit is as ruletest.Culprit gives it, and "" where the archive shows none. or holds others that are as right.
	culprit string
	or      []string
	// want is the value that would fit, where given.
	want string
	// error is a part of the error that decides.
	error string
	// says and omits are fragments of the whole finding, for what no field holds.
	says, omits []string
}

// Where the pod and the container of the App shop/web are set.
const (
	webPod       = "Deployment shop/web spec.template.spec."
	webContainer = webPod + "containers[name=web]."
)

func words(fragments ...string) []string { return fragments }

// tell checks that each fault is one chain whose first finding names its culprit, and that its look-alike is silent.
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
	ruletest.Blames(t, f, append(s.or, s.culprit)...)
	if s.want != "" && ruletest.Culprit(f) == s.culprit {
		Equal(t, "the value that would fit", f.Culprit.Want, s.want)
	}
	if !strings.Contains(f.Error.Text, s.error) {
		t.Errorf("the error is %q, want %q in it", f.Error.Text, s.error)
	}
	ruletest.Says(t, f, s.says...)
	for _, fragment := range s.omits {
		if strings.Contains(ruletest.Whole(f), fragment) {
			t.Errorf("the finding says %q:\n%s", fragment, ruletest.Whole(f))
		}
	}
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
