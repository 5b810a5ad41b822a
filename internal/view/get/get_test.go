package get_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/util/jsonpath"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/kube"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/get"
)

// objects indexes YAML documents, as of 2024-01-02.
func objects(t *testing.T, documents ...string) *index.Index {
	return Index(t, demo.Files{
		"objects.yaml": []byte("---\n" + strings.Join(documents, "\n---\n") + "\n"),
		"timestamp":    []byte("2024-01-02 00:00:00 +0000 UTC\n"),
	})
}

func all(t *testing.T, ix *index.Index, kind string) []kube.Item {
	t.Helper()
	items, err := kube.Select(ix, ix.Kind(kind), kube.Filter{})
	Must(t, err)
	return items
}

func names(items []kube.Item) string {
	var list []string
	for _, it := range items {
		list = append(list, it.Name)
	}
	return strings.Join(list, " ")
}

var threePods = []string{
	`apiVersion: v1
kind: Pod
metadata: {name: web-10, namespace: a, labels: {app: web, tier: "3", app.example/x: dotted}}
spec: {nodeName: n1, priority: 10, hostNetwork: true, containers: [{name: c, resources: {limits: {memory: 1Gi}}}, {name: d}]}
status: {phase: Running}`,
	`apiVersion: v1
kind: Pod
metadata: {name: web-9, namespace: a, labels: {app: web, tier: "12"}}
spec: {priority: 9, containers: [{name: c, resources: {limits: {memory: 900Mi}}}]}
status: {phase: Pending}`,
	`apiVersion: v1
kind: Pod
metadata: {name: db, namespace: b}
spec: {nodeName: n2, priority: -1, containers: [{name: c}]}
status: {phase: Running}`,
}

func TestSelectors(t *testing.T) {
	ix := objects(t, threePods...)
	for _, c := range []struct{ labels, fields, want string }{
		{labels: "app=web", want: "web-10 web-9"},
		{labels: "app!=web", want: "db"},
		{labels: "app in (db, web),!app.example/x", want: "web-9"},
		{labels: "tier>5", want: "web-9"},
		{fields: "status.phase!=Running", want: "web-9"},
		{fields: "spec.nodeName=", want: "web-9"},
		{fields: "spec.hostNetwork=false,metadata.namespace==b", want: "db"},
		{labels: "app", fields: "spec.priority=10", want: "web-10"},
	} {
		filter, err := kube.ParseFilter(c.labels, c.fields)
		Must(t, err)
		items, err := kube.Select(ix, ix.Kind("pods"), filter)
		Must(t, err)
		Equal(t, c.labels+" "+c.fields, names(items), c.want)
	}
	_, err := kube.ParseFilter("app in web", "")
	Equal(t, "a bad selector is refused", err != nil, true)
	filter, _ := kube.ParseFilter("", "status.phaze!=Running")
	_, err = kube.Select(ix, ix.Kind("pods"), filter)
	Equal(t, "a slip in a field does not select everything", err != nil, true)
}

func TestSorting(t *testing.T) {
	ix := objects(t, threePods...)
	for path, want := range map[string]string{
		".metadata.name": "db web-9 web-10",
		"spec.priority":  "db web-9 web-10",
		"{.spec.containers[0].resources.limits.memory}": "db web-9 web-10",
		".spec.nodeName":           "web-9 web-10 db",
		".spec.containers[1].name": "web-9 db web-10",
	} {
		items := all(t, ix, "pods")
		by, err := get.ParsePath(path)
		Must(t, err)
		Must(t, get.Sort(items, by))
		Equal(t, path, names(items), want)
	}
	by, _ := get.ParsePath(".spec.nothing")
	Equal(t, "a path that no object has", get.Sort(all(t, ix, "pods"), by) != nil, true)

	for _, column := range []string{"59s 2m30s 119m 3h 2d4h 1y", "500Mi 1Gi 20Gi", "2 10", "0/1 2/2 10/10"} {
		cells := strings.Fields(column)
		shuffled := slices.Clone(cells)
		slices.Reverse(shuffled)
		slices.SortFunc(shuffled, get.CompareCells)
		Equal(t, "cells", shuffled, cells)
	}
}

func apply(t *testing.T, text string, items []kube.Item) string {
	t.Helper()
	template, err := get.ParseTemplate(text)
	Must(t, err)
	got, err := template.Apply(kube.Data(items, false, true))
	Must(t, err)
	return got
}

func TestTemplatesGiveWhatKubectlGives(t *testing.T) {
	path := CasePath(t, "input/jsonpath/nodes.json")
	items := all(t, Open(t, index.Options{}, path), "nodes")
	templates, err := os.ReadFile(CasePath(t, "input/jsonpath/templates.txt"))
	Must(t, err)
	source, err := os.ReadFile(path)
	Must(t, err)
	for text := range strings.SplitSeq(strings.TrimSpace(string(templates)), "\n") {
		var data any
		Must(t, k8sjson.Unmarshal(source, &data))
		reference := jsonpath.New("").AllowMissingKeys(true)
		Must(t, reference.Parse(text))
		var out strings.Builder
		Must(t, reference.Execute(&out, data))
		got, want := apply(t, text, items), out.String()
		if strings.Contains(text, "..") || strings.Contains(text, ".*") { // these follow the order of a Go map
			got = strings.Join(slices.Sorted(strings.FieldsSeq(got)), " ")
			want = strings.Join(slices.Sorted(strings.FieldsSeq(want)), " ")
		}
		Equal(t, text, got, want)
	}
}

func TestTemplatesThatKubectlCannotReadStillWork(t *testing.T) {
	items := all(t, objects(t, threePods...), "pods")
	for text, want := range map[string]string{
		`.items[*].metadata.name`:                                                         "web-10 web-9 db",
		`{.items[*].metadata.labels['app.example/x']}`:                                    "dotted",
		`{.items[*].metadata["name"]}`:                                                    "web-10 web-9 db",
		`{range .items}{.metadata.name},{end}`:                                            "web-10,web-9,db,",
		`{.items[*].spec.containers[1].name}`:                                             "d",
		`{.items[7].metadata.name}`:                                                       "",
		`{.items[?(@.status.phase=="Running" && @.spec.priority>0)].metadata.name}`:       "web-10",
		`{.items[?(@.spec.nodeName=="n2" || @.spec.nodeName=="n1")].metadata.name}`:       "web-10 db",
		`{.items[?(!@.spec.nodeName)].metadata.name}`:                                     "web-9",
		`{.items[?(length(@.spec.containers)>1)].metadata.name}`:                          "web-10",
		`{.items[?match(@.metadata.name,"web.*")].spec.priority}`:                         "10 9",
		`{.items[?(match(@.metadata.name,"web.*"))].spec.priority}`:                       "10 9",
		`{.items[?(@.spec.priority>9.5)].metadata.name}`:                                  "web-10",
		`{.items[::-1].metadata.name}`:                                                    "db web-9 web-10",
		`{range .items[*]}{.metadata.name}={.metadata.labels['app.example/x']};{end}`:     "web-10=dotted;web-9=;db=;",
		`{range .items[?(@.spec.priority==0)]}{.metadata.name}{end}{.items[0].kind}`:      "Pod",
		`{range .items[*]}{range .spec.volumes[*]}{.name}{end}{.spec.priority}{","}{end}`: "10,9,-1,",
	} {
		Equal(t, text, apply(t, text, items), want)
	}
	for _, text := range []string{"{.items[", "{.items[?(@.a=="} {
		_, err := get.ParseTemplate(text)
		Equal(t, text+" is refused", err != nil, true)
	}
}

func TestYAMLReadsBackTheSame(t *testing.T) {
	awkward := File(t, "a.json", []byte(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "n": [1, 2.5],
		"data": {"a": " lead\nx", "b": "\n\ty\n", "c": "1", "d": "true", "e": "a\n\tb \n", "f": "", "g": "null"}}`))
	for _, path := range []string{awkward, CasePath(t, "input/leading-tab.json")} {
		var want, got struct {
			Data map[string]string
			N    []float64
		}
		source, err := os.ReadFile(path)
		Must(t, err)
		Must(t, json.Unmarshal(source, &want))
		var out strings.Builder
		Must(t, kube.WriteYAML(&out, all(t, Open(t, index.Options{}, path), "cm"), true, true))
		Must(t, yaml.Unmarshal([]byte(out.String()), &got))
		Equal(t, path, got, want)
	}
}

// firstRow gives a table's first row as "HEADING=cell | …".
func firstRow(t *testing.T, ix *index.Index, kind *index.Kind, name string, opts get.TableOptions) string {
	t.Helper()
	items, err := kube.Select(ix, kind, kube.Filter{Name: name})
	Must(t, err)
	header, rows, err := get.Rows(ix, kind, items, opts)
	Must(t, err)
	var cells []string
	for i, heading := range header {
		if heading != "NAME" && heading != "AGE" {
			cells = append(cells, heading+"="+rows[0][i])
		}
	}
	return strings.Join(cells, " | ")
}

func TestColumnsAreThoseOfOc(t *testing.T) {
	for _, c := range []struct{ apiVersion, kind, body, want string }{
		{
			apiVersion: "v1", kind: "Service",
			body: `spec: {type: LoadBalancer, clusterIP: 10.0.0.1, ports: [{port: 80, nodePort: 30080}, {port: 53, protocol: UDP}]}`,
			want: "TYPE=LoadBalancer | CLUSTER-IP=10.0.0.1 | EXTERNAL-IP=<pending> | PORT(S)=80:30080/TCP,53/UDP",
		},
		{
			apiVersion: "v1", kind: "Endpoints",
			body: `subsets: [{addresses: [{ip: a}, {ip: b}], notReadyAddresses: [{ip: c}], ports: [{port: 1}, {port: 2}]}]`,
			want: "ENDPOINTS=a:1,b:1,a:2 + 1 more...",
		},
		{
			apiVersion: "batch/v1", kind: "Job",
			body: `spec: {parallelism: 3}
status: {succeeded: 1, startTime: "2024-01-01T00:00:00Z", completionTime: "2024-01-01T00:02:05Z", conditions: [{type: Complete, status: "True"}]}`,
			want: "STATUS=Complete | COMPLETIONS=1/1 of 3 | DURATION=2m5s",
		},
		{
			apiVersion: "batch/v1", kind: "CronJob", body: `spec: {schedule: "0 * * * *"}`,
			want: "SCHEDULE=0 * * * * | TIMEZONE=<none> | SUSPEND=False | ACTIVE=0 | LAST SCHEDULE=<none>",
		},
		{
			apiVersion: "v1", kind: "PersistentVolume",
			body: `spec: {capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce, ReadWriteOncePod], persistentVolumeReclaimPolicy: Retain,
  claimRef: {namespace: a, name: b}, storageClassName: fast}
status: {phase: Released}`,
			want: "CAPACITY=5Gi | ACCESS MODES=RWO,RWOP | RECLAIM POLICY=Retain | STATUS=Released | CLAIM=a/b | " +
				"STORAGECLASS=fast | VOLUMEATTRIBUTESCLASS=<unset> | REASON=",
		},
		{
			apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler",
			body: `spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 4,
  metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 80}}}]}
status: {currentReplicas: 2, currentMetrics: [{type: Resource, resource: {current: {averageUtilization: 12, averageValue: 5m}}}]}`,
			want: "REFERENCE=Deployment/web | TARGETS=cpu: 12%/80% | MINPODS=<unset> | MAXPODS=4 | REPLICAS=2",
		},
		{
			apiVersion: "route.openshift.io/v1", kind: "Route",
			body: `spec: {host: h, to: {name: a, weight: 3}, alternateBackends: [{name: b, weight: 1}],
  tls: {termination: edge, insecureEdgeTerminationPolicy: Redirect}}
status: {ingress: [{conditions: [{type: Admitted, status: "False", reason: HostAlreadyClaimed}]}]}`,
			want: "HOST/PORT=HostAlreadyClaimed | PATH= | SERVICES=a(75%),b(25%) | PORT=<all> | TERMINATION=edge/Redirect | WILDCARD=None",
		},
		{
			apiVersion: "networking.k8s.io/v1", kind: "Ingress", body: `spec: {rules: [{host: a}], tls: [{secretName: s}]}`,
			want: "CLASS=<none> | HOSTS=a | ADDRESS= | PORTS=80, 443",
		},
		{
			apiVersion: "v1", kind: "ResourceQuota",
			body: `status: {hard: {pods: "4", limits.cpu: "2"}, used: {pods: "4"}}`,
			want: "REQUEST=pods: 4/4 | LIMIT=limits.cpu: 0/2",
		},
		{
			apiVersion: "apiregistration.k8s.io/v1", kind: "APIService",
			body: `spec: {service: {namespace: a, name: b}}
status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints}]}`,
			want: "SERVICE=a/b | AVAILABLE=False (MissingEndpoints)",
		},
		{
			apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest",
			body: `spec: {signerName: s, username: u, expirationSeconds: 86400}`,
			want: "SIGNERNAME=s | REQUESTOR=u | REQUESTEDDURATION=24h | CONDITION=Pending",
		},
	} {
		ix := objects(t, "apiVersion: "+c.apiVersion+"\nkind: "+c.kind+"\nmetadata: {name: x}\n"+c.body)
		Equal(t, c.kind, firstRow(t, ix, ix.Kind(c.kind), "x", get.TableOptions{}), c.want)
	}
}

func TestSidecarsCountAsOcCountsThem(t *testing.T) {
	ix := Open(t, index.Options{}, CasePath(t, "modern/sidecars.tar.gz"))
	for name, want := range map[string]string{
		"healthy-sidecar": "READY=2/2 | STATUS=Running | RESTARTS=0",
		"with-sidecar":    "READY=1/2 | STATUS=Init:CrashLoopBackOff | RESTARTS=9 (3m ago)",
		"init-loop":       "READY=0/1 | STATUS=Init:CrashLoopBackOff | RESTARTS=40",
	} {
		Equal(t, name, firstRow(t, ix, ix.Kind("pods"), name, get.TableOptions{}), want)
	}
}

func TestLabelAndCustomColumns(t *testing.T) {
	ix := objects(t, threePods...)
	got := firstRow(t, ix, ix.Kind("pods"), "web-10", get.TableOptions{LabelColumns: []string{"app.example/x", "no"}, ShowLabels: true})
	Equal(t, "labels", got[strings.Index(got, "X="):], "X=dotted | NO= | LABELS=app=web,app.example/x=dotted,tier=3")

	columns, err := get.ParseCustomColumns("N:metadata.name,C:.spec.containers[*].name,NODE:{.spec.nodeName}")
	Must(t, err)
	header, rows := columns.Table(all(t, ix, "pods"))
	Equal(t, "table", append(rows, header), [][]string{
		{"web-10", "c,d", "n1"}, {"web-9", "c", "<none>"}, {"db", "c", "n2"}, {"N", "C", "NODE"},
	})
}
