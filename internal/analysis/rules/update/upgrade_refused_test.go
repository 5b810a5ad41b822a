package update_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/update"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestRefused(t *testing.T) {
	s := ruletest.For(t, update.Refused)
	forbidden, requested := ruletest.LookAlike("edited-scc"), ruletest.Fault("edited-scc")
	s.Ignores("RetrievedUpdates", ruletest.Fault("upgrade-refused"), ruletest.LookAlike("upgrade-refused"))
	s.Ignores("no update", requested, forbidden)
	s.Unless("patch update", requested, func(c *demo.Cluster) { c.Request("4.14.9") })
	s.Unless(
		"forced",
		requested,
		func(c *demo.Cluster) { demo.At(c.Request("4.15.0"), "spec desiredUpdate")["force"] = true },
	)
	s.Unless("has begun", requested, ruletest.Updating)
	precondition := func(name, reason, text string) string {
		return fmt.Sprintf("Precondition %q failed because of %q: %s", name, reason, text)
	}
	refuse := func(c *demo.Cluster, minutes float64, reason, text string) {
		demo.SetCondition(c.Request("4.16.1"), "ReleaseAccepted", "False", c.Ago(minutes), reason, text)
	}
	s.Limit("etcd backup", func(c *demo.Cluster, minutes float64) {
		refuse(c, minutes, "PreconditionChecks", precondition("EtcdRecentBackup", "ControllerStarted", ""))
	}, 11, 9)

	s.Reports(
		"an edited SCC",
		requested,
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "scc/anyuid",
			Says:     []string{"kube-apiserver forbids it", "never began", "stays at 4.14.8"},
		},
	)
	s.Reports("the operator's word alone", ruletest.All(requested, func(c *demo.Cluster) {
		demo.SetCondition(c.Request("4.15.0"), "Upgradeable", "True", c.Ago(300), "", "")
	}), ruletest.Want{Severity: diagnose.Warning, First: "scc/anyuid"})
	s.Reports(
		"a signature",
		ruletest.Fault("upgrade-refused"),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"signature ConfigMap"}},
	)
	s.Reports("the form of the first releases", func(c *demo.Cluster) {
		demo.SetCondition(c.Request("4.15.0"), "Failing", "True", c.Ago(5), "ImageVerificationFailed",
			"The update cannot be verified")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"cannot be verified"}})
	s.Reports("an unknown version", func(c *demo.Cluster) {
		demo.SetCondition(c.Request("4.14.99"), "Invalid", "True", c.Ago(5), "InvalidClusterVersion",
			"spec.desiredUpdate.version: must be an available update")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"that the cluster is offered"}})

	// In each of these, an operator that forbids minor updates is a bystander.
	const loaded = `Preconditions failed for payload loaded version="4.16.1" image="registry.example/release": `
	for want, text := range map[string]string{
		"it is a rollback from 4.14.8": precondition("ClusterVersionRollback", "LowDesiredVersion",
			"less than the current target"),
		"it skips a minor release": precondition("ClusterVersionGiantHop", "MultipleMinorVersionsUpdate",
			"only 4.15 is supported"),
		"Read the risks": precondition("ClusterVersionRecommendedUpdate", "KnownRisk",
			"the signature of a known risk"),
		"admin-acks": precondition("ClusterVersionUpgradeable", "AdminAckRequired",
			"some APIs are removed"),
		"spec.overrides": precondition("ClusterVersionUpgradeable", "ClusterVersionOverridesSet",
			"overrides prevent upgrades"),
	} {
		s.Reports(
			want,
			ruletest.All(forbidden, func(c *demo.Cluster) { refuse(c, 1, "PreconditionChecks", loaded+text) }),
			ruletest.Want{
				Severity: diagnose.Warning,
				First:    "clusterversion",
				Says:     []string{want},
				Omits:    []string{"kube-apiserver", "signature ConfigMap"},
			},
		)
	}
	s.Reports("a release that cannot be pulled", func(c *demo.Cluster) {
		refuse(c, 5, "RetrievePayload", "Unable to download and prepare the update: deadline exceeded")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"cannot be pulled"}})
	s.Reports("while another runs", ruletest.All(ruletest.Updating, func(c *demo.Cluster) {
		refuse(c, 1, "PreconditionChecks", loaded+precondition("ClusterVersionUpgradeable", "UpdateInProgress",
			"An update is already in progress"))
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"the update to 4.15.0, which was already under way, goes on", "Let the running update finish"}})
	s.Reports("several checks", ruletest.All(forbidden, func(c *demo.Cluster) {
		refuse(c, 1, "PreconditionChecks", loaded+"Multiple precondition checks failed:\n* "+
			precondition("ClusterVersionUpgradeable", "Mutated",
				"Cluster operator kube-apiserver should not be upgraded")+"\n* "+
			precondition("ClusterVersionGiantHop", "MultipleMinorVersionsUpdate", "only 4.15 is supported"))
	}), ruletest.Want{Severity: diagnose.Warning, First: "scc/anyuid", Says: []string{"2 checks failed", "forbids it", "skips a minor release"}})

	s.Counts("Failing for another reason", func(c *demo.Cluster) { c.FailOn("dns", 30) }, 0)
	s.Reports("an operator's own demand", func(c *demo.Cluster) {
		demo.SetCondition(c.Object("ClusterOperator", "", "dns"), "Upgradeable", "False", c.Ago(90), "Unmanaged",
			"the operator is unmanaged")
		c.Request("4.15.0")
	}, ruletest.Want{Severity: diagnose.Warning, First: "co/dns", Says: []string{"dns forbids it", "oc describe co dns"}, Omits: []string{"checks failed", "The cluster version is"}})
	s.Reports("the cluster version's word alone", func(c *demo.Cluster) {
		demo.SetCondition(c.Request("4.15.0"), "Upgradeable", "False", c.Ago(90), "AdminAckRequired",
			"some APIs are removed")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"admin-acks"}})
	s.Counts("a backup and another check", func(c *demo.Cluster) {
		refuse(c, 1, "PreconditionChecks", precondition("EtcdRecentBackup", "ControllerStarted",
			"")+"\n* "+precondition("ClusterVersionGiantHop", "Hop", ""))
	}, 1)
	s.Reports("a history item for the refused update", ruletest.All(ruletest.Updating, func(c *demo.Cluster) {
		demo.SetCondition(c.Request("4.15.0"), "Failing", "True", c.Ago(5), "UpgradePreconditionCheckFailed",
			precondition("ClusterVersionUpgradeable", "Some", "no"))
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"never began"}, Omits: []string{"goes on"}})
}
