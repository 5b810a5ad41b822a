package cert_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/cert"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestMissingConfigField(t *testing.T) {
	s := ruletest.For(t, cert.MissingConfigField)
	s.Version = "4.1.0"
	missing := ruletest.LookAlike("D")
	s.Ignores("nothing fails", ruletest.Fault("D"), missing)
	s.Ignores("nothing fails", ruletest.Fault("D"), ruletest.All(missing, func(c *demo.Cluster) {
		c.Crash(c.OperatorPod("dns"), c.Ago(30), 2, "Error",
			demo.Stack("runtime error: slice bounds out of range", "dns.sync"))
	}))
	s.Unless("field is set", ruletest.Fault("D"), func(c *demo.Cluster) {
		demo.At(c.Object("Infrastructure", "", "cluster"), "status")["apiServerInternalURI"] = "https://a:6443"
	})

	s.Reports(
		"a panic",
		ruletest.Fault("D"),
		ruletest.Want{Severity: diagnose.Critical, First: "infrastructure", Says: []string{"https://api-int.demo"}},
	)
	s.Reports("a warning", ruletest.All(missing, func(c *demo.Cluster) {
		c.Log(c.OperatorPod("kube-apiserver"), "W", c.Ago(5), "APIServerInternalURL is not set")
	}), ruletest.Want{Severity: diagnose.Warning})

	panics := func(value, function string) ruletest.Change {
		return ruletest.All(missing, func(c *demo.Cluster) {
			c.Crash(c.OperatorPod("kube-apiserver"), c.Ago(30), 2, "Error", demo.Stack(value, function))
		})
	}
	s.Counts("another panic of that operator", panics("nil map", "config.observe"), 0)
	s.Counts("another panic in that function", panics("index out of range", "rotation.syncLoadBalancerHostnames"), 1)
}
