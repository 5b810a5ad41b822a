package network

import (
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/explain"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// ProxyInTheWay is the rule proxy-in-the-way.
var ProxyInTheWay = &diagnose.Rule{
	ID:      "proxy-in-the-way",
	Summary: "Requests to the cluster's own hosts go through the proxy, and fail",
	LooksFor: "A failing operator or pod that uses the cluster's proxy, and whose error is about a URL of a node, " +
		"Service or Route that noProxy does not cover.",
	Ignores: []string{
		"Hosts that noProxy covers.",
		"Errors that show that the host was dialled directly.",
		"Hosts outside the cluster.",
	},
	Role: diagnose.Role{Layer: diagnose.Condition, Breaks: diagnose.NoKind, Follows: diagnose.NoKind},
	Run:  findMisroutedRequests,
}

func findMisroutedRequests(p *diagnose.Pass) {
	g := p.Graph
	f := &diagnose.Finding{Severity: diagnose.Warning, Undated: true}
	for _, r := range g.Failed() {
		for _, said := range g.Errors(r) {
			for line := range strings.Lines(said.Text) {
				account, misrouted := explain.Misrouted(g, r, line)
				// A Route whose own backend is down fails with or without a proxy.
				if !misrouted || len(g.Blockers(r)) > 0 && errtext.CallIn(line).Fault == errtext.Overloaded {
					continue
				}
				f.Add(graph.Evidence{Note: r.Short() + " reports", Quote: strings.TrimSpace(line), Origin: said.Origin})
				f.During(g.Health(r).Since, 0)
				f.Affects = append(f.Affects, r)
				if f.Title == "" {
					f.Title, f.Text = prose.Capitalized(account.Cause), line
					f.Adopt(account)
					f.Explain("The request ends in: %s.", errtext.Deciding(line))
					f.Facts = diagnose.Facts{"host": errtext.CallIn(line).Host}
				}
			}
		}
	}
	if f.Title != "" {
		f.About(graph.Setting("Proxy"))
		p.Report(f)
	}
}
