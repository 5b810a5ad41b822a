package operator_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestFalseAlarm(t *testing.T) {
	s := ruletest.For(t, operator.FalseAlarm)
	const zero = "NodeInstallerDegraded: 0 nodes are failing on revision 1:\nNodeInstallerDegraded: "
	claim := func(c *demo.Cluster, text string) { c.Degrade("kube-scheduler", 40, "NodeInstaller", text) }
	alarm, gone := ruletest.With(claim, zero), ruletest.With(claim, `pod is missing on node "master-9"`)
	s.Unless("really failed", alarm, func(c *demo.Cluster) { revisionOf(c, "KubeScheduler", 1)["lastFailedRevision"] = 3 })
	s.Ignores("reported as not ready", gone, ruletest.With(claim, `pod on node "master-9" is not ready`))
	s.Ignores("any other error", alarm, ruletest.With(claim, zero+"\nConfigDegraded: no such file"))
	s.Ignores("any other error", gone, ruletest.With(claim, `pod is missing on node "master-1"`))
	s.Ignores("any other error", alarm, ruletest.With(claim, "10 nodes are failing on revision 1"))
	s.Unless(
		"also unavailable",
		alarm,
		func(c *demo.Cluster) { c.MakeUnavailable("kube-scheduler", 30, "StaticPods", "0 nodes are active") },
	)
	s.Unless(
		"failing container",
		alarm,
		func(c *demo.Cluster) { c.Crash(c.OperatorPod("kube-scheduler"), c.Ago(30), 1, "Error", "") },
	)
	s.Unless("during the install", alarm, ruletest.Installing)
	s.Counts("nodes that were not collected", ruletest.All(gone, func(c *demo.Cluster) { c.Drop("Node") }), 0)
	s.Counts("no message", ruletest.With(claim, ""), 0)

	s.Reports(
		"no node fails",
		ruletest.All(alarm, ruletest.Fault("panic")),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "co/kube-scheduler",
			Says:     []string{"no node is failing", "master-1 at 2", "is ready"},
		},
	)
	s.Reports(
		"no node statuses",
		ruletest.All(alarm, func(c *demo.Cluster) { c.Drop("KubeScheduler") }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"would settle it"}},
	)
	s.Reports(
		"a node that is gone",
		gone,
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"master-9, which no longer exists"}},
	)

	s.Counts("the same words under Degraded=False", func(c *demo.Cluster) {
		demo.SetCondition(c.Object("ClusterOperator", "", "kube-scheduler"), "Degraded", "False", c.Ago(40), "", zero)
	}, 0)
	s.Reports("a failure on the node that is gone", ruletest.All(gone, func(c *demo.Cluster) {
		status := revisionOf(c, "KubeScheduler", 1)
		status["nodeName"], status["lastFailedRevision"] = "master-9", 3
		demo.At(c.StaticPod("kube-scheduler", c.Masters[1]), "status")["phase"] = "Pending"
		demo.SetCondition(c.StaticPod("kube-scheduler", c.Masters[2]), "Ready", "False", c.Ago(3), "", "")
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"scheduler-master-0 is ready"}, Omits: []string{"pod/etcd", "master-1 is ready", "master-2 is ready"}})
}
