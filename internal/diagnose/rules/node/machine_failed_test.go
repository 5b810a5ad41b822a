package node_test

import (
	"testing"

	"inquest/internal/diagnose"
	"inquest/internal/diagnose/rules/node"
	"inquest/internal/diagnose/ruletest"
	"inquest/internal/synth"
)

func TestMachineFailed(t *testing.T) {
	s := ruletest.For(t, node.MachineFailed)
	status := func(c *synth.Cluster) synth.Map {
		return synth.At(c.Object("Machine", "openshift-machine-api", "machine-extra"), "status")
	}
	for _, phase := range []string{"Provisioning", "Provisioned"} {
		waiting := func(c *synth.Cluster, minutes float64) {
			synth.At(c.Machine("extra", minutes), "status")["phase"] = phase
		}
		s.Limit("first 30 minutes", waiting, 31, 29)
		s.Unless("during the install", ruletest.With(waiting, 40), ruletest.Installing)
		s.Unless(
			"have a node",
			ruletest.With(waiting, 40),
			func(c *synth.Cluster) { synth.At(status(c), "nodeRef")["name"] = c.Workers[0] },
		)
	}
	provisioned := func(c *synth.Cluster) { c.Machine("extra", 40) }
	s.Unless("being deleted", provisioned, func(c *synth.Cluster) { status(c)["phase"] = "Deleting" })
	s.Unless("pending certificate", provisioned, func(c *synth.Cluster) { c.ServingRequest("extra", 20) })

	failed := ruletest.Fault("machine-failed")
	s.Reports(
		"the provider's error",
		failed,
		ruletest.Want{Severity: diagnose.Warning, First: "machine", Says: []string{"no working node: error launching"}},
	)
	s.Reports("an error in a condition", ruletest.All(provisioned, func(c *synth.Cluster) {
		synth.At(status(c), "providerStatus")["conditions"] = synth.List{
			synth.Map{"reason": "Created", "message": "fine"}, synth.Map{"reason": "MachineCreationFailed",
				"message": "no such subnet"},
		}
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"node: no such subnet"}})
	s.Reports("no error", provisioned, ruletest.Want{Severity: diagnose.Warning, Omits: []string{"working node:"}})
	noWorkers := func(c *synth.Cluster) {
		for _, name := range c.Workers {
			c.Silence(name, 5)
		}
	}
	master := func(c *synth.Cluster) synth.Map {
		return synth.At(c.Object("Node", "", c.Masters[0]), "metadata labels")
	}
	s.Reports(
		"no worker",
		ruletest.All(failed, noWorkers),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"no ready worker"}},
	)
	s.Reports(
		"a compact cluster",
		ruletest.All(failed, noWorkers, func(c *synth.Cluster) { master(c)["node-role.kubernetes.io/worker"] = "" }),
		ruletest.Want{Severity: diagnose.Warning},
	)
	s.Reports("an arbiter is no worker", ruletest.All(failed, noWorkers, func(c *synth.Cluster) {
		clear(master(c))
		master(c)["node-role.kubernetes.io/arbiter"] = ""
	}), ruletest.Want{Severity: diagnose.Critical})
	s.Reports(
		"nodes that were not collected",
		ruletest.All(failed, func(c *synth.Cluster) { c.Drop("Node") }),
		ruletest.Want{Severity: diagnose.Warning},
	)

	ofSet := func(c *synth.Cluster) {
		synth.Own(c.Object("Machine", "openshift-machine-api", "machine-extra"), "MachineSet", "workers")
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
