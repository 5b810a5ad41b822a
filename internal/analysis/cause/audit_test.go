package cause_test

import (
	"fmt"
	"testing"

	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

const auditRecord = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"1","stage":"ResponseComplete",` +
	`"requestURI":"/","verb":%q,"user":{"username":%q},` +
	`"objectRef":{"apiGroup":%q,"resource":%q,"namespace":"shop","name":"gone"},"responseStatus":{"code":200},` +
	`"requestReceivedTimestamp":%[5]q,"stageTimestamp":%[5]q}` + "\n"

func TestWhatOnlyTheAuditLogTellsOf(t *testing.T) {
	const (
		blocked = `
			App shop/db: {}
			Service shop/db: {spec: {selector: {app: db}, ports: [{port: 5432}]}}
			NetworkPolicy shop/closed: {spec: {podSelector: {}, policyTypes: [Ingress]}}
			App shop/api: {crashing: "error: dial tcp db.shop.svc:5432: i/o timeout"}`
		closed = "NetworkPolicy shop/closed spec.policyTypes[0]"
	)
	bounded := `App shop/web: {container: {resources: {limits: {cpu: "2"}}}}` + "\n" + refused("maximum cpu usage per Container is 1, but limit is 2")
	for name, c := range map[string]struct {
		fault, user, verb, group, resource string
		minutes                            float64
		culprit, by                        string
	}{
		"a deleted policy":         {blocked, "user1", "delete", "networking.k8s.io", "networkpolicies", 41, "NetworkPolicy shop/gone", "user1"},
		"deleted the day before":   {blocked, "user1", "delete", "networking.k8s.io", "networkpolicies", 1500, closed, ""},
		"deleted by a controller":  {blocked, "system:kube-controller-manager", "delete", "networking.k8s.io", "networkpolicies", 41, closed, ""},
		"of a kind that is beside": {blocked, "user1", "delete", "", "configmaps", 41, closed, ""},
		"limits, not collected":    {bounded, "user1", "create", "", "limitranges", 41, "LimitRange shop/gone", "user1"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := sketch.Cluster(c.fault)
			cluster.SetFile("audit_logs/kube-apiserver/master-0-audit.log", fmt.Sprintf(auditRecord, c.verb, c.user, c.group, c.resource,
				cluster.Ago(c.minutes).UTC().Format("2006-01-02T15:04:05.000000Z")))
			first := ruletest.Diagnose(t, Index(t, cluster.Files())).Findings[0]
			ruletest.Blames(t, first, c.culprit)
			Equal(t, "changed by", first.Culprit.ChangedBy, c.by)
		})
	}
}
