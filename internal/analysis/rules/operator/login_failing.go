package operator

import (
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
)

// LoginFailing is the rule login-failing.
var LoginFailing = &diagnose.Rule{
	ID:      "login-failing",
	Summary: "Logins fail at an identity provider",
	LooksFor: "Three errors of one kind in authenticating users, in the OAuth servers' logs. The authentication operator " +
		"does not try a login, so it may look healthy throughout.",
	Ignores: []string{
		"A user's wrong password.",
		"Fewer than 3 errors.",
		"Errors that ended over an hour before the gather.",
	},
	Role: diagnose.Role{Breaks: diagnose.Kinds("OAuth"), Follows: diagnose.Kinds("ClusterOperator")},
	Run:  findFailingLogins,
}

func findFailingLogins(p *diagnose.Pass) {
	errors := p.EntriesWhere(index.SourceLog, func(e *index.Entry) bool {
		return e.Actor == "oauth-openshift" && e.Severity == index.Error &&
			message.HasAny(e.Message, "error authenticating", "authenticationerror", "error getting access token")
	})
	cause := func(e *index.Entry) string {
		clauses := errtext.Clauses(e.Message)
		return index.PatternOf(clauses[len(clauses)-1])
	}
	for _, alike := range collect.GroupBy(errors, cause) {
		tally, last := facts.TallyOf(alike), alike[len(alike)-1]
		if tally.Count < 3 || p.Lasted(tally.To, time.Hour) {
			continue
		}
		f := &diagnose.Finding{Severity: diagnose.Warning, Time: tally.From, Text: last.Message, Key: cause(last)}
		f.About(graph.Setting("OAuth"), facts.OperatorRef("authentication"))
		f.Title = prose.WithCause("Logins fail at the identity provider", errtext.Deciding(last.Message))
		f.Facts = diagnose.Facts{"errors": tally.Count}
		f.Explain("The OAuth servers have logged it %s: %s.", prose.Count(tally.Count, "time"), errtext.Whole(last.Message))
		f.Cite(last, "%s logs", last.Object.Short())
		f.Advise("Compare the provider's settings with the server that it names: oc get oauth cluster -o yaml")
		p.Report(f)
	}
}
