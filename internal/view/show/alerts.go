package show

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
)

var alertsTopic = &Topic{
	Name:    "alerts",
	Answers: "firing and pending alerts, and what each concerns",
	run:     showAlerts,
}

type alert struct {
	about
	Name     string         `show:"name"`
	State    string         `show:"state"`
	Silenced bool           `show:"silenced"`
	Severity string         `show:"level"`
	Since    index.Time     `show:"since,wide"`
	For      *time.Duration `show:"for"`
	Concerns string         `show:"concerns"`
	Message  string         `show:"message"`
}

func showAlerts(p *pass) {
	var rows []alert
	var critical []string
	firing := 0
	for _, a := range p.Alerts {
		row := alert{
			about: about{object: a.Entry.Object, origin: a.Origin, severity: a.Entry.Severity},
			Name:  a.Name, State: "pending", Silenced: a.Silenced, Severity: a.Labels["severity"], Since: a.Since, For: between(a.Since, p.Now),
			Concerns: a.Entry.Object.String(), Message: a.Message,
		}
		if a.Entry.Object.Kind == "Alert" { // it names no object
			row.Concerns = "the cluster"
			if namespace := a.Labels["namespace"]; namespace != "" {
				row.Concerns = index.RefTo("Namespace", "", namespace).String()
			}
		}
		if a.Firing {
			row.State = "firing"
			firing++
		}
		if row.severity == index.Error && !slices.Contains(critical, a.Name) {
			critical = append(critical, a.Name)
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b alert) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(b.severity, a.severity), cmp.Compare(a.Since, b.Since))
	})
	if table := addTable(p, "alerts", "Alerts", rows); len(rows) == 0 { // Watchdog fires wherever alerting works
		table.Missing = "no alerts were collected, not even Watchdog, which always fires"
		return
	}
	p.say("%s firing, and %d pending.", prose.Count(firing, "alert"), len(rows)-firing)
	if len(critical) > 0 {
		p.say("Critical: %s.", prose.List(critical))
	}
}
