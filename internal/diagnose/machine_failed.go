package diagnose

import (
	"cmp"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var machineFailed = &Rule{
	ID:       "machine-failed",
	Summary:  "A Machine never became a node",
	LooksFor: "Machines in phase Failed, and those still without a node after 30 minutes.",
	Ignores:  "Machines that are new or being deleted, and those whose trouble is pending certificate requests.",
	run:      findFailedMachines,
}

func findFailedMachines(p *pass) {
	var failed []*index.Object
	for _, o := range p.present("Machine") {
		status := p.decode(o).Get("status")
		switch phase := status.Text("phase"); {
		case phase == "Failed":
			failed = append(failed, o)
		case phase != "Provisioning" && phase != "Provisioned", status.Get("nodeRef") != nil, !p.lasted(o.Created, 30*time.Minute), p.installing:
		case phase == "Provisioning" || len(p.found("csr-pending")) == 0:
			failed = append(failed, o)
		}
	}
	errorOf := func(o *index.Object) *index.Value {
		status := p.decode(o).Get("status")
		for _, c := range status.Each("providerStatus", "conditions") {
			if status.Text("errorMessage") == "" && says(c.Text("reason"), "failed") {
				return c.Get("message")
			}
		}
		return cmp.Or(status.Get("errorMessage"), status.Get("phase"))
	}
	for _, group := range groupBy(failed, func(o *index.Object) string { return patternOf(errorOf(o).Text()) }) {
		f := &Finding{Severity: Warning}
		for _, o := range group {
			status := p.decode(o).Get("status")
			f.about(o.Ref, nodeRef(status.Text("nodeRef", "name")))
			f.during(cmp.Or(index.ParseTime(status.Text("lastUpdated")), o.Created), 0)
			f.citeField(o, errorOf(o), "%s is in phase %s", o.Short(), status.Text("phase"))
		}
		machines, cause := f.names("Machine"), errorOf(group[0])
		f.Title = capitalized(subjectAnd(machines, "machine", "has no working node", "have no working node"))
		if cause.Key() != "phase" {
			f.Title = withCause(f.Title, gist(cause.Text()))
		}
		f.explain("The cluster lacks the capacity of %s.", prose.List(machines))
		if len(p.Nodes) > 0 && !p.hasReadyWorker() {
			f.Severity = Critical
			f.explain("It has no ready worker at all.")
		}
		f.advise("Read the provider's answers: oc logs -n openshift-machine-api -c machine-controller deploy/machine-api-controllers")
		p.report(f)
	}
}
