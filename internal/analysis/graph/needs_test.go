package graph_test

import (
	"testing"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

func graphOf(t *testing.T, sketches ...string) *graph.Graph {
	t.Helper()
	return graph.New(Index(t, sketch.Cluster(sketches...).Files()))
}

func rootsOf(g *graph.Graph, from string) (roots []index.Ref) {
	for _, path := range graph.Roots(g, sketch.Ref(from)) {
		roots = append(roots, path[len(path)-1].To)
	}
	return roots
}

// Pieces of sketches.
const (
	crashing = `crashing: "fatal: bad settings"`
	creating = `waiting: [ContainerCreating]`
	notReady = `conditions: [[Ready, False, Broken, "it failed"]]`
	silent   = `conditions: [[Ready, Unknown, NodeStatusUnknown, Kubelet stopped posting node status.]]`
	pending  = `status: {phase: Pending}, warning: [ProvisioningFailed, "no space in the pool"]`
	// twoApps are both crashing, and each has a Service.
	twoApps = `
		App shop/db: {` + crashing + `, status: {podIP: 10.128.7.7}}
		App shop/cache: {` + crashing + `}
		Service shop/db: {spec: {clusterIP: 172.30.1.1, selector: {app: db}, ports: [{port: 5432}]}}
		Service shop/cache: {spec: {clusterIP: 172.30.1.11, selector: {app: cache}, ports: [{port: 5432}]}}`
	twoNodes = `
		Node worker-1: {` + silent + `}
		Node worker-2: {` + silent + `}`
	twoAPIs = `
		APIService v1.a.example.com: {conditions: [[Available, False, FailedDiscoveryCheck, failing or missing response]]}
		APIService v1.b.example.com: {conditions: [[Available, False, FailedDiscoveryCheck, failing or missing response]]}`
	twoHooks = twoApps + `
		ValidatingWebhookConfiguration one:
			webhooks: [{name: db.example.com, clientConfig: {service: {namespace: shop, name: db}}}]
		ValidatingWebhookConfiguration two:
			webhooks: [{name: cache.example.com, clientConfig: {service: {namespace: shop, name: cache}}}]`
	volume = `
		PersistentVolume pv1: {spec: {csi: {driver: disk.example.com}}, status: {phase: Bound}}
		PersistentVolumeClaim shop/data: {spec: {volumeName: pv1}, status: {phase: Bound}}
		App shop/web:
			spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}
			` + creating + `
			warning: [FailedMount, "MountVolume.MountDevice failed"]`
	subscription = `
		Subscription shop/sub:
			spec: {source: main, sourceNamespace: shop}
			status: {currentCSV: op.v1, installPlanRef: {name: install-a}}`
)

func degraded(operator, message string) string {
	return "\n\t\tClusterOperator " + operator + ": {conditions: [[Degraded, True, Error, '" + message + "']]}"
}

// edges holds a case for each kind of edge. The bystander is as broken as the root, and is not needed.
var edges = map[string]struct{ from, root, bystander, sketch string }{
	"an owner": {"Deployment shop/db", "App shop/db", "App shop/cache", twoApps},
	"an owner of a kind never seen before": {"Farm.example.com shop/a", "Barn.example.com shop/b", "Barn.example.com shop/c", `
		Farm.example.com shop/a: {` + notReady + `}
		Barn.example.com shop/b: {owner: Farm.example.com a, ` + notReady + `}
		Barn.example.com shop/c: {owner: Farm.example.com z, ` + notReady + `}`},
	"the version's operators": {"ClusterVersion version", "ClusterOperator dns", "ClusterOperator console", `
		ClusterVersion version: {conditions: [[Failing, True, ClusterOperatorDegraded, Cluster operator dns is degraded]]}` +
		degraded("dns", "a") + degraded("console", "b")},
	"an operator's workloads": {"ClusterOperator console", "App openshift-console/ui", "App openshift-dns/ui", `
		App openshift-console/ui: {` + crashing + `}
		App openshift-dns/ui: {` + crashing + `}` + degraded("console", "not serving")},
	"not what operators share": {"ClusterOperator console", "App openshift-console/ui", "App openshift-config/ui", `
		App openshift-console/ui: {` + crashing + `}
		App openshift-config/ui: {` + crashing + `}` + degraded("console", "not serving")},
	"an operator's related objects": {"ClusterOperator console", "Theme.example.com dark", "Theme.example.com light", `
		Theme.example.com dark: {` + notReady + `}
		Theme.example.com light: {` + notReady + `}
		ClusterOperator console:
			conditions: [[Degraded, True, Error, not serving]]
			status: {relatedObjects: [{group: example.com, resource: themes, name: dark}]}`},
	"a setting's Secret": {
		"ClusterOperator authentication", "Secret openshift-config/ldap", "Secret openshift-config/other", `
		Secret openshift-config/pull-secret: {}
		OAuth cluster: {spec: {identityProviders: [{ldap: {bindPassword: {name: ldap}}}]}}
		ClusterOperator authentication:
			conditions: [[Degraded, True, Error, 'secret "ldap" not found']]
			status: {relatedObjects: [{group: config.openshift.io, resource: oauths, name: cluster}]}`},

	"a pod's node": {"App shop/web", "Node worker-1", "Node worker-2", twoNodes + `
		App shop/web: {spec: {nodeName: worker-1}}`},
	"the node that would take a pod": {"App shop/web", "Node worker-1", "Node worker-2", twoNodes + `
		Node worker-1: {labels: {disk: ssd}}
		App shop/web:
			spec: {nodeSelector: {disk: ssd}}
			unscheduled: "0/6 nodes are available: 2 node(s) had untolerated taint {node.kubernetes.io/unreachable: }"`},
	"a service account": {"Deployment shop/web", "ServiceAccount shop/robot", "Secret shop/tls", `
		ServiceAccount shop/default: {}
		Secret shop/other: {}
		App shop/web:
			spec: {serviceAccountName: robot, volumes: [{name: v, secret: {secretName: tls}}]}
			refused: 'pods "web-" is forbidden: error looking up service account shop/robot'`},
	"a Secret that is not optional": {"App shop/web", "Secret shop/tls", "Secret shop/extra", `
		Secret shop/other: {}
		App shop/web:
			spec: {volumes: [{name: a, secret: {secretName: tls}}, {name: b, secret: {secretName: extra, optional: true}}]}
			` + creating},
	"a projected ConfigMap": {"App shop/web", "ConfigMap shop/ca", "ConfigMap shop/extra", `
		ConfigMap shop/other: {}
		App shop/web:
			spec: {volumes: [{name: a, projected: {sources: [{configMap: {name: ca}}, {configMap: {name: extra, optional: true}}]}}]}
			` + creating},
	"a variable's ConfigMap": {"App shop/web", "ConfigMap shop/flags", "Secret shop/pull", `
		ConfigMap shop/other: {}
		Secret shop/other: {}
		App shop/web:
			spec: {imagePullSecrets: [{name: pull}]}
			container: {env: [{name: A, valueFrom: {configMapKeyRef: {name: flags, key: a}}}]}
			waiting: [CreateContainerConfigError]`},
	"a pull secret": {"App shop/web", "Secret shop/pull", "Secret shop/tls", `
		Secret shop/other: {}
		App shop/web:
			spec: {imagePullSecrets: [{name: pull}], volumes: [{name: a, secret: {secretName: tls}}]}
			waiting: [ErrImagePull, "unauthorized: authentication required"]`},
	"a claim": {"App shop/web", "PersistentVolumeClaim shop/data", "PersistentVolumeClaim staging/data", `
		PersistentVolumeClaim shop/data: {` + pending + `}
		PersistentVolumeClaim staging/data: {` + pending + `}
		App shop/web:
			spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}
			unscheduled: "0/6 nodes are available: pod has unbound immediate PersistentVolumeClaims."`},
	"a quota": {"Deployment shop/web", "ResourceQuota shop/cap", "ResourceQuota staging/cap", `
		ResourceQuota shop/cap: {` + notReady + `}
		ResourceQuota staging/cap: {` + notReady + `}
		App shop/web: {refused: 'pods "web-" is forbidden: status unknown for quota'}`},
	"a scheduler": {"App shop/web", "App tools/packer", "App tools/other", `
		App tools/packer: {` + crashing + `}
		App tools/other: {` + crashing + `}
		App shop/web: {spec: {schedulerName: packer}, unscheduled: ""}`},

	"a claim's volume": {"PersistentVolumeClaim shop/data", "PersistentVolume pv1", "PersistentVolume pv2", `
		PersistentVolume pv1: {status: {phase: Failed}}
		PersistentVolume pv2: {status: {phase: Failed}}
		PersistentVolumeClaim shop/data: {spec: {volumeName: pv1}, status: {phase: Lost}}`},
	"a claim's class": {"PersistentVolumeClaim shop/data", "StorageClass fast", "PersistentVolume pv2", `
		PersistentVolume pv2: {status: {phase: Failed}}
		PersistentVolumeClaim shop/data:
			spec: {storageClassName: fast}
			status: {phase: Pending}
			warning: [ProvisioningFailed, 'storageclass.storage.k8s.io "fast" not found']`},
	"a provisioner's pods": {"PersistentVolumeClaim shop/data", "App disks/controller", "App files/controller", `
		StorageClass fast: {provisioner: disk.example.com}
		App disks/controller: {container: {args: [--driver=disk.example.com]}, ` + crashing + `}
		App files/controller: {container: {args: [--driver=file.example.com]}, ` + crashing + `}
		PersistentVolumeClaim shop/data: {created: 30m ago, spec: {storageClassName: fast}, status: {phase: Pending}}`},
	"the CSI plugin on a pod's node": {"App shop/web", "Pod disks/plugin-a", "Pod disks/plugin-b", volume + `
		Pod disks/plugin-a: {owner: DaemonSet plugin, container: {args: [disk.example.com]}, ` + crashing + `}
		Pod disks/plugin-b:
			{owner: DaemonSet plugin, spec: {nodeName: worker-1}, container: {args: [disk.example.com]}, ` + crashing + `}`},
	"a volume's attachment": {"App shop/web", "VolumeAttachment a", "VolumeAttachment b", volume + `
		VolumeAttachment a: {spec: {nodeName: worker-0, source: {persistentVolumeName: pv1}}, status: {attachError: {message: busy}}}
		VolumeAttachment b: {spec: {nodeName: worker-0, source: {persistentVolumeName: pv2}}, status: {attachError: {message: busy}}}`},

	"a Service's pods": {"Service shop/db", "App shop/db", "App shop/cache", twoApps},
	"a Route's Service": {"Route shop/r", "App shop/db", "App shop/cache", twoApps + `
		Route shop/r: {spec: {to: {name: db}}}`},
	"an APIService's Service": {"APIService v1.a.example.com", "App shop/db", "App shop/cache", twoApps + twoAPIs + `
		APIService v1.a.example.com: {spec: {service: {namespace: shop, name: db}}}`},
	"a webhook's Service": {"ValidatingWebhookConfiguration one", "App shop/db", "App shop/cache", twoHooks},
	"a Terminating namespace's APIs": {"Namespace old", "APIService v1.a.example.com", "App shop/db", twoApps + twoAPIs + `
		APIService v1.b.example.com: null
		Namespace old: {metadata: {deletionTimestamp: 30m ago}, status: {phase: Terminating}}`},
	"what a Terminating namespace holds": {"Namespace old", "Barn.example.com old/a", "Barn.example.com shop/a", `
		Barn.example.com old/a: {metadata: {deletionTimestamp: 30m ago, finalizers: [example.com/sweep]}}
		Barn.example.com shop/a: {metadata: {deletionTimestamp: 30m ago, finalizers: [example.com/sweep]}}
		Namespace old: {metadata: {deletionTimestamp: 30m ago}, status: {phase: Terminating}}`},
	"a router's load balancer": {
		"IngressController openshift-ingress-operator/default", "Service openshift-ingress/router-default",
		"Service openshift-ingress/router-shard", `
		Service openshift-ingress/router-default: {spec: {type: LoadBalancer}}
		Service openshift-ingress/router-shard: {spec: {type: LoadBalancer}}
		IngressController openshift-ingress-operator/default: {conditions: [[Available, False, Pending, not yet]]}`},

	"a pool's nodes": {"MachineConfigPool worker", "Node worker-1", "Node master-1", `
		Node worker-1: {` + silent + `}
		Node master-1: {` + silent + `}`},
	"what generates a pool's config": {"MachineConfigPool worker", "KubeletConfig a", "KubeletConfig b", `
		MachineConfigPool worker: {labels: {pool: w}, conditions: [[RenderDegraded, True, "", cannot render]]}
		KubeletConfig a: {spec: {machineConfigPoolSelector: {matchLabels: {pool: w}}}, conditions: [[Failure, True, "", bad]]}
		KubeletConfig b: {spec: {machineConfigPoolSelector: {matchLabels: {pool: m}}}, conditions: [[Failure, True, "", bad]]}`},
	"a pool's image build": {"MachineConfigPool worker", "MachineOSBuild worker-a", "MachineOSBuild master-a", `
		MachineConfigPool worker: {conditions: [[ImageBuildDegraded, True, "", the build failed]]}
		MachineOSBuild worker-a:
			labels: {machineconfiguration.openshift.io/target-machine-config-pool: worker}
			conditions: [[Failed, True]]
		MachineOSBuild master-a:
			labels: {machineconfiguration.openshift.io/target-machine-config-pool: master}
			conditions: [[Failed, True]]`},
	"a node's Machine and host": {"Node worker-1", "BareMetalHost metal/a", "BareMetalHost metal/b", twoNodes + `
		Node worker-1: {annotations: {machine.openshift.io/machine: metal/a}}
		Machine metal/a: {annotations: {metal3.io/BareMetalHost: metal/a}, status: {phase: Failed, nodeRef: {name: worker-1}}}
		BareMetalHost metal/a: {status: {errorMessage: the controller refuses the login}}
		BareMetalHost metal/b: {status: {errorMessage: the controller refuses the login}}`},
	"a node's network pod": {"Node worker-0", "Pod openshift-sdn/sdn-a", "Pod openshift-sdn/sdn-b", `
		Node worker-0: {conditions: [[Ready, False, KubeletNotReady, "runtime network not ready: NetworkReady=false"]]}
		Pod openshift-sdn/sdn-a: {owner: DaemonSet sdn, spec: {hostNetwork: true}, ` + crashing + `}
		Pod openshift-sdn/sdn-b: {owner: DaemonSet sdn, spec: {hostNetwork: true, nodeName: worker-1}, ` + crashing + `}`},

	"a catalog's pods": {"Subscription shop/sub", "Pod shop/main-a", "Pod shop/other-a", `
		Subscription shop/sub: {spec: {source: main, sourceNamespace: shop}}
		CatalogSource shop/main: {status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}
		CatalogSource shop/other: {status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}
		Pod shop/main-a: {owner: CatalogSource main, waiting: [ImagePullBackOff]}
		Pod shop/other-a: {owner: CatalogSource other, waiting: [ImagePullBackOff]}`},
	"an InstallPlan's unpack Job": {"Subscription shop/sub", "Job market/a", "Job market/b", subscription + `
		InstallPlan shop/install-a: {status: {phase: Failed, bundleLookups: [{path: quay.example/op:1}]}}
		Job market/a: {spec: {template: {spec: {containers: [{name: extract}, {image: quay.example/op:1}]}}}, conditions: [[Failed, True]]}
		Job market/b: {spec: {template: {spec: {containers: [{name: extract}, {image: quay.example/op:2}]}}}, conditions: [[Failed, True]]}`},
	"a CSV's workloads": {"Subscription shop/sub", "App shop/db", "App shop/cache", subscription + twoApps + `
		ClusterServiceVersion shop/op.v1: {spec: {install: {spec: {deployments: [{name: db}]}}}, status: {phase: Failed}}`},
	"an OperatorGroup": {"Subscription shop/sub", "OperatorGroup shop/g", "OperatorGroup staging/g", subscription + `
		ClusterServiceVersion shop/op.v1: {status: {phase: Failed}}
		OperatorGroup shop/g: {` + notReady + `}
		OperatorGroup staging/g: {` + notReady + `}`},

	"a …Ref field": {"Cert.example.com shop/a", "Issuer.example.com shop/main", "Issuer.example.com shop/spare", `
		Cert.example.com shop/a: {spec: {issuerRef: {kind: Issuer, name: main}, comment: spare}, ` + notReady + `}
		Issuer.example.com shop/main: {` + notReady + `}
		Issuer.example.com shop/spare: {` + notReady + `}`},
	"a secretName field": {"Cert.example.com shop/a", "Secret shop/login", "Secret shop/output", `
		Secret shop/other: {}
		Cert.example.com shop/a:
			spec: {secretName: output, auth: {secretName: login}}
			conditions: [[Ready, False, Error, 'secret "login" not found']]`},

	"API servers need etcd": {"ClusterOperator kube-apiserver", "ClusterOperator etcd", "ClusterOperator console",
		degraded("kube-apiserver", "context deadline exceeded") + degraded("etcd", "a") + degraded("console", "b")},
	"the console needs authentication": {"ClusterOperator console", "ClusterOperator authentication", "ClusterOperator dns",
		degraded("console", "context deadline exceeded") + degraded("authentication", "a") + degraded("dns", "b")},
	"routes need ingress": {"ClusterOperator console", "ClusterOperator ingress", "ClusterOperator dns",
		degraded("console", `Get "https://console.apps.demo.example.com": EOF`) + degraded("ingress", "a") +
			degraded("dns", "b")},
	"lookups need DNS": {"App shop/web", "ClusterOperator dns", "ClusterOperator ingress", `
		App shop/web: {crashing: "fatal: lookup example.org on 172.30.0.10:53: server misbehaving"}` +
		degraded("ingress", "a") + degraded("dns", "b")},

	"a Service's name in a message": {"App shop/web", "App shop/db", "App shop/cache", twoApps + `
		App shop/web: {crashing: "fatal: dial tcp db.shop.svc:5432: connect: connection refused"}`},
	"a Service's address in a message": {"App shop/web", "App shop/cache", "App shop/db", twoApps + `
		App shop/web: {crashing: "fatal: dial tcp 172.30.1.11:5432: connect: connection refused"}`},
	"a pod's address in a message": {"App shop/web", "App shop/db", "App shop/cache", twoApps + `
		App shop/web: {crashing: "fatal: the cache is fine, but dial tcp 10.128.7.7:5432: i/o timeout"}`},
	"an object in a message": {"Farm.example.com shop/a", "Barn.example.com shop/red", "Barn.example.com shop/red-2", `
		Farm.example.com shop/a: {conditions: [[Ready, False, Waiting, 'barn "red" has failed']]}
		Barn.example.com shop/red: {` + notReady + `}
		Barn.example.com shop/red-2: {` + notReady + `}`},
	"a node in a message": {"ClusterOperator console", "Node worker-1", "Node worker-2",
		twoNodes + degraded("console", "no answer from worker-1, unlike worker-22")},
	"a webhook in a message": {"Deployment team/web", "App shop/db", "App shop/cache", twoHooks + `
		App team/web: {refused: 'Internal error occurred: failed calling webhook "db.example.com": failed to call webhook'}`},
	"an aggregated API in a message": {"App shop/web", "APIService v1.a.example.com", "APIService v1.b.example.com", twoAPIs + `
		App shop/web: {crashing: "fatal: a.example.com/v1: the server is currently unable to handle the request"}`},
}

func TestEachKindOfEdge(t *testing.T) {
	for name, test := range edges {
		t.Run(name, func(t *testing.T) {
			g := graphOf(t, test.sketch)
			Equal(t, "the state of "+test.from, g.Health(sketch.Ref(test.from)).State, graph.Failed)
			Equal(t, "the bystander is broken", g.Health(sketch.Ref(test.bystander)).State.Broken(), true)
			Equal(t, "roots", rootsOf(g, test.from), []index.Ref{sketch.Ref(test.root)})
			for _, path := range graph.Roots(g, sketch.Ref(test.from)) {
				for _, edge := range path {
					if edge.Origin.File == "" || edge.Why == "" {
						t.Errorf("an edge without an origin or a reason: %+v", edge)
					}
				}
			}
		})
	}
}

// These needs have no health of their own, and are broken only by a rule's finding.
func TestEdgesToSettings(t *testing.T) {
	g := graphOf(t, `
		ImageDigestMirrorSet near: {spec: {imageDigestMirrors: [{source: quay.example/shop}]}}
		ImageDigestMirrorSet far: {spec: {imageDigestMirrors: [{source: quay.example/sho}]}}
		App shop/web: {container: {image: quay.example/shop/web@sha256:ab}, waiting: [ImagePullBackOff]}
		MachineConfigPool worker: {spec: {configuration: {name: rendered-new, source: [{name: 99-a}]}}}
		MachineConfig rendered-new: {}
		MachineConfig rendered-old: {}
		MachineConfig 99-a: {owner: KubeletConfig a}
		MachineConfig 99-b: {owner: KubeletConfig b}
		Node worker-1: {`+silent+`}
		Secret openshift-kube-apiserver/kubelet-client: &expired
			annotations: {auth.openshift.io/certificate-not-after: 1h ago}
		Secret openshift-config-managed/kube-scheduler-client-cert-key: *expired`)
	for _, test := range []struct{ from, need, bystander string }{
		{"App shop/web", "ImageDigestMirrorSet near", "ImageDigestMirrorSet far"},
		{"MachineConfigPool worker", "MachineConfig rendered-new", "MachineConfig rendered-old"},
		{"MachineConfigPool worker", "MachineConfig 99-a", "MachineConfig 99-b"},
		{"MachineConfig 99-a", "KubeletConfig a", "KubeletConfig b"},
		{
			"Node worker-1", "Secret openshift-kube-apiserver/kubelet-client",
			"Secret openshift-config-managed/kube-scheduler-client-cert-key",
		},
	} {
		needs := map[index.Ref]bool{}
		for _, edge := range g.Needs(sketch.Ref(test.from)) {
			needs[edge.To] = !edge.Irrelevant
		}
		Equal(t, test.from+" needs "+test.need, needs[sketch.Ref(test.need)], true)
		Equal(t, test.from+" needs "+test.bystander, needs[sketch.Ref(test.bystander)], false)
	}
}

func TestAPhaseWithoutATimeMayBeOfAnyAge(t *testing.T) {
	g := graphOf(t, `
		Farm.example.com shop/a: {created: 900h ago, status: {phase: Error}}
		Barn.example.com shop/b: {owner: Farm.example.com a, `+notReady+`}`)
	Equal(t, "roots", rootsOf(g, "Farm.example.com shop/a"), []index.Ref{sketch.Ref("Barn.example.com shop/b")})
}

func TestACauseDoesNotBeginClearlyAfterItsSymptom(t *testing.T) {
	for since, linked := range map[string]bool{"5h": true, "60m": true, "55m": true, "30m": false} {
		g := graphOf(t, `
			Farm.example.com shop/a: {since: 60m ago, `+notReady+`}
			Barn.example.com shop/b: {since: `+since+` ago, owner: Farm.example.com a, `+notReady+`}`)
		Equal(t, "a need that failed "+since+" ago is the cause", rootsOf(g, "Farm.example.com shop/a") != nil, linked)
	}
}

func TestAReplacedPodIsAsOldAsTheFaultOfItsWorkload(t *testing.T) {
	g := graphOf(t, `
		App shop/web: {created: 20m ago, since: 20m ago, `+creating+`}
		Deployment shop/web: {since: 9h ago, conditions: [[Available, False, MinimumReplicasUnavailable]]}`)
	Equal(t, "roots", rootsOf(g, "Deployment shop/web"), []index.Ref{sketch.Ref("App shop/web")})
}

func TestObjectsThatWaitForEachOtherHaveOneRoot(t *testing.T) {
	g := graphOf(t, `
		Hen.example.com shop/a: {since: 45m ago, spec: {eggRef: {kind: Egg, name: b}}, `+notReady+`}
		Egg.example.com shop/b: {spec: {henRef: {kind: Hen, name: a}}, `+notReady+`}`)
	Equal(t, "of the later", rootsOf(g, "Egg.example.com shop/b"), []index.Ref{sketch.Ref("Hen.example.com shop/a")})
	Equal(t, "of the earlier", rootsOf(g, "Hen.example.com shop/a"), nil)
}

func TestAnEdgeFromAMessageIsWeakerThanOneFromAField(t *testing.T) {
	g := graphOf(t, edges["a Service's name in a message"].sketch)
	Equal(t, "by fields", graph.Roots(g, sketch.Ref("Service shop/db"))[0].Confidence(), graph.Certain)
	Equal(t, "by a message", graph.Roots(g, sketch.Ref("Deployment shop/web"))[0].Confidence(), graph.Likely)
}
