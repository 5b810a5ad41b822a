package kube_test

import (
	"fmt"
	"testing"

	"inquest/index"
	"inquest/internal/kube"
	. "inquest/internal/testing/testkit"
)

// value reads YAML as the spec of some object.
func value(t *testing.T, yaml string) *index.Value {
	t.Helper()
	ix := Open(t, index.Options{Now: 1}, File(t, "a.yaml", []byte("apiVersion: v1\nkind: Thing\nmetadata: {name: a}\nspec: "+yaml+"\n")))
	v, err := ix.OfKind(ix.Kind("Thing"))[0].Decode()
	Must(t, err)
	return v.Get("spec")
}

func TestSelects(t *testing.T) {
	labels := value(t, `{app: web, tier: "2"}`)
	for selector, want := range map[string]bool{
		`{}`: true, `{app: web}`: true, `{app: db}`: false, `{matchLabels: {app: web, x: ""}}`: false,
		`{matchExpressions: [{key: app, operator: In, values: [db, web]}]}`: true,
		`{matchExpressions: [{key: app, operator: NotIn, values: [web]}]}`:  false,
		`{matchExpressions: [{key: old, operator: DoesNotExist}]}`:          true,
		`{matchExpressions: [{key: app, operator: Near}]}`:                  false,
	} {
		Equal(t, selector, kube.Selects(value(t, selector), labels), want)
	}
	for terms, want := range map[string]string{
		`[{matchExpressions: [{key: tier, operator: Gt, values: ["1"]}]}]`:                                             "",
		`[{matchExpressions: [{key: tier, operator: Lt, values: ["1"]}]}]`:                                             "tier",
		`[{matchExpressions: [{key: a, operator: Exists}]}, {matchFields: [{key: name, operator: In, values: [n1]}]}]`: "",
	} {
		Equal(t, terms, kube.UnmetRequirement(value(t, "{nodeSelectorTerms: "+terms+"}"), "n1", labels).Text("key"), want)
	}
}

func TestATemplatesLimitIsItsRequest(t *testing.T) {
	requests := kube.Requests(
		value(t, `{containers: [{resources: {limits: {cpu: 2, memory: 1e999999999}}}, {resources: {limits: {cpu: 4}, requests: {cpu: 1}}}]}`),
	)
	Equal(t, "requests", requests.Text("cpu")+" "+requests.Text("memory"), "3 0")
}

func TestHostPortsConflict(t *testing.T) {
	ours := kube.HostPorts(value(t, `{containers: [{ports: [{hostPort: 80, hostIP: 192.0.2.1}]}]}`))[0]
	for spec, want := range map[string]bool{
		`{containers: [{ports: [{hostPort: 80}]}]}`:                            true,
		`{containers: [{ports: [{hostPort: 80, hostIP: 0.0.0.0}]}]}`:           true,
		`{hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]}`:    true,
		`{initContainers: [{restartPolicy: Always, ports: [{hostPort: 80}]}]}`: true,
		`{initContainers: [{ports: [{hostPort: 80}]}]}`:                        false,
		`{containers: [{ports: [{hostPort: 80, protocol: UDP}]}]}`:             false,
		`{containers: [{ports: [{hostPort: 80, hostIP: 192.0.2.2}]}]}`:         false,
	} {
		theirs := kube.HostPorts(value(t, spec))
		Equal(t, spec, len(theirs) > 0 && ours.Conflicts(theirs[0]), want)
	}
}

func TestRuleMismatches(t *testing.T) {
	access, _ := kube.RefusedAccess(`leases.coordination.k8s.io "lock" is forbidden: User "system:serviceaccount:shop:op" cannot get ` +
		`resource "leases" in API group "coordination.k8s.io" in the namespace "shop"`)
	Equal(t, "access", access, kube.Access{
		Account: index.RefTo("ServiceAccount", "shop", "op"), Verb: "get", Group: "coordination.k8s.io", Resource: "leases", Name: "lock", Namespace: "shop",
	})
	for rule, want := range map[string]string{
		`{verbs: ["*"], apiGroups: ["*"], resources: ["*"]}`:                                         "[]",
		`{verbs: [get], apiGroups: [""], resources: [leases]}`:                                       "[apiGroups]",
		`{verbs: [list], apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [x]}`: "[verbs resourceNames]",
	} {
		Equal(t, rule, fmt.Sprint(kube.RuleMismatches(value(t, rule), access)), want)
	}
	for subject, want := range map[string]bool{
		`{kind: ServiceAccount, name: op}`: true, `{kind: ServiceAccount, name: op, namespace: test}`: false, `{kind: Group, name: "system:serviceaccounts:shop"}`: true,
	} {
		Equal(t, subject, kube.IsSubject(value(t, subject), "shop", access.Account), want)
	}
}

func TestAdmits(t *testing.T) {
	peer := kube.Peer{NamespaceName: "shop", IP: "10.0.0.7", Pod: value(t, `{metadata: {labels: {app: db}}}`)}
	for rule, want := range map[string]bool{
		`{}`: true, `{ports: [{port: 5432, protocol: UDP}]}`: false, `{ports: [{port: pg}]}`: true,
		`{ports: [{port: 5000, endPort: 5500}]}`: true, `{ports: [{port: 6000, endPort: 6500}]}`: false,
		`{to: [{podSelector: {matchLabels: {app: web}}}]}`:             false,
		`{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}`:                        true,
		`{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/24]}}]}`: false,
	} {
		Equal(t, rule, kube.Admits(value(t, "{egress: ["+rule+"]}"), kube.Egress, "shop", peer, kube.Port{Protocol: "TCP", Name: "pg", Number: 5432}), want)
	}
}

func TestOwnersGoDownToOneFieldOfAnItem(t *testing.T) {
	object := value(t, `{metadata: {managedFields: [`+
		`{manager: helm, time: "2025-01-01T00:00:00Z", fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"a"}': {".": {}, "f:args": {}, "f:name": {}}}}}}, `+
		`{manager: kubectl-set, time: "2025-01-02T00:00:00Z", fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}}}}}}]}, `+
		`spec: {containers: [{name: a, image: b, args: [c], tty: true}]}}`)
	owners := map[string]string{}
	kube.Walk(object.Get("spec"), kube.PathTo(object, "spec"), func(path kube.Path) bool {
		if path.Value().Text() != "" {
			owners[path.String()] = ""
			for _, manager := range kube.Owners(object, path) {
				owners[path.String()] += manager.Text("manager")
			}
		}
		return true
	})
	Equal(t, "owners", owners, map[string]string{
		"spec.containers[name=a].name": "helm", "spec.containers[name=a].args[0]": "helm",
		"spec.containers[name=a].image": "kubectl-set", "spec.containers[name=a].tty": "",
	})
}
