package scan

import (
	"cmp"
	"strings"

	"inquest/index/internal/yamlscan"
)

// readAlerts finds alerts wherever they lie in a reply of Prometheus's rules or alerts API, or of Alertmanager's.
func readAlerts(r *fileReader, v *yamlscan.Node) {
	name, state := v.Text("labels", "alertname"), v.Text("state")
	if routed := v.Text("status", "state"); routed == "active" || routed == "suppressed" { // a silenced alert still fires
		state = "firing"
	}
	if name == "" || state != "firing" && state != "pending" {
		for _, kid := range v.Each() {
			readAlerts(r, kid)
		}
		return
	}
	text := v.Get("annotations")
	a := Alert{
		Name:     r.keep(name),
		Message:  r.keep(strings.TrimSpace(cmp.Or(text.Text("description"), text.Text("message"), text.Text("summary")))),
		Runbook:  r.keep(text.Text("runbook_url")),
		Firing:   state == "firing",
		Silenced: len(v.Each("status", "silencedBy")) > 0,
		Labels:   map[string]string{},
		Since:    cmp.Or(r.time(v, "activeAt"), r.time(v, "startsAt")),
		Line:     v.Line(),
	}
	for _, label := range v.Each("labels") {
		a.Labels[r.keep(label.Key())] = r.text(label)
	}
	r.out.Alerts = append(r.out.Alerts, a)
}
