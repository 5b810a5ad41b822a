package cause_test

import (
	"testing"

	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

func TestASettingIsFoundFromAUsersNamespace(t *testing.T) {
	const full = `App shop/web: {unscheduled: "0/6 nodes are available: 3 Too many pods, 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }."}`
	tell(t, map[string]story{
		"external addresses": {
			given:   `Network.config.openshift.io cluster: {spec: {externalIP: {policy: {rejectedCIDRs: [192.0.2.0/24]}}}}`,
			fault:   `Trunk.example.com shop/a: {conditions: [[Ready, "False", Refused, "spec.externalIPs: Forbidden: externalIPs have been disabled"]]}`,
			culprit: "Network cluster spec.externalIP",
		},
		"pods per core": {
			given: `KubeletConfig dense: {spec: {kubeletConfig: {podsPerCore: 2}}}`, fault: full,
			culprit: "KubeletConfig dense spec.kubeletConfig.podsPerCore",
		},
	})
}

func TestAStockSettingIsNotBlamed(t *testing.T) {
	roots := rootsIn(t, `Network.config.openshift.io cluster: {spec: {externalIP: {policy: {}}}}`,
		`Trunk.example.com shop/a: {conditions: [[Ready, "False", Refused, "spec.externalIPs: Forbidden: externalIPs have been disabled"]]}`)
	Equal(t, "chains", len(roots), 1)
	ruletest.Blames(t, roots[0], "Trunk shop/a")
}

func TestSlipsAndStrayValues(t *testing.T) {
	tell(t, map[string]story{
		"a name that its neighbour spells otherwise": {
			given: `
				App shop/db: {container: {env: [{name: OWNER, value: reporter}]}}
				App shop/web: {container: {env: [{name: LOGIN, value: reportr}, {name: PASSWORD, value: x}]}}`,
			fault: `App shop/web: {crashing: 'FATAL: password authentication failed for user "reportr"'}`, culprit: webContainer + "env[name=LOGIN].value",
		},
		"a file that is named like an account which was not collected": {
			given:   `App shop/web: {spec: {serviceAccountName: default}, container: {env: [{name: UPSTREAM, value: bacckend}]}}`,
			fault:   `App shop/web: {crashing: '[emerg] host not found in upstream "bacckend" in /etc/nginx/conf.d/default.conf:9'}`,
			culprit: webContainer + "env[name=UPSTREAM].value", omits: words("sa/default"),
		},
		"a word where a number belongs": {
			given:   `App shop/web: {container: {env: [{name: FORMAT, value: json}, {name: POOL_SIZE, value: json}]}}`,
			fault:   `App shop/web: {crashing: '{"level":"error","msg":"bad settings","error":"strconv.Atoi: parsing \"json\": invalid syntax"}'}`,
			culprit: webContainer + "env[name=POOL_SIZE].value",
		},
		"an account that gives no token": {
			given: `
				ServiceAccount shop/web: {automountServiceAccountToken: false}
				App shop/web: {spec: {serviceAccountName: web}}`,
			fault:   `App shop/web: {crashing: "error: open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory"}`,
			culprit: "ServiceAccount shop/web automountServiceAccountToken", want: "true",
		},
	})
}

// The messages are in the forms of OpenShift 4.7, 4.11 and 4.14.
func TestRefusalsOfSecurityContextConstraints(t *testing.T) {
	refused := func(spec, providers, culprit string) story {
		return story{
			given: `App shop/web: ` + spec, culprit: culprit,
			fault: `App shop/web: {refused: 'pods "web-7c9d-" is forbidden: unable to validate against any security context constraint: ` + providers + `'}`,
		}
	}
	const others = `provider "anyuid": Forbidden: not usable by user or serviceaccount`
	const required = `{spec: {template: {metadata: {annotations: {openshift.io/required-scc: privileged}}}}}`
	const user = `{container: {securityContext: {runAsUser: 999, runAsNonRoot: true}}}`
	const outside = `runAsUser: Invalid value: 999: must be in the ranges: [1000680000, 1000689999]`
	tell(t, map[string]story{
		"a user, by its whole path": refused(user, `[`+others+`, spec.containers[0].securityContext.`+outside+`]`, webContainer+"securityContext.runAsUser"),
		"a user, by a short path": refused(
			user,
			`[`+others+`, provider restricted-v2: .containers[0].`+outside+`]`,
			webContainer+"securityContext.runAsUser",
		),
		"a group": refused(`{spec: {securityContext: {fsGroup: 999, runAsNonRoot: true}}}`,
			`[provider restricted-v2: .spec.securityContext.fsGroup: Invalid value: []int64{999}: 999 is not an allowed group, `+others+`]`,
			webPod+"securityContext.fsGroup"),
		"the host's network": refused(`{spec: {hostNetwork: true, securityContext: {runAsNonRoot: true}}}`,
			`[provider restricted-v2: .spec.securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used, `+others+`]`,
			webPod+"hostNetwork"),
		"a capability": refused(`{container: {securityContext: {runAsNonRoot: true, capabilities: {add: [NET_ADMIN]}}}}`,
			`[provider restricted-v2: .containers[0].capabilities.add: Invalid value: "NET_ADMIN": capability may not be added, `+others+`]`,
			webContainer+"securityContext.capabilities.add[0]"),
		"one that is required": refused(
			"{}\nReplicaSet shop/web-7c9d: "+required+"\nDeployment shop/web: "+required,
			`provider "privileged": Forbidden: not usable by user or serviceaccount`,
			"Deployment shop/web spec.template.metadata.annotations.openshift.io/required-scc",
		),
	})
}
