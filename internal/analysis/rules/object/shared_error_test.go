package object_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

// degrade has some operators report an error, each wrapped in its own words.
func degrade(minutes float64, message string, operators ...string) ruletest.Change {
	return func(c *demo.Cluster) {
		for _, operator := range operators {
			c.Degrade(operator, minutes, "SyncError", "could not sync the "+operator+" settings: "+message)
		}
	}
}

func TestSharedError(t *testing.T) {
	s := ruletest.For(t, object.SharedError)
	const unreachable = `Get "https://api.cloud.example/v2": dial tcp 203.0.113.9:443: i/o timeout`
	both := func(message string) ruletest.Change { return degrade(40, message, "image-registry", "machine-api") }
	warning := func(first string, says ...string) ruletest.Want {
		return ruletest.Want{Severity: diagnose.Warning, First: first, Says: says}
	}

	s.Reports("a host", both(unreachable), warning("", "2 components cannot reach api.cloud.example"))
	s.Reports("a certificate authority", ruletest.All(
		degrade(40, `Get "https://a.example/": x509: certificate signed by unknown authority`, "image-registry"),
		degrade(35, `Post "https://b.example/": x509: certificate signed by unknown authority`, "monitoring"),
	), warning("proxy", "a.example", "b.example", "trustedCA"))
	s.Reports("the proxy", ruletest.All(
		sketch.Of(`Proxy cluster: {spec: {httpsProxy: "http://198.51.100.4:3128"}}`),
		both(`Get "https://a.example/": proxyconnect tcp: dial tcp 198.51.100.4:3128: connect: connection refused`),
	), warning("proxy", "httpsProxy", "198.51.100.4:3128"))
	s.Reports("credentials", both("AuthFailure: AWS was not able to validate the provided access credentials"),
		warning("secret/aws-creds", "credentials of 2 components"))
	twoHosts := func(second string) ruletest.Change {
		return ruletest.All(degrade(40, unreachable, "image-registry"),
			degrade(40, `Get "https://b.example/": dial tcp 203.0.113.77:443: `+second, "machine-api"))
	}
	s.Reports("no host answers", twoHosts("i/o timeout"), warning("", "no way out", "api.cloud.example", "b.example"))
	s.Counts("two hosts that fail in two ways", twoHosts("connect: connection refused"), 0)

	stuckOn := func(nodes ...string) ruletest.Change {
		var apps []string
		for i, node := range nodes {
			apps = append(apps, fmt.Sprintf(`
				App shop/app%d:
					spec: {nodeName: %s}
					waiting: [ContainerCreating]
					warning: [FailedCreatePodSandBox, "error reserving name: the runtime's index is damaged"]`, i, node))
		}
		return sketch.Of(apps...)
	}
	s.Reports("one node", stuckOn("worker-1", "worker-1", "worker-1"), warning("node/worker-1", "index is damaged"))
	s.Counts("several nodes", stuckOn("worker-1", "worker-1", "worker-1", "worker-2"), 0)
	s.Counts("two workloads on one node", stuckOn("worker-1", "worker-1"), 0)

	s.Ignores("one component", both(unreachable), ruletest.All(degrade(40, unreachable, "image-registry"),
		logs("image-registry", unreachable)))
	onlyLogged := ruletest.All(logs("image-registry", unreachable), logs("machine-api", unreachable))
	s.Ignores("only logs", ruletest.All(onlyLogged, degrade(40, unreachable, "image-registry")), onlyLogged)
	s.Ignores("only logs", both(unreachable), ruletest.All(onlyLogged, sketch.Of(brokenQueue)))
	s.Limit("under 10 minutes", func(c *demo.Cluster, minutes float64) {
		// A final failure is failed at once, so only the rule's own patience holds it back.
		for _, kind := range []string{"Backup", "Export"} {
			sketch.Of(fmt.Sprintf(`%s.example.com shop/nightly: {since: %vm ago, conditions: [[Failed, True, Upload, '%s']]}`,
				kind, minutes, unreachable))(c)
		}
	}, 11, 9)
	for _, own := range []string{
		`Get "https://db.shop.svc:5432/": dial tcp 172.30.4.4:5432: i/o timeout`,
		`Get "https://192.0.2.13:10250/metrics": dial tcp 192.0.2.13:10250: i/o timeout`,
		`Get "https://10.128.9.9:8443/": dial tcp 10.128.9.9:8443: i/o timeout`,
	} {
		s.Ignores("cluster's own", both(unreachable), both(own))
	}
}

// logs has an operator's pod log an error for 40 minutes.
func logs(operator, message string) ruletest.Change {
	return func(c *demo.Cluster) {
		for _, when := range demo.Spread(c.Ago(40), c.Ago(1), 12) {
			c.Log(c.OperatorPod(operator), "E", when, message)
		}
	}
}
