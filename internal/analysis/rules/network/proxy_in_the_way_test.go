package network_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/network"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestProxyInTheWay(t *testing.T) {
	s := ruletest.For(t, network.ProxyInTheWay)
	proxy := func(noProxy string) ruletest.Change {
		return sketch.Of(`Proxy cluster: {status: {httpsProxy: "http://proxy.example:3128", noProxy: "` + noProxy + `"}}`)
	}
	failing := func(message string) ruletest.Change {
		return func(c *demo.Cluster) {
			proxy(".svc,localhost,10.128.0.0/14")(c)
			c.Degrade("authentication", 40, "SyncError", message)
		}
	}
	toMaster := failing(`Get "https://192.0.2.11:6443/healthz": Forbidden`)
	toRoute := failing(`Get "https://oauth-openshift.apps.demo.example.com/healthz": Service Unavailable`)
	s.Reports("a master", toMaster, ruletest.Want{
		Severity: diagnose.Warning, Culprit: "Proxy cluster spec.noProxy", Says: []string{"192.0.2.11"},
	})
	s.Reports("a route", toRoute, ruletest.Want{
		Severity: diagnose.Warning, First: "proxy", Says: []string{"oauth-openshift.apps.demo.example.com"},
	})
	s.Counts("no proxy is set", ruletest.All(toMaster, sketch.Of(`Proxy cluster: {status: null}`)), 0)
	s.Counts("a network that leaves the host out", ruletest.All(toMaster, proxy("192.0.2.0/29,192.0.2.1")), 1)

	const crashing = `
		App shop/web:
			crashing: 'fatal: Get "https://192.0.2.11:6443/version": Forbidden'`
	s.Counts("a pod that uses the proxy", ruletest.All(proxy(".svc"), sketch.Of(crashing+`
			container: {env: [{name: HTTPS_PROXY, value: "http://proxy.example:3128"}]}`)), 1)
	s.Counts("a pod that does not", ruletest.All(proxy(".svc"), sketch.Of(crashing)), 0)

	for _, covering := range []string{"192.0.2.0/24", ".svc, 192.0.2.11", "*"} {
		s.Unless("noProxy covers", toMaster, proxy(covering))
	}
	s.Unless("noProxy covers", toRoute, proxy(".demo.example.com"))
	s.Ignores("dialled directly", toMaster,
		failing(`Get "https://192.0.2.11:6443/healthz": dial tcp 192.0.2.11:6443: connect: connection refused`))
	s.Ignores("outside the cluster", toMaster, failing(`Get "https://sso.example.org/keys": Forbidden`))
}
