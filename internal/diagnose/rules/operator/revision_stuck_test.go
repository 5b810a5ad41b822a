package operator_test

import (
	"fmt"
	"testing"

	"inquest/internal/diagnose"
	"inquest/internal/diagnose/rules/operator"
	"inquest/internal/diagnose/ruletest"
	"inquest/internal/synth"
)

func TestRevisionStuck(t *testing.T) {
	s := ruletest.For(t, operator.RevisionStuck)
	status := func(c *synth.Cluster) synth.Map { return revisionOf(c, "KubeAPIServer", 2) }
	behind := func(c *synth.Cluster, minutes float64) {
		c.RollOut("kube-apiserver", c.Ago(minutes+2.5))
		status(c)["currentRevision"], status(c)["targetRevision"] = 2, 3
	}
	failed := func(c *synth.Cluster, minutes float64) {
		behind(c, 5)
		status(c)["lastFailedRevision"], status(c)["lastFailedTime"] = 3, c.Ago(minutes)
	}
	s.Limit("Mixed revisions", behind, 21, 19)
	s.Unless("Mixed revisions", ruletest.With(behind, 30), func(c *synth.Cluster) {
		synth.SetCondition(c.Object("ClusterOperator", "", "kube-apiserver"), "Progressing", "True", c.Ago(5), "", "")
	})
	s.Limit("being retried", failed, 11, 9)
	s.Unless("got past", ruletest.With(failed, 15), func(c *synth.Cluster) { status(c)["currentRevision"] = 3 })
	s.Unless("got past", ruletest.With(failed, 15), func(c *synth.Cluster) { status(c)["targetRevision"] = 4 })
	s.Unless("during the install", ruletest.With(behind, 30), ruletest.Installing)

	killed := ruletest.Fault("revision-stuck")
	s.Reports(
		"a reboot",
		killed,
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"revision 10 is stuck on master-1: installer", "code 137", "fell in a reboot"},
		},
	)
	s.Reports("no reboot", ruletest.With(failed, 15), ruletest.Want{Severity: diagnose.Warning, Omits: []string{"reboot"}})
	s.Reports(
		"no node statuses",
		ruletest.All(killed, func(c *synth.Cluster) { c.Drop("KubeAPIServer") }),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"revision 10 is stuck on master-1", "lacks the operator's node statuses"},
		},
	)
	s.Reports(
		"a fresh failure that degrades the operator",
		ruletest.All(
			ruletest.With(failed, 2),
			func(c *synth.Cluster) { c.Degrade("kube-apiserver", 1, "NodeInstaller", "the installer failed") },
		),
		ruletest.Want{Severity: diagnose.Warning},
	)
	s.Reports(
		"a node that waits its turn is not named",
		ruletest.All(
			ruletest.With(behind, 30),
			func(c *synth.Cluster) { revisionOf(c, "KubeAPIServer", 0)["currentRevision"] = 2 },
		),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"is stuck on master-2"}},
	)
	missing := func(name string, revision int, minutes float64) ruletest.Change {
		return ruletest.All(ruletest.With(behind, 5), func(c *synth.Cluster) {
			c.Emit(synth.Event{About: c.Deployment("kube-apiserver"), Reason: "MissingStaticPod", At: c.Ago(minutes),
				Message: fmt.Sprintf("static pod for revision: %d on node: %q didn't show up", revision, name)})
		})
	}
	s.Reports(
		"a pod that never shows up",
		missing("master-2", 3, 1),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"did not show up"}},
	)
	s.Counts("that of another node", missing("master-0", 3, 1), 0)
	s.Counts("that of another revision", missing("master-2", 2, 1), 0)
	s.Counts("that of long ago", missing("master-2", 3, 30), 0)
}

// revisionOf returns a master's status in a static pod operator's resource.
func revisionOf(c *synth.Cluster, kind string, master int) synth.Map {
	return synth.ListAt(c.Object(kind, "", "cluster"), "status", "nodeStatuses")[master].(synth.Map)
}
