package diagnose

import (
	"slices"
	"time"
)

var ingressUnreachable = &Rule{
	ID:       "ingress-unreachable",
	Summary:  "Routes cannot be reached from inside the cluster",
	LooksFor: "Failing ingress canary checks, or both authentication and the console failing to connect to their *.apps addresses.",
	Ignores:  "Certificate errors, which are ingress-certificate, and the first 10 minutes during an update.",
	run:      findUnreachableIngress,
}

func findUnreachableIngress(p *pass) {
	brief := func(c complaint) bool { return p.installing || p.rolling() && !p.lasted(c.Since, 10*time.Minute) }
	canary := slices.DeleteFunc(p.complaints("canarychecksrepetitivefailures", "canarycheckssucceeding=false"), func(c complaint) bool {
		return brief(c) || says(c.Message, "x509")
	})
	var victims []string
	routes := slices.DeleteFunc(p.complaints(".apps."), func(c complaint) bool {
		return brief(c) || !says(lineSaying(c.Message, ".apps."), "dial tcp", "no such host", "eof", "deadline exceeded", "timeout", "connection re")
	})
	for _, c := range routes {
		victims = appendNew(victims, c.operator.Name)
	}
	if len(canary) == 0 && (len(victims) < 2 || len(p.found("etcd-slow")) > 0) {
		return
	}
	f := &Finding{Severity: Critical, Title: "Routes under *.apps cannot be reached"}
	f.about(operatorRef("ingress"))
	for _, c := range slices.Concat(canary, routes) {
		f.during(c.Since, 0)
		f.citeComplaint(c, "canary", ".apps.")
		f.text += c.Message + "\n"
	}
	if len(canary) == 0 {
		f.Confidence = Likely
	}
	if len(routes) == 0 {
		f.Severity = Warning
	}
	f.explain("Operators that check their own routes fail together, from one cause: the wildcard DNS record, the load balancer or the routers.")
	if says(f.text, "no such host") {
		f.Title += ": the name does not resolve"
		f.advise("Check the wildcard DNS record for *.apps, from a node and from a pod.")
	} else {
		f.advise("Check that the load balancer sends ports 80 and 443 to the nodes in: oc get pods -n openshift-ingress -o wide")
	}
	p.report(f)
}
