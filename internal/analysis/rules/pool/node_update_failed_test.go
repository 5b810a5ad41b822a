package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestNodeUpdateFailed(t *testing.T) {
	s := ruletest.For(t, pool.NodeUpdateFailed)
	unfinished := func(c *demo.Cluster, minutes float64) {
		c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", minutes+1), minutes)
	}
	failing := func(c *demo.Cluster, minutes float64, reason string) {
		c.DegradeNodes(c.WorkerPool, c.Workers[:2], minutes, func(name string) string { return reason + " on " + name })
	}
	s.Limit("under 3 hours", unfinished, 182, 178)
	s.Unless("under 3 hours", ruletest.With(unfinished, 200), func(c *demo.Cluster) {
		c.Log(c.Daemon(c.Workers[0]), "I", c.Ago(9), "initiating reboot: Node will reboot into config rendered-worker-2")
	})
	s.Unless("that is down", ruletest.With(unfinished, 200), func(c *demo.Cluster) { c.Silence(c.Workers[0], 190) })
	s.Ignores("drain is blocked", ruletest.With(unfinished, 200), ruletest.With(demo.RefuseEviction, 200))
	s.Limit("during an install", func(c *demo.Cluster, minutes float64) {
		ruletest.Installing(c)
		failing(c, minutes, "cannot pull")
	}, 11, 9)

	s.Reports(
		"one error on two nodes",
		func(c *demo.Cluster) { failing(c, 1, "the disk is full") },
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/worker-0",
			Says:     []string{"2 nodes failed to update: the disk is full"},
		},
	)
	s.Reports("nodes that were not collected", func(c *demo.Cluster) {
		failing(c, 30, "can't reconcile config")
		c.Drop("Node")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"mcp/worker reports of worker-1", "Undo the MachineConfig"}})
	s.Reports(
		"another OS",
		ruletest.Fault("wrong-os"),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"booted another OS", "The daemon's first error"}},
	)
	s.Reports(
		"no error",
		ruletest.With(unfinished, 200),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"stuck in an update for 3h20m", "last step of node/worker-0 was Drain"},
		},
	)
	s.Reports(
		"no error, during an update",
		ruletest.All(ruletest.Updating, ruletest.With(unfinished, 200)),
		ruletest.Want{Severity: diagnose.Critical},
	)
	s.Reports(
		"an error after hours",
		ruletest.All(ruletest.With(unfinished, 200), func(c *demo.Cluster) { failing(c, 190, "cannot pull") }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"cannot pull"}},
	)

	s.Version = "4.20.4"
	onConfigNode := func(c *demo.Cluster) {
		demo.SetCondition(c.Object("MachineConfigNode", "", c.Workers[0]), "NodeDegraded", "True", c.Ago(12),
			"NodeDegraded", "Node worker-0 upgrade failure. the disk is full")
	}
	s.Reports(
		"a MachineConfigNode's error",
		ruletest.All(ruletest.With(unfinished, 20), onConfigNode),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"worker-0 failed to update: the disk is full"}},
	)
	s.Counts("the same, once the node is Done", onConfigNode, 0)
	s.Limit("under 3 hours", unfinished, 182, 178)
	s.Limit("under 3 hours", func(c *demo.Cluster, minutes float64) {
		unfinished(c, minutes)
		c.DropLogs("machine-config")
		c.Drop("Event")
	}, 182, 178)

	s.Reports(
		"Unreconcilable, without a reason",
		func(c *demo.Cluster) { c.Annotate(c.Workers[0], "state", "Unreconcilable") },
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"is Unreconcilable: Unreconcilable"}},
	)
	s.Reports("the reason in the pool alone", func(c *demo.Cluster) {
		failing(c, 30, "the disk is full")
		c.Annotate(c.Workers[0], "reason", "")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"2 nodes failed to update: the disk is full"}})
	s.Counts("an error that the pool has cleared", func(c *demo.Cluster) {
		demo.SetCondition(c.Object("MachineConfigPool", "", c.WorkerPool), "NodeDegraded", "False", c.Ago(5), "",
			`Node worker-0 is reporting: "the disk is full"`)
	}, 0)
	s.Counts(
		"only the steps of an earlier update",
		func(c *demo.Cluster) { c.Annotate(c.Workers[0], "desiredConfig", c.Render(c.WorkerPool, "", 2)) },
		0,
	)
}
