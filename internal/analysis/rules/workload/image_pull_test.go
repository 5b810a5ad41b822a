package workload_test

import (
	"testing"

	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestImagePull(t *testing.T) {
	s := ruletest.For(t, workload.ImagePull)
	waiting := func(c *demo.Cluster, minutes float64) {
		demo.Hold(c.OperatorPod("dns"), c.Ago(minutes), "ImagePullBackOff", `Back-off pulling image "registry.example/dns"`)
	}
	s.Limit("first 5 minutes", waiting, 6, 4)
	absent := func(c *demo.Cluster, seconds float64) {
		demo.Hold(c.OperatorPod("dns"), c.Ago(seconds/60), "ErrImagePull", "reading manifest v9 in registry.example/dns: manifest unknown")
	}
	s.Limit("first 30 seconds", absent, 40, 20)
	s.Unless("first 5 minutes", ruletest.With(absent, 40), ruletest.Updating)
	s.Unless("on a retry", ruletest.Fault("image-pull"), func(c *demo.Cluster) {
		pod := c.Pod("openshift-dns", "dns-forwarder", "")
		demo.At(pod, "status")["phase"] = "Running"
		demo.SetContainer(pod, 0, demo.Map{"running": demo.Map{"startedAt": c.Ago(2)}}, nil, c.Ago(2))
	})
	s.Counts("a catalog that was not collected", ruletest.LookAlike("image-pull"), 0)
	s.Unless("default catalogs", sketch.Of(`
		CatalogSource openshift-marketplace/site: {spec: {image: registry.example/index}}
		Pod openshift-marketplace/site-9q5ct: {owner: CatalogSource site, waiting: [ImagePullBackOff, Back-off pulling image]}`),
		sketch.Of(`CatalogSource openshift-marketplace/site: {annotations: {operatorframework.io/managed-by: marketplace-operator}}`))
}
