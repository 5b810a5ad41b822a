package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestImageBuildFailed(t *testing.T) {
	s := ruletest.For(t, pool.ImageBuildFailed)
	s.Version = "4.20.4"
	failed := func(c *demo.Cluster) { c.BuildImage("Failed", 60) }
	s.Unless("has replaced", failed, func(c *demo.Cluster) { c.BuildImage("Building", 10) })
	s.Ignores("still running", failed, func(c *demo.Cluster) { c.BuildImage("Building", 60) })

	s.Reports(
		"the builder's error",
		ruletest.Fault("image-build-failed"),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "machineosbuild",
			Says:     []string{"pool worker failed: Unable to find a match: libreswan-extra"},
		},
	)
	s.Reports("during an update", ruletest.All(ruletest.Updating, failed), ruletest.Want{Severity: diagnose.Critical})
	s.Reports(
		"the pool's condition alone",
		ruletest.All(failed, func(c *demo.Cluster) { c.Drop("MachineOSBuild") }),
		ruletest.Want{Severity: diagnose.Warning, First: "machineosbuild", Says: []string{"failed: Job has reached"}},
	)
	s.Reports(
		"the build alone",
		ruletest.All(failed, func(c *demo.Cluster) { c.Drop("MachineConfigPool") }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"pool worker failed"}},
	)
	s.Reports(
		"after one that succeeded",
		ruletest.All(func(c *demo.Cluster) { c.BuildImage("Succeeded", 300) }, failed),
		ruletest.Want{Severity: diagnose.Warning},
	)

	s.Reports("the errors of others", ruletest.All(ruletest.Fault("image-build-failed"), func(c *demo.Cluster) {
		c.Log(c.Controller(), "E", c.Ago(1), "a bystander")
		c.Log(c.Pod("openshift-machine-config-operator", "build-", ""), "W", c.Ago(1), "a bystander")
	}), ruletest.Want{Severity: diagnose.Warning, Omits: []string{"bystander"}})
	for _, name := range []string{"a", "z"} {
		s.Counts("a newer build named "+name, ruletest.All(failed, func(c *demo.Cluster) {
			demo.At(c.Create("MachineOSBuild", "", name, c.Ago(1)),
				"metadata labels")["machineconfiguration.openshift.io/target-machine-config-pool"] = c.WorkerPool
		}), 0)
	}
}
