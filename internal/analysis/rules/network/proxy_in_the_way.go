package network

import (
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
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
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Undated: true}
	for _, r := range g.Failed() {
		for _, said := range g.Errors(r) {
			for line := range strings.Lines(said.Text) {
				call := errtext.CallIn(line)
				// A Route whose own backend is down fails with or without a proxy.
				if !graph.Misrouted(g, r, call) || len(g.Blockers(r)) > 0 && call.Fault == errtext.Overloaded {
					continue
				}
				f.Add(graph.Evidence{Note: r.Short() + " reports", Quote: strings.TrimSpace(line), Origin: said.Origin})
				f.During(g.Health(r).Since, 0)
				f.Affects = append(f.Affects, r)
				if f.Title == "" {
					f.Title, f.Text = "Requests to "+call.Host+" go through the proxy, as noProxy does not cover it", line
					f.Accuse(graph.Setting("Proxy"), "+spec.noProxy", "it does not cover "+call.Host+", which is the cluster's own")
					f.Advise("Add that host, or the whole network or domain that it is in, to noProxy.")
					f.Explain("The request ends in: %s.", errtext.Deciding(line))
					f.Facts = diagnose.Facts{"host": call.Host}
				}
			}
		}
	}
	if f.Title != "" {
		f.About(graph.Setting("Proxy"))
		p.Report(f)
	}
}
