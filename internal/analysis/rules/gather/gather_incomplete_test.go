package gather_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/gather"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestIncomplete(t *testing.T) {
	s := ruletest.For(t, gather.Incomplete)
	noNodes := func(c *demo.Cluster) { c.Drop("Node") }
	s.Ignores("Empty logs", noNodes,
		ruletest.LookAlike("gather-incomplete"))
	s.Ignores("collector's summary", ruletest.Fault("gather-incomplete"), func(c *demo.Cluster) {
		c.SetFile("must-gather.logs", "ClusterOperators:\n\tclusteroperator/etcd is degraded because ADegraded: "+
			"one\nBDegraded: write /x: no space left on device\n")
	})
	s.Ignores("Loose files", noNodes, ruletest.All(noNodes, func(c *demo.Cluster) { c.RemoveFile("version") }))

	s.Reports(
		"no ClusterVersion",
		func(c *demo.Cluster) { c.Drop("ClusterVersion") },
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"lacks the ClusterVersion"}},
	)
	s.Reports(
		"no Secrets",
		func(c *demo.Cluster) { c.Drop("Secret") },
		ruletest.Want{Severity: diagnose.Info, Says: []string{"missing:[Secrets]"}},
	)
	s.Reports(
		"an operator without conditions",
		func(c *demo.Cluster) { c.Object("ClusterOperator", "", "storage") },
		ruletest.Want{Severity: diagnose.Info, Says: []string{"the status of co/storage"}},
	)
	s.Reports("a node without logs", func(c *demo.Cluster) {
		c.Deploy("openshift-dns", "dns", c.Ago(90), c.Workers[2], c.Workers[2])
		c.DropLogs(demo.NameOf(c.Daemon(c.Workers[2])))
	}, ruletest.Want{Severity: diagnose.Info, Says: []string{"missing:[the pod logs of worker-2]"}})
	noMachineConfig := func(c *demo.Cluster) {
		c.Drop("MachineConfigPool")
		c.Drop("MachineConfig")
		c.Drop("Secret")
		c.DropLogs("host_service_logs")
	}
	s.Reports(
		"no pools",
		noMachineConfig,
		ruletest.Want{Severity: diagnose.Info, Says: []string{"missing:[MachineConfigPools MachineConfigs Secrets journals]"}},
	)
	s.Reports("a hosted cluster has none", ruletest.All(noMachineConfig, func(c *demo.Cluster) {
		demo.At(c.Object("Infrastructure", "", "cluster"), "status")["controlPlaneTopology"] = "External"
	}), ruletest.Want{Severity: diagnose.Info, Says: []string{"missing:[Secrets]"}})

	s.Reports(
		"a collector that failed",
		ruletest.Fault("gather-incomplete"),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"The collector failed before", "never finished"}},
	)
	s.Reports("no logs of any node", func(c *demo.Cluster) {
		c.DropLogs("namespaces/")
		c.Deploy("openshift-dns", "dns", c.Ago(90), c.Workers[2], c.Workers[2])
	}, ruletest.Want{Severity: diagnose.Info, Says: []string{"missing:[pod logs]"}, Omits: []string{"did not finish"}})
}
