package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestStarved(t *testing.T) {
	s := ruletest.For(t, pool.Starved)
	cordon := ruletest.LookAlike("pool-starved")
	starved := func(c *demo.Cluster, minutes float64) {
		cordon(c)
		c.Render(c.WorkerPool, "", minutes)
	}
	allow := func(c *demo.Cluster, nodes string) {
		demo.At(c.Object("MachineConfigPool", "", c.WorkerPool), "spec")["maxUnavailable"] = nodes
	}
	fault := ruletest.With(starved, 40)
	s.Unless("being updated", fault, func(c *demo.Cluster) { c.StartNode(c.Workers[1], "rendered-worker-2", 3) })
	s.Ignores("nothing is pending", fault, cordon)
	s.Ignores("nothing is pending", fault, func(c *demo.Cluster) {
		config := c.Render(c.WorkerPool, "", 40)
		c.UpdateNode(c.Workers[0], config, 30)
		c.UpdateNode(c.Workers[2], config, 20)
		cordon(c)
	})
	s.Limit("first 15 minutes", starved, 16, 14)
	s.Unless("maxUnavailable", fault, ruletest.With(allow, "2"))
	s.Ignores("maxUnavailable", ruletest.All(fault, ruletest.With(allow, "60%")),
		ruletest.All(fault, ruletest.With(allow, "70%")))
	s.Unless("paused", fault, func(c *demo.Cluster) { c.Pause() })
	s.Ignores(
		"being built",
		ruletest.All(fault, func(c *demo.Cluster) { c.BuildImage("Succeeded", 30) }),
		ruletest.All(fault, func(c *demo.Cluster) { c.BuildImage("Building", 30) }),
	)

	s.Reports(
		"a cordoned node",
		fault,
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/worker-1",
			Says:     []string{"worker-1 uses up", "uncordon worker-1", "2 nodes are still waiting"},
		},
	)
	s.Reports("a node that is down", func(c *demo.Cluster) {
		c.Silence(c.Workers[0], 50)
		c.Render(c.WorkerPool, "", 40)
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"node/worker-0 is not ready", "Bring the node back"}})
}
