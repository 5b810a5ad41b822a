package diagnose_test

import (
	"maps"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

func diagnoseSketch(t *testing.T, sketches ...string) *diagnose.Diagnosis {
	t.Helper()
	return ruletest.Diagnose(t, Index(t, sketch.Cluster(sketches...).Files()))
}

// consoleDown has an operator become unavailable an hour before the gather.
const consoleDown = `ClusterOperator console: {since: 60m ago, conditions: [[Available, False, Error, not serving]]}`

func brokenTheme(since string) string {
	return `Theme.example.com openshift-console/dark: {since: ` + since + ` ago, conditions: [[Ready, False, Error, bad colour]]}`
}

func TestALinkNeedsACauseThatCameInTime(t *testing.T) {
	for since, want := range map[string]int{"70m": 1, "55m": 1, "20m": 2} {
		Equal(t, "chains where the need failed "+since+" ago", len(roots(diagnoseSketch(t, consoleDown, brokenTheme(since)))), want)
	}
}

func TestOnlyAStrongLinkRaisesItsCause(t *testing.T) {
	fresh := soleRoot(t, diagnoseSketch(t, consoleDown, brokenTheme("70m")))
	Equal(t, "the link to a fresh fault", fresh.Effects[0].Causes[0].Confidence, graph.Likely)
	Equal(t, "its severity", fresh.Severity, diagnose.Critical)
	standing := soleRoot(t, diagnoseSketch(t, consoleDown, brokenTheme("200h")))
	Equal(t, "the link to a fault that has stood for days", standing.Effects[0].Causes[0].Confidence, graph.Possible)
	Equal(t, "its severity", standing.Severity, diagnose.Warning)
}

func TestWordingAloneMakesNoLink(t *testing.T) {
	d := diagnoseSketch(t, `
		ClusterOperator console: {conditions: [[Degraded, True, Error, "failed to load the theme: bad colour"]]}
		App shop/console: {crashing: "fatal: failed to load the theme: bad colour"}`)
	Equal(t, titles(d), len(roots(d)), 2)
}

func TestChainsRankByHarm(t *testing.T) {
	d := diagnoseSketch(t, `
		Barn.example.com shop/old: {since: 9h ago, conditions: [[Ready, False, Error, the roof leaks]]}
		ClusterOperator console: {conditions: [[Degraded, True, Error, not serving]]}`, brokenTheme("45m"))
	Equal(t, "chains", chains(d), [][]index.Ref{
		{sketch.Ref("Theme.example.com openshift-console/dark"), sketch.Ref("ClusterOperator console")},
		{sketch.Ref("Barn.example.com shop/old")},
	})
}

func TestEventsAndAlertsOnAPathAreNoFindings(t *testing.T) {
	c := sketch.Cluster(missingSecret, `Event shop/web-7c9d-x2x4z.failedmount: {count: 400}`)
	c.Alert("KubePodNotReady", "warning", "firing", c.Ago(25), demo.Map{"namespace": "shop", "pod": "web-7c9d-x2x4z"}, "Not ready.")
	Equal(t, "findings", ruletest.Outline(ruletest.Diagnose(t, Index(t, c.Files()))),
		[]string{"warning dependency-missing", "  warning object-failing"})
}

func TestAUsersOwnRuleIsLinked(t *testing.T) {
	own, err := rules.Load(File(t, "own.yaml", []byte(
		`- {id: licence, severity: warning, title: The licence has run out, query: 'source:log "licence has run out"'}`)))
	Must(t, err)
	causesOfConsole := func(namespace string) (ids []string) {
		c := sketch.Cluster(consoleDown, `App `+namespace+`/ui: {since: 62m ago, log: "error: the licence has run out"}`)
		d := rules.Run(t.Context(), Index(t, c.Files()), own...)
		Equal(t, "findings", len(ruletest.Outline(d)), 2)
		for _, f := range d.Findings {
			for _, cause := range f.Causes {
				ids = append(ids, f.Rule+" from "+cause.Rule)
			}
		}
		return ids
	}
	Equal(t, "in the operator's own pod", causesOfConsole("openshift-console"), []string{"operator-degraded from licence"})
	Equal(t, "in a bystander", causesOfConsole("shop"), nil)
}

const missingSecret = `
	Secret shop/other: {}
	App shop/web:
		spec: {volumes: [{name: tls, secret: {secretName: tls}}]}
		waiting: [ContainerCreating]
		warning: [FailedMount, "Unable to attach or mount volumes: timed out waiting for the condition"]`

func TestALoneNamespaceFromInspect(t *testing.T) {
	files := sketch.Cluster(missingSecret).Files()
	maps.DeleteFunc(files, func(path string, _ []byte) bool {
		return !strings.Contains(path, "/namespaces/shop/") && !strings.HasSuffix(path, "/timestamp")
	})
	Equal(t, "chains", chains(ruletest.Diagnose(t, Index(t, files))),
		[][]index.Ref{{sketch.Ref("Secret shop/tls"), sketch.Ref("Deployment shop/web")}})
}

func TestPlainKubernetesObjects(t *testing.T) {
	const dump = `apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: default, creationTimestamp: "2024-05-01T09:00:00Z"}
  spec: {replicas: 1}
  status: {replicas: 1}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: default
    creationTimestamp: "2024-05-01T09:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]}
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: "False"
      lastTransitionTime: "2024-05-01T09:00:00Z"
      message: "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data-db-0, namespace: default, creationTimestamp: "2024-05-01T09:00:00Z"}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  status: {phase: Pending}
`
	ix := Open(t, index.Options{Now: index.ParseTime("2024-05-01T10:00:00Z")}, File(t, "all.yaml", []byte(dump)))
	Equal(t, "chains", chains(ruletest.Diagnose(t, ix)), [][]index.Ref{{
		sketch.Ref("PersistentVolumeClaim default/data-db-0"), sketch.Ref("Pod default/db-0"), sketch.Ref("StatefulSet default/db"),
	}})
}
