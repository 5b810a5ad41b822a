package pool_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestEvictionRefused(t *testing.T) {
	s := ruletest.For(t, pool.EvictionRefused)
	fault := ruletest.Fault("eviction-refused")
	want := ruletest.Want{Severity: diagnose.Warning, Culprit: "PodDisruptionBudget shop/orders spec.minAvailable"}
	want.Says = []string{"in shop", "only an audit log"}
	s.Reports("on a cordoned node", fault, want)
	want.Says, want.Omits = []string{"Its eviction is refused"}, []string{"only an audit log"}
	s.Reports("in the audit log", ruletest.All(fault, func(c *demo.Cluster) {
		for _, when := range demo.Spread(c.Ago(3), c.Ago(1), 24) {
			c.Audit(when, "alice", "oc/4.14", "create", c.Pod("shop", "orders", ""), 429)
		}
	}), want)
	s.Ignores("allows a disruption", fault, ruletest.LookAlike("eviction-refused"))
	s.Unless("not cordoned", fault, sketch.Of(`Node worker-0: {spec: {unschedulable: null}}`))
}
