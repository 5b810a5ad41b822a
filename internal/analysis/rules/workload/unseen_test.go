package workload_test

import (
	"fmt"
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
		Severity: diagnose.Warning, First: "networkpolicy/closed", Says: []string{"Deployment client in team"},
	})
	s.Reports("by a port that the Service lacks",
		ruletest.All(blocked, open, sketch.Of(`Service shop/db: {spec: {ports: [{port: 5433, targetPort: 5432}]}}`)),
		ruletest.Want{Severity: diagnose.Warning, Culprit: "Service shop/db spec.ports[0].port"})
	ofPlatform := func(policy string) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(`
				App openshift-console/console: {}
				App openshift-plugins/plugin: {container: {ports: [{containerPort: 9443}]}}
				Service openshift-plugins/plugin: {spec: {selector: {app: plugin}, ports: [{port: 9443}]}}
				NetworkPolicy openshift-plugins/closed: {created: 30m ago, spec: {podSelector: {}, policyTypes: [Ingress]` + policy + `}}`)(c)
			for _, when := range demo.Spread(c.Ago(21), c.Ago(1), 8) {
				c.Log(c.Pod("openshift-console", "console", ""), "E", when, "GET failed: dial tcp plugin.openshift-plugins.svc:9443: i/o timeout")
			}
		}
	}
	s.Reports("of the platform, by a policy", ofPlatform(""), ruletest.Want{Severity: diagnose.Warning, First: "networkpolicy/closed"})
	s.Ignores("nothing in the archive", ofPlatform(""), ofPlatform(", ingress: [{}]"))
	s.Unless("nothing in the archive", blocked, open)
	s.Unless("has come back", calls(40, 0.1), sketch.Of(`
		Pod shop/db-7c9d-x2x4z: {status: {conditions: [{type: Ready, status: "True", lastTransitionTime: 5s ago}]}}`))
	s.Ignores("Fewer than 3", calls(3, 1), calls(2, 1))
	s.Ignores("stopped failing", calls(8, 5), calls(8, 12))

	const named = `
		App shop/web: {container: {env: [{name: DB_URL, value: "postgres://db.shop.svc:5432/orders"}]}}
		App shop/db: {container: {ports: [{containerPort: 5432}]}}
		Service shop/db: {spec: {selector: {app: db}, ports: [{port: 5432}]}}`
	s.Counts("a setting names a Service that works", sketch.Of(named), 0)
	s.Reports("a setting names a Service that is scaled to zero", sketch.Of(named, `
		Pod shop/db-7c9d-x2x4z: null
		ReplicaSet shop/db-7c9d: {spec: {replicas: 0}, status: {replicas: 0, readyReplicas: 0}}
		Deployment shop/db: {spec: {replicas: 0}, status: {replicas: 0, readyReplicas: 0}}`),
		ruletest.Want{Severity: diagnose.Warning, Culprit: "Deployment shop/db spec.replicas"})
}

func TestLastingError(t *testing.T) {
	s := ruletest.For(t, workload.LastingError)
	// logs has a pod fail to write, until some minutes before the gather.
	logs := func(c *demo.Cluster, minutes float64) {
		sketch.Of(`App shop/web: {container: {securityContext: {readOnlyRootFilesystem: true}}}`)(c)
		for _, when := range demo.Spread(c.Ago(minutes+20), c.Ago(minutes), 20) {
			c.Log(c.Pod("shop", "web", ""), "E", when, "cannot save the upload: open /var/uploads/a: read-only file system")
		}
	}
	fault := ruletest.With(logs, 1)
	s.Reports("a read-only root", fault, ruletest.Want{
		Severity: diagnose.Warning, Says: []string{"Deployment web in shop", "read-only file system"},
		Culprit: "Deployment shop/web spec.template.spec.containers[name=web].securityContext.readOnlyRootFilesystem",
	})
	s.Unless("nothing in the archive", fault, sketch.Of(`App shop/web: {container: {securityContext: null}}`))
	// answers has a pod give two statuses in turn, and one to its probe.
	answers := func(statuses ...int) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(`App shop/web: {container: {readinessProbe: {httpGet: {path: /ready, port: 8080}}}}`)(c)
			for i, when := range demo.Spread(c.Ago(5), c.Ago(0.1), 30) {
				line := fmt.Sprintf("10.0.0.1 \"GET /cart HTTP/1.1\" %d 5\n10.0.0.2 \"GET /ready HTTP/1.1\" 200 2", statuses[i%2])
				c.Write(c.Pod("shop", "web", ""), "current", when, line)
			}
		}
	}
	s.Ignores("nothing in the archive", answers(500, 502), answers(500, 200))
	s.Counts("a stack trace before each answer", func(c *demo.Cluster) {
		sketch.Of(`App shop/web: {}`)(c)
		for _, when := range demo.Spread(c.Ago(5), c.Ago(0.1), 30) {
			c.Write(c.Pod("shop", "web", ""), "current", when, "Traceback (most recent call last):\n  File \"a.py\", line 1, in get\n"+
				"ValueError: the ledger is out of balance, and no entry can be booked until an accountant has looked at it\n"+
				`10.0.0.1 "GET / HTTP/1.1" 500`)
		}
	}, 1)
	s.Counts("requests that are only rejected", answers(404, 401), 0)
	s.Limit("have ended", logs, 1, 10)
}
