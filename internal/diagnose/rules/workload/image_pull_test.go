package workload_test

import (
	"testing"

	"inquest/internal/diagnose/rules/workload"
	"inquest/internal/diagnose/ruletest"
	"inquest/internal/synth"
)

func TestImagePull(t *testing.T) {
	s := ruletest.For(t, workload.ImagePull)
	waiting := func(c *synth.Cluster, minutes float64) {
		synth.Hold(c.OperatorPod("dns"), c.Ago(minutes), "ImagePullBackOff", `Back-off pulling image "registry.example/dns"`)
	}
	s.Limit("first 5 minutes", waiting, 6, 4)
	s.Unless("on a retry", ruletest.Fault("image-pull"), func(c *synth.Cluster) {
		pod := c.Pod("openshift-dns", "dns-forwarder", "")
		synth.At(pod, "status")["phase"] = "Running"
		synth.SetContainer(pod, 0, synth.Map{"running": synth.Map{"startedAt": c.Ago(2)}}, nil, c.Ago(2))
	})
	s.Ignores("Catalog pods", ruletest.Fault("image-pull"), ruletest.LookAlike("image-pull"))
}
