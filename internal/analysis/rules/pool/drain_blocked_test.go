package pool_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestDrainBlocked(t *testing.T) {
	s := ruletest.For(t, pool.DrainBlocked)
	draining := func(c *demo.Cluster, minutes float64) {
		c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", minutes+1), minutes)
	}
	refuse := func(c *demo.Cluster, pod string, from, to float64, times int) {
		for _, when := range demo.Spread(c.Ago(from), c.Ago(to), times) {
			c.Log(c.Controller(), "E", when, `error when evicting pods/"`+pod+`" -n "shop" (will retry after 5s): `+
				"Cannot evict pod as it would violate the pod's disruption budget.")
		}
	}
	s.Limit("under 10 minutes", demo.RefuseEviction, 11, 10)
	s.Limit("under 10 minutes", func(c *demo.Cluster, pause float64) {
		draining(c, 50)
		refuse(c, "db-0", 7+pause, 2+pause, 5)
		refuse(c, "db-0", 2, 1, 5)
	}, 19, 21)
	s.Limit("ended over 20 minutes", func(c *demo.Cluster, minutes float64) {
		draining(c, 50)
		refuse(c, "db-0", 45, minutes, 20)
	}, 19, 21)
	s.Limit("guard pod", func(c *demo.Cluster, times float64) {
		draining(c, 50)
		refuse(c, "etcd-guard-a", 15, 1, int(times))
	}, 5, 4)
	held := ruletest.With(demo.RefuseEviction, 40)
	s.Unless("no longer draining", held, func(c *demo.Cluster) {
		c.UpdateNode(c.Workers[0], c.Render(c.WorkerPool, "", 9), 9)
		c.StartNode(c.Workers[1], "rendered-worker-2", 1)
	})
	unlogged := func(c *demo.Cluster, minutes float64) {
		demo.RefuseEviction(c, 1)
		c.DropLogs("machine-config-controller")
		demo.At(c.Object("Node", "", c.Workers[0]),
			"spec")["taints"] = demo.List{demo.Map{"key": "node.kubernetes.io/unschedulable", "timeAdded": c.Ago(minutes)}}
	}
	budget := func(c *demo.Cluster) demo.Map {
		return c.Object("PodDisruptionBudget", "openshift-image-registry", "image-registry")
	}
	s.Limit("Without the logs", unlogged, 31, 29)
	s.Unless(
		"allows a disruption",
		ruletest.With(unlogged, 40),
		func(c *demo.Cluster) { demo.At(budget(c), "status")["disruptionsAllowed"] = 1 },
	)
	s.Unless("does not select", ruletest.With(unlogged, 40), func(c *demo.Cluster) {
		demo.At(budget(c), "spec selector")["matchLabels"] = demo.Map{"app": "other"}
	})

	s.Reports(
		"a budget",
		held,
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "pdb/image-registry",
			Says: []string{
				"Node worker-0 cannot be drained: pod/image-registry",
				"minAvailable 1; 1 healthy",
				"Ask the workload's owner",
			},
			Omits: []string{"could also be"},
		},
	)
	s.Escalates("minutes", demo.RefuseEviction, 59, 61)
	s.Reports(
		"inferred",
		ruletest.With(unlogged, 40),
		ruletest.Want{Severity: diagnose.Warning, First: "pdb/", Says: []string{"lacks the log"}},
	)
	s.Reports(
		"a budget that was not collected",
		ruletest.All(ruletest.With(draining, 30), func(c *demo.Cluster) { refuse(c, "db-0", 25, 1, 20) }),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "pod/db-0",
			Says:     []string{"not in the archive", "oc get pdb -o yaml -n shop"},
		},
	)
	s.Reports(
		"a webhook",
		ruletest.Fault("drain-webhook"),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "pod/vm-db",
			Says:     []string{"cannot be migrated"},
			Omits:    []string{"relax the budget"},
		},
	)
	s.Reports("a pod that does not end", ruletest.All(ruletest.With(draining, 30), func(c *demo.Cluster) {
		for _, when := range demo.Spread(c.Ago(25), c.Ago(1), 9) {
			c.Log(
				c.Controller(),
				"E",
				when,
				`error when waiting for pod "db-0" in namespace "shop" to terminate: global timeout reached`,
			)
		}
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"pod/db-0 does not terminate"}})
	gaveUp := func(c *demo.Cluster) {
		c.DegradeNodes(c.WorkerPool, c.Workers[:1], 5, func(string) string { return "failed to drain node after 1 hour" })
	}
	s.Reports(
		"given up",
		gaveUp,
		ruletest.Want{Severity: diagnose.Critical, First: "node/worker-0", Says: []string{"does not show which pods"}},
	)
	s.Reports(
		"given up, with a short log",
		ruletest.All(ruletest.With(demo.RefuseEviction, 3), gaveUp),
		ruletest.Want{Severity: diagnose.Critical, First: "pdb/", Omits: []string{"lacks the log"}},
	)

	addBudget := func(c *demo.Cluster, namespace, name string, expected int, labels demo.Map) {
		pdb := c.Object("PodDisruptionBudget", namespace, name)
		pdb["spec"], pdb["status"] = demo.Map{
			"selector": demo.Map{"matchLabels": labels},
		}, demo.Map{
			"disruptionsAllowed": 0,
			"expectedPods":       expected,
		}
	}
	usersPod := ruletest.All(ruletest.With(draining, 30), func(c *demo.Cluster) {
		refuse(c, "db-0", 25, 1, 20)
		addBudget(c, "shop", "a-cache", 1, demo.Map{"app": "cache"})
		addBudget(c, "shop", "db", 0, demo.Map{"app": "db"})
		addBudget(c, "other", "db", 1, demo.Map{"app": "db"})
	})
	s.Reports("the only budget there", usersPod, ruletest.Want{Severity: diagnose.Warning, First: "pdb/a-cache"})
	s.Reports(
		"a budget by its name",
		ruletest.All(usersPod, func(c *demo.Cluster) { addBudget(c, "shop", "db-pdb", 1, demo.Map{"tier": "store"}) }),
		ruletest.Want{Severity: diagnose.Warning, First: "pdb/db-pdb"},
	)
	s.Reports(
		"a budget by its selector",
		ruletest.All(usersPod, func(c *demo.Cluster) { addBudget(c, "shop", "store", 1, demo.Map{"app": "db"}) }),
		ruletest.Want{Severity: diagnose.Warning, First: "pdb/store"},
	)
	s.Counts(
		"a few retries for another pod",
		ruletest.All(ruletest.With(draining, 30), func(c *demo.Cluster) { refuse(c, "db-0", 15, 1, 3) }),
		1,
	)
	s.Reports(
		"nodes that were not collected",
		ruletest.All(held, func(c *demo.Cluster) { c.Drop("Node") }),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"Node worker-0 cannot"}},
	)
	registry := func(c *demo.Cluster) demo.Map { return c.Pod("openshift-image-registry", "image-registry", "") }
	s.Counts(
		"a pod that has ended",
		ruletest.All(
			ruletest.With(unlogged, 40),
			func(c *demo.Cluster) { demo.At(registry(c), "status")["phase"] = "Succeeded" },
		),
		0,
	)
	s.Counts(
		"a pod of a DaemonSet",
		ruletest.All(ruletest.With(unlogged, 40), func(c *demo.Cluster) { demo.Own(registry(c), "DaemonSet", "registry") }),
		0,
	)
	s.Counts("a drain of unknown start", ruletest.All(ruletest.With(unlogged, 40), func(c *demo.Cluster) {
		demo.At(c.Object("Node", "", c.Workers[0]),
			"spec")["taints"] = demo.List{demo.Map{"key": "dedicated", "timeAdded": c.Ago(900)}}
	}), 0)
	s.Unless("recorded as done", ruletest.With(unlogged, 40), func(c *demo.Cluster) {
		c.Annotate(c.Workers[0], "desiredDrain", "drain-2")
		c.Annotate(c.Workers[0], "lastAppliedDrain", "drain-2")
	})
	drained := func(c *demo.Cluster) { c.Annotate(c.Workers[0], "desiredDrain", "uncordon-1") }
	s.Counts("a node that is cordoned for its update", ruletest.All(held, drained), 1)
	s.Counts(
		"the same, once it is down",
		ruletest.All(held, drained, func(c *demo.Cluster) { c.Silence(c.Workers[0], 2) }),
		0,
	)
	s.Counts("a node that is drained by hand", ruletest.All(ruletest.With(unlogged, 40), func(c *demo.Cluster) {
		c.UpdateNode(c.Workers[0], "rendered-worker-2", 90)
		demo.At(c.Object("Node", "", c.Workers[0]), "spec")["unschedulable"] = true
	}), 0)

	s.Reports("given up, with only budgets to go by", ruletest.All(gaveUp, func(c *demo.Cluster) {
		addBudget(c, "shop", "db", 1, demo.Map{})
		addBudget(c, "shop", "empty", 0, demo.Map{})
	}), ruletest.Want{Severity: diagnose.Critical, Says: []string{"shop/db allows no disruption"}})

	s.Reports("many pods", ruletest.All(ruletest.With(draining, 30), func(c *demo.Cluster) {
		for i := range 30 {
			refuse(c, fmt.Sprint("db-", i), 25, 1, 3)
		}
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"26 more pods are held too"}, Omits: []string{"by pod/db-5 "}})
}
