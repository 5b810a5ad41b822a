package node_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestPressure(t *testing.T) {
	s := ruletest.For(t, node.Pressure)
	press := func(c *demo.Cluster, name string, minutes float64) {
		demo.SetCondition(c.Object("Node", "", name), "MemoryPressure", "True", c.Ago(minutes), "",
			"kubelet has insufficient memory")
	}
	kernel := func(c *demo.Cluster, reason string, minutes float64) {
		c.Emit(
			demo.Event{
				About:   c.Object("Node", "", c.Workers[0]),
				Reason:  reason,
				Message: "victim process: java",
				At:      c.Ago(minutes),
				Host:    c.Workers[0],
			},
		)
	}
	killed := func(c *demo.Cluster, minutes float64) { kernel(c, "SystemOOM", minutes) }
	s.Ignores(
		"NodeHasNoDiskPressure",
		ruletest.With(killed, 5),
		func(c *demo.Cluster) { kernel(c, "NodeHasNoDiskPressure", 5) },
	)
	s.Limit("over an hour", killed, 59, 61)
	s.Limit("over an hour", demo.Evict, 50, 70)
	s.Limit("One or two", func(c *demo.Cluster, pods float64) {
		demo.Evict(c, 20)
		for i := range 4 - int(pods) {
			demo.At(c.Object("Pod", "openshift-monitoring", fmt.Sprint("thanos-querier-", i)), "status")["reason"] = "Error"
		}
	}, 3, 2)
	s.Limit("during an install", func(c *demo.Cluster, minutes float64) {
		ruletest.Installing(c)
		press(c, c.Workers[0], minutes)
	}, 11, 9)

	s.Reports(
		"disk",
		ruletest.Fault("node-pressure"),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/worker-2",
			Says:     []string{"is short of disk space", "the first of 4"},
		},
	)
	s.Reports(
		"a kill",
		ruletest.With(killed, 5),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"ran short of memory"}},
	)
	s.Reports("a master", func(c *demo.Cluster) { press(c, c.Masters[0], 1) }, ruletest.Want{Severity: diagnose.Critical})
	s.Escalates("workers", func(c *demo.Cluster, workers float64) {
		for _, name := range c.Workers[:int(workers)] {
			press(c, name, 20)
		}
	}, 2, 3)

	s.Counts("a kill during the install", ruletest.All(ruletest.With(killed, 5), ruletest.Installing), 0)
	s.Reports("evictions that name the condition", func(c *demo.Cluster) {
		demo.Evict(c, 20)
		for i := range 4 {
			demo.At(c.Object("Pod", "openshift-monitoring", fmt.Sprint("thanos-querier-", i)),
				"status")["message"] = "The node had condition: [PIDPressure]."
		}
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"ran short of process ids"}})
	s.Counts("other events of the kernel", func(c *demo.Cluster) {
		for i := range 3 {
			kernel(c, "NodeHasSufficientMemory", float64(5+i))
		}
	}, 0)
}
