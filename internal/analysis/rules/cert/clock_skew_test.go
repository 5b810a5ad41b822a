package cert_test

import (
	"testing"
	"time"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/cert"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestClockSkew(t *testing.T) {
	s := ruletest.For(t, cert.ClockSkew)
	const early = "x509: certificate has expired or is not yet valid: current time 1 is before 2"
	drifts := func(c *demo.Cluster, count float64) {
		for _, when := range demo.Spread(c.Ago(10), c.Ago(1), int(count)) {
			c.EtcdWarns(c.Masters[2], when, "prober found high clock drift", "clock-drift", 2*time.Second)
		}
	}
	reject := func(c *demo.Cluster, count int, from, to float64) {
		for _, when := range demo.Spread(c.Ago(from), c.Ago(to), count) {
			c.Journal(c.Masters[2], "kubelet", when, demo.Klog("E", when, early))
		}
	}
	s.Limit("10 drift warnings", drifts, 10, 9)
	s.Unless("overloaded", ruletest.With(drifts, 20), ruletest.Fault("etcd-slow"))
	s.Limit("5 rejections", func(c *demo.Cluster, count float64) { reject(c, int(count), 5, 1) }, 5, 4)
	s.Limit("less than a minute", func(c *demo.Cluster, minutes float64) { reject(c, 9, 1+minutes, 1) }, 1.1, 0.9)
	s.Limit("ended over 15", func(c *demo.Cluster, minutes float64) { reject(c, 9, 20, minutes) }, 14, 16)
	s.Limit("during an install", func(c *demo.Cluster, minutes float64) {
		ruletest.Installing(c)
		c.Degrade("etcd", minutes, "Sync", early)
	}, 11, 9)

	s.Reports("a node and an operator", func(c *demo.Cluster) {
		c.Degrade("etcd", 3, "Sync", early)
		reject(c, 1, 1, 1)
	}, ruletest.Want{Severity: diagnose.Warning, First: "node/master-2", Says: []string{"as seen from master-2", "co/etcd"}})
	s.Counts("other words", func(c *demo.Cluster) { c.Degrade("etcd", 30, "Sync", "the end is before the start") }, 0)
}
