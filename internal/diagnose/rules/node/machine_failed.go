package node

import (
	"cmp"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/prose"
)

// MachineFailed is the rule machine-failed.
var MachineFailed = &diagnose.Rule{
	ID:       "machine-failed",
	Summary:  "A Machine never became a node",
	LooksFor: "Machines in phase Failed, and those still without a node after 30 minutes.",
	Ignores: []string{
		"Machines in their first 30 minutes, or during the install.",
		"Machines that are being deleted.",
		"Machines that have a node.",
		"Machines whose trouble is pending certificate requests.",
	},
	Requires: []*diagnose.Rule{CSRPending},
	Run:      findFailedMachines,
}

func findFailedMachines(p *diagnose.Pass) {
	var failed []*index.Object
	for _, o := range p.Present("Machine") {
		status := p.Decode(o).Get("status")
		switch phase := status.Text("phase"); {
		case phase == "Failed":
			failed = append(failed, o)
		case phase != "Provisioning" && phase != "Provisioned", status.Get("nodeRef") != nil, !p.Lasted(o.Created,
			30*time.Minute), p.Installing:
		case phase == "Provisioning" || len(p.Found(CSRPending)) == 0:
			failed = append(failed, o)
		}
	}
	errorOf := func(o *index.Object) *index.Value {
		status := p.Decode(o).Get("status")
		for _, c := range status.Each("providerStatus", "conditions") {
			if status.Text("errorMessage") == "" && message.HasAny(c.Text("reason"), "failed") {
				return c.Get("message")
			}
		}
		return cmp.Or(status.Get("errorMessage"), status.Get("phase"))
	}
	for _, group := range collect.GroupBy(failed, func(o *index.Object) string { return message.Pattern(errorOf(o).Text()) }) {
		f := &diagnose.Finding{Severity: diagnose.Warning}
		for _, o := range group {
			status := p.Decode(o).Get("status")
			f.About(o.Ref, facts.NodeRef(status.Text("nodeRef", "name")))
			f.During(cmp.Or(index.ParseTime(status.Text("lastUpdated")), o.Created), 0)
			f.CiteField(o, errorOf(o), "%s is in phase %s", o.Short(), status.Text("phase"))
		}
		machines, cause := f.Names("Machine"), errorOf(group[0])
		f.Title = prose.Capitalized(prose.Subject(machines, "machine", "has no working node", "have no working node"))
		if cause.Key() != "phase" {
			f.Title = prose.WithCause(f.Title, message.Gist(cause.Text()))
		}
		f.Explain("The cluster lacks the capacity of %s.", prose.List(machines))
		if len(p.Nodes) > 0 && !facts.HasReadyWorker(p) {
			f.Severity = diagnose.Critical
			f.Explain("It has no ready worker at all.")
		}
		f.Advise("Read the provider's answers: oc logs -n openshift-machine-api -c machine-controller " +
			"deploy/machine-api-controllers")
		p.Report(f)
	}
}
