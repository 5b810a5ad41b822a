package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestPinnedImagesFailed(t *testing.T) {
	s := ruletest.For(t, pool.PinnedImagesFailed)
	s.Version = "4.20.4"
	s.Limit("first 10 minutes", demo.FailPins, 11, 9)
	s.Ignores("being fetched", ruletest.With(demo.FailPins, 30), ruletest.LookAlike("pinned-images-failed"))

	s.Reports(
		"the nodes' error",
		ruletest.With(demo.FailPins, 30),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "pinnedimageset",
			Says:     []string{"Pool worker cannot", "manifest unknown", "nodes:[worker-0 worker-1 worker-2]"},
		},
	)
	s.Reports(
		"the pool's condition alone",
		ruletest.All(ruletest.With(demo.FailPins, 30), func(c *demo.Cluster) { c.Drop("MachineConfigNode") }),
		ruletest.Want{Severity: diagnose.Warning, First: "mcp/worker"},
	)
	s.Reports(
		"during an update",
		ruletest.All(ruletest.Updating, ruletest.With(demo.FailPins, 30)),
		ruletest.Want{Severity: diagnose.Critical},
	)
}
