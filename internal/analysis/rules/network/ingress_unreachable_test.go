package network_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/network"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestIngressUnreachable(t *testing.T) {
	s := ruletest.For(t, network.IngressUnreachable)
	const canary = "CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: "
	canaryFails := func(c *demo.Cluster, cause string) { c.Degrade("ingress", 30, "IngressDegraded", canary+cause+")") }
	routes := func(c *demo.Cluster, minutes float64) { c.FailRoutes(minutes, "dial tcp: i/o timeout") }
	s.Ignores("Certificate errors", ruletest.With(canaryFails, "EOF"),
		ruletest.With(canaryFails, "x509: unknown authority"))
	s.Ignores(
		"Certificate errors",
		ruletest.With(routes, 30),
		func(c *demo.Cluster) { c.FailRoutes(30, "x509: unknown authority") },
	)
	s.Ignores("first 10 minutes", ruletest.All(ruletest.Updating, ruletest.With(routes, 12)),
		ruletest.All(ruletest.Updating, ruletest.With(routes, 9)))
	dials := func(address string) ruletest.Change {
		return ruletest.All(
			sketch.Of(`Service openshift-ingress/router-default: {status: {loadBalancer: {ingress: [{ip: 203.0.113.4}]}}}`),
			func(c *demo.Cluster) { c.FailRoutes(30, "dial tcp "+address+":443: i/o timeout") })
	}
	s.Reports("a record that gives another address", dials("203.0.113.9"),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"DNS gives 203.0.113.9", "has 203.0.113.4"}})
	s.Reports("a record that is right", dials("203.0.113.4"),
		ruletest.Want{Severity: diagnose.Critical, Omits: []string{"DNS gives"}})
	s.Unless("the install", ruletest.With(routes, 5), ruletest.Installing)
	s.Unless("alone", ruletest.With(routes, 30), func(c *demo.Cluster) { c.Remove("ClusterOperator", "", "console") })
}
