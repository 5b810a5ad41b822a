package cause_test

import "testing"

func degraded(operator, message string) string {
	return "\nClusterOperator " + operator + ": {conditions: [[Degraded, True, Error, '" + message + "']]}"
}

func TestWhatLiesOutside(t *testing.T) {
	const (
		proxy = `
			Proxy cluster:
				spec: {httpsProxy: "http://proxy.example:3128", trustedCA: {name: corporate}}
				status: {httpsProxy: "http://proxy.example:3128", noProxy: ".svc,.cluster.local"}`
		timeout = `[ERROR] plugin/errors: 2 a.corp.example. A: read udp 10.128.0.4:4107->198.51.100.53:53: i/o timeout`
		machine = `Machine openshift-machine-api/worker-3: `
	)
	tell(t, map[string]story{
		"a resolver": {
			given: `
				DNS default: {spec: {servers: [{zones: [corp.example], forwardPlugin: {upstreams: [198.51.100.53]}}]}}
				App openshift-dns/dns-default: {log: "` + timeout + `"}`,
			fault:   degraded("authentication", "lookup a.corp.example on 172.30.0.10:53: server misbehaving"),
			culprit: "DNS default spec.servers[0].forwardPlugin.upstreams[0]", or: words("DNS default spec.servers[0].forwardPlugin.upstreams"),
		},
		"the proxy": {
			given: proxy, culprit: "Proxy cluster spec.httpsProxy",
			fault: degraded("image-registry", `Get "https://s3.example/": proxyconnect tcp: dial tcp 198.51.100.4:3128: i/o timeout`),
		},
		"noProxy": {
			given: proxy, culprit: "Proxy cluster spec.noProxy",
			fault: degraded("authentication", `Get "https://192.0.2.10:6443/healthz": Forbidden`),
		},
		"a trusted CA": {
			given: proxy, culprit: "Proxy cluster spec.trustedCA", or: words("Proxy cluster spec.trustedCA.name", "ConfigMap openshift-config/corporate"),
			fault: degraded("image-registry", `Get "https://s3.example/": x509: certificate signed by unknown authority`),
		},
		"cloud credentials": {
			fault: degraded("image-registry", "cannot list buckets: InvalidClientTokenId: the credentials were revoked") +
				degraded("machine-api", "cannot describe instances: InvalidClientTokenId: the credentials were revoked"),
			culprit: "Secret kube-system/aws-creds", or: words("Secret kube-system/aws-creds data"), error: "credentials were revoked",
		},
		"cloud capacity": {
			fault: machine + `{created: 50m ago, status: {phase: Failed, errorMessage: "error launching instance: ` +
				`InsufficientInstanceCapacity: no p4d.24xlarge in zone us-east-1e"}}`,
			lookAlike: machine + `{created: 5m ago, status: {phase: Provisioning}}`,
			culprit:   "Machine openshift-machine-api/worker-3", error: "p4d.24xlarge",
		},
		"an identity provider": {
			given:   `OAuth cluster: {spec: {identityProviders: [{name: staff, type: OpenID, openID: {issuer: "https://sso.example"}}]}}`,
			fault:   degraded("authentication", "failed to apply IDP staff config: x509: certificate signed by unknown authority"),
			culprit: "OAuth cluster spec.identityProviders[name=staff].openID.ca",
			or:      words("OAuth cluster spec.identityProviders[name=staff]", "OAuth cluster spec.identityProviders"),
		},
		"a management controller": {
			given: `BareMetalHost openshift-machine-api/rack-4: {spec: {bmc: {address: "redfish://198.51.100.9/1"}}}`,
			fault: `
				BareMetalHost openshift-machine-api/rack-4:
					status: {errorMessage: "Failed to get power state: HTTP GET https://198.51.100.9/1 returned code 401"}
				` + machine + `
					created: 50m ago
					annotations: {metal3.io/BareMetalHost: openshift-machine-api/rack-4}
					status: {phase: Provisioning}`,
			culprit: "BareMetalHost openshift-machine-api/rack-4 spec.bmc.credentialsName", or: words("BareMetalHost openshift-machine-api/rack-4 spec.bmc"),
			error: "401",
		},
	})
}
