package network_test

import (
	"testing"

	"inquest/internal/analysis/rules/network"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestWebhookBlocking(t *testing.T) {
	s := ruletest.For(t, network.WebhookBlocking)
	s.Ignores(
		"failurePolicy Ignore",
		func(c *demo.Cluster) { demo.BreakWebhook(c, "Fail") },
		func(c *demo.Cluster) { demo.BreakWebhook(c, "Ignore") },
	)
	refuse := func(c *demo.Cluster, namespace, text string, count int, minutes float64) {
		c.Emit(
			demo.Event{
				About:   c.Object("ReplicaSet", namespace, "web-1"),
				Reason:  "FailedCreate",
				Message: text,
				Count:   count,
				At:      c.Ago(minutes + 1),
				Until:   c.Ago(1),
			},
		)
	}
	denied := func(c *demo.Cluster, namespace string) {
		refuse(c, namespace, `admission webhook "policy.example.com" denied the request`, 12, 10)
	}
	s.Ignores("bad request", ruletest.With(denied, "openshift-ingress"), ruletest.With(denied, "shop"))
	const failure = `failed calling webhook "policy.example.com": EOF`
	s.Limit("Fewer than 5", func(c *demo.Cluster, count float64) { refuse(c, "shop", failure, int(count), 10) }, 5, 4)
	s.Limit(
		"less than 5 minutes",
		func(c *demo.Cluster, minutes float64) { refuse(c, "shop", failure, 12, minutes) },
		5.5,
		4.5,
	)
	s.Limit("first 10 minutes", func(c *demo.Cluster, minutes float64) {
		c.Object("ValidatingWebhookConfiguration", "",
			"policy")["webhooks"] = demo.List{demo.Map{"name": "policy.example.com", "failurePolicy": "Fail"}}
		demo.SetCondition(c.Object("KubeAPIServer", "", "cluster"), "ValidatingAdmissionWebhookConfigurationError", "True",
			c.Ago(minutes), "", "policy.example.com: no such host")
	}, 11, 9)
	s.Unless(
		"during the install",
		func(c *demo.Cluster) { c.Degrade("monitoring", 30, "Failed", failure) },
		ruletest.Installing,
	)
}
