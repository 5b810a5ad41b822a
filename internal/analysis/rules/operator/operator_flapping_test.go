package operator_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestFlapping(t *testing.T) {
	s := ruletest.For(t, operator.Flapping)
	flap := func(c *demo.Cluster, changes int, from, to float64) {
		for i, when := range demo.Spread(c.Ago(from), c.Ago(to), changes) {
			c.StatusChanged("console", when, []string{`Degraded changed from False to True ("x")`,
				`Degraded changed from True to False ("")`}[i%2])
		}
	}
	reword := func(c *demo.Cluster, changes int, texts ...string) {
		for i, when := range demo.Spread(c.Ago(20), c.Ago(1), changes) {
			c.StatusChanged("console", when, fmt.Sprintf("Degraded message changed from %q to %q", texts[i%len(texts)],
				texts[(i+1)%len(texts)]))
		}
	}
	often := func(c *demo.Cluster, changes float64) { flap(c, int(changes), 30, 1) }
	s.Limit("Fewer than 6", often, 6, 5)
	s.Limit("flips of a message", func(c *demo.Cluster, flips float64) { reword(c, int(flips), "well", "conflict") }, 21, 20)
	s.Ignores(
		"different messages",
		func(c *demo.Cluster) { reword(c, 30, "well", "conflict") },
		func(c *demo.Cluster) { reword(c, 30, "one", "two", "three", "four") },
	)
	s.Limit("less often", func(c *demo.Cluster, minutes float64) { flap(c, 8, minutes+1, 1) }, 79, 81)
	rebooted := func(c *demo.Cluster, changes float64) {
		often(c, changes)
		c.UpdateNode(c.Masters[0], "rendered-master-2", 25)
	}
	s.Limit("node reboot", rebooted, 8, 7)
	s.Unless("during the install", ruletest.With(often, 10), ruletest.Installing)
	s.Limit("has completed", func(c *demo.Cluster, changes float64) {
		c.Update(c.NextVersion(), 150, "")
		flap(c, int(changes), 145, 120)
	}, 21, 20)
	s.Limit("over a day", func(c *demo.Cluster, hours float64) { flap(c, 10, hours*60+20, hours*60) }, 23, 25)

	s.Reports(
		"the status",
		ruletest.With(often, 10),
		ruletest.Want{Severity: diagnose.Warning, First: "co/console", Says: []string{"status changed 10 times"}},
	)
	s.Reports(
		"the message",
		func(c *demo.Cluster) { reword(c, 30, "well", "conflict") },
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"flipped 30 times", "never changed"}},
	)
	s.Reports("both", func(c *demo.Cluster) {
		reword(c, 30, "well", "conflict")
		flap(c, 10, 60, 40)
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"status changed 10 times"}})

	s.Reports("of two runs, the later", func(c *demo.Cluster) {
		flap(c, 10, 70, 52)
		flap(c, 8, 30, 1)
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"changed 8 times"}})
	s.Counts("Available too, but not Progressing", func(c *demo.Cluster) {
		for _, when := range demo.Spread(c.Ago(20), c.Ago(1), 8) {
			c.StatusChanged("dns", when, `Available changed from True to False ("")`)
			c.StatusChanged("ingress", when, `Progressing changed from True to False ("")`)
		}
	}, 1)
	s.Counts("in an update that has not completed", func(c *demo.Cluster) {
		c.Update(c.NextVersion(), 60, "network")
		flap(c, 10, 50, 30)
	}, 1)
	s.Reports("a message that flips while the status changes", func(c *demo.Cluster) {
		reword(c, 30, "well", "conflict")
		flap(c, 2, 10, 9)
	}, ruletest.Want{Severity: diagnose.Warning, Omits: []string{"never changed"}})
}
