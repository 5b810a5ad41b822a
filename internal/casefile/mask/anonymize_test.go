package mask_test

import (
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

const identityObjects = `
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {clusterID: 5c1f1e0a-8d1b-4c58-9f55-3b7d0c2a9e41}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster}
status: {infrastructureName: payments-east-x7k2p, apiServerURL: "https://api.payments-east.ocp.initech-bank.com:6443"}
---
apiVersion: v1
kind: Node
metadata: {name: zeus1.dc.initech-bank.com, labels: {node-role.kubernetes.io/master: ""}}
---
apiVersion: v1
kind: Node
metadata: {name: zeus12, labels: {node-role.kubernetes.io/worker: ""}}
---
{apiVersion: user.openshift.io/v1, kind: User, metadata: {name: mbolton}}
---
{apiVersion: user.openshift.io/v1, kind: User, metadata: {name: admin}}
`

func anonymizer(t *testing.T, key *mask.Key) *mask.Anonymizer {
	return mask.NewAnonymizer(key, nil, Index(t, demo.Files{"all.yaml": []byte(identityObjects)}))
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"cluster 5c1f1e0a-8d1b-4c58-9f55-3b7d0c2a9e41":     "cluster 00000000-0000-0000-0000-000000000001",
		"https://api.payments-east.ocp.initech-bank.com:1": "https://api.cluster-anon1.domain-anon1.example:1",
		"etcd-zeus1.dc.initech-bank.com.yaml, ZEUS12":      "etcd-master-anon1.domain-anon3.example.yaml, worker-anon1",
		"NODE_zeus1_dc_initech_bank_com_IP":                "NODE_master-anon1_domain_anon3_example_IP",
		`a\nzeus1 %2Fzeus1 ` + "\x1b[36mzeus1":             `a\nmaster-anon1 %2Fmaster-anon1 ` + "\x1b[36mmaster-anon1",
		"machine payments-east-x7k2p-master-0":             "machine infra-anon1-master-0",
		`cut: "zeus1.dc.initech-b" and ments-east-x7k2p`:   `cut: "master-anon1.name-anon" and name-anon`,
		"lookup ldap.tycho.globex.co.uk: no such host":     "lookup ldap.host-anon1.domain-anon4.example: no such host",
		"https://vc7.initech-bank.com/sdk":                 "https://host-anon1.domain-anon2.example/sdk",
		`mbolton wrote to p.gibbons@initech-bank.com.`:     `user-anon1 wrote to user-anon2@domain-anon2.example.`,
		`User "samir" cannot list`:                         `User "user-anon2" cannot list`,
	} {
		a := anonymizer(t, nil)
		Equal(t, text, a.Anonymize(text), want)
		Equal(t, "anonymised again", a.Anonymize(want), want)
	}
}

func TestWhatIdentifiesNothingStays(t *testing.T) {
	a := anonymizer(t, nil)
	for _, text := range []string{
		"quay.io/openshift-release-dev/ocp-release:4.12.2 k8s.io/client-go@v0.22.1/cache.go:167 config.openshift.io/v1",
		"https://prometheus-k8s.openshift-monitoring.svc:9091 kubernetes.default.svc.cluster.local",
		`User "system:serviceaccount:a:b" and admin; getty@tty1.service; spec.host; java.net.Socket; zeus123`,
		"127.0.0.1 0.0.0.0/0 169.254.169.254 255.255.255.0 [::1]:80 v1.2.3.4 2021-08-03T09:21:11Z 2021-07-31-065602",
		"AB:CD:EF:01:23:45:67:89:AB:CD ff:ff:ff:ff:ff:ff std::abc",
	} {
		Equal(t, "text", a.Anonymize(text), text)
	}
}

func TestAddressesInEachNotation(t *testing.T) {
	a := anonymizer(t, nil)
	v4, v6, mac := a.Anonymize("10.1.2.3"), a.Anonymize("fd01:0:0:1::5"), a.Anonymize("52:54:00:ab:cd:ef")
	Equal(t, "stand-ins", []string{v4[:4], v6[:3], mac[:9]}, []string{"240.", "3ff", "02:00:00:"})
	for text, want := range map[string]string{
		"tcp 10.1.2.3:443.":        "tcp " + v4 + ":443.",
		`a\n10.1.2.3`:              `a\n` + v4,
		"ip-10-1-2-3":              "ip-" + strings.ReplaceAll(v4, ".", "-"),
		"[fd01:0:0:1::5]:80":       "[" + v6 + "]:80",
		"IP:fd01:0:0:1::5: gone":   "IP:" + v6 + ": gone",
		"mac:52:54:00:AB:CD:EF":    "mac:" + mac,
		"hwaddr 52-54-00-ab-cd-ef": "hwaddr " + mac,
	} {
		Equal(t, text, a.Anonymize(text), want)
		Equal(t, "anonymised again", a.Anonymize(want), want)
	}
}

func TestSubnetsAreKept(t *testing.T) {
	a, random := anonymizer(t, nil), rand.New(rand.NewPCG(1, 1))
	address := func() netip.Addr {
		return netip.AddrFrom4([4]byte{10, byte(128 + random.IntN(4)), byte(random.IntN(4)), byte(random.IntN(256))})
	}
	for range 500 {
		network, host := netip.PrefixFrom(address(), 8+random.IntN(23)).Masked(), address()
		standIn := netip.MustParsePrefix(a.Anonymize(network.String()))
		Equal(t, standIn.String()+" is a network", standIn.Masked() == standIn, true)
		Equal(t, host.String()+" in "+network.String(),
			standIn.Contains(netip.MustParseAddr(a.Anonymize(host.String()))), network.Contains(host))
	}
}

func TestTheWayBack(t *testing.T) {
	var key mask.Key
	a := anonymizer(t, &key)
	const text = "etcd-zeus1.dc.initech-bank.com and zeus12 at 10.1.2.3, by mbolton"
	Equal(t, "restored", a.Restore(a.Anonymize(text)), text)
	var out strings.Builder
	Must(t, key.Write(&out))
	pair := "\"standIn\": \"worker-anon1\",\n    \"original\": \"zeus12\""
	Equal(t, "the key has "+pair, strings.Contains(out.String(), pair), true)
}

func TestWriterJoinsWhatIsWrittenApart(t *testing.T) {
	var out strings.Builder
	w := &mask.Writer{Out: &out, Anonymizer: anonymizer(t, nil)}
	for _, part := range []string{"on ze", "us12\nby mbo", "lton"} {
		_, err := w.Write([]byte(part))
		Must(t, err)
	}
	Must(t, w.Flush())
	Equal(t, "output", out.String(), "on worker-anon1\nby user-anon1")
}
