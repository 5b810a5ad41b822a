package errtext_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"inquest/internal/analysis/errtext"
	. "inquest/internal/testing/testkit"
)

// messages are as clusters word them. What decides holds each of keeps, and none of drops.
var messages = []struct {
	text         string
	keeps, drops []string
}{
	{
		text: `OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth-openshift.apps.a.example/healthz": ` +
			`dial tcp: lookup oauth-openshift.apps.a.example on 172.30.0.10:53: no such host`,
		keeps: []string{"lookup oauth-openshift.apps.a.example", "no such host"}, drops: []string{"Controller", "dial tcp"},
	},
	{
		text:  "Available: The deployment does not have available replicas\nNodeCADaemonAvailable: The daemon set has replicas",
		keeps: []string{"does not have available replicas"}, drops: []string{"Available:"},
	},
	{
		text: `Some ingresscontrollers are degraded: ingresscontroller "default" is degraded: DegradedConditions: One or more ` +
			`other status conditions indicate a degraded state: PodsScheduled=False (PodsNotScheduled: Some pods are not ` +
			`scheduled: Pod "router-default-5d9-x" cannot be scheduled: 0/3 nodes are available: 3 node(s) had taint ` +
			`{node-role.kubernetes.io/master: }, that the pod didn't tolerate. Make sure you have sufficient worker nodes.), ` +
			`DeploymentAvailable=False (DeploymentUnavailable: The deployment has Available status condition set to False)`,
		keeps: []string{"had taint {node-role.kubernetes.io/master: }, that the pod didn't tolerate"},
		drops: []string{"One or more"},
	},
	{
		text: `Failed to pull image "redis:alpinee": rpc error: code = Unknown desc = reading manifest alpinee in ` +
			`docker.io/library/redis: manifest unknown`,
		keeps: []string{"alpinee", "manifest unknown"}, drops: []string{"rpc error", "code ="},
	},
	{
		text: `pods "a-" is forbidden: unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by ` +
			`user or serviceaccount, provider restricted-v2: .containers[0].runAsUser: Invalid value: 0: must be in the ranges: [1000, 1999], ` +
			`provider "privileged": Forbidden: not usable by user or serviceaccount]`,
		keeps: []string{"runAsUser: Invalid value: 0", "[1000, 1999]"}, drops: []string{"not usable"},
	},
	{
		text: "MountVolume.SetUp failed for volume \"pv1\" : mount failed: exit status 32\nMounting command: mount\n" +
			"Mounting arguments: -t nfs nas.example:/a /var/lib/kubelet/pods/1\nOutput: mount.nfs: Connection timed out\n",
		keeps: []string{"pv1", "mount.nfs: Connection timed out"}, drops: []string{"kubelet"},
	},
	{
		text: `pods "a-1" is forbidden: failed quota: cap: must specify limits.cpu for: cleanup,copy-operator-manifests-to-temporary-directory,` +
			`copy-release-manifests-to-temporary-directory; limits.memory for: cleanup,copy-operator-manifests-to-temporary-directory`,
		keeps: []string{"must specify limits.cpu"},
	},
	{
		text:  `Error creating: pods "a-1" is forbidden: exceeded quota: cap, requested: pods=1, used: pods=5, limited: pods=5`,
		keeps: []string{"quota: cap", "limited: pods=5"}, drops: []string{"Error creating"},
	},
	{
		text:  `MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found`,
		keeps: []string{`secret "web-tls" not found`},
	},
	{
		text:  `failed to provision volume with StorageClass "nfs": unable to create directory: mkdir /exports/a: permission denied`,
		keeps: []string{"mkdir /exports/a: permission denied"},
	},
	{
		text: `Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post ` +
			`"https://check.tools.svc:443/validate?timeout=10s": no endpoints available for service "check"`,
		keeps: []string{`no endpoints available for service "check"`}, drops: []string{"Internal error"},
	},
	{
		text: `Service "metrics" is invalid: [metadata.ownerReferences.apiVersion: Invalid value: "": version must not be ` +
			`empty, metadata.ownerReferences.kind: Invalid value: "": kind must not be empty]`,
		keeps: []string{"ownerReferences.apiVersion", "version must not be empty"},
	},
	{
		text:  `"Reconciler error" err="failed to sync \"shop/web\": bucket logs-7 does not exist" controller="store" id="4"`,
		keeps: []string{"bucket logs-7 does not exist"}, drops: []string{"controller=", `\"`},
	},
	{
		text: `Failed to refresh the token: StatusCode=401 -- Original Error: Response body: {"error":"invalid_client",` +
			`"error_description":"AADSTS7000222: The provided client secret keys are expired. Visit the portal to make new ` +
			`keys.\r\nTrace ID: 1","error_codes":[7000222]}`,
		keeps: []string{"client secret keys are expired"}, drops: []string{"Trace ID", "error_codes"},
	},
	{
		text: "error launching instance: UnauthorizedOperation: You are not authorized to perform this operation.\n" +
			"\tstatus code: 403, request id: 5f2a",
		keeps: []string{"not authorized to perform this operation"}, drops: []string{"request id"},
	},
	{
		text: "NodeControllerDegraded: All master nodes are ready\n" +
			`StaticPodsDegraded: pod/etcd-master-0 container "etcd" is terminated: Error: open /var/lib/etcd/db: input/output error`,
		keeps: []string{"/var/lib/etcd/db: input/output error"}, drops: []string{"All master"},
	},
	{
		text: `0/6 nodes are available: 3 Insufficient cpu, 3 node(s) had untolerated taint {a: b}. preemption: 0/6 nodes are ` +
			`available: 6 No preemption victims found for incoming pod.`,
		keeps: []string{"3 Insufficient cpu", "{a: b}"}, drops: []string{"preemption"},
	},
	{
		text:  `Get "https://[fd00::1]:6443/api": dial tcp [fd00::1]:6443: connect: network is unreachable`,
		keeps: []string{"[fd00::1]:6443", "network is unreachable"},
	},
	{
		text:  `unexpected on-disk state: content mismatch for file "/var/lib/kubelet/config.json": {"auths": "c2VjcmV0"}`,
		keeps: []string{"/var/lib/kubelet/config.json"}, drops: []string{"c2VjcmV0"},
	},
	{
		text: `Failed to resync 4.14.8 because: error during waitForDaemonsetRollout: [timed out waiting for the condition, ` +
			`daemonset machine-config-daemon is not ready. status: (desired: 6, updated: 6, ready: 5, unavailable: 1)]`,
		keeps: []string{"machine-config-daemon is not ready"},
	},
	{
		text:  "These objects hold the update back:\n- tools/backup.v2 supports 4.14 at most\n- tools/scan.v1 too",
		keeps: []string{"backup.v2 supports 4.14"},
	},
	{
		text:  "Canary route checks are failing. Last 1 error messages:\nerror sending canary HTTP request: remote error: tls: bad record MAC",
		keeps: []string{"bad record MAC"},
	},
}

func TestDecidingKeepsTheCauseAndItsName(t *testing.T) {
	for _, m := range messages {
		got := errtext.Deciding(m.text)
		for _, fragment := range m.keeps {
			if !strings.Contains(got, fragment) {
				t.Errorf("%q lacks %q", got, fragment)
			}
		}
		for _, fragment := range m.drops {
			if strings.Contains(got, fragment) {
				t.Errorf("%q holds %q", got, fragment)
			}
		}
		if !isBalanced(got) || len(got) > 240 {
			t.Errorf("%q is no title", got)
		}
	}
}

// isBalanced reports whether each bracket and double quote of text is closed. Quotes and backslashes hide brackets.
func isBalanced(text string) bool {
	var open []byte
	for i := 0; i < len(text); i++ {
		last := len(open) - 1
		switch c := text[i]; {
		case c == '\\':
			i++
		case last >= 0 && c == open[last]:
			open = open[:last]
		case last >= 0 && open[last] == '"':
		case strings.IndexByte(`([{"`, c) >= 0:
			open = append(open, map[byte]byte{'(': ')', '[': ']', '{': '}', '"': '"'}[c])
		case strings.IndexByte(")]}", c) >= 0:
			return false
		}
	}
	return len(open) == 0
}

func TestAnyMessageGivesWholeBracketsAndValidText(t *testing.T) {
	SeedProperties(t)
	pieces := []string{
		": ", ", ", ". ", " ", "\n", "(", ")", "[", "]", "{", "}", `"`, `\"`, `\`, `\xff`, "err=", "Ready=False (Why: ", "failed",
		"é", "日本語", strings.Repeat("ü", 90), strings.Repeat("many words ", 12), `: "a b c d`,
	}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces), rapid.Custom(func(t *rapid.T) string {
		text := messages[rapid.IntRange(0, len(messages)-1).Draw(t, "message")].text
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		return text[from:rapid.IntRange(from, len(text)).Draw(t, "to")]
	}))
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(piece, 0, 20), 20, 20).Draw(t, "messages") {
			message := strings.Join(parts, "")
			errtext.CallIn(message)
			for _, got := range []string{errtext.Deciding(message), errtext.Whole(message)} {
				if !utf8.ValidString(got) || !isBalanced(got) || strings.Contains(got, "\n") {
					t.Fatalf("%q gives %q", message, got)
				}
			}
		}
	})
}

func TestCallIn(t *testing.T) {
	for message, want := range map[string]errtext.Call{
		`S3 bucket registry-a503f does not exist`: {},
		`timed out waiting for the condition`:     {},
		`revision 401a is not ready`:              {},
		`Get "https://a.example/": dial tcp 203.0.113.9:443: i/o timeout`: {
			Fault: errtext.Timeout, Host: "a.example", Port: "443", Address: "203.0.113.9", Web: true,
		},
		`dial tcp [fd00::1]:6443: connect: connection refused`: {
			Fault: errtext.Refused, Host: "fd00::1", Port: "6443", Address: "fd00::1",
		},
		`dial tcp: lookup db on 172.30.0.10:53: no such host`:              {Fault: errtext.NoName, Host: "db"},
		`lookup a.example on 172.30.0.10:53: server misbehaving`:           {Fault: errtext.NoResolver, Host: "a.example"},
		`java.net.UnknownHostException: db.shop`:                           {Fault: errtext.NoName, Host: "db.shop"},
		`Get "https://a.example": x509: certificate has expired`:           {Fault: errtext.Untrusted, Host: "a.example", Web: true},
		`GET https://user:word@a.example/ returns 503 Service Unavailable`: {Fault: errtext.Overloaded, Host: "a.example", Web: true},
		`Get "https://a.example": proxyconnect tcp: dial tcp 198.51.100.4:3128: i/o timeout`: {
			Fault: errtext.NoProxy, Host: "198.51.100.4", Port: "3128", Address: "198.51.100.4", Web: true,
		},
		`connection to server at "db" (172.30.1.1), port 5432 failed: Connection refused`: {
			Fault: errtext.Refused, Host: "db", Port: "5432", Address: "172.30.1.1",
		},
	} {
		Equal(t, message, errtext.CallIn(message), want)
	}
}

func TestNamesMatchWhole(t *testing.T) {
	for text, want := range map[string]bool{
		`node "worker-1" is down`: true, "on worker-1.": true, "etcd-worker-1": true, "worker-12, worker-1": true,
		"worker-12": false, "worker-1-b": false, "coworker-1": false, "": false,
	} {
		Equal(t, text, errtext.Names(text, "worker-1"), want)
	}
}

func TestACountOfZeroTellsOfNoFailure(t *testing.T) {
	for text, want := range map[string]bool{
		"Done loading RDB, keys loaded: 0, keys expired: 0.": false,
		"synced ok=12 failed=0 errors=0":                     false,
		"synced ok=12 failed=3 errors=0":                     true,
		"scheduling failed: 0/3 nodes are available":         true,
	} {
		Equal(t, text, errtext.TellsOfFailure(text), want)
	}
}
