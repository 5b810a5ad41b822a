package workload_test

import (
	"testing"

	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestUnschedulable(t *testing.T) {
	s := ruletest.For(t, workload.Unschedulable)
	const cordoned = "0/6 nodes are available: 1 node(s) were unschedulable, 2 node(s) didn't match pod " +
		"anti-affinity rules."
	waiting := func(c *demo.Cluster, minutes float64) {
		demo.Unschedule(c.OperatorPod("dns"), c.Ago(minutes), cordoned)
	}
	fault := ruletest.With(waiting, 20)
	s.Limit("first 10 minutes", waiting, 11, 9)
	s.Unless("scheduling gate", fault, func(c *demo.Cluster) {
		demo.SetCondition(c.OperatorPod("dns"), "PodScheduled", "False", c.Ago(20), "SchedulingGated", "gated")
	})
	draining := func(c *demo.Cluster) { c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", 22), 21) }
	s.Unless("has cordoned", fault, draining)
	s.Ignores("goes well", ruletest.All(fault, ruletest.With(demo.RefuseEviction, 21)), ruletest.All(fault, draining))
}
