package graph_test

import (
	"fmt"
	"slices"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

func TestAKindNeverSeenBeforeIsReadByConvention(t *testing.T) {
	want := map[string]graph.State{
		`{}`:                            graph.Healthy,
		`{conditions: [[Ready, True]]}`: graph.Healthy,

		`{conditions: [[Ready, False]]}`:                                                 graph.Failed,
		`{conditions: [[Ready, False]], since: 3m ago}`:                                  graph.Progressing,
		`{conditions: [[Available, Unknown]]}`:                                           graph.Failed,
		`{conditions: [[Degraded, True]]}`:                                               graph.Failed,
		`{conditions: [[Degraded, False]]}`:                                              graph.Healthy,
		`{conditions: [[SyncError, True]]}`:                                              graph.Failed,
		`{conditions: [[NoErrors, True]]}`:                                               graph.Healthy,
		`{conditions: [[Progressing, False, Done]]}`:                                     graph.Healthy,
		`{conditions: [[Paused, False]]}`:                                                graph.Healthy,
		`{conditions: [[Upgradeable, False, Error]]}`:                                    graph.Healthy,
		`{conditions: [[BackupReady, False, NotEnabled]]}`:                               graph.Healthy,
		`{conditions: [[StorageReady, False, Waiting, "cannot create the bucket"]]}`:     graph.Failed,
		`{conditions: [[Ready, True], [MirrorReady, False, Waiting, "cannot connect"]]}`: graph.Healthy,
		`{conditions: [[Failed, True]], since: 1m ago}`:                                  graph.Failed,

		`{status: {phase: Running}}`:                  graph.Healthy,
		`{status: {phase: Failed}, created: 1m ago}`:  graph.Failed,
		`{status: {phase: Pending}, created: 1m ago}`: graph.Progressing,
		`{status: {phase: Pending}}`:                  graph.Failed,
		`{status: {state: error}}`:                    graph.Failed,
		`{status: {health: {status: Degraded}}}`:      graph.Failed,

		`{status: {errorMessage: "no such bucket"}}`:     graph.Failed,
		`{status: {error: {message: "no such bucket"}}}`: graph.Failed,
		`{status: {errorMessage: ""}}`:                   graph.Healthy,
		`{status: {error: false}}`:                       graph.Healthy,

		`{metadata: {generation: 4}, status: {observedGeneration: 3}}`: graph.Progressing,
		`{metadata: {generation: 4}, status: {observedGeneration: 4}}`: graph.Healthy,

		`{metadata: {finalizers: [example.com/sweep]}}`:                            graph.Healthy,
		`{metadata: {finalizers: [example.com/sweep], deletionTimestamp: 1m ago}}`: graph.Progressing,
		`{metadata: {finalizers: [example.com/sweep], deletionTimestamp: 1h ago}}`: graph.Failed,

		`{warning: [SyncFailed, "no such bucket"]}`:                              graph.Failed,
		`{warning: [SyncFailed, "no such bucket"], since: 3m ago}`:               graph.Progressing,
		`{warning: [SyncFailed, "no such bucket"], conditions: [[Ready, True]]}`: graph.Healthy,
	}
	var sketches []string
	headings := map[string]string{}
	for body := range want {
		headings[body] = fmt.Sprint("Barn.example.com shop/barn", len(headings))
		sketches = append(sketches, headings[body]+": "+body)
	}
	g := graphOf(t, sketches...)
	for body, state := range want {
		r := sketch.Ref(headings[body])
		Equal(t, body, g.Health(r).State, state)
		Equal(t, body+" is among the failed", slices.Contains(g.Failed(), r), state == graph.Failed)
	}
}

func TestAWarningThatHasStoppedIsNoIllHealth(t *testing.T) {
	g := graphOf(t, `
		Barn.example.com shop/a: {warning: [SyncFailed, "no such bucket"], since: 2h ago}
		Event shop/a.syncfailed: {lastTimestamp: 1h ago}`)
	Equal(t, "failed", g.Failed(), nil)
}

func TestMissingNeedsProof(t *testing.T) {
	g := graphOf(t, `Secret shop/other: {}`, `App staging/web: {}`)
	Equal(t, "its List was collected", g.Health(sketch.Ref("Secret shop/tls")).State, graph.Missing)
	Equal(t, "only other kinds were", g.Health(sketch.Ref("Secret staging/tls")).State, graph.Unknown)
	Equal(t, "its namespace was not", g.Health(sketch.Ref("Secret team/tls")).State, graph.Unknown)
}

func TestHistoryIsNotIllHealth(t *testing.T) {
	g := graphOf(t, `
		Pod openshift-etcd/installer-3-master-0: {owner: ConfigMap revision-status-3, status: {phase: Failed}}
		App shop/web: {}
		ReplicaSet shop/web-1a2b:
			{owner: Deployment web, spec: {replicas: 0}, status: {replicas: 0}, warning: [FailedCreate, forbidden]}
		Pod shop/web-7c9d-old: {owner: ReplicaSet web-7c9d, status: {phase: Failed, reason: Evicted}}
		Deployment shop/idle: {spec: {replicas: 0}, conditions: [[Available, False]]}
		ClusterServiceVersion shop/op.v1: {status: {phase: Failed, reason: Copied}}`)
	Equal(t, "failed", g.Failed(), nil)
}

func TestOnlyARunOfTheSameSeriesReplacesAFailedOne(t *testing.T) {
	for names, replaced := range map[[2]string]bool{
		{"nightly-1", "nightly-2"}: true, {"sync-bxkqz", "sync-t7wnc"}: true,
		{"users", "orders"}: false, {"migrate-users", "migrate-orders"}: false, {"nightly-1", "weekly-2"}: false,
	} {
		g := graphOf(t, "Job shop/"+names[0]+": {created: 2h ago, conditions: [[Failed, True]]}",
			"Job shop/"+names[1]+": {created: 20m ago, status: {completionTime: 19m ago}}")
		Equal(t, names[1]+" replaces "+names[0], g.Failed() == nil, replaced)
	}
}

func TestARunningPodMayHaveFailed(t *testing.T) {
	g := graphOf(t, `
		Pod shop/unready: {unready: "Readiness probe failed: EOF"}
		Pod shop/starting: {unready: "Readiness probe failed: EOF", since: 2m ago}
		Pod shop/killed:
			warning: [Unhealthy, "Liveness probe failed: EOF"]
			status:
				containerStatuses:
				- {name: killed, ready: true, restartCount: 9, state: {running: {startedAt: 1m ago}},
					lastState: {terminated: {exitCode: 137, finishedAt: 1m ago}}}
		Pod shop/slow: {warning: [Unhealthy, "Liveness probe failed: EOF"]}`)
	for name, state := range map[string]graph.State{
		"unready": graph.Failed, "starting": graph.Progressing, "killed": graph.Failed, "slow": graph.Healthy,
	} {
		Equal(t, name, g.Health(sketch.Ref("Pod shop/"+name)).State, state)
	}
}

func TestAFailingImportIsAFaultOnlyOutsideThePlatform(t *testing.T) {
	const failing = `: {status: {tags: [{tag: a, conditions: [{type: ImportSuccess, status: "False", reason: NotFound, lastTransitionTime: 1h ago}]}]}}`
	g := graphOf(t, "ImageStream.image.openshift.io shop/base"+failing, "ImageStream.image.openshift.io openshift/ruby"+failing)
	Equal(t, "failed", g.Failed(), []index.Ref{sketch.Ref("ImageStream.image.openshift.io shop/base")})
}
