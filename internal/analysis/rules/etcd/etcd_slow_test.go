package etcd_test

import (
	"testing"
	"time"

	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestSlow(t *testing.T) {
	s := ruletest.For(t, etcd.Slow)
	const sync, heartbeat, apply = "slow fdatasync", "leader failed to send out heartbeat on time", "apply request took too long"
	warn := func(c *demo.Cluster, text string, count int, delay time.Duration, minutes float64) {
		for _, when := range demo.Spread(c.Ago(minutes+5), c.Ago(minutes), count) {
			c.EtcdWarns(c.Masters[0], when, text, "took", delay)
		}
	}
	s.Limit(
		"few hundred milliseconds",
		func(c *demo.Cluster, ms float64) { warn(c, apply, 60, time.Duration(ms)*time.Millisecond, 1) },
		1000,
		900,
	)
	stalls := func(c *demo.Cluster, count float64) { warn(c, sync, int(count), 2*time.Second, 1) }
	s.Limit("Fewer stalls", stalls, 5, 4)
	s.Limit("Fewer stalls", func(c *demo.Cluster, count float64) {
		stalls(c, count)
		c.FailRoutes(5, "context deadline exceeded")
	}, 3, 2)
	s.Limit(
		"Fewer stalls",
		func(c *demo.Cluster, count float64) { warn(c, heartbeat, int(count), 200*time.Millisecond, 1) },
		50,
		49,
	)
	s.Limit("Fewer stalls", func(c *demo.Cluster, count float64) { warn(c, apply, int(count), 2*time.Second, 1) }, 50, 49)
	s.Unless("during the install", ruletest.With(stalls, 20), ruletest.Installing)
	s.Limit("over 6 hours", func(c *demo.Cluster, minutes float64) { warn(c, sync, 20, 2*time.Second, minutes) }, 350, 361)
}
