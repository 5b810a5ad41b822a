package rules_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

func TestModernCases(t *testing.T) {
	stuck := []string{"warning node-update-failed"}
	for name, want := range map[string]struct{ chain, says, omits []string }{
		"mcd-quoted":        {chain: stuck, says: []string{"worker-0 has been stuck in an update for 5h", "was Reboot"}},
		"mcc-targeting":     {chain: stuck, says: []string{"worker-0 has been stuck in an update", "was Drain"}},
		"mcd-previous-logs": {chain: stuck, says: []string{"worker-0 has been stuck in an update for 5h", "was Reboot"}},
		"mcn-ignored":       {chain: stuck, says: []string{"worker-0 has been stuck in an update for 5h"}},
		"layering-build-failed": {
			chain: []string{"warning image-build-failed", "  warning operator-degraded"},
			says:  []string{"worker-1a2b", "failed: made-up build error"},
		},
		"precondition-bystander": {chain: []string{"warning upgrade-refused"}, says: []string{"rollback"},
			omits: []string{"cloud-credential"}},
		"cvo-slow": {chain: []string{"warning upgrade-stalled"},
			says: []string{"SlowClusterOperator", "waiting for etcd"}},
		"csr-ovn-identity":  {chain: []string{"warning csr-pending"}, says: []string{"OVN on worker-0", "has joined"}},
		"etcd-five-members": {chain: []string{"warning etcd-unhealthy"}, says: []string{"quorum holds with 3 of 5"}},
		"compact-no-worker": {chain: []string{"warning machine-failed"}, omits: []string{"no ready worker"}},
		"tolerated-events": {chain: []string{"warning repeated-event"},
			says: []string{"ProbeError repeated 300 times"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := diagnoseCase(t, name)
			Equal(t, "chain", ruletest.Outline(d), want.chain)
			if len(d.Findings) == 0 {
				return
			}
			ruletest.Says(t, d.Findings[0], want.says...)
			for _, fragment := range want.omits {
				Equal(t, "it says "+fragment, strings.Contains(ruletest.Whole(d.Findings[0]), fragment), false)
			}
		})
	}
}

func TestModernCasesWithNothingToReport(t *testing.T) {
	for _, name := range []string{"etcd-quota", "hosted-guest", "summary-multiline"} {
		for _, f := range diagnoseCase(t, name).Findings {
			t.Errorf("%s: %s", name, ruletest.Whole(f))
		}
	}
}

func diagnoseCase(t *testing.T, name string) *diagnose.Diagnosis {
	return ruletest.Diagnose(t, Open(t, index.Options{}, CasePath(t, "modern/"+name+".tar.gz")))
}

func TestTheModernSampleAndItsInsightsArchivesAreHealthy(t *testing.T) {
	files := SampleFiles(t, "gcp-4.18")
	Equal(t, "findings", ruletest.Outline(ruletest.Diagnose(t, Index(t, files))), nil)
	archives := 0
	for name, content := range files {
		if strings.Contains(name, "/insights-data/") && strings.HasSuffix(name, ".tar.gz") {
			archives++
			ix := Open(t, index.Options{}, File(t, path.Base(name), content))
			Equal(t, path.Base(name), ruletest.Outline(ruletest.Diagnose(t, ix)), nil)
		}
	}
	Equal(t, "Insights archives", archives, 2)
}

func TestRolloutFaultsOnAnOldAndANewRelease(t *testing.T) {
	for _, name := range []string{
		"drain-blocked", "drain-webhook", "config-drift", "rendered-config-missing", "render-failed", "node-update-failed",
		"node-unfinished", "wrong-os", "reboot-lost", "no-cni", "pool-paused", "pool-starved", "stale-machineconfig", "upgrade-stalled",
	} {
		for _, version := range []string{"4.8.2", "4.20.4"} {
			t.Run(name+" on "+version, func(t *testing.T) {
				s, _ := demo.Find(name)
				s.Version = version
				Equal(t, "root causes", ruletest.Roots(ruletest.Diagnose(t, Index(t, s.Build(1).Files()))), []string{s.Rule})
				healthy := demo.New(1, version)
				s.LookAlike(healthy)
				Equal(t, "findings in the look-alike", ruletest.Outline(ruletest.Diagnose(t, Index(t, healthy.Files()))), nil)
			})
		}
	}
}

func TestEachLayoutGivesTheSameRoot(t *testing.T) {
	// All three layouts hold the evidence of these.
	for _, name := range []string{
		"node-not-ready", "stale-machineconfig", "missing-config-field", "crash-loop", "render-failed", "machine-failed", "upgrade-refused",
	} {
		c := Scenario(t, name, 1)
		root := func(files demo.Files) string {
			d := rules.Run(t.Context(), Index(t, files))
			Equal(t, name+" problems", d.Problems, nil)
			if len(d.Findings) == 0 {
				return ""
			}
			return fmt.Sprint(ruletest.Roots(d), d.Findings[0].Subjects[:min(len(d.Findings[0].Subjects), 1)])
		}
		want := root(c.Files())
		Equal(t, name+" from gather-extra", root(c.GatherExtra()), want)
		Equal(t, name+" from Insights", root(c.Insights()), want)
	}
}
