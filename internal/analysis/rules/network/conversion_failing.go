package network

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// ConversionFailing is the rule conversion-failing.
var ConversionFailing = &diagnose.Rule{
	ID:      "conversion-failing",
	Summary: "The conversion webhook of a custom resource fails",
	LooksFor: "Five current errors, in logs or events, from the conversion webhook of one kind. Its objects then " +
		"cannot be listed, which stops the garbage collector and the deletion of namespaces.",
	Ignores: []string{
		"Fewer than 5 errors.",
		"Errors that ended over 15 minutes before the gather.",
	},
	Role:   diagnose.Role{Layer: diagnose.Mechanism, Follows: diagnose.Kinds("CustomResourceDefinition")},
	Blames: diagnose.Blame("CustomResourceDefinition", "conversion", 0.6, "its webhook does not convert"),
	Run:    findFailingConversions,
}

var failedConversion = match.MustCompile(`conversion webhook for ([\w.-]+)/\w+, Kind=(\w+) failed`)

func findFailingConversions(p *diagnose.Pass) {
	kindIn := func(e *index.Entry) (kind index.Ref) {
		if found := failedConversion.FindStringSubmatch(e.Message); found != nil {
			kind.Group, kind.Kind = found[1], found[2]
		}
		return kind
	}
	for _, errors := range collect.GroupBy(p.CurrentWith("conversion webhook for"), kindIn) {
		kind, tally, worst := kindIn(errors[0]), facts.TallyOf(errors), facts.MostFrequentFirst(errors)[0]
		if kind.Kind == "" || tally.Count < 5 {
			continue
		}
		definition := index.RefTo("CustomResourceDefinition", "", strings.ToLower(kind.Kind)+"s."+kind.Group)
		if known := p.Kind(kind.Kind + "." + kind.Group); known != nil {
			definition.Name = known.FullName()
		}
		// Such errors come by the second, so a log holds only the last of them.
		f := &diagnose.Finding{Severity: diagnose.Warning, Time: tally.From, Undated: true, Text: worst.Message}
		f.About(definition)
		f.Affects = []index.Ref{facts.OperatorRef("kube-controller-manager")}
		for _, e := range errors {
			f.Affects = collect.AppendNew(f.Affects, e.Object)
			f.Cite(e, "%s reports", e.Object.Short())
		}
		f.Title = prose.WithCause("The conversion webhook of "+definition.Name+" fails", errtext.Deciding(worst.Message))
		f.Facts = diagnose.Facts{"kind": kind.Kind, "group": kind.Group}
		f.Explain("The API server cannot convert %s objects without it, so they cannot be listed, and the garbage collector "+
			"cannot sync.", kind.Kind)
		f.Advise("Bring back the operator that serves it or, if that is gone for good, set spec.conversion.strategy to None: %s",
			shell.Command("oc edit %s", definition))
		p.Report(f)
	}
}
