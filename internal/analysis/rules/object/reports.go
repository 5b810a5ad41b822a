package object

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/parallel"
)

// An errorReport is one object's report of an error.
type errorReport struct {
	object index.Ref
	// component is what the object is a part of. A workload's pods speak as one.
	component index.Ref
	said      index.Note
	entry     *index.Entry
	from, to  index.Time
	count     int
	// failing is set where the error is why the object has failed, and not only a line of its log.
	failing bool
	call    errtext.Call
	node    *index.Node // the ready node that the call went to, or nil
	outside bool        // the call went to a host outside the cluster
}

// collectReports returns the errors of the failed objects that have no failed need, and the errors that logs and events
// still report.
func collectReports(p *diagnose.Pass) (reports []errorReport) {
	g, excused := p.Graph, facts.Excused(p)
	add := func(v errorReport) {
		// Of the errors that fail nothing, only those about a call can be about something shared.
		if v.call = graph.CallIn(g, v.said.Text); v.call.Fault == errtext.NoCall && !v.failing {
			return
		}
		v.component = graph.WorkloadOf(g, v.object)
		if node, known := graph.Behind(g, v.call.Host, ""); known && node.Kind == "Node" &&
			g.Health(node).State == graph.Healthy {
			v.node = p.Node(node.Name)
		}
		if operator := p.OperatorOf(v.object); operator != "" {
			v.component = index.RefTo("ClusterOperator", "", operator)
		} else if v.object.Kind == "Node" || v.component.Kind == v.object.Kind && !graph.IsWorkload(v.object) &&
			v.object.Kind != "Pod" {
			v.component.Name = "" // one controller writes for all of a kind
		}
		v.outside = isOutside(g, v.call, v.object.Namespace)
		reports = append(reports, v)
	}
	for _, r := range g.Failed() {
		h := g.Health(r)
		if r.Kind == "ClusterVersion" || h.Problem == graph.PodUnscheduled ||
			r.Kind != "ClusterOperator" && len(g.Blockers(r)) > 0 {
			continue
		}
		for _, said := range g.Errors(r) {
			for line := range strings.Lines(said.Text) {
				add(
					errorReport{
						object:  r,
						said:    index.Note{Text: strings.TrimSpace(line), Origin: said.Origin},
						from:    h.Since,
						to:      p.Now,
						count:   1,
						failing: !excused[r],
					},
				)
			}
		}
	}
	if len(reports) == 0 &&
		!slices.ContainsFunc(
			p.Alerts,
			func(a *index.Alert) bool {
				return a.Firing && a.Entry.Severity > index.Info && a.Since > p.Cluster.InstallEnd()
			},
		) {
		return nil // errors in the logs of a cluster that is well are no fault
	}
	mayCount := func(e *index.Entry) bool {
		return e.Severity > index.Info && !p.InInstall(e.End) && p.Quiet(e.End) < time.Hour && e.Object.Kind != "Namespace" &&
			errtext.MayTellOfCall(e.Message) && !excused[e.Object]
	}
	for _, e := range parallel.Filter(slices.Concat(p.From(index.SourceLog), p.From(index.SourceEvent)), mayCount) {
		add(errorReport{object: e.Object, said: index.Note{Text: e.Message, Origin: e.Origin}, entry: e, from: e.Time, to: e.End, count: e.Count})
	}
	return reports
}

// isOutside reports whether a call went to a host that the cluster does not run.
func isOutside(g *graph.Graph, call errtext.Call, namespace string) bool {
	if call.Fault == errtext.NoCall || call.Host == "" || call.Host == "localhost" || graph.IsRouteHost(g, call.Host) {
		return false
	}
	if _, inside := graph.Behind(g, call.Host, namespace); inside {
		return false
	}
	address, err := netip.ParseAddr(call.Host)
	if err != nil {
		return strings.Contains(call.Host, ".")
	}
	// A private address that nothing has now may have been a pod's, or be a Service's that was not collected.
	return !address.IsLoopback() && !address.IsPrivate() || call.Fault == errtext.NoProxy ||
		call.Port == "53" && !strings.HasSuffix(call.Host, ".0.10")
}

// A signature is what the reports of one error have in common.
type signature struct {
	kind, text string
}

// The kinds of signature.
const (
	ofProxy    = "proxy"
	ofResolver = "resolver"
	ofTrust    = "trust"
	ofWayOut   = "egress"
	ofNodePort = "port"
	ofHost     = "host"
	ofPhrase   = "phrase"
)

// signatures returns what a report may share with others: what it could not reach, and the words of its innermost error.
func (v errorReport) signatures() (all []signature) {
	switch call := v.call; {
	case call.Fault == errtext.NoProxy:
		return []signature{{kind: ofProxy}}
	case v.node != nil && call.Fault == errtext.Timeout && call.Port != "":
		return []signature{{kind: ofNodePort, text: call.Port}}
	case v.outside && call.Port == "53" && call.Fault.Unreached():
		return []signature{{kind: ofResolver, text: call.Host}}
	case call.Fault == errtext.NoResolver:
		return nil
	case v.outside && strings.Contains(v.said.Text, "unknown authority"):
		return []signature{{kind: ofTrust}}
	case v.outside && call.Fault == errtext.Timeout:
		return []signature{{kind: ofHost, text: call.Host}, {kind: ofWayOut}}
	case v.outside && call.Fault != errtext.Denied:
		return []signature{{kind: ofHost, text: call.Host}}
	case call.Fault != errtext.NoCall && call.Fault != errtext.Denied && !v.failing:
		return nil
	case v.outside:
		all = append(all, signature{kind: ofHost, text: call.Host})
	}
	if phrase := v.phrase(); strings.Count(phrase, " ") >= 2 {
		all = append(all, signature{kind: ofPhrase, text: index.PatternOf(phrase)})
	}
	return all
}

// phrase is the first sentence of the innermost error.
func (v errorReport) phrase() string {
	clauses := errtext.Clauses(v.said.Text)
	if len(clauses) == 0 {
		return ""
	}
	phrase, _, _ := strings.Cut(clauses[len(clauses)-1], ". ")
	return phrase
}
