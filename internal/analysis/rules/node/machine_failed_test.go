package node_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestMachineFailed(t *testing.T) {
	s := ruletest.For(t, node.MachineFailed)
	status := func(c *demo.Cluster) demo.Map {
		return demo.At(c.Object("Machine", "openshift-machine-api", "machine-extra"), "status")
	}
	for _, phase := range []string{"Provisioning", "Provisioned"} {
		waiting := func(c *demo.Cluster, minutes float64) {
			demo.At(c.Machine("extra", minutes), "status")["phase"] = phase
		}
		s.Limit("first 30 minutes", waiting, 31, 29)
		s.Unless("during the install", ruletest.With(waiting, 40), ruletest.Installing)
		s.Unless(
			"have a node",
			ruletest.With(waiting, 40),
			func(c *demo.Cluster) { demo.At(status(c), "nodeRef")["name"] = c.Workers[0] },
		)
	}
	provisioned := func(c *demo.Cluster) { c.Machine("extra", 40) }
	s.Unless("being deleted", provisioned, func(c *demo.Cluster) { status(c)["phase"] = "Deleting" })
	s.Unless("pending certificate", provisioned, func(c *demo.Cluster) { c.ServingRequest("extra", 20) })

	failed := ruletest.Fault("machine-failed")
	s.Reports(
		"the provider's error",
		failed,
		ruletest.Want{Severity: diagnose.Warning, First: "machine", Says: []string{"no working node: error launching"}},
	)
	s.Reports("an error in a condition", ruletest.All(provisioned, func(c *demo.Cluster) {
		demo.At(status(c), "providerStatus")["conditions"] = demo.List{
			demo.Map{"reason": "Created", "message": "fine"}, demo.Map{"reason": "MachineCreationFailed",
				"message": "no such subnet"},
		}
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"node: no such subnet"}})
	s.Reports("no error", provisioned, ruletest.Want{Severity: diagnose.Warning, Omits: []string{"working node:"}})
	noWorkers := func(c *demo.Cluster) {
		for _, name := range c.Workers {
			c.Silence(name, 5)
		}
	}
	master := func(c *demo.Cluster) demo.Map {
		return demo.At(c.Object("Node", "", c.Masters[0]), "metadata labels")
	}
	s.Reports(
		"no worker",
		ruletest.All(failed, noWorkers),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"no ready worker"}},
	)
	s.Reports(
		"a compact cluster",
		ruletest.All(failed, noWorkers, func(c *demo.Cluster) { master(c)["node-role.kubernetes.io/worker"] = "" }),
		ruletest.Want{Severity: diagnose.Warning},
	)
	s.Reports("an arbiter is no worker", ruletest.All(failed, noWorkers, func(c *demo.Cluster) {
		clear(master(c))
		master(c)["node-role.kubernetes.io/arbiter"] = ""
	}), ruletest.Want{Severity: diagnose.Critical})
	s.Reports(
		"nodes that were not collected",
		ruletest.All(failed, func(c *demo.Cluster) { c.Drop("Node") }),
		ruletest.Want{Severity: diagnose.Warning},
	)

	ofSet := func(c *demo.Cluster) {
		demo.Own(c.Object("Machine", "openshift-machine-api", "machine-extra"), "MachineSet", "workers")
	}
	s.Reports(
		"of a MachineSet",
		ruletest.All(failed, ofSet),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"workers makes another"}},
	)
	s.Reports(
		"of a MachineSet, and still trying",
		ruletest.All(provisioned, ofSet),
		ruletest.Want{Severity: diagnose.Warning, Omits: []string{"delete it"}},
	)
}
