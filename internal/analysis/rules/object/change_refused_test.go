package object_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestChangeRefused(t *testing.T) {
	s := ruletest.For(t, object.ChangeRefused)
	// refusal makes a policy some minutes before the gather, and has a controller log an error between two other times.
	refusal := func(name string, made, from, until float64) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(`NetworkPolicy shop/lockdown: {spec: {}}`)(c)
			c.Create("NetworkPolicy", "shop", "lockdown", c.Ago(made))
			for _, when := range demo.Spread(c.Ago(from), c.Ago(until), 9) {
				c.Log(c.OperatorPod("network"), "E", when, "cannot apply the policy shop/"+name+": the port range is invalid")
			}
		}
	}
	fault := refusal("lockdown", 60, 59, 1)
	s.Reports("a policy", fault, ruletest.Want{
		Severity: diagnose.Warning, First: "networkpolicy/lockdown", Says: []string{"port range is invalid"},
	})
	s.Counts("an error that began long after", refusal("lockdown", 60, 45, 1), 0)
	s.Ignores("there before", fault, refusal("lockdown", 60, 90, 1))
	s.Ignores("do not name", fault, refusal("lockdown-2", 60, 59, 1))
	s.Ignores("under 10 minutes", refusal("lockdown", 14, 12, 1), refusal("lockdown", 14, 10, 1))
	s.Ignores("have ended", fault, refusal("lockdown", 60, 59, 30))
	s.Unless("another finding", fault, sketch.Of(brokenQueue))
}
