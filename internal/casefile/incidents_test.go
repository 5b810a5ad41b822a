package casefile_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/casefile"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// chainOf gives the rules of the findings that stem from the first of a rule, that one included.
func chainOf(d *diagnose.Diagnosis, rule string) (rules []string) {
	at := slices.IndexFunc(d.Findings, func(f *diagnose.Finding) bool { return f.Rule == rule && len(f.CausedBy) == 0 })
	for _, f := range d.Findings {
		if at >= 0 && f.Severity > diagnose.Info && (f == d.Findings[at] || f.StemsFrom(d.Findings[at])) {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

var incidents = map[string][]string{
	"A": {"write-loop", "operator-flapping"},
	"B": {"false-alarm"},
	"C": {"stale-machineconfig", "operator-degraded", "upgrade-stalled"},
	"D": {"missing-config-field", "panic", "cert-not-rotating"},
	"E": {"managed-fields"},
}

func checkIncident(t *testing.T, letter string, c *casefile.Case) {
	t.Helper()
	Equal(t, "the chain", chainOf(c.Diagnose(t.Context()), incidents[letter][0]), incidents[letter])
	if letter != "C" {
		return
	}
	for _, from := range []index.Ref{index.RefTo("ClusterOperator", "", "machine-config"), c.Cluster.Object.Ref} {
		paths := c.Why(t.Context(), from).Paths
		Equal(t, "paths from "+from.Short(), len(paths), 1)
		Equal(t, "where why ends", paths[0][len(paths[0])-1].Object.Short(), "mc/97-master-generated-kubelet")
	}
}

func TestTheFoundingIncidentsInTheDemo(t *testing.T) {
	for letter := range incidents {
		t.Run(letter, func(t *testing.T) { checkIncident(t, letter, openScenario(t, letter)) })
	}
}

func TestTheFoundingIncidentsOverARealSample(t *testing.T) {
	folder := Folder(t, SampleFiles(t, "aws-4.8"))
	base, err := demo.ReadBase(os.DirFS(folder))
	Must(t, err)
	scanned := Scanned(t, folder)
	for letter := range incidents {
		t.Run(letter, func(t *testing.T) {
			c := base.Overlay(time.Date(2021, 8, 3, 13, 30, 0, 0, time.UTC))
			paths := []string{folder}
			if s, _ := demo.Find(letter); letter != "E" { // the sample has that one for real
				s.Fault(c)
				paths = append(paths, Folder(t, c.Files()))
			}
			checkIncident(t, letter, casefile.New(Open(t, index.Options{Now: index.TimeOf(c.Now), Plan: scanned}, paths...), casefile.Options{}))
		})
	}
}

func TestIncidentDWithItsOperatorRunningBetweenPanics(t *testing.T) {
	checkIncident(t, "D", casefile.New(Open(t, index.Options{}, CasePath(t, "safety/incident-d.tar.xz")), casefile.Options{}))
}
