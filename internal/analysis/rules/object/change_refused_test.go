package object_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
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

func TestASettingThatAnOperatorFailsOn(t *testing.T) {
	const setting = `
		Image.config.openshift.io cluster:
			created: 20h ago
			metadata:
				managedFields:
				- {manager: kubectl-edit, operation: Update, time: 30m ago, fieldsV1: {"f:spec": {"f:registrySources": {"f:blockedRegistries": {}}}}}
			spec: {registrySources: {blockedRegistries: [a.example]}}`
	logging := func(message string) (roots []string) {
		c := sketch.Cluster(setting)
		for _, when := range demo.Spread(c.Ago(29), c.Ago(1), 9) {
			c.Log(c.OperatorPod("machine-config"), "I", when, "Error syncing image config: "+message)
		}
		for _, f := range ruletest.Diagnose(t, Index(t, c.Files())).Findings {
			if f.Severity > diagnose.Info {
				roots = append(roots, f.Rule+" "+f.Culprit.Object.Short()+" "+f.Culprit.Path)
			}
		}
		return roots
	}
	Equal(t, "an error that points at it", logging("only one of AllowedRegistries or BlockedRegistries may be specified"),
		[]string{"change-refused image/cluster spec.registrySources.blockedRegistries[0]"})
	Equal(t, "another error", logging("the cache has failed to sync"), nil)
}
