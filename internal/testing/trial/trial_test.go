package trial_test

import (
	"strings"
	"testing"

	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
	"inquest/internal/testing/trial"
)

const header = `report: https://example.com/1
sample: gcp-4.18
now: 2024-10-24T15:00:00Z
cause: The disk is full.
culprits: [{kind: Node, name: a}]
`

const nodes = `apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: a
  status:
    conditions:
    - status: "True"
      type: Ready
    - status: "False"
      type: DiskPressure
kind: NodeList
`

const nodesPath = "g/cluster-scoped-resources/core/nodes.yaml"

func load(t *testing.T, body string) *trial.Fault {
	t.Helper()
	fault, err := trial.Load(testkit.File(t, "f.txtar", []byte(header+body)))
	testkit.Must(t, err)
	return fault
}

func TestApply(t *testing.T) {
	sample := demo.Files{nodesPath: []byte(nodes), "g/timestamp": nil, "g/monitoring/alerts.json": []byte(`{"data":{}}`)}
	files, err := load(t, `-- objects.yaml --
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {conditions: [{type: DiskPressure, status: "True"}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, creationTimestamp: 2024-10-24T14:00:00Z}, $from: a}
---
{apiVersion: v1, kind: Node, metadata: {name: b}, $delete: true}
---
{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: ns, creationTimestamp: 2024-10-24T14:00:00Z}, status: {message: "x\ny"}}
-- logs/ns/p/c/current.log --
no space
-- alerts.yaml --
- {labels: {alertname: DiskFull}, activeAt: 2024-10-24T14:50:00Z}
`).Apply(sample)
	testkit.Must(t, err)
	testkit.Equal(t, "the sample", string(sample[nodesPath]), nodes)
	testkit.Equal(t, "nodes", string(files[nodesPath]), strings.Replace(nodes, "False", "True", 1))
	for name, want := range map[string]string{
		"g/namespaces/ns/core/pods.yaml":              "    message: |-\n      x\n      y\nkind: PodList\n",
		"g/namespaces/ns/pods/p/p.yaml":               `creationTimestamp: "2024-10-24T14:00:00Z"`,
		"g/namespaces/ns/pods/p/c/c/logs/current.log": "no space\n",
		"g/monitoring/alerts.json":                    `"labels":{"alertname":"DiskFull"},"state":"firing"`,
		"g/timestamp":                                 "2024-10-24 15:00:00 +0000 UTC",
	} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s lacks %q:\n%s", name, want, files[name])
		}
	}
}

func TestMisspeltName(t *testing.T) {
	fault := load(t, "-- objects.yaml --\n{apiVersion: v1, kind: Node, metadata: {name: z}}\n")
	if _, err := fault.Apply(demo.Files{nodesPath: []byte(nodes)}); err == nil {
		t.Error("a patch on no object was accepted")
	}
}

func TestLighten(t *testing.T) {
	light := trial.Lighten(demo.Files{"a.log": []byte(strings.Repeat("x\n", 150)), "b.log": {}, "c.html": {}})
	testkit.Equal(t, "files", light.Paths(), []string{"a.log", "b.log"})
	testkit.Equal(t, "log", string(light["a.log"]), strings.Repeat("x\n", 100))
}

func TestThinSparesTheNamespacesThatACaseChanges(t *testing.T) {
	const warning = "- kind: Event\n  type: Warning\n"
	const events = "apiVersion: v1\nitems:\n- kind: Event\n  type: Normal\n" + warning
	base := trial.NewBase(demo.Files{"g/namespaces/a/core/events.yaml": []byte(events), "g/namespaces/b/core/events.yaml": []byte(events)})
	files := base.Thin(trial.Overlay(base.Files, demo.Files{"g/namespaces/a/a.yaml": []byte("kind: Namespace\n")}))
	testkit.Equal(t, "changed", string(files["g/namespaces/a/core/events.yaml"]), events)
	testkit.Equal(t, "left alone", string(files["g/namespaces/b/core/events.yaml"]), "apiVersion: v1\nitems:\n"+warning)
}

func TestACulpritThatIsNoExpressionIsRefused(t *testing.T) {
	const text = "report: r\nsample: s\nnow: 2024-01-01T00:00:00Z\ncause: c\nculprits: [{kind: Pod, name: p, field: 'spec.containers[0'}]\n"
	if _, err := trial.Load(testkit.File(t, "f.txtar", []byte(text))); err == nil || !strings.Contains(err.Error(), "expressions") {
		t.Errorf("got %v", err)
	}
}
