package cause_test

import "testing"

func TestChanges(t *testing.T) {
	const crash = `App shop/web: {crashing: "fatal: cannot start"}`
	edited := func(ago string) string {
		return `
			App shop/web: {container: {envFrom: [{configMapRef: {name: flags}}]}}
			ConfigMap shop/flags:
				data: {MODE: turbo, COLOUR: red}
				metadata: {managedFields: [{manager: kubectl-edit, time: ` + ago + ` ago, fieldsV1: {"f:data": {"f:MODE": {}}}}]}`
	}
	tell(t, map[string]story{
		"a new template": {
			given: `
				App shop/web: {created: 41m ago, container: {image: "web:2", env: [{name: MODE, value: turbo}]}}
				ReplicaSet shop/web-7c9d: {created: 41m ago}
				ReplicaSet shop/web-1a2b:
					owner: Deployment web
					spec: {replicas: 0, template: {spec: {nodeName: worker-0, containers: [{name: web, image: "web:2"}]}}}`,
			fault: crash, culprit: webContainer + "env[name=MODE]", or: words(webContainer+"env[name=MODE].value", webContainer+"env"),
		},
		"an edit just before": {
			given: edited("42m"), fault: crash, culprit: "ConfigMap shop/flags data.MODE", says: words("kubectl-edit"),
		},
		// An edit of any age may show only at the next start, but none that came after the fault is its cause.
		"an edit long before": {given: edited("9h"), fault: crash, or: words("ConfigMap shop/flags data.MODE")},
		"an edit after":       {given: edited("10m"), fault: crash},
		// Nothing but their time ties these to the crash.
		"a new policy": {
			given: `
				NetworkPolicy shop/lockdown: {created: 45m ago, spec: {policyTypes: [Egress]}}
				NetworkPolicy team/elsewhere: {created: 44m ago, spec: {policyTypes: [Egress]}}`,
			fault: crash, omits: words("elsewhere"),
		},
		"a new operator": {
			given: `ClusterServiceVersion shop/mesh.v2: {created: 45m ago, status: {phase: Succeeded}}`,
			fault: crash,
		},
	})
}

func TestTheOddOneOut(t *testing.T) {
	tell(t, map[string]story{"an architecture": {
		given: `
			Node worker-0: {status: {nodeInfo: {architecture: arm64}}}
			Node worker-1: {status: {nodeInfo: {architecture: amd64}}}
			App shop/web: {}
			Pod shop/web-7c9d-other: {owner: ReplicaSet web-7c9d, spec: {nodeName: worker-1}}`,
		fault: `App shop/web: {crashing: "fatal: illegal instruction"}`, culprit: webContainer + "image", says: words("arm64"),
	}})
}
