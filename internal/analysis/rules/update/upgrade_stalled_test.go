package update_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/update"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestStalled(t *testing.T) {
	s := ruletest.For(t, update.Stalled)
	// Each operator before the one that is waited for takes 3 minutes.
	idle := func(c *demo.Cluster, minutes float64) { c.Update(c.NextVersion(), minutes+3, "kube-apiserver") }
	s.Limit("within 45 minutes", idle, 46, 44)
	s.Limit(
		"90 for machine-config",
		func(c *demo.Cluster, minutes float64) { c.Update(c.NextVersion(), minutes+42, "machine-config") },
		91,
		89,
	)
	s.Limit("of Failing", func(c *demo.Cluster, minutes float64) {
		idle(c, 30)
		c.FailOn("kube-apiserver", minutes)
	}, 16, 14)
	s.Limit("degraded pool", func(c *demo.Cluster, minutes float64) {
		c.Update(c.NextVersion(), 120, "")
		c.Render(c.WorkerPool, "", 70)
		c.DegradeNodes(c.WorkerPool, c.Workers[:1], minutes, func(string) string { return "the disk is full" })
	}, 16, 14)
	s.Limit("An install", func(c *demo.Cluster, minutes float64) {
		c.InstallBegan(minutes)
		c.FailOn("console", 30)
	}, 76, 74)
	s.Unless("Earlier Partial", ruletest.With(idle, 200), func(c *demo.Cluster) { c.Update("4.15.1", 100, "") })
	s.Unless("was refused", ruletest.With(idle, 60), func(c *demo.Cluster) {
		demo.SetCondition(c.Request("4.15.0"), "Failing", "True", c.Ago(60), "ImageVerificationFailed", "no signature")
	})

	slow := func(c *demo.Cluster, reason string) {
		demo.SetCondition(c.Request("4.15.0"), "Failing", "Unknown", c.Ago(2), reason,
			"waiting on kube-apiserver over 30 minutes which is longer than expected")
	}
	s.Reports(
		"slow",
		ruletest.All(ruletest.With(idle, 32), ruletest.With(slow, "SlowClusterOperator")),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"is slow, waiting for kube-apiserver"}},
	)
	s.Reports(
		"slow, and then stalled",
		ruletest.All(ruletest.With(idle, 60), ruletest.With(slow, "SlowClusterOperator")),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"is stalled", "SlowClusterOperator"}},
	)
	s.Counts("unknown for another reason", ruletest.All(ruletest.With(idle, 32), ruletest.With(slow, "Other")), 0)

	stalled := ruletest.With(idle, 60)
	s.Unless("within 45 minutes", stalled, func(c *demo.Cluster) { c.RollOut("kube-apiserver", c.Ago(20)) })
	s.Unless("within 45 minutes", stalled, func(c *demo.Cluster) { c.UpdateNode(c.Workers[0], "rendered-worker-2", 20) })
	s.Unless("within 45 minutes", stalled, func(c *demo.Cluster) {
		demo.SetCondition(c.Object("ClusterOperator", "", "dns"), "Progressing", "True", c.Ago(20), "", "")
	})
	s.Unless("90 for machine-config", stalled, func(c *demo.Cluster) { c.StartNode(c.Workers[0], "rendered-worker-2", 60) })
	s.Counts("an old operator that comes to rest is no progress", ruletest.All(stalled, func(c *demo.Cluster) {
		demo.SetCondition(c.Object("ClusterOperator", "", "dns"), "Progressing", "False", c.Ago(20), "", "")
	}), 1)
}
