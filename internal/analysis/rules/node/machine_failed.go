package node

import (
	"cmp"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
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
	Role:     diagnose.Role{Layer: diagnose.Mechanism},
	Blames:   diagnose.Blame("Machine", "providerSpec", 0.4, "the provider refuses it"),
	Run:      findFailedMachines,
}

// lacksNode reports whether a Machine has failed, or has waited too long for its node.
func lacksNode(p *diagnose.Pass, machine *index.Object) bool {
	status := p.Decode(machine).Get("status")
	overdue := status.Get("nodeRef") == nil && p.Lasted(machine.Created, 30*time.Minute) && !p.Installing()
	switch status.Text("phase") {
	case "Failed":
		return true
	case "Provisioning":
		return overdue
	case "Provisioned":
		return overdue && len(p.Found(CSRPending)) == 0
	}
	return false
}

// providerError returns the field that says why a Machine has no node, or else its phase.
func providerError(p *diagnose.Pass, machine *index.Object) *index.Value {
	status := p.Decode(machine).Get("status")
	if status.Text("errorMessage") != "" {
		return status.Get("errorMessage")
	}
	for _, c := range status.Each("providerStatus", "conditions") {
		if message.HasAny(c.Text("reason"), "failed") && c.Text("message") != "" {
			return c.Get("message")
		}
	}
	return status.Get("phase")
}

func findFailedMachines(p *diagnose.Pass) {
	failed := collect.Without(p.Objects("Machine"), func(o *index.Object) bool { return !lacksNode(p, o) })
	pattern := func(o *index.Object) string {
		return index.PatternOf(strings.ReplaceAll(providerError(p, o).Text(), o.Name, ""))
	}
	for _, group := range collect.GroupBy(failed, pattern) {
		f := &diagnose.Finding{Severity: diagnose.Warning}
		for _, o := range group {
			status := p.Decode(o).Get("status")
			f.About(o.Ref, facts.NodeRef(status.Text("nodeRef", "name")))
			f.During(cmp.Or(index.ParseTime(status.Text("lastUpdated")), o.Created), 0)
			f.CiteField(o, providerError(p, o), "%s is in phase %s", o.Short(), status.Text("phase"))
		}
		machines, cause := f.Names("Machine"), providerError(p, group[0])
		f.Title = facts.Subject(f, "Machine", "has no working node", "have no working node")
		if cause.Key() != "phase" {
			f.Title = prose.WithCause(f.Title, errtext.Deciding(cause.Text()))
		}
		f.Explain("The cluster has %s fewer than it asked for.", prose.Count(len(machines), "node"))
		if len(p.Nodes) > 0 && !facts.HasReadyWorker(p) {
			f.Severity = diagnose.Critical
			f.Explain("It has no ready worker at all.")
		}
		f.Advise("Read the provider's answers: oc logs -n openshift-machine-api -c machine-controller " +
			"deploy/machine-api-controllers")
		if first := group[0]; first.Owner != nil && first.Owner.Kind == "MachineSet" &&
			p.Decode(first).Text("status", "phase") == "Failed" {
			f.Advise("A Failed Machine is never tried again. Once the cause is gone, delete it, and %s makes another.",
				first.Owner.Name)
		}
		p.Report(f)
	}
}
