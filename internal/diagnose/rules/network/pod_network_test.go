package network_test

import (
	"testing"

	"inquest/internal/diagnose/rules/network"
	"inquest/internal/diagnose/ruletest"
	"inquest/internal/synth"
)

func TestPodNetwork(t *testing.T) {
	s := ruletest.For(t, network.PodNetwork)
	broken := ruletest.With(synth.FailSandboxes, 45)
	s.Limit("under 10 minutes", synth.FailSandboxes, 11.5, 10.5)
	s.Limit("after a boot", func(c *synth.Cluster, minutes float64) {
		broken(c)
		synth.SetCondition(c.Object("Node", "", c.Workers[2]), "Ready", "True", c.Ago(minutes), "", "")
	}, 11.5, 10.5)
	s.Unless("that are down", broken, func(c *synth.Cluster) { c.Silence(c.Workers[2], 50) })
	s.Unless("since started", broken, func(c *synth.Cluster) {
		synth.At(c.Pod("openshift-dns", "dns-probe", ""), "status")["phase"] = "Running"
	})
}
