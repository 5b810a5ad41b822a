package workload_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestCallBlocked(t *testing.T) {
	s := ruletest.For(t, workload.CallBlocked)
	// calls has a pod of another namespace fail to reach a database, until some minutes before the gather.
	calls := func(count int, minutes float64) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(`
				App team/client: {}
				App shop/db: {container: {ports: [{containerPort: 5432}]}}
				Service shop/db: {spec: {selector: {app: db}, ports: [{port: 5432}]}}
				NetworkPolicy shop/closed: {spec: {podSelector: {}, policyTypes: [Ingress]}}`)(c)
			for _, when := range demo.Spread(c.Ago(minutes+20), c.Ago(minutes), count) {
				c.Log(c.Pod("team", "client", ""), "E", when, "query failed: dial tcp db.shop.svc:5432: i/o timeout")
			}
		}
	}
	blocked, open := calls(8, 1), sketch.Of(`NetworkPolicy shop/closed: {spec: {ingress: [{ports: [{port: 5432}]}]}}`)
	s.Reports("by a policy", blocked, ruletest.Want{
		Severity: diagnose.Warning, First: "networkpolicy/closed", Says: []string{"Deployment client", "Service db"},
		Omits: []string{"Service db: NetworkPolicy"},
	})
	s.Reports("by a port that the Service lacks",
		ruletest.All(blocked, open, sketch.Of(`Service shop/db: {spec: {ports: [{port: 5433, targetPort: 5432}]}}`)),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"port 5432", "only 5433"}})
	s.Unless("nothing in the archive", blocked, open)
	s.Ignores("Fewer than 3", calls(3, 1), calls(2, 1))
	s.Ignores("over 15 minutes", calls(8, 14), calls(8, 16))
}
