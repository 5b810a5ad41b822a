package operator

import (
	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
)

// Stopped is the rule operator-stopped.
var Stopped = &diagnose.Rule{
	ID:       "operator-stopped",
	Summary:  "An operator of the platform is scaled to zero",
	LooksFor: "The Deployment of a cluster operator, or of the cluster version operator, with no replicas. The status that it left stays as it was.",
	Ignores: []string{
		"Deployments outside the namespaces of the cluster's operators.",
		"What an operator runs, which it may scale to zero itself.",
	},
	Role: diagnose.Role{Layer: diagnose.Condition, Follows: diagnose.NoKind},
	Run:  findStoppedOperators,
}

func findStoppedOperators(p *diagnose.Pass) {
	for _, r := range p.Investigator.StoppedOperators() {
		f := &diagnose.Finding{Severity: diagnose.Warning, Title: graph.FullName(r) + " is scaled to zero", Undated: true}
		f.About(r)
		f.CiteField(p.Object(r), p.Graph.Value(r).Get("spec", "replicas"), "%s has spec.replicas", r.Short())
		for _, e := range p.EntriesOf(r) {
			if e.Source == index.SourceChange && e.Reason == "Scaled" {
				f.Time = e.Time
			}
		}
		f.Accuse(r, "spec.replicas", "the operator does not run")
		f.Explain("While it does not run, it repairs and updates nothing, and the status that it last wrote may no longer be true.")
		f.Advise("Find out why it was stopped before you start it: it will undo what was changed by hand.")
		p.Report(f)
	}
}
