package diagnose

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var alertFiring = &Rule{
	ID:       "alert-firing",
	Summary:  "An alert is firing that no other finding covers",
	LooksFor: "Firing alerts, at their own severity. An alert that another finding accounts for becomes evidence of that finding instead.",
	Ignores: "Pending alerts. Those that fire on healthy clusters, such as Watchdog, AlertmanagerReceiversNotConfigured and " +
		"CannotRetrieveUpdates, are info, and so are warnings in their first 30 minutes during an update.",
	run: findFiringAlerts,
}

// expectedAlerts fire on healthy clusters: always, or for being disconnected, or for a setting that was chosen.
var expectedAlerts = []string{
	"Watchdog", "AlertmanagerReceiversNotConfigured", "CannotRetrieveUpdates", "ClusterNotUpgradeable", "TechPreviewNoUpgrade",
}

func findFiringAlerts(p *pass) {
	var uncovered []*index.Alert
	for _, a := range p.Alerts {
		if !a.Firing {
			continue
		}
		if f := p.findingFor(a); f != nil {
			f.quote(a.Entry, a.Message, "Alert %s is firing%s", a.Name, p.since(a.Since))
		} else {
			uncovered = append(uncovered, a)
		}
	}
	for _, alerts := range groupBy(uncovered, func(a *index.Alert) string { return a.Name }) {
		first := alerts[0]
		f := &Finding{key: first.Name, Facts: Facts{"alert": first.Name}}
		for _, a := range alerts {
			severity, _ := ParseSeverity(a.Labels["severity"])
			if severity == Warning && p.rolling() && !p.lasted(a.Since, 30*time.Minute) || p.installing || slices.Contains(expectedAlerts, a.Name) {
				severity = Info
			}
			f.Severity = max(f.Severity, severity)
			f.about(a.Entry.Object)
			f.during(a.Since, 0)
			f.quote(a.Entry, a.Message, "Firing%s", p.since(a.Since))
		}
		f.Title = withCause("Alert "+first.Name+" is firing", prose.Clip(first.Message, 120))
		f.explain("It has %s, of severity %s.", prose.Count(len(alerts), "instance"), cmp.Or(first.Labels["severity"], "none"))
		f.advise("See what happened as it began: inquest related ARCHIVE %s", first.Entry.ID)
		p.report(f)
	}
}
