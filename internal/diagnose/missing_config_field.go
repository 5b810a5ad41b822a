package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
)

var missingConfigField = &Rule{
	ID:       "missing-config-field",
	Summary:  "Infrastructure lacks a field that an operator needs",
	LooksFor: "An empty status.apiServerInternalURI, together with the kube-apiserver operator's panic or warning over it.",
	Ignores:  "Fields newer than the cluster's first release, while nothing fails for lack of them.",
	run:      findMissingField,
}

func failsOnInternalURI(panic *Finding) bool {
	return says(panic.text, "loadbalancerhostnames") || says(panic.text, "slice bounds out of range") &&
		slices.ContainsFunc(panic.Subjects, func(r index.Ref) bool { return r.Namespace == "openshift-kube-apiserver-operator" })
}

func findMissingField(p *pass) {
	const field = "status.apiServerInternalURI"
	infrastructure := p.Object(index.RefTo("Infrastructure", "", "cluster"))
	status := p.decode(infrastructure).Get("status")
	if status == nil || status.Text("apiServerInternalURI") != "" {
		return
	}
	f := &Finding{Title: "Infrastructure lacks " + field, Facts: Facts{"field": field}}
	f.about(infrastructure.Ref)
	f.citeField(infrastructure, status, "The status has no apiServerInternalURI")
	for _, panic := range p.found("panic") {
		if failsOnInternalURI(panic) {
			f.Severity = Critical
			f.during(panic.Time, 0)
			f.add(panic.Evidence[0])
		}
	}
	for _, e := range p.entries(index.SourceLog, func(e *index.Entry) bool { return strings.Contains(e.Message, "APIServerInternalURL is not set") }) {
		f.Severity = max(f.Severity, Warning)
		f.during(e.Time, 0)
		f.cite(e, "The operator warns")
	}
	if f.Severity == Info {
		return
	}
	f.explain("Only the installer writes this field, so a cluster installed before it existed lacks it after an update. " +
		"The kube-apiserver operator needs it for the internal load balancer's certificate.")
	f.advise("Restore the field first, as certificate recovery fails without it: set %s to %s in oc edit infrastructure cluster --subresource=status",
		field, cmp.Or(strings.Replace(status.Text("apiServerURL"), "://api.", "://api-int.", 1), "https://api-int.DOMAIN:6443"))
	p.report(f)
}
