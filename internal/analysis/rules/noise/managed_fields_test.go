package noise_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/noise"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestManagedFields(t *testing.T) {
	s := ruletest.For(t, noise.ManagedFields)
	s.Ignores("Other lines", ruletest.Fault("E"), ruletest.LookAlike("E"))

	s.Reports(
		"a request",
		ruletest.Fault("E"),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"3 on master-0, 2 on master-1", "cluster-machine-approver", "second condition"},
			Omits:    []string{"No stored request"},
		},
	)
	s.Reports(
		"no stored request",
		ruletest.All(ruletest.Fault("E"), func(c *demo.Cluster) { c.Drop("CertificateSigningRequest") }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"No stored request"}},
	)
	s.Reports("another kind", func(c *demo.Cluster) {
		c.Log(c.StaticPod("kube-apiserver", c.Masters[0]), "E", c.Ago(5),
			"[SHOULD NOT HAPPEN] failed to update managedFields: "+
				`failed to convert new object (batch/v1, Kind=Job) to smd typed: .spec.containers[name="a"].env: duplicate entries`)
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"Job (.spec.containers[].env)"}, Omits: []string{"approver"}})
}
