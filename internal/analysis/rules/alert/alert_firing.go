package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Firing is the rule alert-firing.
var Firing = &diagnose.Rule{
	ID:      "alert-firing",
	Summary: "An alert is firing that no other finding covers",
	LooksFor: "Firing alerts, at their own severity. An alert that another finding accounts for becomes evidence of " +
		"that finding instead.",
	Ignores: []string{
		"Pending alerts.",
		"Alerts that fire on healthy clusters, such as Watchdog, AlertmanagerReceiversNotConfigured and " +
			"CannotRetrieveUpdates, are info.",
		"So are warnings in their first 30 minutes during an update.",
		"So is every alert during the install.",
	},
	Role:  diagnose.Role{Layer: diagnose.Symptom},
	Stage: diagnose.Signs,
	Run:   findFiringAlerts,
}

// expectedAlerts fire on healthy clusters: always, or for being disconnected, or for a setting that was chosen.
var expectedAlerts = []string{
	"Watchdog", "AlertmanagerReceiversNotConfigured", "CannotRetrieveUpdates", "ClusterNotUpgradeable", "TechPreviewNoUpgrade",
}

func findFiringAlerts(p *diagnose.Pass) {
	var uncovered, steps []*index.Alert
	cover := newCover(p)
	for _, a := range p.Alerts {
		if !a.Firing {
			continue
		}
		switch f := cover.findingFor(a); {
		case f != nil && !slices.Contains(expectedAlerts, a.Name):
			citeAlert(p, f, a)
			// This one measures the harm: the API is failing its users.
			if a.Name == "KubeAPIErrorBudgetBurn" && a.Labels["severity"] == "critical" {
				f.Severity = diagnose.Critical
			}
		case len(deeperAlerted(p, a)) > 0:
			steps = append(steps, a)
		default:
			uncovered = append(uncovered, a)
		}
	}
	about, excused := map[index.Ref]*diagnose.Finding{}, facts.Excused(p)
	report := func(alerts []*index.Alert) {
		for _, alike := range collect.GroupBy(alerts, groupOf) {
			f := describeAlerts(p, alike, excused)
			for _, r := range f.Subjects {
				about[r] = f
			}
			p.Report(f)
		}
	}
	report(uncovered)
	report(slices.DeleteFunc(steps, func(a *index.Alert) bool {
		for _, r := range deeperAlerted(p, a) {
			if f := about[r]; f != nil && f.Severity > diagnose.Info {
				citeAlert(p, f, a)
				return true
			}
		}
		return false
	}))
}

// groupOf brings together the alerts of one name, and those about one operator.
func groupOf(a *index.Alert) string {
	if a.Entry.Object.Kind == "ClusterOperator" {
		return a.Entry.Object.Short()
	}
	return a.Name
}

func citeAlert(p *diagnose.Pass, f *diagnose.Finding, a *index.Alert) {
	f.Quote(a.Entry, a.Message, "Alert %s is firing%s", a.Name, p.Since(a.Since))
}

func describeAlerts(p *diagnose.Pass, alerts []*index.Alert, excused map[index.Ref]bool) *diagnose.Finding {
	slices.SortStableFunc(alerts, func(a, b *index.Alert) int {
		return cmp.Or(cmp.Compare(b.Entry.Severity, a.Entry.Severity), cmp.Compare(a.Since, b.Since))
	})
	first := alerts[0]
	f := &diagnose.Finding{Key: first.Name, Facts: diagnose.Facts{"alert": first.Name}}
	for _, a := range alerts {
		severity, _ := diagnose.ParseSeverity(a.Labels["severity"])
		if severity == diagnose.Warning && p.Rolling() && !p.Lasted(a.Since, 30*time.Minute) || p.Installing() ||
			slices.Contains(expectedAlerts, a.Name) ||
			severity == diagnose.Warning && excused[a.Entry.Object] && a.Entry.Object.Kind == "Pod" {
			severity = diagnose.Info
		}
		f.Severity = max(f.Severity, severity)
		f.About(a.Entry.Object)
		if claim := index.RefTo("PersistentVolumeClaim", a.Labels["namespace"],
			a.Labels["persistentvolumeclaim"]); claim.Name != "" {
			f.Affects = append(f.Affects, claim)
		}
		// An alert that names only a namespace of the platform concerns the operator of that namespace.
		if operator := p.OperatorOf(a.Entry.Object); a.Entry.Object.Kind == "Alert" && operator != "" &&
			p.Graph.Health(facts.OperatorRef(operator)).State == graph.Healthy {
			f.Affects = collect.AppendNew(f.Affects, facts.OperatorRef(operator))
		}
		f.During(a.Since, 0)
		f.Quote(a.Entry, a.Message, "Firing%s", p.Since(a.Since))
	}
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(first.Message), " "), ". ")
	f.Title = prose.WithCause("Alert "+first.Name+" is firing"+facts.InNamespaces(f), strings.TrimSuffix(prose.Clip(sentence, 200), "."))
	f.Explain("It has %s, of severity %s.", prose.Count(len(alerts), "instance"), cmp.Or(first.Labels["severity"], "none"))
	if first.Silenced {
		f.Explain("It is silenced, so nobody is being told.")
	}
	if f.Text = first.Message; len(first.Message) > len(sentence)+2 && f.Severity > diagnose.Info {
		f.Explain("It says: %s", prose.Clip(strings.Join(strings.Fields(first.Message), " "), 400))
	}
	f.Advise("See what happened as it began: %s", shell.Command("inquest related ARCHIVE %s", first.Entry.ID))
	return f
}
