package cert

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/rules/workload"
)

// MissingConfigField is the rule missing-config-field.
var MissingConfigField = &diagnose.Rule{
	ID:       "missing-config-field",
	Summary:  "Infrastructure lacks a field that an operator needs",
	LooksFor: "An empty status.apiServerInternalURI, together with the kube-apiserver operator's panic or warning over it.",
	Ignores: []string{
		"The missing field, while nothing fails for lack of it.",
		"The same panic where the field is set.",
	},
	Requires: []*diagnose.Rule{workload.Panic},
	Role:     diagnose.Role{Layer: diagnose.Origin, Follows: diagnose.NoKind},
	Blames:   diagnose.Blame("Infrastructure", "", 1, "it lacks the field"),
	Run:      findMissingField,
}

func failsOnInternalURI(panic *diagnose.Finding) bool {
	return message.HasAny(panic.Text, "loadbalancerhostnames") || message.HasAny(panic.Text, "slice bounds out of range") &&
		slices.ContainsFunc(panic.Subjects, func(r index.Ref) bool { return r.Namespace == "openshift-kube-apiserver-operator" })
}

func findMissingField(p *diagnose.Pass) {
	const field = "status.apiServerInternalURI"
	infrastructure := p.Object(index.RefTo("Infrastructure", "", "cluster"))
	status := p.Decode(infrastructure).Get("status")
	if status == nil || status.Text("apiServerInternalURI") != "" {
		return
	}
	f := &diagnose.Finding{Title: "Infrastructure lacks " + field, Facts: diagnose.Facts{"field": field}}
	f.About(infrastructure.Ref)
	f.CiteField(infrastructure, status, "The status has no apiServerInternalURI")
	for _, panic := range p.Found(workload.Panic) {
		if failsOnInternalURI(panic) {
			f.Severity = diagnose.Critical
			f.During(panic.Time, 0)
			f.Add(panic.Evidence[0])
			f.Affects = append(f.Affects, panic.Subjects[0])
		}
	}
	warns := func(e *index.Entry) bool { return strings.Contains(e.Message, "APIServerInternalURL is not set") }
	for _, e := range p.EntriesWhere(index.SourceLog, warns) {
		f.Severity = max(f.Severity, diagnose.Warning)
		f.During(e.Time, 0)
		f.Cite(e, "The operator warns")
	}
	if f.Severity == diagnose.Info {
		return
	}
	f.Explain("Only the installer writes this field, so a cluster installed before it existed lacks it after an update. " +
		"The kube-apiserver operator needs it for the internal load balancer's certificate.")
	f.Advise("Restore the field first, as certificate recovery fails without it: set %s to %s in oc edit "+
		"infrastructure cluster --subresource=status",
		field, cmp.Or(strings.Replace(status.Text("apiServerURL"), "://api.", "://api-int.", 1),
			"https://api-int.DOMAIN:6443"))
	p.Report(f)
}
