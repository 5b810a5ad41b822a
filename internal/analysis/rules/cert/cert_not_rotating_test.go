package cert_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/cert"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestNotRotating(t *testing.T) {
	s := ruletest.For(t, cert.NotRotating)
	const namespace = "openshift-kube-apiserver"
	aged := func(c *demo.Cluster, percent float64) {
		c.Certificate(namespace, "front-client", percent/100, 1-percent/100)
	}
	s.Limit("under 90%", aged, 91, 89)
	s.Ignores(
		"old revisions",
		ruletest.With(aged, 95),
		func(c *demo.Cluster) { c.Certificate(namespace, "front-client-7", 29, 1) },
	)
	s.Ignores(
		"no operator manages",
		ruletest.With(aged, 95),
		func(c *demo.Cluster) { c.SuppliedCertificate(namespace, "named", c.Ago(-60)) },
	)
	s.Limit("already ended", aged, 99, 101)
	down := func(c *demo.Cluster, operator string) { c.Crash(c.OperatorPod(operator), c.Ago(30), 1, "Error", "") }
	s.Limit("over 90 days", func(c *demo.Cluster, daysLeft float64) {
		c.Drop("Secret")
		c.Certificate(namespace, "front-client", 5, daysLeft)
		down(c, "kube-apiserver")
	}, 89, 91)
	s.Counts("another operator is down", func(c *demo.Cluster) { down(c, "dns") }, 0)

	s.Reports(
		"overdue",
		ruletest.With(aged, 95),
		ruletest.Want{
			Severity: diagnose.Critical,
			First:    "co/kube-apiserver",
			Says:     []string{"expires in 1h12m", "Rotation was due"},
			Omits:    []string{"Restore", "load balancer"},
		},
	)
	s.Reports(
		"the operator is down",
		ruletest.Fault("D"),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"renews nothing", "Restore status", "internal load balancer"}},
	)

	s.Counts("an operand is down", func(c *demo.Cluster) {
		c.Crash(c.Deploy("openshift-kube-apiserver", "helper", c.Ago(40), c.Masters[0]), c.Ago(30), 1, "Error", "")
	}, 0)
	s.Reports(
		"past the deadline",
		ruletest.All(ruletest.With(aged, 200), func(c *demo.Cluster) { down(c, "kube-apiserver") }),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"expired 24h ago"}},
	)
}
