package alert_test

import (
	"testing"

	"inquest/internal/analysis/rules/alert"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestFiring(t *testing.T) {
	s := ruletest.For(t, alert.Firing)
	alert := func(name, severity, state string, minutes float64) ruletest.Change {
		return func(c *demo.Cluster) {
			c.Alert(name, severity, state, c.Ago(minutes), demo.Map{}, "Something is wrong.")
		}
	}
	firing := alert("DiskFilling", "warning", "firing", 20)
	s.Ignores("Pending", firing, alert("DiskFilling", "warning", "pending", 20))
	s.Ignores("healthy clusters", firing, alert("CannotRetrieveUpdates", "warning", "firing", 20))
	s.Ignores("first 30 minutes", ruletest.All(ruletest.Updating, alert("DiskFilling", "warning", "firing", 31)),
		ruletest.All(ruletest.Updating, alert("DiskFilling", "warning", "firing", 29)))
	s.Ignores("first 30 minutes", ruletest.All(ruletest.Updating, alert("DiskFilling", "critical", "firing", 20)),
		ruletest.All(ruletest.Updating, firing))
	s.Unless("during the install", firing, ruletest.Installing)
}
