package noise_test

import (
	"testing"

	"inquest/internal/analysis/rules/noise"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestRepeatedEvent(t *testing.T) {
	s := ruletest.For(t, noise.RepeatedEvent)
	const text = "it went wrong"
	emit := func(c *demo.Cluster, reason, text string, count int, from, to float64) {
		c.Emit(
			demo.Event{
				About:   c.OperatorPod("dns"),
				Reason:  reason,
				Message: text,
				Warning: true,
				Count:   count,
				At:      c.Ago(from),
				Until:   c.Ago(to),
			},
		)
	}
	repeats := func(reason, text string) ruletest.Change {
		return func(c *demo.Cluster) { emit(c, reason, text, 40, 10, 1) }
	}
	fault := repeats("SyncFailed", text)
	s.Limit(
		"20 times or fewer",
		func(c *demo.Cluster, count float64) { emit(c, "SyncFailed", text, int(count), 10, 1) },
		21,
		20,
	)
	s.Ignores("its first pod", fault, repeats("WaitForFirstConsumer", text))
	s.Ignores("CI tolerates", fault, ruletest.All(repeats("TopologyAwareHintsDisabled", text),
		repeats("CSRCreated", text), repeats("RequiredInstallerResourcesMissing", text)))
	s.Ignores("CI tolerates", repeats("Unhealthy", "Liveness probe failed"), repeats("Unhealthy", "Readiness probe failed"))
	probed := func(namespace, pod string) ruletest.Change {
		return func(c *demo.Cluster) {
			c.Emit(
				demo.Event{
					About:   c.AddPod(namespace, pod, "main", c.Masters[0], c.Ago(90)),
					Reason:  "ProbeError",
					Message: "Readiness probe error: EOF",
					Warning: true,
					Count:   40,
					At:      c.Ago(10),
					Until:   c.Ago(1),
				},
			)
		}
	}
	s.Ignores("CI tolerates", probed("openshift-console", "console-1"),
		ruletest.All(probed("openshift-etcd", "etcd-guard-master-0"), probed("openshift-config-operator", "a"),
			probed("e2e-test", "a")))
	oneEndpoint := func(c *demo.Cluster, topology string) {
		demo.At(c.Object("Infrastructure", "", "cluster"), "status")["controlPlaneTopology"] = topology
		emit(c, "ConfigMissing", "apiServerArguments.etcd-servers has less than two live etcd endpoints", 40, 10, 1)
	}
	s.Ignores("CI tolerates", ruletest.With(oneEndpoint, "HighlyAvailable"), ruletest.With(oneEndpoint, "DualReplica"))
	s.Unless("normal during an update", repeats("MultipleVersions", text), ruletest.Updating)
	s.Unless("end of the install", fault, ruletest.Installing)
	s.Limit(
		"an hour before",
		func(c *demo.Cluster, minutes float64) { emit(c, "SyncFailed", text, 40, minutes+10, minutes) },
		59,
		61,
	)
	s.Ignores("combined", fault, repeats("SyncFailed", "(combined from similar events): "+text))
	s.Limit("over days", func(c *demo.Cluster, hours float64) { emit(c, "SyncFailed", text, 900, hours*60, 1) }, 23, 25)
	s.Limit(
		"every few minutes",
		func(c *demo.Cluster, minutes float64) { emit(c, "SyncFailed", text, 40, 40*minutes, 1) },
		3.9,
		4.1,
	)
}
