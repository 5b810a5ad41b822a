package etcd

import (
	"cmp"
	"fmt"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
)

const (
	gibibyte = 1 << 30
	// defaultQuota is taken where the archive states none.
	defaultQuota = 8 * gibibyte
)

// findFullEtcd is the part of etcd-unhealthy that is about space.
func findFullEtcd(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning, Key: "space"}
	f.About(facts.OperatorRef("etcd"))
	for _, alarm := range p.Etcd.Alarms {
		f.Severity, f.Title = diagnose.Critical, "etcd has raised the alarm "+alarm.Text
		f.Add(graph.Evidence{Note: "The alarm " + alarm.Text, Origin: alarm.Origin})
	}
	quota := float64(cmp.Or(p.Etcd.Quota, defaultQuota)) / gibibyte
	for _, endpoint := range p.Etcd.Endpoints {
		size := float64(endpoint.DBSize) / gibibyte
		if size < 0.9*quota {
			continue
		}
		use := fmt.Sprintf("%.1f of %g GiB", size, quota)
		f.Title = cmp.Or(f.Title, "etcd's database is near its quota, at "+use)
		f.Add(graph.Evidence{Note: "The database of " + endpoint.URL + " takes " + use, Origin: endpoint.Origin})
	}
	if f.Title != "" {
		f.Explain("At its quota, or under an alarm, etcd refuses all writes.")
		f.Advise("Take an etcd backup. Then see which kind fills it, in etcd_info/object_count.json, and defragment one " +
			"member at a time.")
		p.Report(f)
	}
}
