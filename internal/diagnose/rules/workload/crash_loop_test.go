package workload_test

import (
	"testing"

	"inquest/internal/diagnose/rules/workload"
	"inquest/internal/diagnose/ruletest"
	"inquest/internal/synth"
)

func TestCrashLoop(t *testing.T) {
	s := ruletest.For(t, workload.CrashLoop)
	crashing := func(c *synth.Cluster, minutes float64) { c.Crash(c.OperatorPod("dns"), c.Ago(minutes), 1, "Error", "") }
	fault := ruletest.With(crashing, 40)
	s.Unless("during the install", fault, ruletest.Installing)
	caught := func(c *synth.Cluster, restarts int, ended, ran float64) {
		last := synth.Map{"exitCode": 1, "reason": "Error", "startedAt": c.Ago(ended + ran), "finishedAt": c.Ago(ended)}
		synth.SetContainer(c.OperatorPod("dns"), restarts, synth.Map{"running": synth.Map{"startedAt": c.Ago(ended)}}, last,
			c.Ago(40))
		synth.ListAt(c.OperatorPod("dns"), "status", "containerStatuses")[0].(synth.Map)["ready"] = false
	}
	s.Limit("under 3 times", func(c *synth.Cluster, restarts float64) { caught(c, int(restarts), 2, 2) }, 3, 2)
	s.Limit("ended over 10 minutes", func(c *synth.Cluster, minutes float64) { caught(c, 9, minutes, 2) }, 9, 11)
	s.Limit("ran for 10 minutes", func(c *synth.Cluster, minutes float64) { caught(c, 9, 2, minutes) }, 9, 11)
	s.Ignores("first 5 minutes", ruletest.All(ruletest.Updating, ruletest.With(crashing, 6)),
		ruletest.All(ruletest.Updating, ruletest.With(crashing, 4)))
	s.Unless("first 5 minutes", ruletest.With(crashing, 4), ruletest.Updating)
	s.Unless("silent node", fault, func(c *synth.Cluster) { c.Silence(c.Masters[0], 20) })
	s.Unless("have ended", fault, func(c *synth.Cluster) { synth.At(c.OperatorPod("dns"), "status")["phase"] = "Failed" })
	s.Unless(
		"being deleted",
		fault,
		func(c *synth.Cluster) { synth.At(c.OperatorPod("dns"), "metadata")["deletionTimestamp"] = c.Ago(1) },
	)
}
