package index_test

import (
	"slices"
	"strings"
	"testing"

	"inquest/index"
	. "inquest/internal/testing/testkit"
)

func TestAConflictLeadsToTheUpdatesOfItsSecret(t *testing.T) {
	for seed := range uint64(3) {
		ix := Index(t, Scenario(t, "A", seed).Files())
		failure := Filter(t, ix, "reason:SecretUpdateFailed")[0]
		secret, _ := failure.Write()
		for _, from := range []*index.Entry{failure, Filter(t, ix, `reason:OperatorStatusChanged "has been modified"`)[0]} {
			for _, link := range ix.Related(from, 2) {
				Equal(t, "a first link", link.Entry.Reason+", "+link.Why, "SecretUpdated, writes secret/"+secret.Target.Name)
			}
		}
	}
}

func TestDegradedLeadsToTheStaleConfigAndItsPool(t *testing.T) {
	for seed := range uint64(3) {
		c := Scenario(t, "C", seed)
		ix := Index(t, c.Files())
		links := ix.Related(ix.Operator("machine-config").Degraded().Entry, 2)
		Equal(t, "the first link", strings.HasSuffix(links[0].Object.Name, c.MasterPool+"-generated-kubelet"), true)
		Equal(t, "the second link", links[1].Object, index.RefTo("MachineConfigPool", "", c.MasterPool))
	}
}

func TestEveryKindOfLink(t *testing.T) {
	c := Scenario(t, "crash-loop", 0)
	pod := c.Pod("openshift-console", "downloads-proxy", "")
	c.Log(pod, "E", c.Ago(1), "cannot reach 192.0.2.14 or read secret router-certs-default")
	c.Log(c.Pod("openshift-dns-operator", "dns-operator", ""), "E", c.Ago(90), "cannot reach 192.0.2.99 or read secret router-certs-default")
	c.Log(c.Pod("other", "bystander", c.Workers[2]), "W", c.Ago(1), "unrelated")
	files := c.Files()
	files["scaled.yaml"] = []byte(`{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "scaled", "namespace": "openshift-console"},
		"involvedObject": {"kind": "Deployment", "namespace": "openshift-console", "name": "downloads-proxy"}, "reason": "ScalingReplicaSet"}`)
	ix := Index(t, files)
	links := ix.Related(Filter(t, ix, "192.0.2.14")[0], 200)
	for _, why := range []string{
		"the same object", "deploy/downloads-proxy owns this object", "co/console answers for this object", "the node that it ran on",
		"node/worker-1 is named here", "also names secret/router-certs-default", "close in time",
	} {
		Equal(t, why, slices.ContainsFunc(links, func(l index.Link) bool { return l.Why == why }), true)
	}
	Equal(t, "an object with nothing to say", slices.ContainsFunc(links, func(l index.Link) bool { return l.Entry == nil }), false)
	links = ix.Related(Filter(t, ix, "unit:kubelet node:master-0")[0], 200)
	for _, why := range []string{"the same pattern elsewhere", "its pool", "the node's rendered config"} {
		Equal(t, why, slices.ContainsFunc(links, func(l index.Link) bool { return l.Why == why }), true)
	}
}
