package node_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/testkit"
)

func TestNotReady(t *testing.T) {
	s := ruletest.For(t, node.NotReady)
	silent := func(c *demo.Cluster, minutes float64) { c.Silence(c.Workers[0], minutes) }
	s.Limit("The first 15 minutes", silent, 16, 14)
	blamed := func(c *demo.Cluster) {
		c.Silence(c.Masters[0], 3)
		c.Degrade("etcd", 2, "NodeController", `The master nodes not ready: node "master-0" not ready`)
	}
	s.Unless("The first 15 minutes", blamed, ruletest.Updating)
	s.Unless(
		"The first 15 minutes",
		blamed,
		func(c *demo.Cluster) { c.Degrade("etcd", 2, "NodeController", "master-01 is not ready") },
	)
	reported := func(c *demo.Cluster, minutes float64) {
		c.Drop("Node")
		c.Degrade("etcd", minutes, "NodeController", `The master nodes not ready: node "master-0" not ready`)
		c.Degrade("kube-apiserver", minutes, "NodeController", `node(s) "master-0" not ready`)
	}
	s.Limit("The first 15 minutes", reported, 16, 14)
	rebooting := func(c *demo.Cluster, minutes float64) { demo.VanishInReboot(c, c.WorkerPool, c.Workers[0], minutes) }
	s.Limit("rebooting for an update", rebooting, 31, 29)
	s.Limit("was added", func(c *demo.Cluster, minutes float64) {
		c.Create("Node", "", c.Workers[0], c.Ago(minutes))
		silent(c, 20)
	}, 31, 29)
	s.Unless("during the install", ruletest.With(silent, 20), ruletest.Installing)

	s.Reports(
		"a worker",
		ruletest.With(silent, 20),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/worker-0",
			Says:     []string{"for 20m: the kubelet is silent"},
			Omits:    []string{"what they share", "no such Node"},
		},
	)
	s.Reports("a master", func(c *demo.Cluster) { c.Silence(c.Masters[1], 20) }, ruletest.Want{Severity: diagnose.Critical})
	s.Reports(
		"a master that the archive lacks",
		ruletest.With(reported, 20),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"Node master-0 has", "no such Node", "Nothing says why", "co/etcd"},
		},
	)
	s.Reports(
		"a reboot",
		ruletest.With(rebooting, 40),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"never came back", "was moving to", "journals of the failed boot"},
		},
	)
	s.Reports("a node that is still draining", func(c *demo.Cluster) {
		c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", 25), 24)
		silent(c, 20)
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"the kubelet is silent"}})
	s.Reports(
		"a kubelet that says why",
		ruletest.Fault("no-cni"),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"The kubelet runs", "suspect the new config", "network plugin is not up"},
		},
	)
	s.Reports("two of a pool of three", func(c *demo.Cluster) {
		silent(c, 20)
		c.Silence(c.Workers[1], 20)
	}, ruletest.Want{Severity: diagnose.Critical, Says: []string{"2 nodes have"}})
	s.Escalates("nodes down of 50", func(c *demo.Cluster, down float64) { crowd(c, 50, int(down)) }, 16, 17)
	s.Reports(
		"200 of 500",
		func(c *demo.Cluster) { crowd(c, 500, 200) },
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"200 nodes have", "200 of the cluster's 500"}},
	)
	for hours, findings := range map[float64]int{5: 1, 7: 2} {
		s.Counts(fmt.Sprint(hours, " hours apart"), func(c *demo.Cluster) {
			silent(c, 20)
			c.Silence(c.Workers[1], 20+60*hours)
		}, findings)
	}

	notReady := func(c *demo.Cluster, why string) {
		demo.SetCondition(c.Object("Node", "", c.Workers[0]), "Ready", "False", c.Ago(40), "KubeletNotReady", why)
	}
	s.Reports(
		"shutting down for its update",
		ruletest.All(ruletest.With(rebooting, 40), ruletest.With(notReady, "node is shutting down")),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"never came back"}},
	)
	s.Reports(
		"no update and no network fault",
		ruletest.All(
			ruletest.With(notReady, "PLEG is not healthy"),
			func(c *demo.Cluster) { c.Degrade("dns", 30, "Pods", "pods are not ready") },
		),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"PLEG"},
			Omits:    []string{"new config", "network plugin", "co/dns"},
		},
	)
	s.Counts(
		"a stale report of a node that is ready",
		func(c *demo.Cluster) { c.Degrade("etcd", 30, "NodeController", `node "master-0" not ready`) },
		0,
	)
	s.Counts(
		"a reboot and a death",
		ruletest.All(ruletest.With(rebooting, 40), func(c *demo.Cluster) { c.Silence(c.Workers[1], 40) }),
		2,
	)
	s.Reports(
		"a degraded node is not rebooting",
		ruletest.All(ruletest.With(rebooting, 20), func(c *demo.Cluster) { c.Annotate(c.Workers[0], "state", "Degraded") }),
		ruletest.Want{Severity: diagnose.Warning, Omits: []string{"never came back"}},
	)
}

// crowd fills the cluster up with nodes of no pool, some of which went down over hours, each naming itself.
func crowd(c *demo.Cluster, nodes, down int) {
	for i := range nodes - len(c.Masters) - len(c.Workers) {
		name := "edge-" + demo.Word(i)
		n := c.Object("Node", "", name)
		demo.SetCondition(n, "Ready", "True", c.Ago(900), "", "")
		if i < down {
			demo.SetCondition(n, "Ready", "False", c.Ago(float64(20+i%300)), "KubeletNotReady",
				"the runtime of "+name+" is down")
		}
	}
}

// BenchmarkOutage shows how the rules about nodes and pools grow with the cluster: ns/node should stay level.
func BenchmarkOutage(b *testing.B) {
	list := append([]*diagnose.Rule{node.NotReady, node.Pressure, node.CSRPending, node.MachineFailed}, pool.Rules...)
	for _, nodes := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			c := demo.New(0, "4.14.8")
			crowd(c, nodes, nodes*2/5)
			for i := range nodes / 5 {
				name := "edge-" + demo.Word(i)
				c.ServingRequest(name, 40)
				c.Machine(name, 40)
				c.Annotate(name, "state", "Degraded")
				c.Annotate(name, "reason", "cannot write the files of "+name)
			}
			ix := testkit.Index(b, c.Files())
			for b.Loop() {
				diagnose.Run(b.Context(), ix, list, func(*diagnose.Pass, *diagnose.Diagnosis) {})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes), "ns/node")
		})
	}
}
