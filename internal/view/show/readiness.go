package show

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/readiness"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Readiness is the topic with a Verdict.
var Readiness = &Topic{
	Name:    "readiness",
	Answers: "whether it is safe to update: what blocks it, what may stall it, and what is on offer",
	run:     showReadiness,
}

type obstacle struct {
	about
	Level  string `show:"level"`
	Check  string `show:"check,wide"`
	Reason string `show:"reason"`
	Fix    string `show:"fix"`
}

type offer struct {
	about
	Version     string   `show:"version"`
	Recommended string   `show:"recommended"`
	Risks       []string `show:"risks"`
}

type unchecked struct {
	about
	What string `show:"what"`
	Why  string `show:"why"`
}

func showReadiness(p *pass) {
	r := readiness.Assess(p.graph(), p.To)
	var rows []obstacle
	for _, o := range r.Obstacles {
		reason, fix := wordObstacle(r, o)
		rows = append(rows, obstacle{about{object: o.Object, origin: o.Origin}, o.Level.String(), string(o.Check), reason, fix})
	}
	rows = append(rows, stateRisks(p)...)
	counts := map[string]int{}
	for i := range rows {
		counts[rows[i].Level]++
		rows[i].severity = map[string]index.Severity{"blocked": index.Error, "risky": index.Warning}[rows[i].Level]
	}
	slices.SortStableFunc(rows, func(a, b obstacle) int { return cmp.Compare(b.severity, a.severity) })
	addTable(p, "reasons", "Reasons", rows).Listed = true

	var offers []offer
	for _, o := range r.Offers {
		offers = append(
			offers,
			offer{
				about{object: p.Cluster.Object.Ref, origin: o.Origin},
				o.Version,
				map[string]string{index.True: "yes", index.False: "no", index.Unknown: "unknown"}[o.Recommended],
				o.Risks,
			},
		)
	}
	table := addTable(p, "updates", "Updates on offer", offers)
	if table.Top = 10; p.Cluster.Object == nil {
		table.Missing = "the ClusterVersion was not collected"
	} else if c := p.Cluster.Conditions.Get("RetrievedUpdates"); c.Is(index.False) {
		table.Missing = prose.WithCause("the cluster could not fetch any", strings.TrimSuffix(cmp.Or(prose.Clip(c.Message, 200), c.Reason), "."))
	}
	gaps := uncheckedIn(p)
	addTable(p, "unchecked", "Not checked", gaps).Listed = true

	update := "an update"
	if r.Target != "" {
		update += " to " + r.Target
	}
	switch blocked, risky := counts["blocked"], counts["risky"]; {
	case blocked > 0:
		p.summary.Verdict = readiness.Blocked
		p.say("Blocked: the cluster would refuse %s, for %s.", update, prose.Count(blocked, "reason"))
	case risky > 0:
		p.summary.Verdict = readiness.Risky
		p.say("Risky: nothing found would refuse %s, but %s may stall it or do harm.", update, prose.Count(risky, "thing"))
	default:
		p.say("Nothing found against %s; %s could not be checked.", update, prose.Count(len(gaps), "thing"))
	}
}

// stateRisks are what other topics find amiss.
func stateRisks(p *pass) (rows []obstacle) {
	add := func(a about, check, reason, fix string) {
		rows = append(rows, obstacle{a, readiness.Risky.String(), check, reason, fix})
	}
	for _, op := range installedOperators(p) {
		name := "Operator " + op.Name + " in " + op.Namespace
		if strings.HasSuffix(op.Problem, awaitsApproval) {
			add(
				op.about,
				"install-plan",
				prose.WithCause(name, op.Problem),
				"Approve its plan if the target needs the newer version: "+shell.Command("oc get installplan -n %s", op.Namespace),
			)
		} else if op.severity > index.Info {
			add(
				op.about,
				"operator-install",
				prose.WithCause(name+" is not installed well", cmp.Or(op.Problem, op.Phase)),
				"Repair or remove it first; show olm has more.",
			)
		}
	}
	for _, m := range etcdMembers(p) {
		if m.QuotaUsed != nil && *m.QuotaUsed >= nearQuota {
			add(
				m.about,
				"etcd-size",
				"etcd on "+m.Name+" has "+m.Size.String()+" of its quota of "+m.Quota.String(),
				"Delete what fills it, and defragment it; show etcd has more.",
			)
		} else if m.severity == index.Error {
			add(
				m.about,
				"etcd-health",
				prose.WithCause("etcd on "+m.Name+" is not healthy", cmp.Or(m.Error, prose.List(m.Alarms))),
				"Repair it first: each master reboots, and quorum needs the others.",
			)
		}
	}
	inUse, _, _ := certificatesOf(p)
	for _, c := range inUse {
		if c.severity > index.Info {
			add(
				c.about,
				"certificate",
				"The certificate in "+c.HeldIn+" ends at "+c.Expires.String(),
				"Renew it, or find why it is not rotated; show certs has more.",
			)
		}
	}
	named := map[string]bool{}
	for _, a := range p.Alerts {
		if a.Firing && a.Labels["severity"] == "critical" && !named[a.Name] {
			named[a.Name] = true
			add(
				about{object: a.Entry.Object, origin: a.Origin},
				"alert",
				prose.WithCause("The critical alert "+a.Name+" is firing", a.Message),
				prose.WithCause("Clear it first", a.Runbook),
			)
		}
	}
	return rows
}

func uncheckedIn(p *pass) (rows []unchecked) {
	has := func(kind string) bool {
		return p.Kind(kind) != nil && len(p.OfKind(p.Kind(kind))) > 0 || p.listed(kind)
	}
	for _, c := range []struct {
		what, needs string
		has         bool
	}{
		{"Admin gates", "ConfigMaps of openshift-config and openshift-config-managed", readiness.KnowsGates(p.Index)},
		{"Settings", "FeatureGate", has("featuregates")},
		{"Removed APIs", "APIRequestCounts", has("apirequestcounts")},
		{"Operators", "ClusterServiceVersions", has("clusterserviceversions")},
		{"Budgets", "PodDisruptionBudgets", has("poddisruptionbudgets")},
		{"Pools", "MachineConfigPools", len(p.Pools) > 0},
		{"Nodes", "Nodes", len(p.Nodes) > 0},
		{"Webhooks", "webhook configurations", has("validatingwebhookconfigurations")},
		{"etcd", "etcd_info", len(p.Etcd.Endpoints) > 0},
		{"Certificates", "Secrets", len(p.Objects("Secret")) > 0},
		{"Alerts", "alerts", len(p.Alerts) > 0},
		{"Workloads", "pods of all namespaces, so users' budgets, operators and requests may be absent", p.Kind("pods") != nil && p.Collected(p.Kind("pods"), "")},
	} {
		if !c.has {
			rows = append(rows, unchecked{What: c.what, Why: "the archive lacks the " + c.needs})
		}
	}
	return rows
}
