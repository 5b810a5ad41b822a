package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index/internal/scan"
)

// An Alert is a firing or pending Prometheus alert.
type Alert struct {
	Name   string
	Firing bool
	// Silenced is set where Alertmanager sends nobody word of it.
	Silenced bool
	// Runbook is the address of its runbook, or "".
	Runbook string
	Labels  map[string]string
	Message string
	Since   Time
	Origin  Origin
	Entry   *Entry

	gathered Time // 0 where that is not known
}

func newAlert(s scan.Alert, file sourceFile) *Alert {
	return &Alert{
		Name: s.Name, Firing: s.Firing, Silenced: s.Silenced, Runbook: s.Runbook, Labels: s.Labels, Message: s.Message,
		Since: Time(s.Since), Origin: file.at(s.Line), gathered: file.gather.end(),
	}
}

var alertSeverities = map[string]Severity{"critical": Error, "warning": Warning}

// identity prints the labels, which fmt sorts.
func (a *Alert) identity() string { return fmt.Sprint(a.Labels) }

// sortAlerts also keeps one copy of each.
func sortAlerts(ix *Index) {
	identity := make(map[*Alert]string, len(ix.Alerts))
	for _, a := range ix.Alerts {
		identity[a] = a.identity()
	}
	slices.SortFunc(ix.Alerts, func(a, b *Alert) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(identity[a], identity[b]), cmp.Compare(b.Since, a.Since),
			cmp.Compare(b.gathered, a.gathered), cmp.Compare(a.Message, b.Message), a.Origin.compare(b.Origin))
	})
	silenced := map[string]bool{} // Prometheus's own copy does not know of it
	for _, a := range ix.Alerts {
		silenced[identity[a]] = silenced[identity[a]] || a.Silenced
	}
	for _, a := range ix.Alerts {
		a.Silenced = silenced[identity[a]]
	}
	ix.Alerts = slices.CompactFunc(ix.Alerts, func(a, b *Alert) bool { return a.Since == b.Since && identity[a] == identity[b] })
}

// subject is the object that an alert is about. Most carry the labels of the
// pod that exported their metric, which only for KubePod alerts is the subject.
func (a *Alert) subject() Ref {
	switch labels := a.Labels; {
	case strings.HasPrefix(a.Name, "ClusterOperator") && labels["name"] != "" && labels["name"] != "version":
		return RefTo("ClusterOperator", "", labels["name"])
	case labels["poddisruptionbudget"] != "":
		return RefTo("PodDisruptionBudget", labels["namespace"], labels["poddisruptionbudget"])
	case labels["deployment"] != "":
		return RefTo("Deployment", labels["namespace"], labels["deployment"])
	case labels["daemonset"] != "":
		return RefTo("DaemonSet", labels["namespace"], labels["daemonset"])
	case labels["statefulset"] != "":
		return RefTo("StatefulSet", labels["namespace"], labels["statefulset"])
	case labels["job_name"] != "":
		return RefTo("Job", labels["namespace"], labels["job_name"])
	case labels["pod"] != "" && (strings.HasPrefix(a.Name, "KubePod") || strings.HasPrefix(a.Name, "KubeContainer")):
		return RefTo("Pod", labels["namespace"], labels["pod"])
	case cmp.Or(labels["exported_node"], labels["node"]) != "":
		return RefTo("Node", "", cmp.Or(labels["exported_node"], labels["node"]))
	}
	return Ref{Kind: "Alert", Namespace: a.Labels["namespace"], Name: a.Name}
}

// addAlertEntries also drops from Alerts those that only an earlier gather has.
func addAlertEntries(a *assembly) {
	ix := a.ix
	var newest Time
	for _, alert := range ix.Alerts {
		newest = max(newest, alert.gathered)
	}
	for _, alert := range slices.Concat(ix.Alerts, a.snapshots.alerts) {
		e := Entry{
			Time: alert.Since, End: cmp.Or(alert.gathered, ix.Now), Object: alert.subject(),
			Reason: alert.Name, Message: "pending: " + alert.Message, Origin: alert.Origin, Source: SourceAlert,
		}
		if alert.Firing {
			e.Message, e.Severity = "firing: "+alert.Message, alertSeverities[alert.Labels["severity"]]
		}
		if alert.Silenced {
			e.Message = strings.Replace(e.Message, ": ", ", silenced: ", 1)
		}
		placeOnNode(ix, &e)
		alert.Entry = a.timeline.add(e, alert.identity())
	}
	ix.Alerts = slices.DeleteFunc(ix.Alerts, func(alert *Alert) bool { return alert.gathered != 0 && alert.gathered < newest })
}
