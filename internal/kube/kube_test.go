package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/kube"
	. "inquest/internal/testing/testkit"
)

func pod(t *testing.T, metadata, body string) kube.Item {
	text := "apiVersion: v1\nkind: Pod\nmetadata: {name: p, namespace: a" + metadata + "}\n" + body + "\n"
	items, err := kube.Decode(Index(t, demo.Files{"pod.yaml": []byte(text)}).Objects("Pod")...)
	Must(t, err)
	return items[0]
}

func TestPodStatus(t *testing.T) {
	const deleting = `, deletionTimestamp: "2024-01-01T00:00:00Z"`
	for _, c := range []struct{ metadata, body, want string }{
		{body: `status: {phase: Failed, reason: Evicted}`, want: "0/0 Evicted 0"},
		{metadata: deleting, body: `status: {phase: Running}`, want: "0/0 Terminating 0"},
		{metadata: deleting, body: `status: {phase: Succeeded}`, want: "0/0 Succeeded 0"},
		{metadata: deleting, body: `status: {phase: Running, reason: NodeLost}`, want: "0/0 Unknown 0"},
		{
			body: `spec: {initContainers: [{name: a}, {name: b}], containers: [{name: c}]}
status: {phase: Pending, initContainerStatuses: [
  {name: a, restartCount: 2, state: {terminated: {exitCode: 0}}}, {name: b, state: {running: {}}}]}`,
			want: "0/1 Init:1/2 2",
		},
		{
			body: `status: {phase: Running, initContainerStatuses: [{name: a, restartCount: 2, state: {terminated: {exitCode: 0}}}],
  containerStatuses: [{name: c, restartCount: 1, state: {terminated: {exitCode: 3}}}]}`,
			want: "0/1 ExitCode:3 1",
		},
		{
			body: `status: {phase: Running, containerStatuses: [
  {name: c, state: {terminated: {reason: Completed}}}, {name: d, ready: true, state: {running: {}}}]}`,
			want: "1/2 NotReady 0",
		},
	} {
		s := kube.StatusOf(pod(t, c.metadata, c.body))
		Equal(t, c.body, fmt.Sprintf("%d/%d %s %d", s.Ready, s.Containers, s.Status, s.Restarts), c.want)
	}
}

func TestRequestsAreTheSchedulers(t *testing.T) {
	p := pod(t, "", `spec:
  overhead: {cpu: 10m}
  initContainers:
  - {name: early, resources: {requests: {cpu: 250m, memory: 1Gi}}}
  - {name: side, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 64Mi}}}
  - {name: late, resources: {requests: {memory: 1000Mi}}}
  containers:
  - {name: a, resources: {requests: {cpu: "0.1", memory: 100Mi}, limits: {memory: 200Mi}}}
  - {name: b, resources: {requests: {cpu: 100m, memory: "1e999999999", example.com/gpu: "1"}}}`)
	requests, limits := kube.Requests(p.Get("spec")), kube.Limits(p.Get("spec"))
	Equal(t, "the containers, the sidecar and the overhead", requests.Text("cpu"), "310m")
	Equal(t, "the late init container beside the sidecar", requests.Text("memory"), "1064Mi")
	Equal(t, "other resources", requests.Text("example.com/gpu"), "1")
	Equal(t, "limits", limits.Text("memory")+" "+limits.Text("cpu"), "264Mi 0")
}

func TestSelector(t *testing.T) {
	for text, want := range map[string]bool{
		`{app: web}`: true,
		`{app: db}`:  false,
		`{matchLabels: {app: web}, matchExpressions: [{key: old, operator: DoesNotExist}]}`: true,
		`{matchExpressions: [{key: app, operator: NotIn, values: [web]}]}`:                  false,
		`{matchExpressions: [{key: app, operator: Near}]}`:                                  false,
		`{}`:   true,
		`null`: false,
	} {
		p := pod(t, ", labels: {app: web}", "selector: "+text)
		Equal(t, text, kube.Selector(p.Get("selector")).Matches(p.Labels()), want)
	}
}

func TestYAMLKeepsTheBlankLinesThatEndAValue(t *testing.T) {
	for _, single := range []bool{true, false} {
		var out strings.Builder
		Must(t, kube.WriteYAML(&out, []kube.Item{pod(t, "", "spec:\n  script: |+\n    run\n\n")}, single, false))
		v := index.ParseValue(out.String())
		if !single {
			v = v.Each("items")[0]
		}
		Equal(t, out.String(), v.Text("spec", "script"), "run\n\n\n")
	}
}
