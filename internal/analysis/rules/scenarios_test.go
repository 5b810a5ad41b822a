package rules_test

import (
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/rules"
	"inquest/internal/base/scanplan"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

func TestEachFaultIsOneChainAndItsLookAlikeIsSilent(t *testing.T) {

	for _, s := range demo.Scenarios() {

		t.Run(s.Name, func(t *testing.T) {
			for seed := range uint64(3) {
				d := ruletest.Diagnose(t, Index(t, s.Build(seed).Files()))
				Equal(t, "root causes", ruletest.Roots(d), []string{s.Rule})
				Equal(t, "the first finding", d.Findings[0].Rule, s.Rule)

				healthy := demo.New(seed, s.Version)
				s.LookAlike(healthy)
				Equal(t, "findings in the look-alike", ruletest.Outline(ruletest.Diagnose(t, Index(t, healthy.Files()))), nil)
			}
		})
	}
}

func TestWhatEachCaseSays(t *testing.T) {
	const degraded = "  warning operator-degraded"
	stalled := []string{"  critical operator-degraded", "    critical upgrade-stalled"}
	for name, want := range map[string]struct{ chain, says []string }{
		"A": {[]string{"warning write-loop", "  warning operator-flapping"},
			[]string{"cert-regeneration-controller", "kube-apiserver-operator", "writes a minute", "kube-apiserver step",
				"SecretUpdateFailed"}},
		"B": {[]string{"warning false-alarm"}, []string{"0 nodes are failing", " at 3", "reporting bug"}},
		"C": {append([]string{"critical stale-machineconfig"}, stalled...),
			[]string{"The nodes are fine", "expected:", "actual:"}},
		"D": {[]string{"critical missing-config-field", "  critical panic", "    critical cert-not-rotating"},
			[]string{"Restore the field first", "https://api-int."}},
		"E": {[]string{"warning managed-fields"}, []string{"cluster-machine-approver", "4.11", "did not fail",
			"has a second condition"}},

		"drain-blocked": {append([]string{"critical drain-blocked"}, stalled...),
			[]string{"pod/image-registry-", "pdb/image-registry", "minAvailable 1; 1 healthy", "blocked since"}},
		"config-drift": {[]string{"warning config-drift"}, []string{"/var/lib/kubelet/config.json"}},
		"rendered-config-missing": {[]string{"critical rendered-config-missing", degraded},
			[]string{"bootstrap", "suspects:[99-chrony-by-hand]"}},
		"reboot-lost": {[]string{"critical node-not-ready"},
			[]string{"2 nodes", "rather than the hardware", "not in the archive"}},
		"upgrade-refused": {[]string{"warning upgrade-refused"},
			[]string{"never began", "unaffected", "cannot be verified"}},
		"edited-scc": {[]string{"warning upgrade-refused"}, []string{"co/kube-apiserver", "scc/anyuid"}},
		"revision-stuck": {[]string{"warning revision-stuck", degraded},
			[]string{"revision 10", "fell in a reboot"}},
		"operator-degraded": {[]string{"warning operator-degraded"}, []string{"not an outage"}},
		"csr-pending": {[]string{"warning csr-pending"},
			[]string{"3 nodes", "failed to find machine", "have no node", "lacks those pods' logs", "never approve them all"}},
		"ingress-certificate": {[]string{"warning ingress-certificate", degraded},
			[]string{"wildcard-2023", "not in authentication"}},
		"etcd-slow": {[]string{"critical etcd-slow", stalled[0], "  " + stalled[0]},
			[]string{"41 missed heartbeats, median 3s, worst 5s"}},
		"node-not-ready": {[]string{"critical node-not-ready", degraded, degraded, degraded, degraded},
			[]string{"kubelet is silent"}},
		"worker-down": {[]string{"warning node-not-ready", degraded, degraded},
			[]string{"Alert TargetDown", "Alert KubeDaemonSetRolloutStuck"}},
		"no-cni": {[]string{"critical node-not-ready"},
			[]string{"FailedMount on pod/network-metrics-daemon", "The kubelet runs", "suspect the new config"}},
		"wrong-os": {[]string{"warning node-update-failed", "  warning unschedulable",
			"    warning operator-degraded"}, []string{"booted another OS"}},
		"drain-webhook": {[]string{"warning drain-blocked"},
			[]string{"eviction.vms.example.com", "cannot be migrated"}},
		"shared-crash": {[]string{"critical crash-loop"},
			[]string{"4 workloads", "172.30.0.1:443: i/o timeout", "All of them are on"}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(4) {
				d := ruletest.Diagnose(t, Index(t, Scenario(t, name, seed).Files()))
				Equal(t, "chain", ruletest.Outline(d), want.chain)
				ruletest.Says(t, d.Findings[0], want.says...)
				for _, f := range d.Findings {
					Equal(t, "the drifted file's content is quoted", strings.Contains(ruletest.Whole(f), demo.PullSecret), false)
				}
			}
		})
	}
}

func TestIncidentA(t *testing.T) {
	c := Scenario(t, "A", 0)
	for range 2 {
		d := ruletest.Diagnose(t, Index(t, c.Files()))
		Equal(t, "chain", ruletest.Outline(d), []string{"warning write-loop", "  warning operator-flapping"})
		Equal(t, "subjects", len(d.Findings[0].Subjects), 3)
		ruletest.Says(t, d.Findings[0], "cf99229525", "819d5019a3")
		ruletest.Says(t, d.Findings[1], "co/kube-scheduler", "92 times", "The status itself never changed")
		c.Drop("Event") // only the operators' logs remain
	}
	c.AuditCertificateFight()
	ruletest.Says(t, ruletest.Diagnose(t, Index(t, c.Files())).Findings[0],
		"localhost-recovery-client using cert-regeneration-controller/v4.19 (40 writes)",
		"cluster-kube-apiserver-operator/v4.20")
}

func TestIncidentBWithANodeThatReallyFailed(t *testing.T) {
	c := Scenario(t, "B", 0)
	node := c.Object("KubeScheduler", "", "cluster")["status"].(demo.Map)["nodeStatuses"].(demo.List)[1].(demo.Map)
	node["currentRevision"], node["targetRevision"], node["lastFailedRevision"] = 2, 3, 3
	Equal(t, "chain", ruletest.Outline(ruletest.Diagnose(t, Index(t, c.Files()))),
		[]string{"warning revision-stuck", "  warning operator-degraded"})
}

func TestIncidentCNamesEveryStaleFragmentWhateverTheMessageSays(t *testing.T) {
	c := Scenario(t, "C", 0)
	want := []index.Ref{index.RefTo("MachineConfig", "", "97-master-generated-kubelet"),
		index.RefTo("MachineConfig", "", "97-worker-generated-kubelet")}
	Equal(t, "subjects", ruletest.Diagnose(t, Index(t, c.Files())).Findings[0].Subjects, want)
	c.Degrade("machine-config", 70, "RequiredPoolsFailed", "Timed out on MachineConfigPool master")
	d := ruletest.Diagnose(t, Index(t, c.Files()))
	Equal(t, "subjects with other wording", d.Findings[0].Subjects, want)
	Equal(t, "root causes", ruletest.Roots(d), []string{"stale-machineconfig"})
}

func TestIncidentDDatesTheDeadline(t *testing.T) {
	d := ruletest.Diagnose(t, Index(t, Scenario(t, "D", 0).Files()))
	Equal(t, "frame", d.Findings[1].Facts["frame"],
		"certrotationcontroller.(*CertRotationController).syncInternalLoadBalancerHostnames")
	Equal(t, "deadline", d.Findings[2].Facts["deadline"], "2023-03-05T06:41:00.000000000Z")
	ruletest.Says(t, d.Findings[2], "internal-loadbalancer-serving-certkey, ends at 2023-03-07")
	Equal(t, "the first step", strings.HasPrefix(d.Findings[2].Next[0], "Restore status.apiServerInternalURI"), true)
}

func TestMissingStateIsAWarningOnlyInAMustGather(t *testing.T) {
	c := demo.New(0, "4.14.8")
	c.Drop("ClusterOperator")
	files := c.Files()
	d := ruletest.Diagnose(t, Index(t, files))
	Equal(t, "findings in a must-gather", ruletest.Outline(d), []string{"warning gather-incomplete"})
	ruletest.Says(t, d.Findings[0], "nothing is known of the operators' health")
	delete(files, demo.Root+"version")
	Equal(t, "findings in inspect output", ruletest.Outline(ruletest.Diagnose(t, Index(t, files))), nil)
}

func TestTheLastOfHundredsOfChainsIsExplained(t *testing.T) {
	c := demo.Neglected(210)
	c.Crash(c.Deploy("shop", "api", c.Ago(600), c.Workers[0]), c.Ago(30), 1, "Error",
		`Error: secrets is forbidden: User "system:serviceaccount:shop:default" cannot list resource "secrets" in API group "" in the namespace "shop"`)
	waiting := c.AddPod("zoo", "waiting", "app", "", c.Ago(600))
	demo.At(waiting, "spec")["nodeSelector"] = demo.Map{"zoo": "yes"}
	demo.At(c.Object("Node", "", c.Workers[1]), "metadata labels")["zoo"] = "yes"
	demo.At(c.Object("Node", "", c.Workers[1]), "spec")["unschedulable"] = true
	demo.Unschedule(waiting, c.Ago(30), "0/6 nodes are available: 5 node(s) didn't match Pod's node affinity/selector, 1 node(s) were unschedulable.")
	d := ruletest.Diagnose(t, Index(t, c.Files()))
	Equal(t, "over 200 chains", len(ruletest.Roots(d)) > 200, true)
	var all strings.Builder
	for _, f := range d.Findings {
		all.WriteString(ruletest.Whole(f))
		if f.Facts["kind"] == "PersistentVolumeClaim" && (f.Culprit == nil || !strings.HasSuffix(f.Culprit.Path, ".storage")) {
			t.Fatalf("the size of the claim is not the culprit:\n%s", ruletest.Whole(f))
		}
	}
	for _, words := range []string{"Bind it to a role", "culprit: Node worker-1 spec.unschedulable", "gets no volume"} {
		Equal(t, words, strings.Contains(all.String(), words), true)
	}
}

func TestIDsSurviveRepacking(t *testing.T) {
	files := Scenario(t, "node-not-ready", 1).Files()
	ids := func(ix *index.Index) (ids []string) {
		for _, f := range rules.Run(t.Context(), ix).Findings {
			ids = append(ids, f.ID)
		}
		return ids
	}
	Equal(
		t,
		"ids",
		ids(Open(t, index.Options{Plan: scanplan.Plan{KeepLogs: rules.LogsRead()}}, File(t, "a.zip", Zip(t, files, 0)))),
		ids(Index(t, files)),
	)
}

func TestRulesReadOnlyTheLogsThatTheyAskFor(t *testing.T) {
	for _, s := range demo.Scenarios() {
		packed := File(t, "a.tar.gz", Gzip(t, Tar(t, s.Build(0).Files())))
		d := rules.Run(t.Context(), Open(t, index.Options{Plan: scanplan.Plan{KeepLogs: rules.LogsRead()}}, packed))
		Equal(t, s.Name+" problems", d.Problems, nil)
	}
}
