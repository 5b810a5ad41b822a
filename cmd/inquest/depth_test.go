package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestAuditKeepsAndCountsTheDetailsOfRequests(t *testing.T) {
	var log strings.Builder
	for i, user := range []string{"ann", "ann", "bo"} {
		fmt.Fprintf(
			&log,
			`{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/shop/pods?token=hunter2secret",`+
				`"verb":"list","user":{"username":%q},"sourceIPs":["10.0.0.%d"],"userAgent":"curl/8","objectRef":{"resource":"pods","namespace":"shop"},`+
				`"responseStatus":{"code":200},"requestReceivedTimestamp":"2024-05-01T09:0%d:00.000000Z","stageTimestamp":"2024-05-01T09:0%[3]d:00.250000Z"}`+"\n",
			user,
			7+i/2,
			i,
		)
	}
	path := File(t, "audit.log", []byte(log.String()))
	holds(t, output(t, "audit", path), "curl/8 10.0.0.7 250ms /api/v1/namespaces/shop/pods", "!hunter2")
	holds(t, output(t, "audit", path, "-o", "ndjson"), `"sourceIP":"10.0.0.8"`, `"latency":0.25`, "!hunter2")
	holds(t, output(t, "audit", path, "--top", "user,ip"), "COUNT USER IP 2 ann 10.0.0.7 1 bo 10.0.0.8")
	holds(t, output(t, "audit", path, "--top", "agent,namespace,latency"), "3 curl/8 shop under 1s")
	holds(t, output(t, "audit", path, "--top", "user,time"), "FROM 2024-05-01 09:00:00Z", "2 ann █·", "1 bo ··")
	holds(t, output(t, "audit", path, "--top", "time"), "2024-05-01T09:02:00Z 1 █")
	holds(t, output(t, "audit", path, "--top", "user,verb,time", "-o", "ndjson"), `"values":["ann","list"]`, `"times":[{"from":"2024-05-01T09:00:00`)
	Equal(t, "the exit code for an unknown key", inquest(t, nil, "audit", path, "--top", "user,colour").code, exitUsage)
}

func TestDiffLooksInsideConfigMaps(t *testing.T) {
	path := sketched(
		t,
		`ConfigMap shop/a: {data: {c.json: '{"db": {"pool": 5, "password": "hunter2secret"}, "hosts": [{"name": "x", "port": 1}]}', text: "a: 1 # one\n"}}
ConfigMap shop/b: {data: {c.json: '{"db": {"pool": 9, "password": "hunter3secret"}, "hosts": [{"name": "w"}, {"name": "x", "port": 1}]}', text: "a: 1 # two\n"}}
ConfigMap other/a: {}`,
	)
	holds(
		t,
		output(t, "diff", path, "cm/a", "cm/b", "-n", "shop"),
		"data.c.json > db.pool",
		"hosts[name=w]",
		"!hosts[name=x]",
		"!hunter",
		"# two",
		"db.password",
	)
	holds(t, inquest(t, nil, "diff", path, "cm/a", "cm/b").stderr, "choose one with -n")
}

func TestWhyNamesTheWriters(t *testing.T) {
	c := demo.New(0, "4.16.3")
	c.Audit(c.Ago(7), "system:admin", "oc", "patch", c.Create("ConfigMap", "shop", "a", c.Ago(50)), 200)
	c.Audit(c.Ago(6), "refused", "oc", "patch", c.Object("ConfigMap", "shop", "a"), 403)
	holds(t, output(t, "why", Folder(t, c.Files()), "cm/a"), "Written by", "system:admin patch, 1 time", "!refused patch")
}

func TestGetReadsAHardLinkToAFileThatItHasNoUseFor(t *testing.T) {
	const pods = "apiVersion: v1\nkind: PodList\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}\n"
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	Must(t, w.WriteHeader(&tar.Header{Name: "g/namespaces/old/core/secrets.yaml", Size: int64(len(pods))}))
	_, err := w.Write([]byte(pods))
	Must(t, err)
	Must(t, w.WriteHeader(&tar.Header{Name: "g/namespaces/shop/core/pods.yaml", Typeflag: tar.TypeLink, Linkname: "g/namespaces/old/core/secrets.yaml"}))
	Must(t, w.Close())
	holds(t, output(t, "get", File(t, "a.tar", packed.Bytes()), "pods", "-n", "shop"), "web")
}

func TestTheDepthOfRealCases(t *testing.T) {
	Long(t)
	gcp := Folder(t, SampleFiles(t, "gcp-4.18"))
	holds(t, output(t, "show", gcp, "etcd"), "events 9291", "P50 P90 P99")
	holds(t, output(t, "show", gcp, "network"), "OVN pods", "ovnkube-node-", "!Absent")
	holds(t, output(t, "why", gcp, "clusterversion/version"), "Needs progressing")
	holds(t, output(t, "diff", gcp, "cm/config-17", "cm/config-18", "-n", "openshift-kube-apiserver"), "data.config.yaml > ")
	for line := range strings.Lines(output(t, "describe", gcp, "node", "ci-op-2fcpj5j6-f6035-2lklf-master-0")) {
		if len(line) > 220 {
			t.Errorf("describe has a line of %d bytes", len(line))
		}
	}
	blocked := CasePath(t, "../samples/upgrades/4.16-drain-blocked")
	holds(t, output(t, "diagnose", blocked)+output(t, "show", blocked, "rollout"), "worker 22 of 59 updated", "22 of 59 nodes updated", "!23 of")
	holds(t, output(t, "diagnose", CasePath(t, "field/pod-quota.tar.xz")), "for 20m, and the first like it for 1h30m")
	holds(t, output(t, "diagnose", CasePath(t, "field/load-balancer.tar.xz")), "the install has stalled")
}
