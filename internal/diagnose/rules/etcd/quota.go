package etcd

import (
	"cmp"
	"fmt"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/facts"
)

const gibibyte = 1 << 30

// findFullEtcd is the part of etcd-unhealthy that is about space.
func findFullEtcd(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning, Key: "space"}
	f.About(facts.OperatorRef("etcd"))
	for _, alarm := range p.Etcd.Alarms {
		f.Severity, f.Title = diagnose.Critical, "etcd has raised the alarm "+alarm.Text
		f.Add(diagnose.Evidence{Note: "The alarm " + alarm.Text, Origin: alarm.Origin})
	}
	for _, endpoint := range p.Etcd.Endpoints {
		size, quota := float64(endpoint.DBSize)/gibibyte, float64(quotaOf(p, endpoint))/gibibyte
		if size < 0.9*quota {
			continue
		}
		use := fmt.Sprintf("%.1f of %g GiB", size, quota)
		f.Title = cmp.Or(f.Title, "etcd's database is near its quota, at "+use)
		f.Add(diagnose.Evidence{Note: "The database of " + endpoint.URL + " takes " + use, Origin: endpoint.Origin})
	}
	if f.Title != "" {
		f.Explain("At its quota, or under an alarm, etcd refuses all writes.")
		f.Advise("Take an etcd backup. Then see which kind fills it, in etcd_info/object_count.json, and defragment one " +
			"member at a time.")
		p.Report(f)
	}
}

// quotaOf returns a member's quota in bytes: what it runs with, else what is asked for, else today's default.
func quotaOf(p *diagnose.Pass, endpoint index.EtcdEndpoint) int {
	setting := p.Decode(p.Object(index.RefTo("Etcd", "", "cluster"))).Int("spec", "backendQuotaGiB")
	return cmp.Or(quotaOfPods(p), setting*gibibyte, 8*gibibyte)
}

func quotaOfPods(p *diagnose.Pass) int {
	for _, pod := range p.Pods {
		if pod.Namespace != facts.EtcdNamespace || pod.Name != "etcd-"+pod.Node {
			continue
		}
		for _, container := range p.Decode(pod.Object).Each("spec", "containers") {
			for _, variable := range container.Each("env") {
				if variable.Text("name") == "ETCD_QUOTA_BACKEND_BYTES" {
					return variable.Int("value")
				}
			}
		}
	}
	return 0
}
