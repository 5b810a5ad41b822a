package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestConflict(t *testing.T) {
	s := ruletest.For(t, pool.Conflict)
	// join gives a worker the role of a pool that was made some minutes before the gather.
	join := func(worker int, name string, minutes float64) ruletest.Change {
		return func(c *demo.Cluster) {
			role := "node-role.kubernetes.io/" + name
			demo.At(c.Create("MachineConfigPool", "", name, c.Ago(minutes)), "spec nodeSelector matchLabels")[role] = ""
			demo.At(c.Object("Node", "", c.Workers[worker]), "metadata labels")[role] = ""
		}
	}
	both := ruletest.All(join(0, "infra", 90), join(0, "gpu", 11))
	s.Reports("two custom pools", both, ruletest.Want{
		Severity: diagnose.Warning, First: "node/worker-0", Says: []string{"gpu and infra"},
	})
	s.Ignores("one custom pool", both, ruletest.All(join(0, "infra", 90), join(1, "gpu", 90)))
	s.Ignores("first 10 minutes", both, ruletest.All(join(0, "infra", 90), join(0, "gpu", 9)))
}
