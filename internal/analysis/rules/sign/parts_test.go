package sign_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// parts calls check with random parts of a cluster's files, small and large.
func parts(t *testing.T, seed uint64, files demo.Files, check func(ix *index.Index, d *diagnose.Diagnosis, kept []string)) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 25))
	for _, share := range []float64{0.05, 0.15, 0.3, 0.5, 0.8} {
		part := demo.Files{}
		for _, path := range files.Paths() {
			if random.Float64() < share {
				part[path] = files[path]
			}
		}
		ix, err := index.Open(t.Context(), []string{File(t, "part.tar", Tar(t, part))}, index.Options{})
		if err != nil { // nothing in it is cluster data, and so there is no verdict
			continue
		}
		check(ix, rules.Run(t.Context(), ix), part.Paths())
		ix.Close()
	}
}

// failureIn names a sign of failure, without the help of any rule, or returns "".
func failureIn(ix *index.Index) string {
	for _, op := range ix.Operators {
		if op.Degraded().Is(index.True) || op.Conditions.Get("Available").Is(index.False) {
			return op.Short()
		}
	}
	for _, n := range ix.Nodes {
		if !n.Conditions.Get("Ready").Is(index.True) || n.State == "Degraded" {
			return n.Short()
		}
	}
	for _, pool := range ix.Pools {
		if pool.Conditions.Get("Degraded").Is(index.True) {
			return pool.Short()
		}
	}
	for _, pod := range ix.Pods {
		if slices.ContainsFunc(pod.Containers, func(c index.Container) bool {
			return c.State.Reason == "CrashLoopBackOff" || c.State.Reason == "ImagePullBackOff"
		}) {
			return pod.Short()
		}
	}
	for _, log := range ix.Logs {
		if said := index.Statements(log.Tail()); len(said) > 0 && said[len(said)-1].Fatal() && !log.Previous && ix.Object(log.Object) == nil {
			return log.Origin.File
		}
	}
	if ix.Cluster.Conditions.Get("Failing").Is(index.True) {
		return "the ClusterVersion"
	}
	return ""
}

func TestNoPartOfABrokenClusterIsCalmWhileAFailureShows(t *testing.T) {
	shown := 0
	for i, s := range demo.Scenarios() {
		parts(t, uint64(i), s.Build(1).Files(), func(ix *index.Index, d *diagnose.Diagnosis, kept []string) {
			failure := failureIn(ix)
			if failure == "" {
				return
			}
			shown++
			if !slices.ContainsFunc(d.Findings, func(f *diagnose.Finding) bool { return f.Severity > diagnose.Info && f.Rule != "gather-incomplete" }) {
				t.Errorf("%s, in %d files: %s fails, and nothing is reported", s.Name, len(kept), failure)
			}
		})
	}
	Equal(t, "many parts show a failure", shown > len(demo.Scenarios()), true)
}

func TestNoPartOfAHealthyClusterIsCritical(t *testing.T) {
	check := func(name string) func(*index.Index, *diagnose.Diagnosis, []string) {
		return func(_ *index.Index, d *diagnose.Diagnosis, kept []string) {
			if d.Count(diagnose.Critical) > 0 {
				t.Errorf("%s, in %d files: %s: %s", name, len(kept), d.Findings[0].Rule, d.Findings[0].Title)
			}
		}
	}
	for i, s := range demo.Scenarios() {
		c := demo.New(1, s.Version)
		s.LookAlike(c)
		parts(t, uint64(i), c.Files(), check(s.Name))
	}
	for i, name := range Samples {
		t.Run(name, func(t *testing.T) {
			Long(t)
			parts(t, uint64(i), SampleFiles(t, name), check(name))
		})
	}
}
