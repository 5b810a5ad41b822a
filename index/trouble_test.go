package index_test

import (
	"fmt"
	"testing"

	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// timelineOf words the entries that a query finds in a sketch, each with its age.
func timelineOf(t *testing.T, query, text string) (lines []string) {
	ix := Index(t, sketch.Cluster(text).Files())
	for _, e := range Filter(t, ix, query) {
		lines = append(lines, fmt.Sprintf("%s %s %s: %s", ix.Now.Sub(e.Time), e.Object.Name, e.Reason, e.Message))
	}
	return lines
}

func TestFailingStatesOfAnyKindAreOnTheTimeline(t *testing.T) {
	Equal(t, "entries", timelineOf(t, "source:object", `
		Barn.example.com shop/well: {conditions: [[Ready, True], [Degraded, False]], status: {phase: Running}}
		Barn.example.com shop/off: {spec: {suspend: true}, conditions: [[Ready, False]]}
		Barn.example.com shop/a: {since: 4h ago, conditions: [[Ready, False, Leak, the roof leaks]]}
		Barn.example.com shop/b: {created: 3h ago, status: {phase: Failed, message: it fell}}
		Barn.example.com shop/c: {status: {error: {message: no door, time: 2h ago}}}
		Barn.example.com shop/d: {metadata: {deletionTimestamp: 1h ago, finalizers: [example.com/sweep]}}
		Node worker-1: {conditions: [[Ready, False, KubeletNotReady, nodes have a source of their own]]}`),
		[]string{
			"4h0m0s a Leak: the roof leaks",
			"3h0m0s b Failed: it fell",
			"2h0m0s c Error: no door",
			"1h0m0s d Deleting: held by the finalizer example.com/sweep",
		})
}

func TestDatedChangesAreOnTheTimeline(t *testing.T) {
	Equal(t, "entries", timelineOf(t, "source:change ns:shop", `
		NetworkPolicy shop/from-the-install: {created: 959h50m ago}
		NetworkPolicy shop/lockdown: {created: 4h ago}
		ClusterServiceVersion shop/mesh.v2: {created: 3h ago}
		ClusterServiceVersion shop/copy.v1: {created: 3h ago, status: {reason: Copied}}
		App shop/web: {}
		ReplicaSet shop/web-8e1f: {owner: Deployment web, created: 2h ago}
		ConfigMap shop/flags:
			metadata:
				managedFields:
				- {manager: kubectl-edit, time: 1h ago, fieldsV1: {"f:data": {"f:MODE": {}}}}
				- {manager: kube-controller-manager, time: 30m ago, fieldsV1: {"f:data": {"f:STAMP": {}}}}`),
		[]string{
			"4h0m0s lockdown Made: NetworkPolicy lockdown was made",
			"3h0m0s mesh.v2 OperatorInstalled: The operator mesh.v2 was installed",
			"2h0m0s web Rollout: A new template began to roll out, as rs/web-8e1f",
			"1h0m0s flags Edited: Edited with kubectl-edit: data.MODE",
		})
}
