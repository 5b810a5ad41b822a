package cause_test

import "testing"

func refused(why string) string {
	return `App shop/web: {refused: 'pods "web-7c9d-" is forbidden: ` + why + `'}`
}

func TestAdmission(t *testing.T) {
	const policies = `
		ResourceQuota shop/compute: {spec: {hard: {limits.memory: 2Gi, pods: "50"}}, status: {used: {limits.memory: 2Gi}}}
		ResourceQuota shop/objects: {spec: {hard: {secrets: "9"}}}
		LimitRange shop/bounds: {spec: {limits: [{type: Container, max: {cpu: "1"}}]}}
		ServiceAccount shop/default: {}
		Namespace shop: {labels: {pod-security.kubernetes.io/enforce: restricted}}
		App shop/web: {}`
	tell(t, map[string]story{
		"a quota": {
			given: policies, culprit: "ResourceQuota shop/compute spec.hard.limits.memory",
			fault: refused("exceeded quota: compute, requested: limits.memory=1Gi, used: limits.memory=2Gi, " +
				"limited: limits.memory=2Gi"),
			error: "limits.memory=1Gi",
		},
		"a quota that wants limits": {
			given: policies, fault: refused("failed quota: compute: must specify limits.memory for: web"),
			culprit: webContainer + "resources.limits.memory", or: words("ResourceQuota shop/compute spec.hard.limits.memory"),
		},
		"a limit range": {
			given:   policies,
			fault:   refused("maximum cpu usage per Container is 1, but limit is 2"),
			culprit: "LimitRange shop/bounds spec.limits[type=Container].max.cpu",
			or:      words("LimitRange shop/bounds spec.limits[0].max.cpu"),
			error:   "limit is 2",
		},
		"a service account": {
			given: policies + "\n\t\tApp shop/web: {spec: {serviceAccountName: robot}}", lookAlike: `ServiceAccount shop/robot: {}`,
			fault:   refused(`error looking up service account shop/robot: serviceaccount "robot" not found`),
			culprit: "ServiceAccount shop/robot", or: words(webPod + "serviceAccountName"),
		},
		"pod security": {
			given:   policies + "\n\t\tApp shop/web: {container: {securityContext: {privileged: true}}}",
			culprit: webContainer + "securityContext.privileged",
			fault: refused(`violates PodSecurity "restricted:latest": privileged (container "web" must not set ` +
				`securityContext.privileged=true)`),
		},
		"security context constraints": {
			given:   policies + "\n\t\tApp shop/web: {container: {securityContext: {runAsUser: 0}}}",
			culprit: webContainer + "securityContext.runAsUser",
			fault: refused(`unable to validate against any security context constraint: [provider "anyuid": Forbidden: ` +
				`not usable by user or serviceaccount, spec.containers[0].securityContext.runAsUser: Invalid value: 0: ` +
				`must be in the ranges: [1000650000, 1000659999]]`),
		},
	})
}
