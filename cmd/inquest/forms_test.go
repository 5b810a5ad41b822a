package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"inquest/internal/demo"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// holds checks that a text, however it is wrapped, has each fragment, or lacks it if that starts with "!".
func holds(t *testing.T, text string, fragments ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, fragment := range fragments {
		if wanted, lacks := strings.CutPrefix(fragment, "!"); strings.Contains(flat, wanted) == lacks {
			t.Errorf("want %q in\n%s", fragment, text)
		}
	}
}

func TestFormsThatPeopleSend(t *testing.T) {
	const noConfig = "cannot open /etc/web/config.yaml"
	for name, want := range map[string][]string{
		"openshift_install.log": {"CRITICAL The bootstrap failed", "no etcd endpoint addresses found openshift_install.log:3"},
		"cluster-info-dump.txt": {"web-1/web in default is crash-looping", noConfig, "!==== END"},
		"collector-error":       {"crash-looping", "could not get from the kubelet", "!Error Request log error"},
		"kindless-lists":        {"crash-looping", "1 of 1 node ready"},
		"old-dump":              {"Pod web-1 in default runs but is not ready"},
		"describe-pod.txt":      {"web-1/web in default keeps being OOM-killed", "describe-pod.txt:18"},
		"prefixed-log":          {noConfig, "gpu_operand_pod_web-1.log:1"},
	} {
		t.Run(name, func(t *testing.T) {
			path := CasePath(t, "files/"+name)
			holds(t, output(t, "diagnose", path), want...)
			content, err := os.ReadFile(path)
			if err != nil { // a folder
				return
			}
			windows := bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(windows)
			Must(t, err)
			for _, saved := range [][]byte{windows, wide, append([]byte("\ufeff"), content...), bytes.TrimSpace(content)} {
				holds(t, output(t, "diagnose", File(t, name, saved)), want...)
			}
		})
	}
}

func TestWhatAgreesWithUpstream(t *testing.T) {
	for _, c := range []struct {
		name, command string
		want          []string
	}{
		{"upstream/insights-subscription", "diagnose", []string{"too little to judge", "!installed nothing"}},
		{"upstream/olmv1", "diagnose", []string{`no bundles found for package "pipelinez"`}},
		{"upstream/olmv1-upgrade", "diagnose", []string{"ClusterExtension pipelines is failing"}},
		{"upstream/olmv1", "show olm", []string{"Retrying", "pipelinez"}},
		{"upstream/starved-disk", "diagnose", []string{"w1 uses up its budget"}},
		{"upstream/routes", "get routes", []string{"1 more", "1 rejected"}},
		{"upstream/hypershift-journal", "logs node/w1 --unit kubelet --root hostedcluster-x", []string{"kubelet", "!crio["}},
		{"upstream/oauth-audit", "audit", []string{"deny", "!system:anonymous"}},
		{"files/etcd-log-elsewhere", "show etcd", []string{"22 slow syncs"}},
		{"../samples/alerts-4.16/clusterversion.yaml", "diagnose", []string{"WARNING ClusterVersion version is failing", "oc adm must-gather"}},
	} {
		t.Run(c.name+" "+c.command, func(t *testing.T) {
			words := strings.Fields(c.command)
			args := append([]string{words[0], CasePath(t, c.name)}, words[1:]...)
			if strings.HasPrefix(c.name, "upstream") {
				args = append(args, "--now", "2025-06-01T12:00:00Z")
			}
			holds(t, output(t, args...), c.want...)
		})
	}
}

func TestACalmVerdictSaysWhatWasExamined(t *testing.T) {
	c := demo.New(1, "4.16.3")
	sketch.Of(`App shop/web: {since: 1m ago, unready: starting}`)(c)
	holds(t, output(t, "diagnose", Folder(t, c.Files())), "No faults found. Examined: ", " nodes, 2 pools", "1 object is still settling: deploy/web")
	one := File(t, "cm.yaml", []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: b}\n"))
	holds(t, output(t, "diagnose", one), "There is too little to judge.", "!No faults found")
}

func TestAPrettyJournalIsRead(t *testing.T) {
	record := func(micros, message string) string {
		return "{\n\t\"__CURSOR\" : \"s=1\",\n\t\"__REALTIME_TIMESTAMP\" : \"" + micros + "\",\n\t\"_HOSTNAME\" : \"w1\",\n" +
			"\t\"_SYSTEMD_UNIT\" : \"kubelet.service\",\n\t\"SYSLOG_IDENTIFIER\" : \"kubelet\",\n\t\"MESSAGE\" : \"" + message + "\"\n}\n"
	}
	path := File(
		t,
		"kubelet.json",
		[]byte(record("1714554000000000", "starting")+record("1714554001000000", "F0501 09:00:01.000000 1 server.go:1] failed to run Kubelet: no cgroup")),
	)
	holds(t, output(t, "diagnose", path), "on w1 dies", "no cgroup")
}

func TestAFailedGatherSaysSoAndWhy(t *testing.T) {
	folder := Folder(t, demo.Files{
		"must-gather.logs": []byte("[must-gather-x] POD 2024-05-01T09:00:00.000000000Z error: You must be logged in to the server (Unauthorized)\n"),
		"img/version":      []byte("openshift/must-gather\n4.16\n"),
		"img/cluster-scoped-resources/core/nodes.yaml": nil,
	})
	r := inquest(t, nil, "diagnose", folder)
	holds(t, r.stdout+r.stderr, "Unauthorized", "empty", "!No faults found")
}
