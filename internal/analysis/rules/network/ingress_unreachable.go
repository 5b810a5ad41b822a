package network

import (
	"slices"
	"time"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/analysis/rules/facts"
)

// IngressUnreachable is the rule ingress-unreachable.
var IngressUnreachable = &diagnose.Rule{
	ID:      "ingress-unreachable",
	Summary: "Routes cannot be reached from inside the cluster",
	LooksFor: "Failing ingress canary checks, or both authentication and the console failing to connect to their " +
		"*.apps addresses.",
	Ignores: []string{
		"Certificate errors, which are ingress-certificate.",
		"The first 10 minutes during an update, and the install.",
		"One operator alone failing to reach its route.",
	},
	Requires: []*diagnose.Rule{etcd.Slow},
	Role:     diagnose.Role{Layer: diagnose.Mechanism},
	Run:      findUnreachableIngress,
}

func findUnreachableIngress(p *diagnose.Pass) {
	brief := func(c facts.UnhealthyCondition) bool {
		return p.Installing() || p.Rolling() && !p.Lasted(c.Since, 10*time.Minute)
	}
	canary := slices.DeleteFunc(facts.UnhealthyConditions(p, "canarychecksrepetitivefailures",
		"canarycheckssucceeding=false"), func(c facts.UnhealthyCondition) bool {
		return brief(c) || message.HasAny(c.Message, "x509")
	})
	var victims []string
	routes := slices.DeleteFunc(facts.UnhealthyConditions(p, ".apps."), func(c facts.UnhealthyCondition) bool {
		return brief(c) || !message.HasAny(message.LineWith(c.Message, ".apps."), "dial tcp", "no such host", "eof",
			"deadline exceeded", "timeout", "connection re")
	})
	for _, c := range routes {
		victims = collect.AppendNew(victims, c.Operator.Name)
	}
	if len(canary) == 0 && (len(victims) < 2 || len(p.Found(etcd.Slow)) > 0) {
		return
	}
	f := &diagnose.Finding{Severity: diagnose.Critical, Title: "Routes under *.apps cannot be reached"}
	f.About(facts.OperatorRef("ingress"))
	for _, c := range slices.Concat(canary, routes) {
		f.During(c.Since, 0)
		facts.CiteUnhealthy(f, c, "canary", ".apps.")
		f.Text += c.Message + "\n"
	}
	if len(canary) == 0 {
		f.Confidence = graph.Likely
	}
	if len(routes) == 0 {
		f.Severity = diagnose.Warning
	}
	f.Explain("Operators that check their own routes fail together, from one cause: the wildcard DNS record, the load " +
		"balancer or the routers.")
	switch {
	case message.HasAny(f.Text, "no such host"):
		f.Title += ": the name does not resolve"
		f.Advise("Check the wildcard DNS record for *.apps, from a node and from a pod.")
	default:
		f.Advise("Check that the load balancer sends ports 80 and 443 to the nodes in: oc get pods -n " +
			"openshift-ingress -o wide")
	}
	p.Report(f)
}
