package tui

import (
	"slices"
	"testing"

	"inquest/index"
	"inquest/internal/testing/testkit"
)

// These tests do an engineer's jobs on the real samples, in the smallest window.

func driveSample(t *testing.T, name string) *driver {
	return drive(t, testkit.Index(t, testkit.SampleFiles(t, name)), 80, 24)
}

func TestJobsOnAWS(t *testing.T) {
	testkit.Long(t)
	c := driveSample(t, "aws-4.8").Case
	start := func(t *testing.T) *driver { return driveCase(t, c, t.TempDir(), 80, 24) }

	t.Run("why ingress-operator restarted", func(t *testing.T) {
		d := start(t).press("ctrl+p", "pod ingress-operator", "enter").shows("pod/ingress-operator-7b85cd998b-f4lj9")
		d.press("enter", "/", "source:pod", "enter", "G").shows("started (restart 5)")
		d.press("E").shows("needs 7 objects, is needed by 2", "why it exited")
		d.press("tab", "tab").shows("exited with code 1", "error starting", "no matches for kind")
		d.press("l").shows("ingress-operator]").press("v", "v", "/", "error starting", "enter").chosen("error starting")
	})
	t.Run("what happened to logins at 09:40", func(t *testing.T) {
		d := start(t).press("t", "09:40", "enter", "a")
		inOrder(t, d.screen(), "What changed", "Revision 9", "TerminationStart",
			"failing already", "co/authentication", "new in the logs", "09:38:46 E pod/authenticat")
		d.press("shift+tab").shows("need at least 3 kube-apiservers, got 2")
		d.press("3").chosen("co/authentication").shows("is down", "settled 2021-08-03 09:45:26Z")
	})
	t.Run("routine entries", func(t *testing.T) {
		d := start(t).press("2").shows("routine hidden")
		if listed := len(
			d.timeline.entries(),
		); listed*3 > len(d.Entries()) ||
			listed+d.timeline.shown.hidden != len(d.Entries()) {
			t.Errorf("%d of %d entries are listed, and %d hidden", listed, len(d.Entries()), d.timeline.shown.hidden)
		}
		testkit.Equal(
			t,
			"entries after R",
			len(d.press("R").lacks("routine hidden").timeline.entries()),
			len(d.Entries()),
		)
		d.press("R", "/", "ns:openshift-dns", "enter").shows("routine hidden")
		d.press("/", "reason:Pulled", "enter").lacks("routine hidden").chosen("Pulled")
		d.press("/", "ctrl+u", "operator:auth").shows("Did you mean operator:authentication")
	})
	t.Run("each question about state takes two keys", func(t *testing.T) {
		for letter, answer := range map[string]string{
			"e": "3 of 3 members healthy", "c": "expire", "n": "ip-10-0-187-218", "r": "master", "o": "packageserver",
		} {
			start(t).press("S", letter).shows("[4 Objects]", answer)
		}
	})
}

func TestOneStuckNodesUpdate(t *testing.T) {
	d := drive(t, testkit.Dump(t, "4.16-drain-blocked"), 80, 24).chosen("7 nodes cannot be drained")
	d.press("3").chosen("9lztv").shows("has not settled", "is updating for 1h").lacks("is healthy")
	d.press("t", "13:00", "enter").shows("is unknown at this moment")
	d.press("e").shows("is degraded", "failed to drain")
	d.press("enter").shows("/ node:build0-gstfj-ci-prowjobs-worker-b-9lztv", "failed to drain node")
	d.press("S", "r", "/", "9lztv", "enter").shows("9lztv")

	states := map[string]int{}
	for _, lane := range d.lanes.lanes(d.model) {
		if lane.Nested {
			states[lane.Word(lane.Now())]++
		}
	}
	// oc adm upgrade status counts 7 workers degraded, 6 on their way, 23 outdated, 22 updated and one not ready.
	testkit.Equal(
		t,
		"nodes by state",
		states,
		map[string]int{"degraded": 7, "updating": 6, "outdated": 23, "updated": 3 + 22, "down": 1},
	)
}

func TestNoEvidenceIsHiddenAsRoutine(t *testing.T) {
	routine := 0
	for _, scenario := range []string{"A", "B", "C", "D", "E", "drain-blocked"} {
		d := driveScenario(t, scenario, 80, 24).press("2").shows("routine hidden")
		for _, f := range d.diagnosis.Findings {
			for _, e := range f.Evidence {
				if e.Entry != nil && e.Entry.Routine() {
					routine++
					testkit.Equal(t, e.Text()+" is listed", slices.Contains(d.timeline.entries(), e.Entry), true)
				}
			}
		}
	}
	testkit.Equal(t, "some evidence is routine", routine > 0, true)
}

func TestAJumpOrAMarkShowsARoutineEntry(t *testing.T) {
	d := driveScenario(t, "C", 100, 30).press("2")
	var hidden []*index.Entry
	for _, e := range d.Entries() {
		if !slices.Contains(d.timeline.entries(), e) {
			hidden = append(hidden, e)
		}
	}
	for _, e := range hidden[:2] {
		d.openEntry(e)
		testkit.Equal(t, "the cursor is on it", d.press("T").timeline.entry() == e, true)
		d.press("m", "enter")
	}
	testkit.Equal(t, "the earlier, marked one is listed", slices.Contains(d.timeline.entries(), hidden[0]), true)
}
