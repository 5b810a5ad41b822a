package etcd_test

import (
	"fmt"
	"testing"
	"time"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

// requests counts an hour's requests for Secrets, by the service accounts client0, client1 and so on.
func requests(verb string, counts ...int) ruletest.Change {
	users := ""
	for i, count := range counts {
		users += fmt.Sprintf(`{username: "system:serviceaccount:tools:client%d", userAgent: sync/1.0, requestCount: %d,
			byVerb: [{verb: %s, requestCount: %[2]d}]}, `, i, count, verb)
	}
	return sketch.Of(`APIRequestCount secrets.v1: {status: {currentHour: {byNode: [{byUser: [` + users + `]}]}}}`)
}

func etcdWarns(message string) ruletest.Change {
	return func(c *demo.Cluster) {
		for _, when := range demo.Spread(c.Ago(30), c.Ago(1), 60) {
			c.EtcdWarns(c.Masters[0], when, message, "took", 2*time.Second)
		}
	}
}

func TestAPIOverload(t *testing.T) {
	s := ruletest.For(t, etcd.APIOverload)
	slow, flood := etcdWarns("apply request took too long"), requests("get", 400_000, 9_000)
	s.Reports("slow requests on fast disks", ruletest.All(slow, flood), ruletest.Want{
		Severity: diagnose.Warning, First: "sa/client0",
		Says: []string{"400,000 requests", "secrets.v1", "disks are not to blame"},
	})
	s.Reports("slow disks as well", ruletest.All(etcdWarns("slow fdatasync"), flood), ruletest.Want{
		Severity: diagnose.Warning, Says: []string{"disks may be at fault"}, Omits: []string{"not to blame"},
	})
	s.Counts("requests are turned away", ruletest.All(flood, func(c *demo.Cluster) {
		c.Degrade("openshift-apiserver", 30, "Error", "the server has received too many requests")
	}), 1)
	s.Reports("from traces", ruletest.All(slow, func(c *demo.Cluster) {
		c.DropLogs("pods/kube-apiserver-master")
		for i, when := range demo.Spread(c.Ago(1.2), c.Ago(1), 30) {
			c.Log(c.StaticPod("kube-apiserver", c.Masters[0]), "I", when, fmt.Sprintf(
				`Trace[%d]: "List" url:/api/v1/secrets,user-agent:sync/1.0,client:10.128.0.9 (total time: 2100ms):`, i))
		}
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"sync/1.0 floods", "/api/v1/secrets"}})

	s.Ignores("keeps up", ruletest.All(slow, flood), flood)
	s.Limit("many clients", func(c *demo.Cluster, next float64) {
		ruletest.All(slow, requests("get", 300_000, int(next)))(c)
	}, 100_000, 101_000)
	for verb, least := range map[string]float64{"get": 36_000, "list": 3_600} {
		s.Limit("under 10 requests", func(c *demo.Cluster, count float64) {
			ruletest.All(slow, requests(verb, int(count), 100))(c)
		}, least, least-1)
	}
}
