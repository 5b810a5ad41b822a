package workload_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestOOMKilled(t *testing.T) {
	s := ruletest.For(t, workload.OOMKilled)
	killed := func(c *demo.Cluster, reason string) { c.Crash(c.OperatorPod("dns"), c.Ago(40), 137, reason, "") }
	s.Ignores("without that reason", ruletest.With(killed, "OOMKilled"), ruletest.With(killed, "Error"))
	s.Ignores("long ago", ruletest.Fault("oom-killed"), ruletest.LookAlike("oom-killed"))
	s.Reports(
		"a limit",
		ruletest.Fault("oom-killed"),
		ruletest.Want{
			Severity: diagnose.Critical, Says: []string{"256Mi"},
			Culprit: "Deployment openshift-monitoring/metrics-cache spec.template.spec.containers[name=metrics-cache].resources.limits.memory",
		},
	)
}
