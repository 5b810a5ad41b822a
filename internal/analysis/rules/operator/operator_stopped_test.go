package operator_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestOperatorStopped(t *testing.T) {
	s := ruletest.For(t, operator.Stopped)
	stopped := func(deployment string) ruletest.Change {
		return sketch.Of("Deployment " + deployment + ": {spec: {replicas: 0}}")
	}
	const version = "openshift-cluster-version/cluster-version-operator"
	s.Reports("the cluster version operator", stopped(version), ruletest.Want{
		Severity: diagnose.Warning, Culprit: "Deployment " + version + " spec.replicas", Says: []string{"scaled to zero", "openshift-cluster-version"},
	})
	s.Ignores("outside the namespaces", stopped(version), stopped("shop/shop-operator"))
	s.Ignores("What an operator runs", stopped("openshift-ingress-operator/ingress-operator"), stopped("openshift-ingress/router-spare"))
}
