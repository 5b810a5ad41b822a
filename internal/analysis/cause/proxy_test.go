package cause_test

import "testing"

func TestAContainersOwnProxy(t *testing.T) {
	calls := func(host, env, culprit string) story {
		return story{
			given: `
				Network.config.openshift.io cluster: {spec: {serviceNetwork: [172.30.0.0/16]}}
				App shop/web: {container: {env: [{name: HTTPS_PROXY, value: "http://proxy.example:3128"}` + env + `]}}`,
			fault: `App shop/web: {crashing: 'error: Get "https://` + host + `:443/api": Forbidden'}`, culprit: culprit,
		}
	}
	probed := calls("", "", "")
	probed.fault = `App shop/web: {unready: 'Readiness probe failed: Get "http://172.30.0.9:8080/": context deadline exceeded'}`
	probed.or, probed.omits = words(webContainer+"readinessProbe"), words("NO_PROXY")
	tell(t, map[string]story{
		"the kubelet's call":                       probed,
		"exceptions that lack the service network": calls("172.30.0.1", ", {name: no_proxy, value: .svc}", webContainer+"env[name=no_proxy].value"),
		"no exceptions":                            calls("172.30.0.1", "", webContainer+"env[name=NO_PROXY]"),
		"exceptions that cover it":                 calls("172.30.0.1", ", {name: NO_PROXY, value: 172.30.0.0/16}", ""),
		"a host outside":                           calls("192.0.2.1", ", {name: NO_PROXY, value: .svc}", ""),
	})
}
