package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestConfigDrift(t *testing.T) {
	s := ruletest.For(t, pool.ConfigDrift)
	degraded := func(c *demo.Cluster, reason string) {
		c.DegradeNodes(c.WorkerPool, c.Workers[:1], 30, func(string) string { return reason })
	}
	const drift = "unexpected on-disk state validating against rendered-worker-1: "
	s.Ignores("once the node is Done", ruletest.Fault("config-drift"), ruletest.LookAlike("config-drift"))
	s.Ignores("OS image", ruletest.With(degraded, drift+"missing expected kernel arguments"),
		ruletest.With(degraded, drift+`expected target osImageURL "a", have "b"`))

	s.Reports(
		"the path in the log",
		ruletest.Fault("config-drift"),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/worker-1",
			Says:     []string{"config: /var/lib/kubelet/config.json", "names the file", "stat /var"},
			Omits:    []string{demo.PullSecret},
		},
	)
	s.Reports(
		"the path in the report",
		ruletest.With(degraded, drift+`mode mismatch for file: "/etc/hosts"`),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"config: /etc/hosts"}},
	)
	s.Reports(
		"no path",
		ruletest.With(degraded, drift),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"does not name a file"}},
	)
	s.Reports(
		"kernel arguments",
		ruletest.With(degraded, drift+"missing expected kernel arguments"),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"rpm-ostree kargs"}},
	)
	s.Reports(
		"during an update",
		ruletest.All(ruletest.Updating, ruletest.Fault("config-drift")),
		ruletest.Want{Severity: diagnose.Critical},
	)
}
