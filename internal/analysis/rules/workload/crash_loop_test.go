package workload_test

import (
	"testing"

	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestCrashLoop(t *testing.T) {
	s := ruletest.For(t, workload.CrashLoop)
	crashing := func(c *demo.Cluster, minutes float64) { c.Crash(c.OperatorPod("dns"), c.Ago(minutes), 1, "Error", "") }
	fault := ruletest.With(crashing, 40)
	s.Unless("during the install", fault, ruletest.Installing)
	caught := func(c *demo.Cluster, restarts int, ended, ran float64) {
		last := demo.Map{"exitCode": 1, "reason": "Error", "startedAt": c.Ago(ended + ran), "finishedAt": c.Ago(ended)}
		demo.SetContainer(c.OperatorPod("dns"), restarts, demo.Map{"running": demo.Map{"startedAt": c.Ago(ended)}}, last,
			c.Ago(40))
		demo.ListAt(c.OperatorPod("dns"), "status", "containerStatuses")[0].(demo.Map)["ready"] = false
	}
	s.Limit("under 3 times", func(c *demo.Cluster, restarts float64) { caught(c, int(restarts), 2, 2) }, 3, 2)
	s.Limit("ended over 10 minutes", func(c *demo.Cluster, minutes float64) { caught(c, 9, minutes, 2) }, 9, 11)
	s.Limit("ran for 10 minutes", func(c *demo.Cluster, minutes float64) { caught(c, 9, 2, minutes) }, 9, 11)
	s.Ignores("first 5 minutes", ruletest.All(ruletest.Updating, ruletest.With(crashing, 6)),
		ruletest.All(ruletest.Updating, ruletest.With(crashing, 4)))
	s.Unless("first 5 minutes", ruletest.With(crashing, 4), ruletest.Updating)
	s.Unless("silent node", fault, func(c *demo.Cluster) { c.Silence(c.Masters[0], 20) })
	s.Unless("have ended", fault, func(c *demo.Cluster) { demo.At(c.OperatorPod("dns"), "status")["phase"] = "Failed" })
	s.Unless(
		"being deleted",
		fault,
		func(c *demo.Cluster) { demo.At(c.OperatorPod("dns"), "metadata")["deletionTimestamp"] = c.Ago(1) },
	)
}
