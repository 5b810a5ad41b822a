package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestRenderedConfigMissing(t *testing.T) {
	s := ruletest.For(t, pool.RenderedConfigMissing)
	deleted := func(c *demo.Cluster) { c.Annotate(c.Workers[0], "currentConfig", "rendered-worker-gone") }
	s.Unless("not collected", deleted, func(c *demo.Cluster) { c.Drop("MachineConfig") })
	s.Unless("only in part", deleted, func(c *demo.Cluster) { c.Remove("MachineConfig", "", "01-worker-kubelet") })
	s.Limit("during an install", func(c *demo.Cluster, minutes float64) {
		ruletest.Installing(c)
		c.DegradeNodes(
			c.MasterPool,
			c.Masters,
			minutes,
			func(string) string { return `machineconfig "rendered-master-1" not found` },
		)
	}, 11, 0.3)
	s.Limit("during an install", func(c *demo.Cluster, minutes float64) {
		ruletest.Installing(c)
		c.Create("Node", "", c.Workers[0], c.Ago(minutes))
		deleted(c)
	}, 11, 9)

	s.Reports(
		"deleted",
		deleted,
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "mc/rendered-worker-gone",
			Says:     []string{"probably deleted"},
			Omits:    []string{"install again"},
		},
	)
	s.Reports(
		"deleted, during an update",
		ruletest.All(ruletest.Updating, deleted),
		ruletest.Want{Severity: diagnose.Critical, Omits: []string{"install again"}},
	)
	s.Reports(
		"during the install",
		ruletest.All(ruletest.Installing, deleted),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"install again", "of which the archive has none"}},
	)
	mismatch := ruletest.Fault("rendered-config-missing")
	s.Reports("rendered twice", ruletest.All(mismatch, func(c *demo.Cluster) {
		c.MachineConfig("99-master-ssh", "master", "", "")
		c.MachineConfig("99-for-workers", "worker", "", "")
	}), ruletest.Want{Severity: diagnose.Critical, First: "mc/rendered-master", Says: []string{"3 nodes want", "suspects:[99-chrony-by-hand]", "Compare /etc/mcs"}})
	s.Reports(
		"the saved difference",
		ruletest.All(
			mismatch,
			func(c *demo.Cluster) { c.SetFile("machine_config_ondisk/master-0/bootstrapconfigdiff", "- a\n+ b\n") },
		),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"master-0/bootstrapconfigdiff"}},
	)

	reports := func(c *demo.Cluster, reason string) {
		c.DegradeNodes(c.MasterPool, c.Masters, 30, func(string) string { return reason })
	}
	s.Reports(
		"the daemon's own word",
		ruletest.With(reports, "bootstrap generated MC rendered-master-1 differs"),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"install again"}},
	)
	s.Escalates("no pools, and the nodes' hours", func(c *demo.Cluster, hours float64) {
		reports(c, `"rendered-master-1" not found`)
		c.Drop("MachineConfigPool")
		for _, name := range append(c.Masters, c.Workers...) {
			c.Create("Node", "", name, c.Ago(hours*60))
		}
	}, 7, 5)
	s.Counts("a node without annotations", func(c *demo.Cluster) { c.Annotate(c.Workers[0], "currentConfig", "") }, 0)
}
