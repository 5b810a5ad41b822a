package cert_test

import (
	"testing"
	"time"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/cert"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestExpired(t *testing.T) {
	s := ruletest.For(t, cert.Expired)
	const namespace, expiry = "openshift-kube-apiserver", "x509: certificate has expired or is not yet valid"
	managed := func(c *demo.Cluster, name string) { c.Certificate(namespace, name, 30, -0.1) }
	s.Ignores("old revisions", ruletest.With(managed, "front-client"), ruletest.With(managed, "front-client-7"))
	s.Limit(
		"short-lived",
		func(c *demo.Cluster, daysLeft float64) { c.Certificate(namespace, "front-client", 0.1, daysLeft) },
		-0.01,
		0.01,
	)
	supplied := func(c *demo.Cluster, namespace, name string) { c.SuppliedCertificate(namespace, name, c.Ago(90)) }
	s.Ignores(
		"nothing complains",
		func(c *demo.Cluster) { supplied(c, "openshift-ingress", "router-certs-default") },
		func(c *demo.Cluster) { supplied(c, "openshift-ingress", "spare") },
	)
	s.Ignores("nothing complains", func(c *demo.Cluster) {
		supplied(c, "shop", "tls")
		c.Degrade("insights", 20, "Upload", expiry+": current time is after "+c.Ago(90).Format(time.RFC3339))
	}, func(c *demo.Cluster) { supplied(c, "shop", "tls") })
	errors := func(c *demo.Cluster, count int, minutes float64, text string) {
		for _, when := range demo.Spread(c.Ago(minutes+1), c.Ago(1), count) {
			c.Log(c.StaticPod("kube-apiserver", c.Masters[0]), "E", when, text)
		}
	}
	logged := func(c *demo.Cluster, text string) { errors(c, 20, 10, text) }
	degraded := func(c *demo.Cluster, text string) { c.Degrade("console", 20, "Sync", text) }
	const early = expiry + ": current time 1 is before 2"
	s.Ignores("not yet valid", ruletest.With(logged, expiry), ruletest.With(logged, early))
	s.Ignores("not yet valid", ruletest.With(degraded, expiry), ruletest.With(degraded, early))
	s.Limit("fewer than 10", func(c *demo.Cluster, count float64) { errors(c, int(count), 8, expiry) }, 10, 9)
	s.Limit("less than 5 minutes", func(c *demo.Cluster, minutes float64) { errors(c, 20, minutes, expiry) }, 5.5, 4.5)

	s.Reports(
		"managed",
		ruletest.With(managed, "front-client"),
		ruletest.Want{
			Severity: diagnose.Critical,
			First:    "secret/front-client",
			Says:     []string{"1 certificate in openshift-kube-apiserver has expired"},
			Omits:    []string{"out of use", "you supplied"},
		},
	)
	s.Reports(
		"idle",
		func(c *demo.Cluster) { supplied(c, "shop", "tls") },
		ruletest.Want{Severity: diagnose.Info, Says: []string{"out of use"}, Omits: []string{"Operators renew"}},
	)
	s.Reports(
		"in a log",
		ruletest.With(logged, expiry),
		ruletest.Want{Severity: diagnose.Warning, First: "pod/", Says: []string{"in no Secret"}},
	)
	s.Reports(
		"met by an operator",
		ruletest.With(degraded, expiry),
		ruletest.Want{Severity: diagnose.Critical, First: "co/console"},
	)
	s.Reports(
		"met by an optional operator",
		func(c *demo.Cluster) { c.Degrade("marketplace", 20, "Sync", expiry) },
		ruletest.Want{Severity: diagnose.Warning},
	)

	s.Counts("a router's name in another namespace", func(c *demo.Cluster) { supplied(c, "shop", "router-certs-default") }, 0)
	s.Reports("a few errors beside the Secret", func(c *demo.Cluster) {
		managed(c, "front-client")
		degraded(c, expiry)
		errors(c, 2, 1, expiry)
	}, ruletest.Want{Severity: diagnose.Critical, Says: []string{"[secret/front-client -n openshift-kube-apiserver]", "meets an expired"}})
	s.Counts("the one that an error dates", func(c *demo.Cluster) {
		supplied(c, "shop", "tls")
		errors(c, 2, 1, expiry+": current time is after "+c.Ago(90).Format(time.RFC3339))
	}, 1)
	s.Counts("a kubelet's burst", func(c *demo.Cluster) {
		for _, when := range demo.Spread(c.Ago(2), c.Ago(1), 12) {
			c.Journal(c.Masters[0], "kubelet", when, demo.Klog("E", when, expiry))
		}
	}, 1)
}
