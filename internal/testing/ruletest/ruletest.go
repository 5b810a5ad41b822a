// Package ruletest tests one rule on made-up clusters, and ties the tests to the rule's help.
//
// Each look-alike is tested beside the fault that it differs from in one thing, so that its
// silence proves something. A line of the rule's Ignores that has no such pair fails the test.
package ruletest

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

// A Change does something to a healthy cluster.
type Change = func(*demo.Cluster)

// A Suite is the tests of one rule.
type Suite struct {
	// Version is the release of the clusters that the next tests build.
	Version string

	t      *testing.T
	rule   *diagnose.Rule
	tested map[string]bool // by line of Ignores
}

// For starts the tests of a rule. When t ends, each line of its Ignores must have been tested.
func For(t *testing.T, rule *diagnose.Rule) *Suite {
	s := &Suite{Version: "4.14.8", t: t, rule: rule, tested: map[string]bool{}}
	gcPercent := debug.SetGCPercent(400) // the clusters are so small that the default collects all the time
	t.Cleanup(func() {
		debug.SetGCPercent(gcPercent)
		for _, line := range rule.Ignores {
			if !s.tested[line] {
				t.Errorf("%s: no test for this line of its Ignores: %s", rule.ID, line)
			}
		}
	})
	return s
}

// Want is what the one finding of a rule should be. Only Severity is always compared.
type Want struct {
	Severity diagnose.Severity
	// First is the first subject, as Ref.Short gives it, or its start.
	First string
	// Culprit is as the function Culprit gives it.
	Culprit string
	// Says and Omits are fragments of the finding's text.
	Says, Omits []string
}

// Reports checks that the rule has one finding on the fault, and what that is.
func (s *Suite) Reports(name string, fault Change, want Want) {
	s.t.Helper()
	s.t.Run(name, func(t *testing.T) {
		t.Helper()
		found := s.findings(t, fault, want.Severity != diagnose.Info)
		if len(found) != 1 {
			t.Fatalf("%d findings, want one:\n%s", len(found), wholes(found))
		}
		f := found[0]
		testkit.Equal(t, "severity", f.Severity, want.Severity)
		if want.First != "" && !strings.HasPrefix(f.Subjects[0].Short(), want.First) {
			t.Errorf("the first subject is %s, want %s", f.Subjects[0].Short(), want.First)
		}
		if want.Culprit != "" {
			Blames(t, f, want.Culprit)
		}
		Says(t, f, want.Says...)
		for _, fragment := range want.Omits {
			if strings.Contains(Whole(f), fragment) {
				t.Errorf("the finding says %q:\n%s", fragment, Whole(f))
			}
		}
	})
}

// Counts checks how many findings above info the rule has on the fault.
func (s *Suite) Counts(name string, fault Change, want int) {
	s.t.Helper()
	s.t.Run(name, func(t *testing.T) {
		t.Helper()
		if found := s.findings(t, fault, true); len(found) != want {
			t.Errorf("%d findings, want %d:\n%s", len(found), want, wholes(found))
		}
	})
}

// Ignores tests the line of Ignores that holds fragment: the rule reports the fault, and nothing
// above info on the look-alike.
func (s *Suite) Ignores(fragment string, fault, lookAlike Change) {
	s.t.Helper()
	var lines []string
	for _, line := range s.rule.Ignores {
		if strings.Contains(line, fragment) {
			lines = append(lines, line)
			s.tested[line] = true
		}
	}
	if len(lines) != 1 {
		s.t.Errorf("%s: %d lines of its Ignores hold %q, want one", s.rule.ID, len(lines), fragment)
	}
	s.t.Run("ignores "+fragment, func(t *testing.T) {
		t.Helper()
		if len(s.findings(t, fault, true)) == 0 {
			t.Error("the fault is not reported")
		}
		if found := s.findings(t, lookAlike, true); len(found) > 0 {
			t.Errorf("the look-alike is reported:\n%s", wholes(found))
		}
	})
}

// Unless is Ignores where the look-alike is the fault with one more change.
func (s *Suite) Unless(fragment string, fault, excuse Change) {
	s.t.Helper()
	s.Ignores(fragment, fault, All(fault, excuse))
}

// Limit is Ignores for a grace period or a threshold, with a value on each side of it.
func (s *Suite) Limit(fragment string, fault func(*demo.Cluster, float64), reported, ignored float64) {
	s.t.Helper()
	s.Ignores(fragment, With(fault, reported), With(fault, ignored))
}

// Escalates checks that the rule's finding is a warning at one value, and critical at the other.
func (s *Suite) Escalates(name string, fault func(*demo.Cluster, float64), warning, critical float64) {
	s.t.Helper()
	s.Reports(fmt.Sprint(name, " ", warning), With(fault, warning), Want{Severity: diagnose.Warning})
	s.Reports(fmt.Sprint(name, " ", critical), With(fault, critical), Want{Severity: diagnose.Critical})
}

func (s *Suite) findings(t *testing.T, change Change, aboveInfo bool) (found []*diagnose.Finding) {
	t.Helper()
	c := demo.New(0, s.Version)
	change(c)
	for _, f := range Diagnose(t, testkit.Index(t, c.Files())).Findings {
		if f.IsFrom(s.rule) && (!aboveInfo || f.Severity > diagnose.Info) {
			found = append(found, f)
		}
	}
	return found
}

func wholes(findings []*diagnose.Finding) (text string) {
	for _, f := range findings {
		text += f.Severity.String() + " " + Whole(f)
	}
	return text
}

// All makes one change of several.
func All(changes ...Change) Change {
	return func(c *demo.Cluster) {
		for _, change := range changes {
			change(c)
		}
	}
}

// With gives a fault its value.
func With[T any](fault func(*demo.Cluster, T), value T) Change {
	return func(c *demo.Cluster) { fault(c, value) }
}

// Fault returns the fault of a scenario.
func Fault(name string) Change { return scenario(name).Fault }

// LookAlike returns the healthy look-alike of a scenario.
func LookAlike(name string) Change { return scenario(name).LookAlike }

func scenario(name string) demo.Scenario {
	s, ok := demo.Find(name)
	if !ok {
		panic("no scenario " + name)
	}
	return s
}

// Installing puts the cluster 70 minutes into its install, which is within the time that one may take.
func Installing(c *demo.Cluster) { c.InstallBegan(70) }

// Updating starts an update that is going well.
func Updating(c *demo.Cluster) { c.Update(c.NextVersion(), 12, "kube-scheduler") }
