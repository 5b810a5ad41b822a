package workload_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestSCCMismatch(t *testing.T) {
	s := ruletest.For(t, workload.SCCMismatch)
	admit := func(c *demo.Cluster, namespace, scc string) demo.Map {
		pod := c.Deploy(namespace, "helper", c.Ago(40), c.Masters[1])
		demo.At(pod, "metadata annotations")["openshift.io/scc"] = scc
		return pod
	}
	crashing := func(namespace, scc string) ruletest.Change {
		return func(c *demo.Cluster) { c.Crash(admit(c, namespace, scc), c.Ago(40), 1, "Error", "") }
	}
	captured := crashing("openshift-console", "vendor-agent")
	s.Ignores("that works", captured, func(c *demo.Cluster) { admit(c, "openshift-console", "vendor-agent") })
	s.Ignores("OpenShift ships", captured, ruletest.All(crashing("openshift-console", "privileged"),
		crashing("openshift-dns", "restricted-v2")))
	s.Ignores("own pods", captured, crashing("shop", "vendor-agent"))

	s.Reports(
		"a crash",
		captured,
		ruletest.Want{Severity: diagnose.Critical, First: "scc/vendor-agent", Omits: []string{"cannot start"}},
	)
	s.Reports(
		"refused as root",
		ruletest.Fault("scc-mismatch"),
		ruletest.Want{Severity: diagnose.Critical, First: "scc/vendor-agent", Says: []string{"cannot start", "runAsNonRoot"}},
	)
}
