package network_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/network"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestIngressCertificate(t *testing.T) {
	s := ruletest.For(t, network.IngressCertificate)
	custom := func(c *demo.Cluster) {
		demo.At(c.Object("IngressController", "openshift-ingress-operator", "default"),
			"spec defaultCertificate")["name"] = "wildcard"
	}
	present := func(c *demo.Cluster) { c.Object("Secret", "openshift-ingress", "wildcard") }
	routerCerts := func(c *demo.Cluster, text string) {
		c.Degrade("authentication", 40, "RouterCerts_Failed", "RouterCertsDegraded: "+text)
	}
	notThere := ruletest.With(routerCerts, `secret "v4-0-config-system-router-certs" not found`)
	s.Ignores("not being there yet", ruletest.All(custom, present, notThere), notThere)
	s.Ignores("not being there yet", ruletest.With(routerCerts, "x509: unknown authority"), notThere)
	s.Unless("during the install", custom, ruletest.Installing)
	uncollected := ruletest.All(custom, func(c *demo.Cluster) { c.Drop("Secret") })
	s.Ignores("not have been collected", custom, uncollected)
	untrusted := func(c *demo.Cluster, host string) {
		c.Degrade(
			"console",
			40,
			"RouteHealth",
			`Get "https://`+host+`.apps.example.com": x509: certificate signed by unknown authority`,
		)
	}
	s.Ignores("other hosts", ruletest.With(untrusted, "oauth-openshift"), ruletest.With(untrusted, "keycloak"))

	s.Reports(
		"missing",
		custom,
		ruletest.Want{Severity: diagnose.Warning, First: "secret/wildcard", Says: []string{"which does not exist"}},
	)
	s.Reports("missing, by an event", ruletest.All(uncollected, func(c *demo.Cluster) {
		c.Emit(
			demo.Event{
				About:   c.Pod("openshift-ingress", "router", ""),
				Reason:  "FailedMount",
				Message: `secret "wildcard" not found`,
				At:      c.Ago(1),
			},
		)
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"cannot mount it"}})
	s.Reports(
		"untrusted",
		ruletest.All(custom, present, ruletest.With(untrusted, "oauth-openshift")),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "secret/wildcard",
			Says:     []string{`not accepted: Get "https://oauth-openshift.apps.example.com": x509`},
		},
	)
}
