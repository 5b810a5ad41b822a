package workload_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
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
	noSuchNode := func(c *demo.Cluster, seconds float64) {
		sketch.Of(fmt.Sprintf(`
			App shop/web:
				since: %vs ago
				spec: {nodeSelector: {disk: nvme}}
				unscheduled: "0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector."`, seconds))(c)
	}
	s.Limit("first 30 seconds", noSuchNode, 40, 20)
	s.Unless("an update is under way", ruletest.With(noSuchNode, 40), ruletest.Updating)
	s.Unless("an autoscaler", ruletest.With(noSuchNode, 40), func(c *demo.Cluster) {
		c.Emit(demo.Event{About: c.Pod("shop", "web", ""), Reason: "TriggeredScaleUp", At: c.Ago(0.5), Message: "pod triggered scale-up"})
	})
	s.Unless("scheduling gate", fault, func(c *demo.Cluster) {
		demo.SetCondition(c.OperatorPod("dns"), "PodScheduled", "False", c.Ago(20), "SchedulingGated", "gated")
	})
	draining := func(c *demo.Cluster) { c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", 22), 21) }
	s.Unless("has cordoned", fault, draining)
	s.Ignores("goes well", ruletest.All(fault, ruletest.With(demo.RefuseEviction, 21)), ruletest.All(fault, draining))
}
