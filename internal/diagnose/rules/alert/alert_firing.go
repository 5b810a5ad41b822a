package alert

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/rules/cert"
	"inquest/internal/diagnose/rules/etcd"
	"inquest/internal/diagnose/rules/network"
	"inquest/internal/diagnose/rules/node"
	"inquest/internal/diagnose/rules/noise"
	"inquest/internal/diagnose/rules/operator"
	"inquest/internal/diagnose/rules/pool"
	"inquest/internal/diagnose/rules/update"
	"inquest/internal/diagnose/rules/workload"
	"inquest/internal/prose"
)

// Firing is the rule alert-firing.
var Firing = &diagnose.Rule{
	ID:      "alert-firing",
	Summary: "An alert is firing that no other finding covers",
	LooksFor: "Firing alerts, at their own severity. An alert that another finding accounts for becomes evidence of " +
		"that finding instead.",
	Ignores: []string{
		"Pending alerts.",
		"Alerts that fire on healthy clusters, such as Watchdog, AlertmanagerReceiversNotConfigured and CannotRetrieveUpdates, are info.",
		"So are warnings in their first 30 minutes during an update.",
		"So is every alert during the install.",
	},
	Requires: slices.Concat(
		[]*diagnose.Rule{node.NotReady, node.Pressure}, pool.Rules, []*diagnose.Rule{node.CSRPending,
			node.MachineFailed}, workload.Rules,
		[]*diagnose.Rule{
			cert.MissingConfigField,
			cert.Expired,
			cert.NotRotating,
			etcd.Slow,
			etcd.Unhealthy,
			cert.ClockSkew,
			network.IngressCertificate,
			network.IngressUnreachable,
			network.PodNetwork,
			network.WebhookBlocking,
			operator.FalseAlarm,
			operator.RevisionStuck,
			update.Refused,
			update.Stalled,
			operator.Degraded,
			noise.WriteLoop,
			operator.Flapping,
		},
	),
	Run: findFiringAlerts,
}

// expectedAlerts fire on healthy clusters: always, or for being disconnected, or for a setting that was chosen.
var expectedAlerts = []string{
	"Watchdog", "AlertmanagerReceiversNotConfigured", "CannotRetrieveUpdates", "ClusterNotUpgradeable", "TechPreviewNoUpgrade",
}

func findFiringAlerts(p *diagnose.Pass) {
	var uncovered []*index.Alert
	for _, a := range p.Alerts {
		if !a.Firing {
			continue
		}
		if f := findingFor(p, a); f != nil {
			f.Quote(a.Entry, a.Message, "Alert %s is firing%s", a.Name, p.Since(a.Since))
		} else {
			uncovered = append(uncovered, a)
		}
	}
	for _, alerts := range collect.GroupBy(uncovered, func(a *index.Alert) string { return a.Name }) {
		first := alerts[0]
		f := &diagnose.Finding{Key: first.Name, Facts: diagnose.Facts{"alert": first.Name}}
		for _, a := range alerts {
			severity, _ := diagnose.ParseSeverity(a.Labels["severity"])
			if severity == diagnose.Warning && p.Rolling() && !p.Lasted(a.Since, 30*time.Minute) || p.Installing ||
				slices.Contains(expectedAlerts, a.Name) {
				severity = diagnose.Info
			}
			f.Severity = max(f.Severity, severity)
			f.About(a.Entry.Object)
			f.During(a.Since, 0)
			f.Quote(a.Entry, a.Message, "Firing%s", p.Since(a.Since))
		}
		f.Title = prose.WithCause("Alert "+first.Name+" is firing", prose.Clip(first.Message, 120))
		f.Explain("It has %s, of severity %s.", prose.Count(len(alerts), "instance"),
			cmp.Or(first.Labels["severity"], "none"))
		f.Advise("See what happened as it began: inquest related ARCHIVE %s", first.Entry.ID)
		p.Report(f)
	}
}
