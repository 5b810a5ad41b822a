package cause_test

import (
	"testing"

	. "inquest/internal/testing/testkit"
)

func TestServices(t *testing.T) {
	const served = `
		App shop/web: {container: {ports: [{name: http, containerPort: 8080}]}}
		Service shop/web: {spec: {selector: {app: web}, ports: [{name: web, port: 80, targetPort: 8080}]}}
		Route shop/web: {spec: {host: shop.apps.demo.example.com, to: {name: web}, port: {targetPort: web}}}`
	wrong := func(spec, field, want string) story {
		return story{given: served, fault: "Service shop/web: {spec: " + spec + "}", culprit: "Service shop/web spec." + field, want: want}
	}
	tell(t, map[string]story{
		"a label's value":  wrong(`{selector: {app: wbe}}`, "selector.app", "web"),
		"a label too many": wrong(`{selector: {tier: front}}`, "selector.tier", ""),
		"a port":           wrong(`{ports: [{name: web, port: 80}]}`, "ports[name=web].targetPort", "8080"),
		"a port's name":    wrong(`{ports: [{name: web, port: 80, targetPort: https}]}`, "ports[name=web].targetPort", ""),
		"a protocol":       wrong(`{ports: [{name: web, port: 80, targetPort: 8080, protocol: UDP}]}`, "ports[name=web].protocol", "TCP"),
		"a Route's port": {
			given: served, fault: `Route shop/web: {spec: {port: {targetPort: http}}}`, culprit: "Route shop/web spec.port.targetPort", want: "web",
		},
		"a Route that ends TLS before pods that serve it": {
			given: served + `
		Pod shop/web-7c9d-x2x4z: {container: {ports: [{name: http, containerPort: 8080}], readinessProbe: {httpGet: {port: http, scheme: HTTPS}}}}`,
			fault:     `Route shop/web: {spec: {tls: {termination: edge}}}`,
			lookAlike: `Route shop/web: {spec: {tls: {termination: passthrough}}}`,
			culprit:   "Route shop/web spec.tls.termination",
		},
		"a Route that sends TLS to pods that serve none": {
			given: served + `
		Route shop/web: {spec: {tls: {termination: reencrypt}}}`,
			fault:     `Pod shop/web-7c9d-x2x4z: {container: {ports: [{containerPort: 8080}], readinessProbe: {httpGet: {port: 8080}}}}`,
			lookAlike: `Pod shop/web-7c9d-x2x4z: {container: {ports: [{containerPort: 8080}], readinessProbe: {httpGet: {port: 9000}}}}`,
			culprit:   "Route shop/web spec.tls.termination",
		},
		"a load balancer": {
			given: served + `
		Service shop/web:
			spec: {type: LoadBalancer}
			warning: [SyncLoadBalancerFailed, "Error syncing load balancer: failed to ensure load balancer: no address is free"]`,
			lookAlike: `
				Service shop/web: {status: {loadBalancer: {ingress: [{ip: 203.0.113.4}]}}}
				Event shop/web.syncloadbalancerfailed: {lastTimestamp: 30m ago}`,
			culprit: "Service shop/web", error: "no address is free",
		},
		"an aggregated API holds a namespace": {
			given: served + `
		Namespace old: {metadata: {deletionTimestamp: 30m ago}, status: {phase: Terminating}}
		APIService v1.a.example.com: {spec: {service: {namespace: shop, name: api}}}`,
			fault:     `APIService v1.a.example.com: {conditions: [[Available, False, ServiceNotFound, service/api is not present]]}`,
			lookAlike: `Namespace old: {metadata: {deletionTimestamp: 1m ago}}`,
			culprit:   "Service shop/api",
			or:        words("APIService v1.a.example.com", "APIService v1.a.example.com spec.service", "APIService v1.a.example.com spec.service.name"),
		},
		"a network policy": {
			given: served + `
		NetworkPolicy shop/closed: {spec: {podSelector: {}, policyTypes: [Ingress]}}`,
			fault:   `App team/client: {crashing: 'fatal: Get "http://web.shop.svc:80/": dial tcp 172.30.0.9:80: i/o timeout'}`,
			culprit: "NetworkPolicy shop/closed spec.policyTypes[0]", or: words("NetworkPolicy shop/closed spec.ingress"),
		},
	})
}

func TestAServiceOfUDPIsNoFault(t *testing.T) {
	Equal(t, "chains", len(rootsIn(t, `
		App shop/web: {}
		Service shop/web: {spec: {selector: {app: web}, ports: [{port: 53, protocol: UDP}]}}`)), 0)
}

func TestAPolicyBeforeAPodWithoutAWorkload(t *testing.T) {
	tell(t, map[string]story{"ingress": {
		given: `
			Pod shop/db: {labels: {app: db}}
			Service shop/db: {spec: {selector: {app: db}, ports: [{port: 5432}]}}
			NetworkPolicy shop/closed: {spec: {podSelector: {}, policyTypes: [Ingress]}}`,
		fault:   `App shop/api: {crashing: "error: dial tcp db.shop.svc:5432: i/o timeout"}`,
		culprit: "NetworkPolicy shop/closed spec.policyTypes[0]",
	}})
}

func TestCallsThatLeadNowhere(t *testing.T) {
	const caller = `App shop/api: {crashing: "error: dial tcp db.shop.svc:5432: i/o timeout"}`
	tell(t, map[string]story{
		"a rule for lookups is not the one that was meant": {
			given: `
				App shop/db: {container: {ports: [{containerPort: 5432}]}}
				Service shop/db: {spec: {selector: {app: db}, ports: [{port: 5432}]}}
				NetworkPolicy shop/out:
					spec:
						podSelector: {matchLabels: {app: api}}
						policyTypes: [Egress]
						egress: [{ports: [{port: 53, protocol: UDP}]}, {to: [{podSelector: {matchLabels: {app: store}}}]}]`,
			fault: caller, culprit: "NetworkPolicy shop/out spec.egress[1].to[0].podSelector.matchLabels.app",
		},
		"a DaemonSet that fits no node": {
			given: `
				DaemonSet shop/db:
					spec: {template: {metadata: {labels: {app: db}}, spec: {nodeSelector: {disk: sdd}}}}
					status: {desiredNumberScheduled: 0, observedGeneration: 1}
				Service shop/db: {spec: {selector: {app: db}, ports: [{port: 5432}]}}`,
			fault: caller, culprit: "DaemonSet shop/db spec.template.spec.nodeSelector.disk",
		},
	})
}
