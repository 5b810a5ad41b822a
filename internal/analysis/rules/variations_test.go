package rules_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

func setCondition(object demo.Map, kind, status string, since time.Time, message string) {
	for _, item := range object["status"].(demo.Map)["conditions"].(demo.List) {
		if c := item.(demo.Map); c["type"] == kind {
			c["status"], c["lastTransitionTime"], c["message"] = status, since, message
		}
	}
}

const silent = "Kubelet stopped posting node status."

func TestIncidentDAfterTheDeadline(t *testing.T) {
	c := Scenario(t, "D", 0)
	secret := c.Object("Secret", "openshift-kube-apiserver", "internal-loadbalancer-serving-certkey")
	secret["metadata"].(demo.Map)["annotations"].(demo.Map)["auth.openshift.io/certificate-not-after"] = c.Ago(60)
	for _, node := range slices.Concat(c.Masters, c.Workers) {
		setCondition(c.Object("Node", "", node), "Ready", "Unknown", c.Ago(58), silent)
	}
	Equal(t, "chain", ruletest.Outline(ruletest.Diagnose(t, Index(t, c.Files()))), []string{
		"critical missing-config-field", "  critical panic", "    critical cert-not-rotating", "      critical cert-expired", "        critical node-not-ready",
	})
}

func TestAnExpiryErrorWithoutASecret(t *testing.T) {
	for lines, want := range map[int][]string{3: nil, 30: {"warning cert-expired"}} {
		c := demo.New(0, "4.14.8")
		for i := range lines {
			c.Log(
				c.Pod("openshift-kube-apiserver", "kube-apiserver-", ""),
				"E",
				c.Ago(float64(i)),
				"Unable to authenticate the request: x509: certificate has expired",
			)
		}
		Equal(t, fmt.Sprint(lines, " lines"), ruletest.Outline(ruletest.Diagnose(t, Index(t, c.Files()))), want)
	}
}

func TestAnIdleExpiredCertificateIsNotBlamedForAnotherOne(t *testing.T) {
	ix := Open(t, index.Options{Now: index.ParseTime("2021-09-14T19:00:00Z")}, Folder(t, SampleFiles(t, "metal-4.9")), File(t, "co.yaml", []byte(`
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: insights, resourceVersion: "99999999"}
status:
  conditions:
  - {type: Available, status: "True"}
  - type: Degraded
    status: "True"
    message: "x509: certificate has expired or is not yet valid: current time 2021-09-14T18:50:00Z is after 2021-09-14T18:19:22Z"
`)))
	severities := map[string]diagnose.Severity{}
	for _, f := range ruletest.Diagnose(t, ix).Findings {
		if f.Rule == "cert-expired" {
			severities[f.Subjects[0].Name] = f.Severity
		}
	}
	Equal(t, "severities", severities, map[string]diagnose.Severity{"insights": diagnose.Warning, "pprof-cert": diagnose.Info})
}

func TestABlockedDrainWithoutTheControllersLog(t *testing.T) {
	files := Scenario(t, "drain-blocked", 0).Files()
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return strings.HasSuffix(path, ".log") })
	f := ruletest.Diagnose(t, Index(t, files)).Findings[0]
	ruletest.Says(t, f, "drain-blocked", "is held by pdb/image-registry", "lacks the log")
	Equal(t, "confidence", f.Confidence, graph.Likely)
}

func TestAStaticPodThatNeverShowsUp(t *testing.T) {
	s, _ := demo.Find("revision-stuck")
	c := demo.New(0, s.Version)
	s.LookAlike(c)
	c.Emit(demo.Event{About: c.Object("Namespace", "", "openshift-kube-apiserver"), Reason: "MissingStaticPod", Warning: true, At: c.Ago(1),
		Message: `static pod lifecycle failure - static pod: "kube-apiserver" for revision: 3 on node: "master-2" didn't show up, waited: 3m0s`})
	ruletest.Says(t, ruletest.Diagnose(t, Index(t, c.Files())).Findings[0], "revision 3 is stuck on master-2")
}

func TestOperatorsThatBlameANodeAreOneChainFromTheStart(t *testing.T) {
	c := Scenario(t, "node-not-ready", 0)
	c.Now = c.Ago(47)
	Equal(t, "root causes", ruletest.Roots(ruletest.Diagnose(t, Index(t, c.Files()))), []string{"node-not-ready"})
}

func TestAWebhookThatDeniesPods(t *testing.T) {
	for namespace, want := range map[string][]string{"openshift-ingress": {"warning webhook-blocking"}, "shop": nil} {
		c := demo.New(0, "4.14.8")
		c.Emit(demo.Event{About: c.Object("ReplicaSet", namespace, "web-1"), Reason: "FailedCreate", At: c.Ago(14), Until: c.Ago(1), Count: 12,
			Message: `Error creating: admission webhook "policy.example.com" denied the request: a label is missing`})
		Equal(t, namespace, ruletest.Outline(ruletest.Diagnose(t, Index(t, c.Files()))), want)
	}
}

func TestATitleIsNotCutAtACount(t *testing.T) {
	c := demo.New(0, "4.14.8")
	c.Degrade("machine-config", 30, "Failed", "Failed to resync 4.14.8 because: error during waitForDaemonsetRollout: timed out waiting for the condition: "+
		"Daemonset machine-config-daemon is not ready. status: (desired: 6, updated: 6, ready: 5, unavailable: 1)")
	ruletest.Says(t, ruletest.Diagnose(t, Index(t, c.Files())).Findings[0], "machine-config is degraded: Daemonset machine-config-daemon is not ready")
}

func TestPodsNeedNotBeCollectedToLinkOperatorsToANode(t *testing.T) {
	for name, root := range map[string]string{"worker-down": "node-not-ready", "wrong-os": "node-update-failed"} {
		c := Scenario(t, name, 0)
		c.Drop("Pod")
		files := c.Files()
		delete(files, demo.Root+"monitoring/prometheus/rules.json")
		Equal(t, name, ruletest.Roots(ruletest.Diagnose(t, Index(t, files))), []string{root})
	}
}

func TestNodesThatFailDaysApartAreTwoFaults(t *testing.T) {
	c := Scenario(t, "worker-down", 0)
	setCondition(c.Object("Node", "", c.Workers[2]), "Ready", "Unknown", c.Ago(3*24*60), silent)
	Equal(t, "root causes", ruletest.Roots(ruletest.Diagnose(t, Index(t, c.Files()))), []string{"node-not-ready", "node-not-ready"})
}

func TestAnAlertFromBeforeANodeFailedStandsAlone(t *testing.T) {
	c := Scenario(t, "worker-down", 0)
	c.Alert("TargetDown", "warning", "firing", c.Ago(900), demo.Map{"namespace": "openshift-monitoring", "job": "metrics"}, "Targets are down.")
	Equal(t, "root causes", ruletest.Roots(ruletest.Diagnose(t, Index(t, c.Files()))), []string{"node-not-ready", "alert-firing"})
}

func TestRouterCertsThatIngressHasNotMadeAreNoCertificateFault(t *testing.T) {
	c := demo.New(0, "4.14.8")
	c.Degrade("authentication", 90, "RouterCerts_NoRouterCertSecret", `RouterCertsDegraded: secret "v4-0-config-system-router-certs" not found`)
	Equal(t, "root causes", ruletest.Roots(ruletest.Diagnose(t, Index(t, c.Files()))), []string{"operator-degraded"})
}

func TestACopiedTemplateIsTheStaleOneNotTheTemplates(t *testing.T) {
	c := demo.New(0, "4.14.8")
	copied := c.Object("MachineConfig", "", "00-chrony")["metadata"].(demo.Map)
	copied["annotations"] = demo.Map{"machineconfiguration.openshift.io/generated-by-controller-version": "0123abcd"}
	config := c.Object("MachineConfigPool", "", "worker")["spec"].(demo.Map)["configuration"].(demo.Map)
	config["source"] = append(config["source"].(demo.List), demo.Map{"name": "00-chrony"})
	Equal(t, "subjects", ruletest.Diagnose(t, Index(t, c.Files())).Findings[0].Subjects, []index.Ref{index.RefTo("MachineConfig", "", "00-chrony")})
}

func TestBlipsWithinAFinishedUpdateAreNoFault(t *testing.T) {
	c := Scenario(t, "operator-flapping", 0)
	c.Update("4.15.0", 52, "")
	c.Now = c.Now.Add(time.Hour)
	d := ruletest.Diagnose(t, Index(t, c.Files()))
	Equal(t, "findings", ruletest.Outline(d), nil)
	Equal(t, "they are noted", slices.ContainsFunc(d.Findings, func(f *diagnose.Finding) bool { return f.Rule == "operator-flapping" }), true)
}
