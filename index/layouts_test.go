package index_test

import (
	"fmt"
	"strings"
	"testing"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/scanplan"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func textFiles(texts map[string]string) demo.Files {
	files := demo.Files{}
	for name, text := range texts {
		files[name] = []byte(text)
	}
	return files
}

func who(e *index.Entry) string { return fmt.Sprint(e.Object, " ", e.Actor, ": ", e.Message) }

func TestAnyWrapperIsHarmless(t *testing.T) {
	gather := Scenario(t, "crash-loop", 0).Files()
	want := lines(Index(t, gather), false)
	for _, wrapper := range []string{"namespaces", "namespaces/namespaces", "audit_logs", "monitoring", "config", "bootstrap", "metrics"} {
		wrapped := demo.Files{}
		for name, content := range gather {
			wrapped[wrapper+"/"+name] = content
		}
		Equal(t, "entries under "+wrapper, lines(Index(t, wrapped), false), want)
	}

	ix := Open(t, index.Options{}, CasePath(t, "input/wrapper-named-namespaces.tar.gz"))
	for _, log := range ix.Logs {
		Equal(t, "the owner of "+log.Origin.File+" is known", log.Unit != "" || ix.Pod(log.Object) != nil, true)
	}
	narrowed := Open(
		t,
		index.Options{Plan: scanplan.Plan{Only: &scanplan.Selection{Kinds: []string{"nodes"}}}},
		CasePath(t, "input/wrapper-named-namespaces.tar.gz"),
	)
	Equal(t, "nodes, where only they are read", len(narrowed.Nodes), len(ix.Nodes))
}

func TestOnlyAWholeListIsCollected(t *testing.T) {
	const secret = "- apiVersion: v1\n  kind: Secret\n  metadata:\n    name: s\n    namespace: x\n"
	ix := Index(t, textFiles(map[string]string{
		"namespaces/whole/core/secrets.yaml":       "apiVersion: v1\nitems:\n" + secret + "kind: SecretList\n",
		"namespaces/empty/core/secrets.yaml":       "apiVersion: v1\nitems: []\nkind: SecretList\n",
		"namespaces/null/core/secrets.yaml":        "apiVersion: v1\nitems: null\nkind: List\n",
		"namespaces/cut/core/secrets.yaml":         "apiVersion: v1\nitems:\n" + secret,
		"namespaces/paged/core/secrets.yaml":       "apiVersion: v1\nitems:\n" + secret + "kind: SecretList\nmetadata:\n  continue: abc\n",
		"namespaces/blank/core/secrets.yaml":       "",
		"namespaces/single/core/secrets/s.yaml":    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  namespace: single\n",
		"secrets.yaml":                             "apiVersion: v1\nitems:\n" + secret + "kind: List\n",
		"cluster-scoped-resources/core/nodes.yaml": "apiVersion: v1\nitems: []\nkind: NodeList\n",
	}))
	var collected []string
	for _, namespace := range []string{"whole", "empty", "null", "cut", "paged", "blank", "single", "x", ""} {
		if ix.Collected(ix.Kind("secrets"), namespace) {
			collected = append(collected, namespace)
		}
	}
	Equal(t, "namespaces", collected, []string{"whole", "empty", "null"})
	Equal(t, "nodes, and another kind", [2]bool{ix.Collected(ix.Kind("nodes"), ""), ix.Collected(ix.Kind("cm"), "whole")}, [2]bool{true, false})
}

func TestAListProvesNothingWhereALaterGatherFoundSomethingNew(t *testing.T) {
	const empty = "apiVersion: v1\nitems: []\nkind: List\n"
	pod := func(namespace, created string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  namespace: %s\n  creationTimestamp: %s\n", namespace, created)
	}
	ix := Index(t, textFiles(map[string]string{
		"early/timestamp":                                     "2023-01-02 00:00:00 +0000 UTC\n",
		"early/namespaces/grown/core/secrets.yaml":            empty,
		"early/namespaces/still/core/secrets.yaml":            empty,
		"early/namespaces/unseen/core/secrets.yaml":           empty,
		"early/cluster-scoped-resources/core/configmaps.yaml": empty,
		"late/timestamp":                                      "2023-01-03 00:00:00 +0000 UTC\n",
		"late/namespaces/grown/pods/p/p.yaml":                 pod("grown", "2023-01-02T12:00:00Z"),
		"late/namespaces/still/pods/p/p.yaml":                 pod("still", "2023-01-01T12:00:00Z"),
	}))
	for namespace, want := range map[string]bool{"grown": false, "still": true, "unseen": true} {
		Equal(t, "the List of "+namespace, ix.Collected(ix.Kind("secrets"), namespace), want)
		Equal(t, "the cluster's List, for "+namespace, ix.Collected(ix.Kind("configmaps"), namespace), want)
	}
}

func TestTailIsTheSameWhateverIsKept(t *testing.T) {
	const line = "2023-01-01T00:00:00Z line %06d of a log, 64 bytes long in all\n"
	for _, count := range []int{1, 39, 1023, 1024, 1025, 1030, 5000} { // a block holds about 1,024
		var log strings.Builder
		for i := range count {
			fmt.Fprintf(&log, line, i+1)
		}
		tarball := File(t, "a.tar.gz", Gzip(t, Tar(t, textFiles(map[string]string{logFolder + "current.log": log.String()}))))
		for _, keep := range [][]string{nil, {"other"}} {
			tail := Open(t, index.Options{Plan: scanplan.Plan{KeepLogs: keep}}, tarball).Logs[0].Tail()
			Equal(t, "lines", len(tail), min(count, 40))
			for i, got := range tail {
				number := count - len(tail) + i + 1
				Equal(t, "a line", fmt.Sprint(got.Number, " ", got.Raw, "\n"), fmt.Sprintf("%d "+line, number, number))
			}
		}
	}
}

func insightsArchive() demo.Files {
	return textFiles(map[string]string{
		"config/version.json": `{"metadata":{"name":"version"},"status":{"desired":{"version":"4.17.2"}}}`,
		"config/ingress.json": `{"metadata":{"name":"cluster"}}`,
		"config/clusteroperator/dns.json": `{"metadata":{"name":"dns","resourceVersion":"5"},"status":{"conditions":[` +
			`{"type":"Degraded","status":"True","message":"back then","lastTransitionTime":"2023-02-09T01:00:00Z"}]}}`,
		"config/node/gone.json":                       `{"metadata":{"name":"gone"}}`,
		"config/pod/shop/cart.json":                   `{"metadata":{"name":"cart","namespace":"shop"},"spec":{"nodeName":"gone"}}`,
		"config/pod/shop/logs/cart/app_previous.log":  "2023-02-09T01:05:00Z ERROR no database\n",
		"config/configmaps/shop/settings/config.json": `{"metadata":{"name":"a value, not an object"}}`,
		"config/workload_info.json":                   `{"pods":3}`,
		"aggregated/count.json":                       `null`,
		"config/alerts.json": `[{"labels":{"alertname":"CartDown","severity":"critical"},"status":{"state":"active"},` +
			`"startsAt":"2023-02-09T01:06:00Z","annotations":{"summary":"no cart"}}]`,
		"events/shop.json": `{"items":[` + strings.Repeat(
			`{"namespace":"shop","lastTimestamp":"2023-02-09T01:10:00Z","reason":"BackOff","message":"again","type":"Warning"},`, 2) +
			`{"namespace":"shop","lastTimestamp":"2023-02-09T01:10:00Z","reason":"Pulled","message":"later","type":"Normal"}]}`,
	})
}

func TestInsightsObjectsTakeTheirKindFromTheirPlace(t *testing.T) {
	ix := Index(t, insightsArchive())
	Equal(t, "problems", ix.Problems, nil)
	Equal(t, "the cluster", fmt.Sprint(ix.Archives[0].Layout, " ", ix.Cluster.Desired, " ", ix.Nodes[0].Name), "insights 4.17.2 gone")
	Equal(t, "a setting's group", ix.Object(index.Ref{Group: "config.openshift.io", Kind: "Ingress", Name: "cluster"}) != nil, true)
	Equal(t, "entries", told(t, ix, "", who), []string{
		"co/dns : back then", "pod/cart -n shop app: no database", "alert/CartDown : firing: no cart", "ns/shop : again", "ns/shop : later",
	})
	Equal(t, "a repeated event, and a previous log", fmt.Sprint(Filter(t, ix, "again")[0].Count, ix.Logs[0].Previous), "2 true")
}

func TestInsightsInAGatherIsHistoryOnly(t *testing.T) {
	packed := Gzip(t, Tar(t, insightsArchive()))
	gather := func() demo.Files { return demo.New(0, "4.14.8").Files() }
	plain := Index(t, gather())
	files := gather()
	files["insights-data/insights-2023-02-09-011000.tar.gz"] = packed
	for name, ix := range map[string]*index.Index{
		"within": Index(t, files),
		"beside": Open(t, index.Options{}, Folder(t, gather()), File(t, "insights.tar.gz", packed)),
	} {
		state := func(ix *index.Index) string {
			return fmt.Sprint(len(ix.Nodes), len(ix.Alerts), ix.Operator("dns").Degraded().Status, ix.Cluster.Desired, ix.Now)
		}
		Equal(t, "state "+name, state(ix), state(plain))
		Equal(t, "history "+name, told(t, ix, `"back then","no cart",again since:2023-02-09T01:00 until:2023-02-09T01:10 sev:warning`, message),
			[]string{"back then", "firing: no cart", "again"})
		// Beside the gather it is an input of its own, and the only one that looked into this namespace.
		Equal(t, "a pod that only Insights has, "+name, ix.Pod(index.RefTo("Pod", "shop", "cart")) != nil, name == "beside")
		checkInvariants(t, ix)
	}
}

func TestGatherExtra(t *testing.T) {
	files := textFiles(map[string]string{
		"artifacts/pods.json": `{"apiVersion":"v1","kind":"List","items":[` +
			`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"cart","namespace":"shop"},"spec":{"nodeName":"n1"}}]}`,
		"artifacts/pods/shop_cart_app_previous.log": "2023-02-09T01:05:00Z ERROR no database\n",
		"artifacts/pods/shop_gone_app.log":          "2023-02-09T01:06:00Z ERROR deleted since\n",
		"artifacts/oc_cmds/events":                  "2023-02-09T01:07:00Z ERROR a table\n",
		"artifacts/nodes/n1/heap":                   "2023-02-09T01:07:00Z ERROR a profile\n",
	})
	files["artifacts/nodes/n1/journal.gz"] = Gzip(t, []byte("Feb 09 01:08:00.1 n1 kubenswrapper[9]: E0209 01:08:00.100000 9 a.go:1] no network\n"))
	ix := Index(t, files)
	Equal(t, "problems", ix.Problems, nil)
	Equal(t, "entries", told(t, ix, "source:log", who),
		[]string{"pod/cart -n shop app: no database", "pod/gone -n shop app: deleted since", "node/n1 kubelet: no network"})
	Equal(t, "layout", ix.Archives[0].Layout, index.GatherExtraLayout)
	Equal(t, "pods and Secrets", [2]bool{ix.Collected(ix.Kind("pods"), "any"), ix.Collected(ix.Kind("secrets"), "any")}, [2]bool{true, false})
}

func TestLogBundle(t *testing.T) {
	const header = "-- Logs begin at Thu 2023-02-09 01:00:00 UTC, end at Thu 2023-02-09 01:30:00 UTC. --\n"
	const bootkube = "Feb 09 01:05:00 localhost bootkube.sh[7]: Error: no etcd\n"
	const kubelet = "Feb 09 01:05:00 localhost hyperkube[9]: E0209 01:05:00.000000 9 a.go:1] no API\n"
	files := textFiles(map[string]string{
		"b/bootstrap/journals/bootkube.log":              header + bootkube,
		"b/bootstrap/journals/kubelet.log":               header + kubelet,
		"b/control-plane/192.0.2.5/journals/kubelet.log": header + kubelet,
		"b/bootstrap/containers/etcd-0a1b2c.log":         "2023-02-09T01:06:00Z ERROR no peers\n",
		"b/bootstrap/containers/etcd-0a1b2c.inspect":     `{"status":{"metadata":{"name":"etcd"}}}`,
		"b/rendered-assets/openshift/manifests/cv.yaml":  "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nmetadata:\n  name: version\n",
		"b/resources/nodes.json":                         `{"apiVersion":"v1","items":[],"kind":"List"}`,
	})
	files["b/bootstrap/journals/journal.log.gz"] = Gzip(t, []byte(header+bootkube+kubelet+"Feb 09 01:07:00 localhost chronyd[3]: Error: no source\n"))
	ix := Open(t, index.Options{Plan: scanplan.Plan{KeepLogs: []string{}}}, File(t, "b.tar.gz", Gzip(t, Tar(t, files))))
	Equal(t, "problems", ix.Problems, nil)
	Equal(t, "the bootstrap host", told(t, ix, "node:bootstrap -unit:kubelet", who),
		[]string{"node/bootstrap bootkube: Error: no etcd", "node/bootstrap chronyd: Error: no source"})
	Equal(t, "two hosts of one name", len(Filter(t, ix, "unit:kubelet")), 2)
	Equal(t, "a container", told(t, ix, "peers", who), []string{"log/etcd -n bootstrap etcd: no peers"})
	Equal(t, "neither manifests nor an empty answer are state", ix.Cluster.Object == nil && !ix.Collected(ix.Kind("nodes"), ""), true)
	for _, err := range ix.Search(t.Context(), index.Search{Logs: ix.Logs}) {
		Must(t, err)
	}
}

func TestALogBelongsToThePodThatItsPathNames(t *testing.T) {
	const failure = "2023-02-09T01:05:00Z ERROR failed\n"
	const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: cart\n  namespace: shop\n"
	for name, text := range map[string]string{
		"var/log/pods/shop_cart_0f0e/app/3.log":                                      failure,
		"namespaces/shop/core/pods/logs/cart-app.log":                                failure,
		"conditional/namespaces/shop/pods/cart/containers/app/logs/last-9-lines.log": failure,
		"saved/cart/app.log": failure,
		"shop/cart/logs.txt": "==== START logs for container app of pod shop/cart ====\n" + failure,
		"output.txt":         "[pod/cart/app] " + failure,
	} {
		ix := Index(t, textFiles(map[string]string{"pod.yaml": pod, name: text}))
		Equal(t, name, told(t, ix, "source:log", who), []string{"pod/cart -n shop app: failed"})
		Equal(t, name+" as a log", ix.Logs[0].Name(), "cart/app")
	}
}

func fromStdin(t *testing.T, text string) *index.Index {
	t.Helper()
	return Open(t, index.Options{Read: archive.Options{Stdin: strings.NewReader(text)}}, "-")
}
