package grammar

import (
	"fmt"
	"strings"
	"testing"
)

func describe(text string) string {
	var found []string
	add := func(v any, ok bool) {
		if ok {
			found = append(found, fmt.Sprint(v))
		}
	}
	operator, clauses, ok := StatusChange(text)
	add(fmt.Sprint(operator, clauses), ok)
	add(ParseVersionChange(text))
	add(ParseLoggedEvent(text))
	add(ParseWrite(text))
	add(ParseRevisionMove(text))
	add(ParseLoggedStep(text))
	add(ParseEventStep("SetDesiredConfig", text))
	revision, why, ok := ParseNewRevision(text)
	add(fmt.Sprint(revision, " ", why), ok)
	return strings.Join(found, " and ")
}

var messages = map[string]string{
	`Status for clusteroperator/etcd changed: Degraded changed from False to True ("a, \"b\" to c"),Available message changed from "x" to "y",Upgradeable set to True (""),status.versions changed from [] to []`: `etcd[{1 Degraded False True a, "b" to c} {2 Available x y } {0 Upgradeable  True }]`,

	`Status for operator dns changed: Failing changed from True to False ("cut o`:                     "dns[{1 Failing True False cut o}]",
	`Status for clusteroperator/dns changed: {"free": "form"}`:                                        "dns[]",
	`clusteroperator/etcd version "operator" changed from "" to "4.8.0"`:                              "{etcd operator  4.8.0 false}",
	`clusteroperator/machine-config-operator started a version change from [] to [{operator 4.8.0}]`:  "{machine-config operator  4.8.0 true}",
	`Event(v1.ObjectReference{Kind:"Node", Namespace:"", Name:"a"}): type: 'Normal' reason: 'R' it's`: "{ Node  a Normal R it's}",
	`"Event occurred" object="n/a" kind="Pod" apiVersion="v1" type="Warning" reason="R" message="m"`:  "{v1 Pod n a Warning R m}",
	"Updated ConfigMap/a -n b:\ncause by changes in data.x":                                           "{update  ConfigMap b a false}",
	"Failed to create ClusterRole.rbac.authorization.k8s.io/system:a: denied":                         "{create rbac.authorization.k8s.io ClusterRole  system:a true}",
	`Updated node "m" from revision 6 to 7 because it is ready`:                                       "{m 6 7 true}",
	`new revision 7 triggered by "configmap/x has changed"`:                                           "7 configmap/x has changed",
	"Pool worker: now targeting: rendered-worker-ab":                                                  "{Updating worker  rendered-worker-ab false}",
	"Starting update from rendered-w-1 to rendered-w-2: &{}":                                          "{Targeted   rendered-w-2 false}",
	"Targeted node n1 to config rendered-w-2":                                                         "{Targeted  n1 rendered-w-2 false}",
	"Created container etcd": "",
}

func TestMessages(t *testing.T) {
	for text, want := range messages {
		if got := describe(text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzMessages(f *testing.F) {
	for text := range messages {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		describe(text)
		if _, ok := ParseLoggedEvent(text); ok && !IsLoggedEvent(text) {
			t.Errorf("the quick test misses %q", text)
		}
		_, clauses, _ := StatusChange(fmt.Sprintf(`Status for clusteroperator/a changed: Degraded changed from False to True (%q),Available was removed`, text))
		if len(clauses) != 2 || clauses[0].Message != strings.TrimPrefix(text, "\ufeff") {
			t.Errorf("%q came back as %v", text, clauses)
		}
	})
}
