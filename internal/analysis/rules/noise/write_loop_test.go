package noise_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/noise"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestWriteLoop(t *testing.T) {
	s := ruletest.For(t, noise.WriteLoop)
	const text = "Updated Secret/serving-cert -n openshift-etcd because it changed"
	write := func(c *demo.Cluster, operator, text string, count int, from, to float64) {
		c.Emit(
			demo.Event{
				About:   c.Deployment(operator),
				Sender:  c.OperatorPod(operator),
				Reason:  "SecretUpdated",
				Message: text,
				Count:   count,
				At:      c.Ago(from),
				Until:   c.Ago(to),
			},
		)
	}
	writes := func(c *demo.Cluster, count float64) { write(c, "etcd", text, int(count), 6, 1) }
	s.Limit("Up to 20", writes, 21, 20)
	s.Ignores("ordinary certificate rotation", ruletest.With(writes, 30), ruletest.LookAlike("A"))
	s.Limit("slower rate", func(c *demo.Cluster, minutes float64) { write(c, "etcd", text, 40, minutes+1, 1) }, 19, 21)
	twoWriters := func(c *demo.Cluster, minutes float64) {
		write(c, "etcd", text, 20, minutes+1, 1)
		write(c, "dns", text, 20, minutes+1, 1)
	}
	s.Limit("slower rate", twoWriters, 39, 41)
	s.Ignores(
		"Combined",
		ruletest.With(writes, 30),
		func(c *demo.Cluster) { write(c, "etcd", "(combined from similar events): "+text, 30, 6, 1) },
	)
	s.Unless("The install", ruletest.With(writes, 30), ruletest.Installing)
	s.Limit("over a day", func(c *demo.Cluster, hours float64) { write(c, "etcd", text, 30, hours*60+5, hours*60) }, 23, 25)

	s.Reports(
		"one writer",
		ruletest.With(writes, 30),
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "secret/serving-cert",
			Says:     []string{"rewritten 30 times in 5m", "keeps writing, 6 times a minute", "gather_audit_logs"},
			Omits:    []string{"into the update"},
		},
	)
	s.Reports(
		"two writers",
		ruletest.With(twoWriters, 5),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"by 2 writers at once"}},
	)
	s.Version = "4.19.9"
	s.Reports(
		"with audit logs",
		ruletest.All(ruletest.Fault("A"), (*demo.Cluster).AuditCertificateFight),
		ruletest.Want{
			Severity: diagnose.Warning,
			Says:     []string{"3 objects in ", "in its kube-apiserver step", "SecretUpdateFailed", "(40 writes)"},
			Omits:    []string{"system:kube-scheduler"},
		},
	)

	s.Limit("Up to 20", func(c *demo.Cluster, pause float64) {
		write(c, "etcd", text, 20, 3+pause, 2+pause)
		write(c, "dns", text, 20, 2, 1)
	}, 9, 11)
	s.Counts("objects that are created", func(c *demo.Cluster) {
		write(c, "etcd", "Created Secret/a -n openshift-etcd because it was missing", 30, 6, 1)
	}, 0)
	for pause, findings := range map[float64]int{29: 1, 31: 2} {
		s.Counts(fmt.Sprint("loops ", pause, " minutes apart"),
			ruletest.All(ruletest.With(writes, 30), func(c *demo.Cluster) {
				write(c, "etcd", "Updated Secret/other -n openshift-etcd because it changed", 30, 10+pause, 6+pause)
			}), findings)
	}
	s.Reports("bystanders", ruletest.All(ruletest.With(writes, 30), func(c *demo.Cluster) {
		for name, minutes := range map[string]float64{"other": 3, "serving-cert": 7.5} {
			secret := c.Object("Secret", "openshift-etcd", name)
			c.Audit(c.Ago(minutes), "bystander", "oc", "update", secret, 200)
			c.Emit(
				demo.Event{
					About:   c.Deployment("dns"),
					Reason:  "SecretUpdateFailed",
					At:      c.Ago(minutes),
					Message: "Failed to update Secret/" + name + " -n openshift-etcd: conflict",
				},
			)
		}
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"secret/serving-cert in openshift-etcd was"}, Omits: []string{"bystander", "conflict", "audit logs show"}})
}
