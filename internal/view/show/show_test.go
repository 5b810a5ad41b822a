package show_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/show"
)

func summarize(t *testing.T, ix *index.Index, topic string) *show.Summary {
	t.Helper()
	topics := show.Topics()
	s, err := topics[slices.IndexFunc(topics, func(x *show.Topic) bool { return x.Name == topic })].Summarize(t.Context(), ix, show.Options{})
	Must(t, err)
	return s
}

func headline(t *testing.T, ix *index.Index, topic string) string {
	return strings.Join(summarize(t, ix, topic).Headline, " ")
}

func cellsOf[T any](t *testing.T, ix *index.Index, topic, name string, get func(show.Cell) T) (rows []map[string]T) {
	t.Helper()
	for _, table := range summarize(t, ix, topic).Tables {
		if table.Name != name {
			continue
		}
		for _, r := range table.Rows {
			row := map[string]T{}
			for i, c := range table.Columns {
				row[c.Name] = get(r.Cells[i])
			}
			rows = append(rows, row)
		}
		return rows
	}
	t.Fatalf("%s has no table %s", topic, name)
	return nil
}

func rowsOf(t *testing.T, ix *index.Index, topic, table string) []map[string]string {
	t.Helper()
	return cellsOf(t, ix, topic, table, func(c show.Cell) string { return c.Text })
}

func valuesOf(t *testing.T, ix *index.Index, topic, table string) []map[string]any {
	t.Helper()
	return cellsOf(t, ix, topic, table, func(c show.Cell) any { return c.Value })
}

func find[T comparable](t *testing.T, rows []map[string]T, column string, value T) map[string]T {
	t.Helper()
	for _, row := range rows {
		if row[column] == value {
			return row
		}
	}
	t.Fatalf("no row has %s %v", column, value)
	return nil
}

// lines gives some columns of each row, joined by "|".
func lines(rows []map[string]string, columns ...string) (lines []string) {
	for _, row := range rows {
		var cells []string
		for _, c := range columns {
			cells = append(cells, row[c])
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

func contains(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q lacks %q", text, fragment)
		}
	}
}

var gathered = time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)

// cluster indexes files, and YAML documents.
func cluster(t *testing.T, files demo.Files, documents ...string) *index.Index {
	all := demo.Files{
		"objects.yaml": []byte("---\n" + strings.Join(documents, "\n---\n") + "\n"),
		"timestamp":    []byte(gathered.String() + "\n"),
	}
	for name, content := range files {
		all[name] = content
	}
	return Index(t, all)
}

// object writes a document. name is NAME or NAMESPACE/NAME, and may be followed by more of the metadata.
func object(apiVersion, kind, name, body string) string {
	if namespace, rest, ok := strings.Cut(name, "/"); ok && !strings.Contains(namespace, ",") {
		name = rest + ", namespace: " + namespace
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", apiVersion, kind, name, body)
}

func TestWhatWasNotCollectedIsSaid(t *testing.T) {
	ix := cluster(t, nil, object("v1", "ServiceAccount", "a/b", ""))
	for _, topic := range show.Topics() {
		s := summarize(t, ix, topic.Name)
		if want := map[*show.Topic]string{show.Overview: "The version is not known", show.Readiness: "Risky"}[topic]; want != "" {
			contains(t, s.Headline[0], want)
			continue
		}
		Equal(t, topic.Name+" claims nothing", s.Headline, nil)
		for _, table := range s.Tables {
			contains(t, topic.Name+" "+table.Name+": "+table.Missing, "collected")
		}
	}
}

func TestEveryRowOfEveryFaultLeadsToItsFile(t *testing.T) {
	Long(t)
	for _, scenario := range demo.Scenarios() {
		ix := Index(t, scenario.Build(1).Files())
		for _, topic := range show.Topics() {
			for _, table := range summarize(t, ix, topic.Name).Tables {
				for _, row := range table.Rows {
					last := row.Cells[len(row.Cells)-1].Text
					if row.Cells[0].Text == "Lacks" || last == "not collected" || table.Name == "unchecked" || row.Cells[1].Text == "no-state" {
						continue // what is absent has no place
					}
					if f := ix.File(row.Origin); f == nil || row.Origin.Line < 1 || row.Origin.Line > f.Lines {
						t.Fatalf("%s, %s %s: the origin %v of %v", scenario.Name, topic.Name, table.Name, row.Origin, row.Cells)
					}
				}
			}
		}
	}
}

func TestCellsSortByValue(t *testing.T) {
	cells := []show.Cell{{Text: "1GiB", Value: 1e9}, {Text: "-"}, {Text: "9MiB", Value: 9e6}}
	slices.SortFunc(cells, show.Compare)
	Equal(t, "order", cells[0].Text+" "+cells[1].Text+" "+cells[2].Text, "- 9MiB 1GiB")
}

func TestEtcd(t *testing.T) {
	const log = "namespaces/openshift-etcd/pods/etcd-%s/etcd/etcd/logs/current.log"
	ix := cluster(t, demo.Files{
		"etcd_info/member_list.json": []byte(`{"members": [{"ID": 18446744073709551615, "name": "a", "clientURLs": ["https://a"]},
			{"ID": 11, "name": "b", "clientURLs": ["https://b"]}, {"ID": 12, "name": "c", "clientURLs": ["https://c"]},
			{"ID": 13, "name": "d", "isLearner": true, "clientURLs": ["https://d"]}]}`),
		"etcd_info/endpoint_health.json": []byte(`[{"endpoint": "https://a", "health": true}, {"endpoint": "https://d", "health": true},
			{"endpoint": "https://b", "health": false, "error": "refused"}, {"endpoint": "https://c", "health": false, "error": "late"}]`),
		"etcd_info/endpoint_status.json": []byte(`[{"Endpoint": "https://a",
			"Status": {"header": {"member_id": 18446744073709551615}, "dbSize": 8589934592, "dbSizeInUse": 1073741824}}]`),
		"etcd_info/alarm_list.json": []byte(`{"alarms": [{"memberID": 18446744073709551615, "alarm": 1}]}`),
		fmt.Sprintf(log, "a"): []byte(`2024-01-01T23:00:00Z {"level":"warn","msg":"slow fdatasync","took":"1.5s"}
2024-01-01T23:00:01Z {"level":"warn","msg":"slow fdatasync","took":"2.25s"}
2024-01-01T23:00:02Z {"level":"warn","msg":"leader failed to send out heartbeat on time; took too long"}
2024-01-01T23:00:03Z {"level":"warn","msg":"waiting for ReadIndex response took too long, retrying"}
2024-01-01T23:40:00Z {"level":"info","msg":"raft.node: ffffffffffffffff changed leader from c to b at term 5"}
`),
		fmt.Sprintf(log, "b"): []byte(`2024-01-01T23:39:59Z 2024-01-01 23:39:59.0 I | raft: b became leader at term 5
2024-01-01T23:50:00Z 2024-01-01 23:50:00.0 W | etcdserver: read-only range request "key" took too long (300ms) to execute
`),
	})
	contains(t, headline(t, ix, "etcd"), "1 of 3 members healthy", "b and c failed", "quorum is lost", "100% of the default quota", "NOSPACE")
	Equal(t, "members", lines(rowsOf(t, ix, "etcd", "members"), "id", "role", "health", "inUse", "error"), []string{
		"ffffffffffffffff||healthy|1GiB|", "b||unhealthy|-|refused", "c||unhealthy|-|late", "d|learner|healthy|-|",
	})
	Equal(t, "elections", lines(rowsOf(t, ix, "etcd", "elections"), "time", "term", "leader"), []string{"2024-01-01 23:39:59Z|5|b"})
	Equal(t, "slow", lines(rowsOf(t, ix, "etcd", "slow"), "member", "slowApplies", "slowestApply", "slowSyncs", "slowestSync", "lateHeartbeats"),
		[]string{"a|0|-|2|2.25s|1", "b|1|300ms|0|-|0"})

	contains(t, headline(t, Open(t, index.Options{}, CasePath(t, "modern/etcd-quota.tar.gz")), "etcd"), "9GiB, 28% of its quota of 32GiB")
	contains(t, headline(t, Open(t, index.Options{}, CasePath(t, "modern/etcd-five-members.tar.gz")), "etcd"), "3 of 5", "quorum holds")
}

// certificate makes one that lives for 100 hours, and has some of them left.
func certificate(t *testing.T, name string, hoursLeft time.Duration) string {
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	end := gathered.Add(hoursLeft * time.Hour)
	c := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: end.Add(-100 * time.Hour), NotAfter: end, IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, c, c, public, private)
	Must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestCerts(t *testing.T) {
	secret := func(name, text string) string {
		return object("v1", "Secret", name, "data: {tls.crt: "+base64.StdEncoding.EncodeToString([]byte(text))+"}")
	}
	bundle := func(name, text string) string {
		return object("v1", "ConfigMap", name, fmt.Sprintf("data: {ca-bundle.crt: %q}", text))
	}
	signer := certificate(t, "signer@2", 60)
	ix := cluster(t, nil,
		secret("shop/custom", certificate(t, "shop", -2)),
		secret("a/signer, annotations: {openshift.io/owning-component: etcd}", signer),
		secret("openshift-etcd/serving-3", certificate(t, "old", -50)),
		bundle("a/trust", certificate(t, "signer@1", 1)+signer),
		bundle("a/proxy-ca", certificate(t, "proxy", 5)),
		object("v1", "Secret", `a/cleaned, annotations: {auth.openshift.io/certificate-not-after: "2024-03-01T00:00:00Z"}`, ""),
	)
	Equal(t, "in use", lines(rowsOf(t, ix, "certs", "certificates"), "subject", "left", "lifeUsed", "heldIn", "copies", "rotatedBy"), []string{
		"shop|-2h|102%|secret/custom -n shop|0|", "proxy|5h|95%|cm/proxy-ca -n a|0|",
		"signer@2|2d12h|40%|secret/signer -n a|1|etcd", "|59d|-|secret/cleaned -n a|0|",
	})
	Equal(t, "superseded", lines(rowsOf(t, ix, "certs", "superseded"), "subject"), []string{"old", "signer@1"})
	contains(t, headline(t, ix, "certs"), "expired: secret/custom -n shop.", "next to expire is in cm/proxy-ca -n a")
}

func TestAnOvercommittedNodeIsNamed(t *testing.T) {
	node := func(name string) string {
		return object("v1", "Node", name, `status: {allocatable: {cpu: "2", memory: 4Gi}, conditions: [{type: Ready, status: "True"}]}`)
	}
	pod := func(name, node, phase, resources string) string {
		return object("v1", "Pod", "a/"+name,
			fmt.Sprintf("spec: {nodeName: %s, containers: [{resources: %s}]}\nstatus: {phase: %s}", node, resources, phase))
	}
	ix := cluster(t, nil, node("full"), node("roomy"),
		pod("greedy", "full", "Running", "{requests: {memory: 1Gi}, limits: {memory: 6Gi}}"),
		pod("exact", "roomy", "Pending", "{requests: {cpu: 1500m}, limits: {cpu: 2}}"),
		pod("over", "roomy", "Succeeded", "{limits: {cpu: 9}}"))
	contains(t, headline(t, ix, "nodes"), "over 100%: full.", "roomy, with 75% of its CPU")
	Equal(t, "nodes", lines(rowsOf(t, ix, "nodes", "nodes"), "pods", "cpuLimits", "memoryRequests", "memoryLimits", "reboots"),
		[]string{"1|0%|25%|150%|-", "1|100%|0%|0%|-"})
}

func TestRolloutSaysWhatHoldsANode(t *testing.T) {
	for scenario, want := range map[string][]string{
		"drain-blocked": {"Draining|", "cannot be evicted", "disruption budget", "Pending|it waits for worker-"},
		"pool-paused":   {"Paused|its pool is paused"},
		"pool-starved":  {"|it is cordoned", "Pending|it waits for worker-"},
		"reboot-lost":   {"Rebooting|it has not come back"},
		"config-drift":  {"unexpected on-disk state"},
	} {
		rows := rowsOf(t, Index(t, Scenario(t, scenario, 0).Files()), "rollout", "nodes")
		contains(t, scenario+": "+strings.Join(lines(rows, "phase", "heldBy"), "\n"), want...)
	}
	stuck := find(t, rowsOf(t, Open(t, index.Options{}, CasePath(t, "modern/mcn-ignored.tar.gz")), "rollout", "nodes"), "name", "worker-0")
	contains(t, stuck["since"], "2026-03-10 07:0")
}

func TestUpdatesListOperatorsAsTheyFinished(t *testing.T) {
	ix := Index(t, Scenario(t, "C", 0).Files())
	contains(t, headline(t, ix, "updates"), "4.13.0 has run for 2h40m, and is failing", "14 of 15", "machine-config")
	order := lines(rowsOf(t, ix, "updates", "operators"), "operator", "state")
	Equal(t, "the last", order[len(order)-1], "machine-config|Failing")
	Equal(t, "etcd comes before dns", slices.Index(order, "etcd|Done") < slices.Index(order, "dns|Done"), true)
	Equal(t, "history", lines(rowsOf(t, ix, "updates", "history"), "kind", "state"), []string{"update|Failing", "update|Completed", "install|Completed"})
}

func TestOLM(t *testing.T) {
	const group = "operators.coreos.com/v1alpha1"
	ix := cluster(t, nil,
		object(group, "Subscription", "a/manual", `spec: {name: db, installPlanApproval: Manual}
status: {installedCSV: db.v1, currentCSV: db.v2, conditions: [{type: InstallPlanPending, status: "True", reason: RequiresApproval}]}`),
		object(group, "ClusterServiceVersion", "a/db.v1", `status: {phase: Succeeded}`),
		object(group, "ClusterServiceVersion", "a/left.v1", `status: {phase: Succeeded}`),
		object(group, "Subscription", "a/lost", `status: {conditions: [{type: ResolutionFailed, status: "True", message: no such package}]}`),
		object(group, "ClusterServiceVersion", "b/mesh.v3, labels: {olm.copiedFrom: z}", `status: {phase: Failed, message: a copy}`),
		object(group, "ClusterServiceVersion", "c/mesh.v3, labels: {olm.copiedFrom: z}", `status: {phase: Failed, message: a copy}`),
	)
	Equal(t, "operators", lines(rowsOf(t, ix, "olm", "operators"), "namespace", "name", "phase", "copies", "problem"), []string{
		"a|db|Succeeded|0|db.v2 waits for approval", "a|left|Succeeded|0|no Subscription names it",
		"a|lost|Not installed|0|ResolutionFailed: no such package", "z|mesh|Failed|2|",
	})
	contains(t, headline(t, ix, "olm"), "Failing: lost and mesh.")
}

func TestRoutes(t *testing.T) {
	route := func(name, spec, admitted string) string {
		return object("route.openshift.io/v1", "Route", "a/"+name, fmt.Sprintf(
			"spec: %s\nstatus: {ingress: [{routerName: default, conditions: [{type: Admitted, status: %q, reason: Taken}]}]}", spec, admitted))
	}
	ix := cluster(t, demo.Files{"ingress_controllers/default/router-1/haproxy.config": []byte(`backend be_sni
  server fe_sni 127.0.0.1:1
backend be_http:a:good
  server pod:1 10.0.0.1:80
  server _dynamic-pod-1 172.4.0.4:8765 weight 0 disabled
backend be_http:a:down
backend be_tcp:user:shop
`)},
		route("good", "{to: {name: web}, port: {targetPort: http}}", "True"),
		route("port", "{to: {name: web}, port: {targetPort: 81}}", "True"),
		route("down", "{to: {name: db}}", "True"),
		route("twin", "{to: {name: web}}", "False"),
		route("unseen", "{to: {name: elsewhere}}", "True"),
		object("v1", "Endpoints", "a/web", `subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{name: http, port: 80}]}]`),
		object("discovery.k8s.io/v1", "EndpointSlice", "a/db-1, labels: {kubernetes.io/service-name: db}",
			`endpoints: [{addresses: [10.0.0.2], conditions: {ready: false}}]`),
	)
	Equal(t, "routes", lines(rowsOf(t, ix, "routes", "routes"), "name", "ready", "notReady", "servers", "problem"), []string{
		"down|0|1|0|no endpoint is ready", "good|1|0|1|", "port|0|0|-|no endpoint has the port 81", "twin|1|0|-|not admitted: Taken",
		"unseen|-|-|-|HAProxy has no backend for it", "shop|-|-|0|its backend has no server",
	})
}

func TestOutages(t *testing.T) {
	check := func(name, status string) string {
		return object("controlplane.operator.openshift.io/v1alpha1", "PodNetworkConnectivityCheck",
			"d/network-check-source-n1-to-"+name, "status: "+status)
	}
	ix := cluster(t, nil,
		check("api", `{conditions: [{type: Reachable, status: "True"}],
  outages: [{start: "2024-01-01T23:00:00Z", end: "2024-01-01T23:02:00Z", startLogs: [{message: refused}]}]}`),
		check("n2", `{conditions: [{type: Reachable, status: "False", lastTransitionTime: "2024-01-01T21:00:00Z", message: timeout}]}`),
		check("n3", `{conditions: [{type: Reachable, status: "True"}]}`),
		object("v1", "Node", `n1, annotations: {k8s.ovn.org/node-subnets: '{"default":"10.128.0.0/23"}'}`, ""),
	)
	Equal(t, "outages", lines(rowsOf(t, ix, "network", "outages"), "from", "to", "lasted", "ongoing", "message"),
		[]string{"n1|n2|3h|yes|timeout", "n1|api|2m|no|refused"})
	Equal(t, "subnets", lines(rowsOf(t, ix, "network", "subnets"), "subnets"), []string{"10.128.0.0/23"})
	contains(t, headline(t, ix, "network"), "1 of 3 connectivity checks failing")
}

func TestTheLastMachineConfigWins(t *testing.T) {
	const group = "machineconfiguration.openshift.io/v1"
	config := func(name, path, content string) string {
		return object(group, "MachineConfig", name,
			fmt.Sprintf(`spec: {config: {storage: {files: [{path: %s, contents: {source: "data:,%s"}}]}}}`, path, content))
	}
	ix := cluster(t, nil,
		object(group, "MachineConfigPool", "worker", `spec: {configuration: {name: r, source: [{name: 99-b}, {name: 00-a}, {name: 50-gone}]}}`),
		config("00-a", "/etc/chrony.conf", "a"), config("99-b", "/etc/chrony.conf", "bbb"), config("99-unselected", "/etc/chrony.conf", ""),
		config("r", "/etc/other", "x"),
	)
	Equal(t, "files", lines(rowsOf(t, ix, "files", "files"), "path", "size", "writtenBy", "overrides"),
		[]string{"/etc/chrony.conf|3B|99-b|00-a", "/etc/other|1B|r|"})
	contains(t, summarize(t, ix, "files").Tables[0].Missing, "50-gone")
}

func TestAPIClientsAreSummedOverHoursNodesAndResources(t *testing.T) {
	count := func(name, more string) string {
		const hour = `{byNode: [{byUser: [{username: bot, requestCount: 20}, {username: ann, requestCount: 5}]}]}`
		return object("apiserver.openshift.io/v1", "APIRequestCount", name,
			fmt.Sprintf("status: {requestCount: 50, currentHour: %s, last24h: [%[1]s, %[1]s]%s}", hour, more))
	}
	ix := cluster(t, nil, count("pods.v1", ""), count("cronjobs.v1beta1.batch", `, removedInRelease: "1.25"`))
	Equal(t, "clients", lines(rowsOf(t, ix, "api", "clients"), "user", "requests", "share"), []string{"bot|80|80%", "ann|20|20%"})
	Equal(t, "removed", lines(rowsOf(t, ix, "api", "removed"), "api", "removedIn", "users"), []string{"cronjobs.v1beta1.batch|1.25|bot,ann"})
}

func TestAlertsNameWhatTheyConcern(t *testing.T) {
	rows := rowsOf(t, Open(t, index.Options{}, SamplePath(t, "alerts-4.16")), "alerts", "alerts")
	Equal(t, "the worst is first", rows[0]["state"]+" "+rows[0]["level"], "firing critical")
	contains(t, strings.Join(lines(rows, "name", "concerns"), "\n"),
		"ClusterOperatorDown|co/monitoring", "|pod/prometheus-k8s-0 -n openshift-monitoring")
}
