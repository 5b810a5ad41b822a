package operator_test

import (
	"testing"

	"inquest/internal/analysis/rules/operator"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestDegraded(t *testing.T) {
	s := ruletest.For(t, operator.Degraded)
	degraded := func(c *demo.Cluster, minutes float64) { c.Degrade("console", minutes, "Sync", "cannot sync") }
	fault := ruletest.With(degraded, 5)
	s.Ignores("Error words", ruletest.Fault("operator-degraded"), ruletest.LookAlike("operator-degraded"))
	s.Unless("Disabled", fault, func(c *demo.Cluster) {
		demo.SetCondition(c.Object("ClusterOperator", "", "console"), "Disabled", "True", c.Ago(90), "", "")
	})
	s.Ignores("False alarms", fault, ruletest.Fault("B"))
	s.Unless("During an install", fault, ruletest.Installing)
	s.Ignores("first 10 minutes", ruletest.All(ruletest.Updating, ruletest.With(degraded, 11)),
		ruletest.All(ruletest.Updating, ruletest.With(degraded, 9)))
	s.Limit("under 15 minutes", func(c *demo.Cluster, minutes float64) {
		demo.SetCondition(c.Object("ClusterVersion", "", "version"), "Failing", "True", c.Ago(minutes),
			"UpdatePayloadResourceInvalid", "Could not update route")
	}, 16, 14)
	s.Escalates("minutes unavailable", func(c *demo.Cluster, minutes float64) {
		c.MakeUnavailable("console", minutes, "Deployment", "no replicas")
	}, 4, 6)
}
