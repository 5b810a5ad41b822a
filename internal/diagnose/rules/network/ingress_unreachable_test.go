package network_test

import (
	"testing"

	"inquest/internal/diagnose/rules/network"
	"inquest/internal/diagnose/ruletest"
	"inquest/internal/synth"
)

func TestIngressUnreachable(t *testing.T) {
	s := ruletest.For(t, network.IngressUnreachable)
	const canary = "CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: "
	canaryFails := func(c *synth.Cluster, cause string) { c.Degrade("ingress", 30, "IngressDegraded", canary+cause+")") }
	routes := func(c *synth.Cluster, minutes float64) { c.FailRoutes(minutes, "dial tcp: i/o timeout") }
	s.Ignores("Certificate errors", ruletest.With(canaryFails, "EOF"),
		ruletest.With(canaryFails, "x509: unknown authority"))
	s.Ignores(
		"Certificate errors",
		ruletest.With(routes, 30),
		func(c *synth.Cluster) { c.FailRoutes(30, "x509: unknown authority") },
	)
	s.Ignores("first 10 minutes", ruletest.All(ruletest.Updating, ruletest.With(routes, 12)),
		ruletest.All(ruletest.Updating, ruletest.With(routes, 9)))
	s.Unless("the install", ruletest.With(routes, 5), ruletest.Installing)
	s.Unless("alone", ruletest.With(routes, 30), func(c *synth.Cluster) { c.Remove("ClusterOperator", "", "console") })
}
