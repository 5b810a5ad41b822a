package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

func TestATableIsSortedNarrowedAndOpened(t *testing.T) {
	d := driveScenario(
		t,
		"node-not-ready",
		100,
		24,
	).press("ctrl+p", "nodes", "enter").
		shows("6 nodes", "STATUS", "ROLES").
		chosen("master-0")
	d.press("s", "s").shows("HEALTH↑").chosen("master-2").chosen("failed").chosen("NotReady")
	d.press("r", "G").
		chosen("master-2").
		press("/", "worker -worker-1", "enter").
		shows("2 nodes").
		lacks("worker-1  ", "master-")
	d.lacks("INTERNAL-IP").press("w", "right", "right", "right").shows("INTERNAL-IP", "worker-0").lacks("ROLES")
	d.press("/", "ctrl+u", "notready", "enter", "d").shows("describe node/master-2", "Name:").press("esc")
	d.press("enter").
		shows("[node/master-2]", "kind: Node").
		press("enter").
		shows("[2 Timeline]", "name:master-2", "Ready=Unknown")
	d.press("[", "esc").shows("1 nodes").press("esc").shows("[Topics and kinds]")
}

func TestATopicSaysWhatWasNotCollected(t *testing.T) {
	drive(t, testkit.Dump(t, "4.16-compact"), 80, 24).press("S", "e").shows("Not known, as")
}

func TestNeedsAreWalkedDownToTheCause(t *testing.T) {
	d := driveScenario(
		t,
		"node-not-ready",
		100,
		30,
	).press("2", "/", "kind:co name:etcd condition:Degraded", "enter", "G", "enter")
	var walked []string
	for d.shows("needs"); d.selection.object.Kind != "Node" && len(walked) < 5; {
		d.chosen("failed").press("enter")
		walked = append(walked, d.selection.object.Short())
	}
	testkit.Equal(t, "the end of "+strings.Join(walked, ", "), d.selection.object.Short(), "node/master-2")
	d.shows("is needed by").press("Y").shows("why node/master-2")
	for range 1 + len(walked) {
		d.press("esc")
	}
	d.shows("[2 Timeline]", "name:etcd")
}

func TestManyFindingsFold(t *testing.T) {
	d := drive(t, testkit.Index(t, demo.New(0, "4.14.8").Files()), 80, 40).press("1")
	var findings []*diagnose.Finding
	for root := range 2 {
		cause := &diagnose.Finding{Title: fmt.Sprint("cause ", root), Severity: diagnose.Critical}
		findings = append(findings, cause)
		for i := range 2000 {
			effect := &diagnose.Finding{Title: fmt.Sprint("effect ", root, "-", i, "."), Depth: 1}
			cause.Effects, findings = append(cause.Effects, effect), append(findings, effect)
		}
	}
	d.diagnosis = &diagnose.Diagnosis{Findings: findings}
	d.findings.tree = newFindingTree(findings, nil)
	d.shows("effect 0-4.", "… 1,995 more findings", "cause 1").lacks("effect 0-5.").press("o").chosen("cause 1")
	d.press("O").press(slices.Repeat([]string{"j"}, 6)...).press("enter").chosen("effect 0-5.")
	d.press("left").chosen("cause 0").shows("… 2,000 more findings")
	d.press("ctrl+p", "effect 1-1234.", "enter").chosen("effect 1-1234.")
}
