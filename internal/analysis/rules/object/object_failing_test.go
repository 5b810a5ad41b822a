package object_test

import (
	"fmt"
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

const brokenQueue = `
	Queue.example.com shop/orders:
		conditions: [[Ready, False, BrokerDown, "cannot open the journal: checksum mismatch in segment 12"]]`

func queueBrokenFor(c *demo.Cluster, minutes float64) {
	sketch.Of(fmt.Sprintf("%s\n\t\tsince: %vm ago", brokenQueue, minutes))(c)
}

func TestFailing(t *testing.T) {
	s := ruletest.For(t, object.Failing)
	s.Reports("a kind never seen before", sketch.Of(brokenQueue), ruletest.Want{
		Severity: diagnose.Warning, First: "queue", Says: []string{"orders is not ready", "checksum mismatch in segment 12"},
	})
	s.Reports("a part of the platform without a ready pod", sketch.Of(`
		App openshift-console/console: {unready: "Readiness probe failed: HTTP probe failed with statuscode: 500"}`),
		ruletest.Want{Severity: diagnose.Critical, First: "pod/console-", Says: []string{"Readiness probe", "500"}})
	s.Counts("objects that fail alike", sketch.Of(brokenQueue, `
		Queue.example.com shop/returns:
			conditions: [[Ready, False, BrokerDown, "cannot open the journal: checksum mismatch in segment 907"]]`), 1)
	s.Counts("objects that each fail in their own way", sketch.Of(brokenQueue, `
		Queue.example.com shop/returns: {conditions: [[Ready, False, Invalid, "retention must be positive"]]}`), 2)
	s.Reports("only the deepest is a finding", sketch.Of(brokenQueue, `
		Queue.example.com shop/orders: {owner: Broker.example.com main}
		Broker.example.com shop/main: {conditions: [[Ready, False, Waiting, "1 of 4 queues is not ready"]]}`),
		ruletest.Want{Severity: diagnose.Warning, First: "queue", Says: []string{"holds up Broker main"}})

	s.Limit("first 10 minutes", queueBrokenFor, 11, 9)
	s.Ignores("first 10 minutes",
		sketch.Of(`Backup.example.com shop/nightly: {created: 2m ago, status: {phase: Failed}}`),
		sketch.Of(`Backup.example.com shop/nightly: {created: 2m ago, status: {phase: Pending}}`))
	for _, fault := range []string{
		`App shop/web: {since: %vs ago, refused: 'pods "web-" is forbidden: exceeded quota: compute'}`,
		`App shop/web:
			since: %vs ago
			container: {ports: [{containerPort: 8080}], readinessProbe: {httpGet: {port: 80}}}
			unready: "Readiness probe failed: dial tcp 10.128.0.9:80: connect: connection refused"`,
	} {
		lasting := func(c *demo.Cluster, seconds float64) { sketch.Of(fmt.Sprintf(fault, seconds))(c) }
		if !strings.Contains(fault, "forbidden") { // a refusal is final at once
			s.Limit("first 30 seconds", lasting, 90, 20)
		}
		s.Unless("first 30 minutes", ruletest.With(lasting, 90), ruletest.Updating)
	}
	// silentFor has a pod, unready for five minutes, say its last some seconds before the gather.
	silentFor := func(probe string, seconds float64) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(`
				ConfigMap shop/site: {created: 6m ago, data: {site.conf: "port=80"}}
				App shop/web:
					since: 5m ago
					spec: {volumes: [{name: site, configMap: {name: site}}]}
					container: {` + probe + `: {tcpSocket: {port: 8080}}}
					unready: "Readiness probe failed: dial tcp 10.128.0.9:8080: connect: connection refused"`)(c)
			c.Log(c.Pod("shop", "web", ""), "I", c.Ago(seconds/60), "loading the catalogue")
		}
	}
	s.Ignores("first 10 minutes", silentFor("readinessProbe", 200), silentFor("readinessProbe", 20))
	s.Ignores("first 10 minutes", silentFor("readinessProbe", 200), silentFor("startupProbe", 200))
	s.Counts("silent, with nothing to blame", ruletest.All(silentFor("readinessProbe", 200), sketch.Of(`ConfigMap shop/site: {created: 9h ago}`)), 1)
	s.Limit("first 30 minutes", func(c *demo.Cluster, minutes float64) {
		ruletest.Updating(c)
		queueBrokenFor(c, minutes)
	}, 31, 29)
	s.Unless("during the install", sketch.Of(brokenQueue), ruletest.Installing)

	failedJob := sketch.Of(`
		CronJob shop/report: {spec: {schedule: "0 * * * *"}}
		Job shop/report-100:
			owner: CronJob report
			created: 100m ago
			since: 90m ago
			conditions: [[Failed, True, BackoffLimitExceeded, Job has reached the specified backoff limit]]`)
	s.Unless("History", failedJob, sketch.Of(`
		Job shop/report-101: {owner: CronJob report, created: 40m ago, status: {succeeded: 1, completionTime: 39m ago}}`))
	s.Unless("History",
		sketch.Of(`Backup.example.com shop/nightly-1: {created: 5h ago, status: {phase: Failed}}`),
		sketch.Of(`Backup.example.com shop/nightly-2: {created: 1h ago, status: {phase: Completed}}`))
	s.Unless("History", sketch.Of(`App shop/web: {refused: 'pods "web-" is forbidden: not today'}`), sketch.Of(`
		Deployment shop/web: {spec: {replicas: 0}}
		ReplicaSet shop/web-7c9d: {spec: {replicas: 0}}`))

	for _, off := range []string{
		`{spec: {suspend: true}}`, `{spec: {paused: true}}`, `{spec: {managementState: Removed}}`,
		`{conditions: [[Ready, False, Hibernating]]}`,
	} {
		s.Unless("on purpose", sketch.Of(brokenQueue), sketch.Of("Queue.example.com shop/orders: "+off))
	}

	leftOver := sketch.Of(`
		App shop/web: {}
		Service shop/legacy: {spec: {selector: {app: legacy}, ports: [{port: 80}]}}`)
	s.Ignores("Service without pods", ruletest.All(leftOver, sketch.Of(`Route shop/old: {spec: {to: {name: legacy}}}`)),
		leftOver)
	s.Ignores("Service without pods",
		ruletest.All(leftOver, sketch.Of(`Service shop/web: {spec: {selector: {app: wbe}, ports: [{port: 80}]}}`)), leftOver)

	s.Unless("first pod", sketch.Of(`
		StorageClass fast: {provisioner: disk.example.com, volumeBindingMode: Immediate}
		PersistentVolumeClaim shop/data: {spec: {storageClassName: fast}, status: {phase: Pending}}`),
		sketch.Of(`StorageClass fast: {volumeBindingMode: WaitForFirstConsumer}`))
}
