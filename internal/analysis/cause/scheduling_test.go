package cause_test

import (
	"testing"

	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// nodes gives the workers their size and zones, and the masters their taint.
const nodes = `
	Node master-0: &master {spec: {taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]}}
	Node master-1: *master
	Node master-2: *master
	Node worker-0: {labels: {zone: a, disk: hdd}, status: &size {allocatable: {cpu: "4", memory: 16Gi}}}
	Node worker-1: {labels: {zone: b, disk: ssd}, status: *size}
	Node worker-2: {labels: {zone: b, disk: hdd}, status: *size}`

func unscheduled(reasons string) string {
	return `App shop/web: {unscheduled: "0/6 nodes are available: ` + reasons +
		`, 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }. preemption: 0/6 nodes are available."}`
}

func TestScheduling(t *testing.T) {
	const (
		required  = "requiredDuringSchedulingIgnoredDuringExecution"
		firstTerm = ".nodeSelectorTerms[0].matchExpressions[0]"
		mismatch  = "3 node(s) didn't match Pod's node affinity/selector"
		wantsSSD  = nodes + `
	App shop/web: {spec: {nodeSelector: {disk: ssd}, nodeName: worker-1}}`
		besideDB = nodes + `
	Pod shop/db: {labels: {app: db}, spec: {nodeName: worker-1}, container: {ports: [{containerPort: 53, hostPort: 53}]}}`
	)
	tell(t, map[string]story{
		"a selector": {
			given: nodes + "\n\tApp shop/web: {spec: {nodeSelector: {disk: nvme}}}", fault: unscheduled(mismatch),
			culprit: webPod + "nodeSelector.disk", says: words("hdd", "ssd"),
		},
		"an affinity": {
			given: nodes + `
	App shop/web:
		spec:
			affinity:
				nodeAffinity:
					requiredDuringSchedulingIgnoredDuringExecution:
						nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [c]}]}]`,
			fault: unscheduled(mismatch), culprit: webPod + "affinity.nodeAffinity." + required + firstTerm,
		},
		"the cluster's default selector": {
			given: nodes + `
	Scheduler cluster: {spec: {defaultNodeSelector: zone=a}}
	App shop/web: {spec: {nodeSelector: {disk: ssd, zone: a}}}`,
			fault: unscheduled(mismatch), culprit: "Scheduler cluster spec.defaultNodeSelector",
		},
		"a namespace's selector": {
			given: nodes + `
	Scheduler cluster: {spec: {defaultNodeSelector: zone=a}}
	Namespace shop: {annotations: {openshift.io/node-selector: team=shop}}
	App shop/web: {spec: {nodeSelector: {team: shop}}}`,
			fault: unscheduled(mismatch), culprit: "Namespace shop metadata.annotations.openshift.io/node-selector",
		},
		"a taint": {
			given:   wantsSSD + "\n\tNode worker-1: {spec: {taints: [{key: gpu, value: only, effect: NoSchedule}]}}",
			fault:   unscheduled("1 node(s) had untolerated taint {gpu: only}, 2 node(s) didn't match Pod's node selector"),
			culprit: "Node worker-1 spec.taints[0]", or: words(webPod + "tolerations"),
		},
		"a cordon": {
			given:   wantsSSD + "\n\tNode worker-1: {spec: {unschedulable: true}}\n\tNode worker-2: {spec: {unschedulable: true}}",
			fault:   unscheduled("2 node(s) were unschedulable, 1 node(s) didn't match Pod's node selector"),
			culprit: "Node worker-1 spec.unschedulable", omits: words("worker-2"),
		},
		"a request": {
			given: nodes + "\n\tApp shop/web: {container: {resources: {requests: {cpu: 100m, memory: 64Gi}}}}",
			fault: unscheduled("3 Insufficient memory"), culprit: webContainer + "resources.requests.memory", says: words("16Gi"),
		},
		"a host port": {
			given: besideDB + `
	App shop/web: {spec: {nodeSelector: {disk: ssd}}, container: {ports: [{containerPort: 53, hostPort: 53}]}}`,
			fault:   unscheduled("1 node(s) didn't have free ports for the requested pod ports"),
			culprit: webContainer + "ports[0].hostPort", says: words("db"),
		},
		"anti-affinity": {
			given: besideDB + `
	App shop/web:
		spec:
			nodeSelector: {zone: b}
			affinity:
				podAntiAffinity:
					requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: db}}}]`,
			fault: unscheduled("2 node(s) didn't match pod anti-affinity rules"), culprit: webPod + "affinity.podAntiAffinity." + required + "[0]",
		},
		"a volume's zone": {
			given: nodes + `
	PersistentVolume pv1:
		spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [c]}]}]}}}
	PersistentVolumeClaim shop/data: {spec: {volumeName: pv1}, status: {phase: Bound}}
	App shop/web: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}`,
			fault: unscheduled("3 node(s) had volume node affinity conflict"), culprit: "PersistentVolume pv1 spec.nodeAffinity.required" + firstTerm,
		},
		"no scheduler has looked": {
			given: `App shop/web: {spec: {schedulerName: packer}}`, fault: `App shop/web: {unscheduled: ""}`,
			lookAlike: `App shop/web: {unscheduled: "", since: 20s ago}`, culprit: webPod + "schedulerName",
		},
	})
}

func TestANodeThatWithholdsMostOfItsMemory(t *testing.T) {
	offering := func(allocatable, culprit string) story {
		return story{
			given: nodes + `
	KubeletConfig careful: {spec: {kubeletConfig: {systemReserved: {cpu: 500m, memory: 14Gi}}}}
	App shop/web: {spec: {nodeSelector: {disk: ssd}}, container: {resources: {requests: {memory: 12Gi}}}}`,
			fault: "Node worker-1: {status: {capacity: {memory: 16Gi}, allocatable: {memory: " + allocatable + "}}}\n" +
				unscheduled("1 Insufficient memory, 2 node(s) didn't match Pod's node affinity/selector"),
			culprit: culprit,
		}
	}
	tell(t, map[string]story{
		"an eighth is left": offering("2Gi", "KubeletConfig careful spec.kubeletConfig.systemReserved.memory"),
		"most is left":      offering("11Gi", webContainer+"resources.requests.memory"),
	})
}

func TestALimitThatStandsForTheRequest(t *testing.T) {
	roots := rootsIn(
		t,
		nodes,
		`App shop/web: {container: {resources: {requests: {memory: 48Gi}, limits: {memory: 48Gi}}}}`,
		unscheduled("3 Insufficient memory"),
		`Deployment shop/web: {spec: {template: null}}`,
		`Deployment shop/web: {spec: {template: {spec: {containers: [{name: web, resources: {limits: {memory: 48Gi}}}]}}}}`,
	)
	Equal(t, "chains", len(roots), 1)
	ruletest.Blames(t, roots[0], webContainer+"resources.limits.memory")
}

func TestSchedulingWithoutTheNodes(t *testing.T) {
	const mismatch = "2 node(s) didn't match Pod's node affinity/selector"
	for reasons, culprit := range map[string]string{
		mismatch:                          webPod + "nodeSelector.disk",
		mismatch + ", 1 Insufficient cpu": webContainer + "resources.requests.cpu",
	} {
		cluster := sketch.Cluster(`App shop/web: {spec: {nodeSelector: {disk: ssd}}, container: {resources: {requests: {cpu: "2"}}}}`, unscheduled(reasons))
		cluster.Drop("Node")
		findings := ruletest.Diagnose(t, Index(t, cluster.Files())).Findings
		ruletest.Blames(t, findings[0], culprit)
	}
}
