package main

import (
	"encoding/json"
	"strings"
	"testing"

	"inquest/internal/demo"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// sketched returns a cluster of 4.16.3 with the sketches in it.
func sketched(t *testing.T, sketches ...string) string {
	t.Helper()
	c := demo.New(0, "4.16.3")
	sketch.Of(sketches...)(c)
	return File(t, "a.tar", Tar(t, c.Files()))
}

func readinessOf(t *testing.T, path string, flags ...string) (verdict string, checks []string) {
	t.Helper()
	var answer struct {
		Verdict string
		Tables  []struct {
			Rows []struct {
				Check  string
				Origin struct{ File string }
			}
		}
	}
	Must(t, json.Unmarshal([]byte(output(t, append([]string{"show", path, "readiness", "-o", "json"}, flags...)...)), &answer))
	for _, row := range answer.Tables[0].Rows {
		if checks = append(checks, row.Check); row.Origin.File == "" {
			t.Errorf("%s has no origin", row.Check)
		}
	}
	return answer.Verdict, checks
}

// Each obstacle is tested beside a look-alike that differs from it in one value.
func TestReadiness(t *testing.T) {
	const version = "ClusterVersion version: "
	count := func(user, release string) string {
		return `APIRequestCount.apiserver.openshift.io things.v1beta1.example.com: {status: {removedInRelease: "` + release +
			`", requestCount: 4, last24h: [{byNode: [{byUser: [{username: "` + user + `", requestCount: 4}]}]}]}}`
	}
	const hook = `ValidatingWebhookConfiguration policy: {webhooks: [{name: check.example.com, failurePolicy: Fail, clientConfig: {service: {namespace: policy, name: s}},
  rules: [{apiGroups: [""], resources: [pods]}], namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}]}`
	const budget = `PodDisruptionBudget.policy shop/web: {spec: {minAvailable: 2}, status: {expectedPods: 2}}`
	for _, c := range []struct{ check, verdict, fault, was, becomes string }{
		{"upgradeable", "blocked", `ClusterOperator storage: {conditions: [[Available, "True"], [Upgradeable, "False", Old, the driver is too old]]}`, `"False"`, `"True"`},
		{"admin-gate", "blocked", "ConfigMap openshift-config-managed/admin-gates: {data: {ack-4.16-apis: Read this}}\n" +
			`ConfigMap openshift-config/admin-acks: {data: {ack-4.16-apis: "no"}}`, `"no"`, `"true"`},
		{"admin-gate", "blocked", "ConfigMap openshift-config-managed/admin-gates: {data: {ack-4.16-apis: Read this}}\nConfigMap openshift-config/admin-acks: {}", "4.16", "4.15"},
		{"override", "blocked", version + `{spec: {overrides: [{kind: Deployment, name: dns-operator, unmanaged: true}]}}`, "true", "false"},
		{"feature-set", "blocked", `FeatureGate.config.openshift.io cluster: {spec: {featureSet: TechPreviewNoUpgrade}}`, "TechPreviewNoUpgrade", `""`},
		{"unsupported", "risky", `Console.operator.openshift.io cluster: {spec: {managementState: Unmanaged}}`, "Unmanaged", "Managed"},
		{"unsupported", "risky", `Etcd.operator.openshift.io cluster: {spec: {unsupportedConfigOverrides: {guard: false}}}`, "guard: false", ""},
		{"webhook", "risky", strings.Replace(hook, `[""]`, `["*"]`, 1), "pods", "widgets"},
		{"operator-limit", "blocked", `ClusterServiceVersion ops/x.v1: {annotations: {olm.properties: '[{"type":"olm.maxOpenShiftVersion","value":4.16}]'}, status: {phase: Succeeded}}`, "4.16", "4.20"},
		{"operator-install", "risky", `ClusterServiceVersion ops/x.v1: {status: {phase: Failed}}`, "Failed", "Succeeded"},
		{"removed-api", "risky", count("system:serviceaccount:shop:app", "1.30"), "1.30", "1.31"},
		{"removed-api", "risky", count("system:serviceaccount:shop:app", "1.30"), "1.30", "1.25"},
		{"removed-api", "risky", count("system:serviceaccount:shop:app", "1.30"), "shop", "kube-system"},
		{"budget", "risky", budget, "minAvailable: 2", "minAvailable: 50%"},
		{"budget", "risky", strings.Replace(budget, "minAvailable: 2", "maxUnavailable: 0%", 1), "0%", "1%"},
		{"paused", "risky", `MachineConfigPool worker: {spec: {paused: true}}`, "true", "false"},
		{"cordoned", "risky", `Node worker-0: {spec: {unschedulable: true}}`, "true", "false"},
		{"unhealthy", "risky", `ClusterOperator dns: {conditions: [[Available, "True"], [Degraded, "True", NoPods, no pods]]}`, `"True", NoPods`, `"False", Fine`},
		{"webhook", "risky", hook, "Fail", "Ignore"},
		{"webhook", "risky", hook, "DoesNotExist", "Exists"},
		{"no-room", "risky", "Node worker-0: {status: {allocatable: {cpu: 64}}}\nNode worker-1: {status: {allocatable: {cpu: 4}}}\nNode worker-2: {status: {allocatable: {cpu: 4}}}\nApp shop/web: {spec: {nodeName: worker-0}, container: {resources: {requests: {cpu: 60}}}}", "cpu: 60", "cpu: 1"},
		{"known-risk", "risky", version + `{status: {conditionalUpdates: [{release: {version: 4.16.9}, conditions: [{type: Recommended, status: "False", reason: A}], risks: [{name: A, url: u}]}]}}`, `"False"`, `"True"`},
	} {
		t.Run(c.check, func(t *testing.T) {
			verdict, checks := readinessOf(t, sketched(t, c.fault))
			Equal(t, "the fault", append(checks, verdict), []string{c.check, c.verdict})
			verdict, checks = readinessOf(t, sketched(t, strings.ReplaceAll(c.fault, c.was, c.becomes)))
			Equal(t, "its look-alike", append(checks, verdict), []string{"nothing found"})
		})
	}
}

func TestReadinessDependsOnTheTarget(t *testing.T) {
	path := sketched(t, `FeatureGate.config.openshift.io cluster: {spec: {featureSet: TechPreviewNoUpgrade}}`)
	for to, want := range map[string]string{"4.17": "blocked", "4.16.9": "nothing found", "4.16.2": "blocked"} {
		verdict, _ := readinessOf(t, path, "--to", to)
		Equal(t, to, verdict, want)
	}
	candidate := sketched(t, `ClusterVersion version: {status: {desired: {version: 4.17.0-ec.10}}}`)
	for to, want := range map[string]string{"4.17.0-ec.2": "blocked", "4.17.0-rc.1": "nothing found", "4.17.0": "nothing found"} {
		verdict, _ := readinessOf(t, candidate, "--to", to)
		Equal(t, to, verdict, want)
	}
	holds(t, output(t, "show", path, "readiness", "--to", "4.16.9"), "stops minor updates, but not this one")
	holds(t, output(t, "diagnose", path, "--fail-on", "warning"), "The next minor update is blocked (show readiness). 1 setting is unsupported (show custom).")
	paused := sketched(t, `MachineConfigPool worker: {spec: {paused: true}}`)
	for _, c := range []struct {
		code int
		args []string
	}{
		{exitFindings, []string{path, "readiness", "--fail-on", "risky"}}, {exitFindings, []string{path, "readiness", "--fail-on", "blocked"}},
		{exitFindings, []string{paused, "readiness", "--fail-on", "risky"}}, {0, []string{paused, "readiness", "--fail-on", "blocked"}},
		{2, []string{path, "readiness", "--to", "next"}}, {2, []string{path, "etcd", "--to", "4.17"}},
	} {
		Equal(t, strings.Join(c.args[1:], " "), inquest(t, nil, append([]string{"show"}, c.args...)...).code, c.code)
	}
}

func TestConditionalUpdatesStandInTheWay(t *testing.T) {
	holds(t, output(t, "show", CasePath(t, "files/conditional-updates.yaml"), "readiness"),
		"Blocked", "An admin must acknowledge", "OVNEgressIPFailure applies to 4.18.12", "https://example.com/risk")
}

func TestCustomNamesWhoSetWhatAndMasksIt(t *testing.T) {
	path := sketched(t, `Proxy.config.openshift.io cluster: {spec: {httpProxy: "http://me:hunter2secret@proxy.example.com"}}
Console.operator.openshift.io cluster: {spec: {managementState: Unmanaged}}
ClusterRole.rbac.authorization.k8s.io view:
  created: 9000m ago
  rules: [{verbs: [delete]}]
  metadata: {managedFields: [{manager: kube-apiserver, operation: Update, time: 9000m ago}, {manager: kubectl-edit, operation: Update, time: 5m ago, fieldsV1: {"f:rules": {}}}]}`)
	holds(
		t,
		output(t, "show", path, "custom"),
		"1 setting is unsupported",
		"spec.managementState",
		"proxy.example.com",
		"!hunter2",
		"clusterrole/view rules kubectl-edit",
	)
	holds(t, output(t, "show", path, "custom", "-o", "json"), "!hunter2")
}

func TestSettingsAndNestedSecretsDoNotLeak(t *testing.T) {
	path := sketched(t, `Proxy cluster: {spec: {httpProxy: "http://zorgsvc:pw123456@zorgproxy:3128", noProxy: "zorgint,.svc", trustedCA: {name: zorg-ca}}}
OAuth cluster: {spec: {identityProviders: [{name: ZorgAD, type: GitHub, github: {organizations: [zorg-org]}}]}}
Image.config.openshift.io cluster: {spec: {registrySources: {allowedRegistries: [quay.io/zorgteam, "zorgreg:5000"]}}}
ClusterResourceQuota.quota.openshift.io zorg-quota: {}
Machine openshift-machine-api/zorg-gpu-abcde: {}
PersistentVolumeClaim shop/data: {spec: {storageClassName: zorg-gone}}
ConfigMap shop/a: {data: {s.yaml: "a: 1\n---\nkind: Secret\nstringData:\n  foo: hunter2one\n", v.yaml: "password:\n  value: hunter2two\nport: 80\n"}}`)
	for _, topic := range []string{"custom", "overview", "storage", "machines"} {
		holds(t, strings.ToLower(output(t, "show", path, topic, "--anonymize", "-o", "json")), "!zorg")
	}
	holds(t, output(t, "show", path, "custom"), "ZorgAD", "zorgteam", "zorg-quota")
	holds(t, output(t, "describe", path, "cm", "a"), "foo: [REDACTED]", "port: 80", "!hunter2")
}

func TestOverviewAndStateOfABrokenCluster(t *testing.T) {
	c := Scenario(t, "C", 0)
	sketch.Of(`App shop/web: {crashing: "no such file"}
StorageClass slow: {provisioner: example.com/disk}
PersistentVolumeClaim shop/data: {spec: {storageClassName: slow, resources: {requests: {storage: 2Gi}}}, status: {phase: Pending}}
Machine openshift-machine-api/extra: {status: {phase: Failed, errorMessage: no capacity}}`)(c)
	path := Folder(t, c.Files())
	holds(t, output(t, "show", path, "overview"), "4.12.2 → 4.13.0, under way for", "machine-config is degraded", "shop/web-7c9d-x2x4z: CrashLoopBackOff")
	holds(t, output(t, "show", path, "pods"), "1 is not ready", "shop web-7c9d-x2x4z CrashLoopBackOff")
	holds(t, output(t, "show", path, "storage"), "There is no default storage class", "shop data Pending 2GiB slow")
	holds(t, output(t, "show", path, "machines"), "not extra", "no capacity")
}

func TestTheSamplesBeforeAnUpdate(t *testing.T) {
	Long(t)
	for _, name := range Samples {
		verdict, checks := readinessOf(t, SamplePath(t, name+".tar.xz"))
		if verdict == "blocked" {
			t.Errorf("%s is blocked by %v", name, checks)
		}
	}
	var answer struct {
		Tables []struct {
			Rows []struct{ Name, Field string }
		}
	}
	Must(t, json.Unmarshal([]byte(output(t, "show", SamplePath(t, "gcp-4.18.tar.xz"), "custom", "-o", "json")), &answer))
	var settings []string
	for _, table := range answer.Tables {
		for _, row := range table.Rows {
			settings = append(settings, strings.TrimSpace(strings.Fields(row.Name)[0]+" "+row.Field))
		}
	}
	Equal(t, "settings", settings, []string{
		"cm/usercatestuserclientcabundle-315166d5abe7a6a2", "apiserver/cluster spec.clientCA", "apiserver/cluster spec.servingCerts",
		"apiserver/cluster spec.encryption", "authentication/cluster spec.serviceAccountIssuer", "imagecontentsourcepolicy/image-policy",
		"cm/cluster-monitoring-config",
	})
}
