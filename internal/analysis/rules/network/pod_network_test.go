package network_test

import (
	"testing"

	"inquest/internal/analysis/rules/network"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestPodNetwork(t *testing.T) {
	s := ruletest.For(t, network.PodNetwork)
	broken := ruletest.With(demo.FailSandboxes, 45)
	s.Limit("under 10 minutes", demo.FailSandboxes, 11.5, 10.5)
	s.Limit("after a boot", func(c *demo.Cluster, minutes float64) {
		broken(c)
		demo.SetCondition(c.Object("Node", "", c.Workers[2]), "Ready", "True", c.Ago(minutes), "", "")
	}, 11.5, 10.5)
	s.Unless("that are down", broken, func(c *demo.Cluster) { c.Silence(c.Workers[2], 50) })
	s.Unless("since started", broken, func(c *demo.Cluster) {
		demo.At(c.Pod("openshift-dns", "dns-probe", ""), "status")["phase"] = "Running"
	})
}
