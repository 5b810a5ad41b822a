package cause_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules"
	"inquest/internal/demo"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// wreck fails in many ways at once, so that most readings and explanations run on it.
const wreck = nodes + `
	Node worker-2: {conditions: [[Ready, Unknown]], annotations: {machine.openshift.io/machine: shop/m}}
	Machine shop/m: {status: {phase: Provisioned, addresses: [{type: Hostname, address: m}]}}
	App shop/unscheduled:
		spec: {nodeSelector: {disk: nvme}, volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}
		container: {resources: {requests: {memory: 1Ti}}, ports: [{hostPort: 1}]}
		unscheduled: "0/6 nodes are available: selector, Insufficient memory, taint node.kubernetes.io/unreachable"
	App shop/probed:
		container: {ports: [{name: a, containerPort: 1}], readinessProbe: {httpGet: {port: a}}}
		unready: "Readiness probe failed: statuscode: 404"
	App shop/crashing: {crashing: "fatal: dial tcp web.shop.svc:80: i/o timeout"}
	App shop/pulling: {waiting: [ErrImagePull, "x509: unauthorized"]}
	App shop/mounting:
		spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: bound}}, {name: s, secret: {secretName: s}}]}
		waiting: [ContainerCreating]
		warning: [FailedMount, no]
	App shop/refused: {refused: "is forbidden: maximum cpu usage per Pod is 1"}
	App shop/web: {container: {ports: [{name: a, containerPort: 1}]}}
	LimitRange shop/l: {spec: {limits: [{type: Pod, max: {cpu: 1}}]}}
	NetworkPolicy shop/p: {spec: {podSelector: {}, ingress: [{from: [{podSelector: {matchLabels: {a: b}}}]}]}}
	Service shop/web: {spec: {selector: {app: web}, ports: [{port: 80, targetPort: b}]}}
	Route shop/web: {spec: {to: {name: web}, port: {targetPort: c}}}
	PersistentVolume pv: {spec: {capacity: {storage: 1Gi}, csi: {driver: d}, claimRef: {name: bound}}}
	PersistentVolumeClaim shop/data: {spec: {resources: {requests: {storage: 2Gi}}}, status: {phase: Pending}}
	PersistentVolumeClaim shop/bound: {spec: {volumeName: pv}, status: {phase: Bound}}
	CronJob shop/c: {spec: {}}
	Job shop/c-1: {owner: CronJob c, conditions: [[Failed, True]]}
	Pod shop/c-1-a: {owner: Job c-1, status: {phase: Failed}}
	Subscription shop/s: {status: {currentCSV: v, installPlanRef: {name: p}}, conditions: [[ResolutionFailed, True, a, v]]}
	InstallPlan shop/p: {status: {phase: Failed, bundleLookups: [{path: a}]}}
	ClusterServiceVersion shop/v: {spec: {install: {spec: {deployments: [{name: probed}]}}}, status: {phase: Pending}}
	Barn.example.com shop/b: {spec: {barnRef: {name: b}}, metadata: {deletionTimestamp: 1h ago, finalizers: [f]}}`

// mangle drops some fields of a value, and gives others the wrong type.
func mangle(random *rand.Rand, value any) {
	junk := []any{nil, "", "x", -1, 1e30, true, demo.List{}, demo.List{nil}, demo.Map{}, demo.Map{"name": demo.Map{}}}
	switch value := value.(type) {
	case demo.Map:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch roll := random.IntN(30); {
			case key == "apiVersion", key == "kind", key == "metadata":
			case roll == 0:
				delete(value, key)
			case roll == 1:
				value[key] = junk[random.IntN(len(junk))]
			default:
				mangle(random, value[key])
			}
		}
	case demo.List:
		for _, item := range value {
			mangle(random, item)
		}
	}
}

// ownInCircle makes each of some objects the owner of the next, and the last that of the first.
func ownInCircle(objects []demo.Map) {
	for i, owner := range objects {
		demo.At(objects[(i+1)%len(objects)], "metadata")["ownerReferences"] = demo.List{demo.Map{
			"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": demo.NameOf(owner), "controller": true,
		}}
	}
}

// A loop shows as a stack overflow, or as the test's timeout.
func TestMangledObjectsNeverPanicOrLoop(t *testing.T) {
	var refs []index.Ref
	whole := Index(t, sketch.Cluster(wreck).Files())
	for _, kind := range whole.Kinds() {
		for _, o := range whole.OfKind(kind) {
			if o.Namespace == "shop" || o.Kind == "Node" || o.Kind == "PersistentVolume" {
				refs = append(refs, o.Ref)
			}
		}
	}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, c := rand.New(rand.NewPCG(seed, 5)), sketch.Cluster(wreck)
			var workloads, others []demo.Map
			for _, i := range random.Perm(len(refs)) {
				object := c.Object(refs[i].Kind, refs[i].Namespace, refs[i].Name)
				mangle(random, object)
				if graph.IsWorkload(refs[i]) {
					workloads = append(workloads, object)
				} else {
					others = append(others, object)
				}
			}
			ownInCircle(workloads[:random.IntN(len(workloads))])
			ownInCircle(others[:random.IntN(6)])

			ix := Index(t, c.Files())
			g := graph.New(ix)
			investigator := cause.New(g)
			Equal(t, "something is left to explain", len(g.Failed()) > 5, true)
			for _, r := range refs {
				graph.Roots(g, r)
				g.Dependants(r)
				investigator.Investigate([]cause.Symptom{{Object: r}})
			}
			// A rule that panics is recovered, and becomes a problem beside the index's own.
			for _, problem := range rules.Run(t.Context(), ix).Problems[len(ix.Problems):] {
				t.Error(problem.Message)
			}
		})
	}
}
