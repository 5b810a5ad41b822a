package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An Alert is a firing or pending Prometheus alert.
type Alert struct {
	Name    string
	Firing  bool
	Labels  map[string]string
	Message string
	Since   Time
	Origin  Origin
	Entry   *Entry
}

// readAlerts finds alerts wherever they lie in a reply of Prometheus's rules or alerts API.
func (w *worker) readAlerts(f source, v *Value) {
	name, state := v.Text("labels", "alertname"), v.Text("state")
	if name == "" || state != "firing" && state != "pending" {
		for _, kid := range v.Each() {
			w.readAlerts(f, kid)
		}
		return
	}
	text := v.Get("annotations")
	a := &Alert{
		Name: w.keep(name), Firing: state == "firing", Labels: map[string]string{}, Since: w.time(v, "activeAt"), Origin: f.at(v.Line()),
		Message: w.keep(strings.TrimSpace(cmp.Or(text.Text("description"), text.Text("message"), text.Text("summary")))),
	}
	for _, label := range v.Each("labels") {
		a.Labels[w.keep(label.Key())] = w.keep(label.Text())
	}
	w.alerts = append(w.alerts, a)
}

// identity prints the labels, which fmt sorts.
func (a *Alert) identity() string { return fmt.Sprint(a.Labels) }

func (l *loader) collectAlerts() {
	gathered := func(a *Alert) Time { return l.Archives[a.Origin.Archive].GatherEnd }
	slices.SortFunc(l.Alerts, func(a, b *Alert) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.identity(), b.identity()), cmp.Compare(b.Since, a.Since),
			cmp.Compare(gathered(b), gathered(a)), cmp.Compare(a.Message, b.Message), a.Origin.compare(b.Origin))
	})
	l.Alerts = slices.CompactFunc(l.Alerts, func(a, b *Alert) bool { return a.Since == b.Since && a.identity() == b.identity() })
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
func (l *loader) addAlertEntries() {
	var newest Time
	for _, a := range l.Alerts {
		gathered := l.Archives[a.Origin.Archive].GatherEnd
		newest = max(newest, gathered)
		e := Entry{
			Time: a.Since, End: cmp.Or(gathered, l.Now), Object: a.subject(), Reason: a.Name, Message: "pending: " + a.Message,
			Origin: a.Origin, Source: SourceAlert,
		}
		if a.Firing {
			e.Message, e.Severity = "firing: "+a.Message, map[string]Severity{"critical": Error, "warning": Warning}[a.Labels["severity"]]
		}
		l.placeOnNode(&e)
		a.Entry = l.add(e, a.identity())
	}
	l.Alerts = slices.DeleteFunc(l.Alerts, func(a *Alert) bool {
		gathered := l.Archives[a.Origin.Archive].GatherEnd
		return gathered != 0 && gathered < newest
	})
}
