package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var alertFiring = &Rule{
	ID:       "alert-firing",
	Summary:  "An alert is firing that no other finding covers",
	LooksFor: "Firing alerts, at their own severity. An alert about the subject of another finding becomes evidence of that finding instead.",
	Ignores:  "Pending alerts. Watchdog, AlertmanagerReceiversNotConfigured, and warnings in their first 30 minutes during an update are info.",
	run:      findFiringAlerts,
}

var alwaysFiring = []string{"Watchdog", "AlertmanagerReceiversNotConfigured"}

// alertRules names, by the start of an alert's name, the rules whose findings it restates.
var alertRules = map[string]string{
	"etcdHigh": "etcd-slow", "etcdGRPC": "etcd-slow", "etcdMemberCommunicationSlow": "etcd-slow",
	"etcdMembersDown": "etcd-unhealthy node-not-ready", "etcdInsufficientMembers": "etcd-unhealthy", "etcdDatabaseQuota": "etcd-unhealthy",
	"MCDDrain": "drain-blocked", "MCCDrain": "drain-blocked", "MCDPivot": "node-update-failed", "MCDReboot": "node-update-failed",
	"NodeClock": "clock-skew", "MachineWith": "machine-failed csr-pending", "MachineApprover": "csr-pending",
	"KubeNodeNotReady": "node-not-ready", "KubeNodeUnreachable": "node-not-ready", "KubeletDown": "node-not-ready",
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
			if severity == Warning && p.rolling() && !p.lasted(a.Since, 30*time.Minute) || p.installing || slices.Contains(alwaysFiring, a.Name) {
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

func (p *pass) findingFor(a *index.Alert) *Finding {
	subject := a.Entry.Object
	if a.Labels["name"] == "version" {
		subject = index.RefTo("ClusterVersion", "", "version")
	}
	var restated []string
	for prefix, rules := range alertRules {
		if strings.HasPrefix(a.Name, prefix) {
			restated = strings.Fields(rules)
		}
	}
	for _, f := range p.findings {
		aboutSubject := slices.ContainsFunc(f.Subjects, func(r index.Ref) bool {
			return r == subject && (r.Kind != "Node" || !strings.Contains(podFaults, f.Rule)) || slices.Contains(p.OwnersOf(r), subject) ||
				f.Rule == "node-not-ready" && r == nodeRef(a.Entry.Node)
		})
		if f.Severity > Info && f.Rule != "managed-fields" && f.Rule != "repeated-event" && (aboutSubject || slices.Contains(restated, f.Rule)) {
			return f
		}
	}
	return nil
}
