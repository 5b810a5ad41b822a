package operator_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestRevisionStuck(t *testing.T) {
	s := ruletest.For(t, operator.RevisionStuck)
	status := func(c *demo.Cluster) demo.Map { return revisionOf(c, "KubeAPIServer", 2) }
	behind := func(c *demo.Cluster, minutes float64) {
		c.RollOut("kube-apiserver", c.Ago(minutes+2.5))
		status(c)["currentRevision"], status(c)["targetRevision"] = 2, 3
	}
	failed := func(c *demo.Cluster, minutes float64) {
		behind(c, 5)
		status(c)["lastFailedRevision"], status(c)["lastFailedTime"] = 3, c.Ago(minutes)
	}
	s.Limit("Mixed revisions", behind, 21, 19)
	s.Unless("Mixed revisions", ruletest.With(behind, 30), func(c *demo.Cluster) {
		demo.SetCondition(c.Object("ClusterOperator", "", "kube-apiserver"), "Progressing", "True", c.Ago(5), "", "")
	})
	s.Limit("being retried", failed, 11, 9)
	s.Unless("got past", ruletest.With(failed, 15), func(c *demo.Cluster) { status(c)["currentRevision"] = 3 })
	s.Unless("got past", ruletest.With(failed, 15), func(c *demo.Cluster) { status(c)["targetRevision"] = 4 })
	s.Unless("during the install", ruletest.With(behind, 30), ruletest.Installing)

	killed := ruletest.Fault("revision-stuck")
	s.Reports(
		"a reboot",
		killed,
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"revision 10 is stuck on master-1: ", "code 137", "fell in a reboot"},
		},
	)
	s.Reports("no reboot", ruletest.With(failed, 15), ruletest.Want{Severity: diagnose.Warning, Omits: []string{"reboot"}})
	s.Reports(
		"no node statuses",
		ruletest.All(killed, func(c *demo.Cluster) { c.Drop("KubeAPIServer") }),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"revision 10 is stuck on master-1", "lacks the operator's node statuses"},
		},
	)
	s.Reports(
		"a fresh failure that degrades the operator",
		ruletest.All(
			ruletest.With(failed, 2),
			func(c *demo.Cluster) { c.Degrade("kube-apiserver", 1, "NodeInstaller", "the installer failed") },
		),
		ruletest.Want{Severity: diagnose.Warning},
	)
	s.Reports(
		"a node that waits its turn is not named",
		ruletest.All(
			ruletest.With(behind, 30),
			func(c *demo.Cluster) { revisionOf(c, "KubeAPIServer", 0)["currentRevision"] = 2 },
		),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"is stuck on master-2"}},
	)
	missing := func(name string, revision int, minutes float64) ruletest.Change {
		return ruletest.All(ruletest.With(behind, 5), func(c *demo.Cluster) {
			c.Emit(demo.Event{About: c.Deployment("kube-apiserver"), Reason: "MissingStaticPod", At: c.Ago(minutes),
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

	s.Counts(
		"other operators' steps",
		ruletest.All(ruletest.With(behind, 30), func(c *demo.Cluster) { c.RollOut("etcd", c.Ago(5)) }),
		1,
	)
	s.Counts(
		"a fresh failure, and another error",
		ruletest.All(
			ruletest.With(failed, 2),
			func(c *demo.Cluster) { c.Degrade("kube-apiserver", 1, "Config", "no such file") },
		),
		0,
	)
	s.Counts("a fresh failure, and the word under Degraded=False",
		ruletest.All(ruletest.With(failed, 2), func(c *demo.Cluster) {
			demo.SetCondition(c.Object("ClusterOperator", "", "kube-apiserver"), "Degraded", "False", c.Ago(1), "",
				"the installer is well")
		}), 0)
	s.Reports(
		"no node takes its turn",
		ruletest.All(ruletest.With(behind, 30), func(c *demo.Cluster) { delete(status(c), "targetRevision") }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"revision 3 is stuck on master-2"}},
	)
	s.Counts(
		"no ClusterOperators",
		ruletest.All(ruletest.With(behind, 30), func(c *demo.Cluster) { c.Drop("ClusterOperator") }),
		1,
	)
	rebooted := func(c *demo.Cluster, name string, minutes float64) {
		c.Emit(
			demo.Event{
				About:   c.Object("Node", "", name),
				Reason:  "Rebooted",
				Host:    name,
				At:      c.Ago(minutes),
				Message: "Node " + name + " has been rebooted",
			},
		)
	}
	s.Reports(
		"a reboot 5 minutes later",
		ruletest.All(ruletest.With(failed, 15), func(c *demo.Cluster) { rebooted(c, c.Masters[2], 10) }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"fell in a reboot"}},
	)
	s.Reports("other reboots and installers", ruletest.All(ruletest.With(failed, 15), func(c *demo.Cluster) {
		rebooted(c, c.Masters[2], 8)
		rebooted(c, c.Masters[0], 15)
		for _, other := range []struct{ namespace, name, node string }{
			{"openshift-etcd", "installer-3-a", c.Masters[2]},
			{"openshift-kube-apiserver", "installer-2-b", c.Masters[2]},
			{"openshift-kube-apiserver", "installer-3-c", c.Masters[0]},
		} {
			pod := c.AddPod(other.namespace, other.name, "installer", other.node, c.Ago(20))
			demo.SetContainer(pod, 0, demo.Map{"terminated": demo.Map{"exitCode": 1, "reason": "Error",
				"finishedAt": c.Ago(15)}}, nil, c.Ago(15))
		}
	}), ruletest.Want{Severity: diagnose.Warning, Omits: []string{"reboot", "exited"}})
}

// revisionOf returns a master's status in a static pod operator's resource.
func revisionOf(c *demo.Cluster, kind string, master int) demo.Map {
	return demo.ListAt(c.Object(kind, "", "cluster"), "status", "nodeStatuses")[master].(demo.Map)
}
