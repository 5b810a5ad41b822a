package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"inquest/internal/demo"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

func TestALinkGivesItsReasonPathAndConfidence(t *testing.T) {
	path := File(t, "a.tar", Tar(t, sketch.Cluster(`
		App openshift-console/ui: {crashing: "fatal: bad settings"}
		ClusterOperator console: {conditions: [[Degraded, True, Error, not serving]]}`).Files()))
	const why = "co/console answers for deploy/ui, which owns rs/ui-7c9d, which owns pod/ui-7c9d-x2x4z."
	text := strings.Join(strings.Fields(output(t, "diagnose", path, "--all")), " ")
	Equal(t, text, strings.Contains(text, "Link (likely): "+why), true)

	type object struct{ Kind, Name string }
	type cause struct {
		ID, Why, Confidence string
		Path                []object
	}
	var report struct {
		Findings []struct {
			ID       string
			CausedBy []string
			Causes   []cause
		}
	}
	Must(t, json.Unmarshal([]byte(output(t, "diagnose", path, "-o", "json")), &report))
	root, symptom := report.Findings[0], report.Findings[1]
	Equal(t, "the root's causes", root.Causes, []cause{})
	Equal(t, "causedBy", symptom.CausedBy, []string{root.ID})
	Equal(t, "causes", symptom.Causes, []cause{{ID: root.ID, Why: why, Confidence: "likely", Path: []object{
		{"ClusterOperator", "console"}, {"Deployment", "ui"}, {"ReplicaSet", "ui-7c9d"}, {"Pod", "ui-7c9d-x2x4z"},
	}}})
}

func TestNoFaultsFoundIsNeverSaidWhileAnythingHasFailed(t *testing.T) {
	isCalledHealthy := func(c *demo.Cluster) bool {
		return strings.Contains(output(t, "diagnose", File(t, "a.tar", Tar(t, c.Files()))), "No faults found")
	}
	Equal(t, "a healthy cluster", isCalledHealthy(sketch.Cluster()), true)
	for _, text := range []string{
		`Deployment shop/web: {spec: {replicas: 2}, status: {replicas: 0}}`,
		`ClusterVersion version: {conditions: [[Failing, True, Unheard, something new]]}`,
		`Barn.example.com shop/a: {status: {phase: Failed}}`,
		`Pod shop/lone: {unready: "Readiness probe failed: EOF"}`,
		`App openshift-marketplace/catalog: {waiting: [ImagePullBackOff]}`,
		`Namespace old: {metadata: {deletionTimestamp: 5h ago}, status: {phase: Terminating}}`,
	} {
		Equal(t, text, isCalledHealthy(sketch.Cluster(text)), false)
	}
}

func TestTheTextOfAnOutageIsShortAndStartsWithTheWorst(t *testing.T) {
	Long(t)
	path := File(t, "a.tar", Tar(t, demo.Outage(20).Files()))
	text := output(t, "diagnose", path)
	if lines := strings.Count(text, "\n"); lines >= 300 {
		t.Errorf("%d lines", lines)
	}
	headings := regexp.MustCompile(`(?m)^[│├└─ ]*(?:CRITICAL|WARNING) .*`).FindAllString(text, -1)
	Equal(t, headings[0], strings.Contains(headings[0], " 8 nodes have not been ready"), true)

	Equal(t, "it says what it leaves out", strings.Contains(text, "--all"), true)
}
