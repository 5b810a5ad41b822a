package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestPaused(t *testing.T) {
	s := ruletest.For(t, pool.Paused)
	pending := ruletest.Fault("pool-paused")
	s.Ignores("nothing pending", pending, ruletest.LookAlike("pool-paused"))
	s.Unless("Empty pools", pending, func(c *demo.Cluster) {
		c.Drop("Node")
		demo.At(c.Pause(), "status")["machineCount"] = 0
	})
	s.Unless("during the install", pending, ruletest.Installing)

	s.Reports(
		"a pending config",
		pending,
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "mcp/worker",
			Says:     []string{"is paused with rendered-worker", "often deliberate"},
		},
	)
	s.Reports(
		"masters, during an update",
		ruletest.All(
			ruletest.Updating,
			func(c *demo.Cluster) { demo.At(c.Object("MachineConfigPool", "", "master"), "spec")["paused"] = true },
		),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"paused while the cluster updates", "cannot finish"}},
	)
}
