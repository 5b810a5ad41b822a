package network

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/explain"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// CallBlocked is the rule call-blocked.
var CallBlocked = &diagnose.Rule{
	ID:      "call-blocked",
	Summary: "A user's pod looks healthy, but its calls are blocked",
	LooksFor: "A ready pod outside the platform whose log ends in failed calls, where the objects show why: a " +
		"NetworkPolicy or an egress firewall denies them, or the Service that it calls has no such port, no pods, or " +
		"the pods of another workload too.",
	Ignores: []string{
		"Failed calls that nothing in the archive accounts for.",
		"Fewer than 3 failed calls.",
		"Calls that last failed over 15 minutes before the gather.",
	},
	Role: diagnose.Role{Follows: diagnose.NoKind},
	Run:  findBlockedCalls,
}

type blockedCall struct {
	pod  index.Ref
	line index.Line
	explain.Account
}

func findBlockedCalls(p *diagnose.Pass) {
	var calls []blockedCall
	for _, log := range p.Logs {
		pod := p.Pod(log.Object)
		if pod == nil || !pod.Ready || log.Previous || graph.InPlatform(pod.Namespace) || p.Lasted(log.Last, time.Hour) {
			continue
		}
		failed := slices.DeleteFunc(log.Tail(), func(l index.Line) bool {
			return !message.HasAny(l.Payload, "timeout", "timed out", "timedout", "refused", "deadline exceeded", "no route",
				"name resolution", "service unavailable")
		})
		if len(failed) < 3 || !p.Ongoing(failed[len(failed)-1].Time) {
			continue
		}
		last := failed[len(failed)-1]
		if account := whyBlocked(p.Graph, pod.Ref, last.Message()); account.Cause != "" {
			calls = append(calls, blockedCall{pod: pod.Ref, line: last, Account: account})
		}
	}
	for _, alike := range collect.GroupBy(calls, func(c blockedCall) string { return c.Culprit.String() + c.Cause }) {
		first := alike[0]
		f := &diagnose.Finding{Severity: diagnose.Warning, Undated: true}
		for _, call := range alike {
			f.About(call.pod)
			f.CiteLine(call.line, "%s logs", call.pod.Short())
			f.During(call.line.Time, 0)
		}
		f.Title = prose.Capitalized(explain.Name(graph.WorkloadOf(p.Graph, first.pod))) + " runs, but " + first.Cause
		f.Explain("Its pods are ready, and log: %s.", errtext.Whole(first.line.Message()))
		f.Facts = diagnose.Facts{"target": errtext.CallIn(first.line.Message()).Target()}
		f.Adopt(first.Account)
		f.Advise("Read its log: %s", shell.Command("oc logs -n %s %s", first.pod.Namespace, first.pod.Name))
		p.Report(f)
	}
}

// whyBlocked also looks at a Service that is no fault by itself, as nothing else reports that.
func whyBlocked(g *graph.Graph, pod index.Ref, said string) explain.Account {
	call := errtext.CallIn(said)
	service, inside := graph.Behind(g, call.Host, pod.Namespace)
	h := g.Health(service)
	if !inside || h.State != graph.Failed {
		return explain.Call(g, pod, said)
	}
	if !h.Latent || len(g.Blockers(service)) > 0 {
		return explain.Account{}
	}
	account := explain.Of(g, service)
	account.Culprit = service
	account.Cause = strings.TrimSuffix("it calls "+explain.Name(service)+", which "+h.Phrase()+": "+account.Cause, ": ")
	return account
}
