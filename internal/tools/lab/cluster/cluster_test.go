package cluster

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "inquest/internal/testing/testkit"
)

func TestPoliciesStayInTheirNamespace(t *testing.T) {
	var c cache
	for _, pod := range []string{
		`{"metadata": {"namespace": "a", "name": "db", "labels": {"app": "db"}}, "status": {"podIP": "10.128.0.2"}}`,
		`{"metadata": {"namespace": "a", "name": "api", "labels": {"app": "api"}}, "status": {"podIP": "10.128.0.3"}}`,
		`{"metadata": {"namespace": "b", "name": "db", "labels": {"app": "db"}}, "status": {"podIP": "10.128.0.4"}}`,
	} {
		c.record(Pods, "ADDED", gjson.Parse(pod))
	}
	c.record(policies, "ADDED", gjson.Parse(`{"metadata": {"namespace": "a", "name": "p"}, "spec": {
		"podSelector": {"matchLabels": {"app": "db"}}, "policyTypes": ["Ingress"], "ingress": [
			{"from": [{"podSelector": {"matchLabels": {"app": "api"}}}], "ports": [{"protocol": "TCP", "port": 5432}]},
			{"from": [{"podSelector": {"matchLabels": {"app": "nobody"}}}]}]}}`))
	Equal(t, "ingress", c.rules("Ingress", "from", "daddr", "saddr"),
		"ip daddr { 10.128.0.2 } ip saddr { 10.128.0.3 } tcp dport 5432 accept\nip daddr { 10.128.0.2 } drop\n")
	Equal(t, "egress", c.rules("Egress", "to", "saddr", "daddr"), "")
}

func TestDNSKnowsServicesAndReadyPods(t *testing.T) {
	var c cache
	c.record(Services, "ADDED", gjson.Parse(`{"metadata": {"namespace": "a", "name": "api"}, "spec": {"clusterIP": "10.96.0.5"}}`))
	c.record(Services, "ADDED", gjson.Parse(`{"metadata": {"namespace": "a", "name": "db"}, "spec": {"clusterIP": "None"}}`))
	c.record(endpointSlices, "ADDED", gjson.Parse(`{"metadata": {"namespace": "a", "name": "db-x", "labels": {"kubernetes.io/service-name": "db"}},
		"endpoints": [{"addresses": ["10.128.0.2"], "hostname": "db-0", "conditions": {"ready": true}},
			{"addresses": ["10.128.0.3"], "hostname": "db-1", "conditions": {"ready": false}}]}`))
	for name, want := range map[string]string{"api.a": "10.96.0.5", "api.b": "", "db.a": "10.128.0.2", "db-0.db.a": "10.128.0.2", "db-1.db.a": "", "api": ""} {
		Equal(t, name, strings.Join(c.lookUp(name+".svc.cluster.local."), " "), want)
	}
}

func TestTheClusterDoesNotStartOnTheHost(t *testing.T) {
	if _, err := Start(t.Context(), nil, t.TempDir(), "", ""); err == nil || !strings.Contains(err.Error(), "fence") {
		t.Errorf("got %v", err)
	}
}
