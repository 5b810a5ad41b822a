package node_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestCSRPending(t *testing.T) {
	s := ruletest.For(t, node.CSRPending)
	serving := func(c *demo.Cluster, minutes float64) { c.ServingRequest(c.Workers[0], minutes) }
	answer := func(csr demo.Map, verdict string) {
		demo.At(csr, "status")["conditions"] = demo.List{demo.Map{"type": verdict, "status": "True"}}
	}
	approved := func(c *demo.Cluster, minutes float64) { answer(c.ServingRequest(c.Workers[0], minutes), "Approved") }
	renewal := func(c *demo.Cluster, minutes float64) {
		request(c, minutes, "system:node:worker-0", "system:node:worker-0", "-kubelet")
	}
	s.Limit("first 10 minutes", serving, 11, 9)
	s.Ignores("later got", ruletest.All(ruletest.With(serving, 40), ruletest.With(approved, 50)),
		ruletest.All(ruletest.With(serving, 40), ruletest.With(approved, 30)))
	s.Limit("later got", renewal, 59, 61)
	s.Limit("for 3 hours", serving, 179, 181)
	s.Ignores("for 3 hours", func(c *demo.Cluster) {
		c.ServingRequest("newcomer", 400)
		c.ServingRequest("newcomer", 385)
	}, ruletest.All(ruletest.With(serving, 400), ruletest.With(serving, 385), func(c *demo.Cluster) { c.ServingRequest("newcomer", 400) }))
	s.Ignores(
		"denied",
		ruletest.With(serving, 40),
		func(c *demo.Cluster) { answer(c.ServingRequest(c.Workers[0], 40), "Denied") },
	)
	s.Ignores("not for a node", ruletest.With(renewal, 40), func(c *demo.Cluster) {
		request(c, 40, "alice", "alice", "-kubelet")
		request(c, 40, "system:node:worker-0", "system:node:worker-0", "")
	})

	const bootstrapper = "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper"
	s.Reports(
		"serving",
		ruletest.Fault("csr-pending"),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"3 nodes get no serving", "The approver refuses", "have no node", "lacks those pods' logs"},
		},
	)
	s.Reports(
		"no reason",
		ruletest.With(serving, 40),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"does not show why", "Logs could still be collected"}},
	)
	s.Reports(
		"joining",
		func(c *demo.Cluster) { request(c, 90, bootstrapper, "system:node:newcomer", "-kubelet") },
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"Node newcomer cannot join"}},
	)
	s.Reports(
		"an unreadable request",
		func(c *demo.Cluster) { delete(request(c, 20, bootstrapper, "", "-kubelet"), "request") },
		ruletest.Want{Severity: diagnose.Critical, First: "csr/"},
	)
	s.Reports(
		"renewing",
		ruletest.With(renewal, 40),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"cannot renew its client certificate"}},
	)
	s.Reports(
		"a node that has dropped out",
		ruletest.All(ruletest.With(renewal, 90), func(c *demo.Cluster) { c.Silence(c.Workers[0], 80) }),
		ruletest.Want{Severity: diagnose.Critical},
	)
	s.Reports(
		"OVN's first",
		func(c *demo.Cluster) { request(c, 90, "system:node:worker-0", "system:ovn-node:worker-0", "") },
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/worker-0",
			Says:     []string{"OVN on worker-0", "has joined"},
			Omits:    []string{"Machine"},
		},
	)
	s.Reports(
		"Multus renewing",
		func(c *demo.Cluster) { request(c, 20, "system:multus:a", "system:multus:a", "") },
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"Multus on a"}, Omits: []string{"has joined"}},
	)

	s.Counts(
		"a later request that was denied",
		ruletest.All(
			ruletest.With(serving, 40),
			func(c *demo.Cluster) { answer(c.ServingRequest(c.Workers[0], 30), "Denied") },
		),
		1,
	)
	s.Reports("the first releases, without signers", func(c *demo.Cluster) {
		c.ServingRequest("", 40)["spec"] = demo.Map{"username": "system:node:worker-0", "usages": demo.List{"server auth"}}
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"no serving certificate"}})
	s.Reports("a Machine that has its node", ruletest.All(ruletest.With(serving, 40), func(c *demo.Cluster) {
		demo.At(c.Machine("linked", 90), "status nodeRef")["name"] = c.Workers[1]
		c.Log(c.Pod("openshift-cluster-machine-approver", "machine-approver", ""), "I", c.Ago(9),
			"CSR not authorized: DNS name not in machine names")
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"DNS name"}, Omits: []string{"machine-linked", "does not show why"}})
	s.Reports(
		"logs that end before the request",
		ruletest.With(serving, 20),
		ruletest.Want{Severity: diagnose.Warning, Omits: []string{"could still be collected", "lacks those"}},
	)
}

// request adds a pending request for a client certificate, and returns its spec.
func request(c *demo.Cluster, minutes float64, user, name, signerSuffix string) demo.Map {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	der, err := x509.CreateCertificateRequest(nil, &x509.CertificateRequest{Subject: pkix.Name{CommonName: name}}, key)
	if err != nil {
		panic(err)
	}
	spec := demo.At(c.ServingRequest("", minutes), "spec")
	spec["username"], spec["signerName"] = user, "kubernetes.io/kube-apiserver-client"+signerSuffix
	spec["request"] = base64.StdEncoding.EncodeToString(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der}),
	)
	return spec
}
