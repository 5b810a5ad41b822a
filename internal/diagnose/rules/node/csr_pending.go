package node

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/prose"
)

// CSRPending is the rule csr-pending.
var CSRPending = &diagnose.Rule{
	ID:      "csr-pending",
	Summary: "Nodes wait for certificates that nobody approves",
	LooksFor: "Node certificate requests without any condition after 10 minutes, with the approver's reason where it " +
		"logged one.",
	Ignores: []string{
		"A request in its first 10 minutes.",
		"Old requests of a node that later got its certificate.",
		"Requests that nobody has repeated for 3 hours.",
		"Requests that were denied.",
		"Requests that are not for a node.",
	},
	Reads: []string{facts.ApproverNamespace},
	Run:   findPendingCSRs,
}

type nodeRequest struct {
	*index.Object
	node    string
	serving bool
}

func findPendingCSRs(p *diagnose.Pass) {
	var pending, approved []nodeRequest
	for _, o := range p.Present("CertificateSigningRequest") {
		v := p.Decode(o)
		r := nodeRequest{Object: o, node: requestingNode(v),
			serving: strings.HasSuffix(v.Text("spec", "signerName"), "kubelet-serving") ||
				slices.ContainsFunc(v.Each("spec", "usages"), func(u *index.Value) bool { return u.Text() == "server auth" })}
		switch conditions := index.ConditionsOf(o, v); {
		case r.node == "" && !strings.HasSuffix(v.Text("spec", "username"), ":node-bootstrapper"):
		case len(conditions) == 0:
			pending = append(pending, r)
		case conditions.Get("Approved") != nil:
			approved = append(approved, r)
		}
	}
	pending = slices.DeleteFunc(pending, func(r nodeRequest) bool {
		// Approved requests are deleted after an hour, but a ready node shows that it has its client certificate.
		joined := !r.serving && p.Node(r.node) != nil && !facts.IsDown(p.Node(r.node)) && p.Lasted(r.Created, time.Hour)
		return joined ||
			slices.ContainsFunc(
				approved,
				func(a nodeRequest) bool { return a.node == r.node && a.serving == r.serving && a.Created >= r.Created },
			)
	})
	slices.SortStableFunc(pending, func(a, b nodeRequest) int { return cmp.Compare(a.Created, b.Created) })
	for _, requests := range collect.GroupBy(pending, func(r nodeRequest) bool { return r.serving }) {
		f := &diagnose.Finding{Severity: diagnose.Warning, Time: requests[0].Created}
		for _, ofNode := range collect.GroupBy(requests, func(r nodeRequest) string { return r.node }) {
			oldest, newest := ofNode[0], ofNode[len(ofNode)-1]
			// A kubelet that still waits asks again every 15 minutes.
			if p.Lasted(oldest.Created, 10*time.Minute) &&
				(!p.Lasted(newest.Created, 3*time.Hour) || p.Node(oldest.node) == nil && len(ofNode) > 1) {
				f.About(facts.NodeRef(oldest.node))
				f.CiteField(oldest.Object, p.Decode(oldest.Object).Get("metadata", "name"), "The oldest of %s from %s, pending%s",
					prose.Count(len(ofNode), "request"), cmp.Or(oldest.node, "a joining node"), p.Since(oldest.Created))
			}
		}
		if len(f.Evidence) > 0 {
			describePending(p, f, requests)
			p.Report(f)
		}
	}
}

func requestingNode(csr *index.Value) string {
	name := csr.Text("spec", "username")
	text, _ := base64.StdEncoding.DecodeString(csr.Text("spec", "request"))
	if block, _ := pem.Decode(text); block != nil && !strings.HasPrefix(name, "system:node:") {
		if request, err := x509.ParseCertificateRequest(block.Bytes); err == nil {
			name = request.Subject.CommonName
		}
	}
	if node, ok := strings.CutPrefix(name, "system:node:"); ok {
		return node
	}
	return ""
}

func describePending(p *diagnose.Pass, f *diagnose.Finding, requests []nodeRequest) {
	nodes := f.Names("Node")
	f.Facts = diagnose.Facts{"nodes": append([]string{}, nodes...), "pending": len(requests)}
	if len(nodes) == 0 {
		f.About(requests[0].Ref)
		nodes = []string{"of " + requests[0].Short()}
	}
	f.Key = "client"
	if requests[0].serving {
		f.Key = "serving"
		f.Title = prose.Capitalized(prose.Subject(nodes, "node", "gets", "get")) +
			" no serving certificate: the requests are not approved"
		f.Explain("Without one, logs, exec and metrics fail for every pod on %s.", prose.List(nodes))
		explainLogsOf(p, f, nodes)
	} else {
		f.Severity = diagnose.Critical
		f.Title = prose.Capitalized(prose.Subject(nodes, "node", "cannot", "cannot")) +
			" join: the client certificate requests are not approved"
		f.Explain("A kubelet cannot reach the API server until its request is approved.")
	}
	refusals := map[string]bool{}
	for line := range p.Lines(f.Time, facts.InNamespace(facts.ApproverNamespace),
		"not authorized", "ailed to find machine", "nable to find machine", "o target machine", "cannot approve", "not in machine", "too many recent") {
		if pattern := line.Pattern(); len(refusals) < 2 && !refusals[pattern] {
			refusals[pattern] = true
			if len(refusals) == 1 {
				f.Explain("The approver refuses: %s.", strings.TrimSuffix(message.Gist(line.Message()), "."))
			}
			f.CiteLine(line, "The approver's reason")
		}
	}
	var unlinked []string
	for _, machine := range p.Present("Machine") {
		if v := p.Decode(machine); v.Get("status", "nodeRef") == nil {
			unlinked = append(unlinked, machine.Name)
			f.CiteField(machine, v.Get("metadata", "name"), "A Machine without a node")
		}
	}
	if len(unlinked) > 0 {
		f.Explain("It approves only what it can match to a Machine, and %s %s no node.", prose.List(unlinked),
			prose.Pick(len(unlinked), "has", "have"))
	} else if len(refusals) == 0 {
		f.Explain("The archive does not show why. A cluster without Machines needs each request approved by hand.")
	}
	f.Advise("Compare each request with the machines that you expect: oc get csr; oc get machines -n " +
		"openshift-machine-api -o wide")
	f.Advise("Approve a request only after confirming that it comes from one of your own nodes; never approve them " +
		"all at once.")
}

// explainLogsOf says what the pod logs of nodes that wait for a serving certificate show by being there, or not.
func explainLogsOf(p *diagnose.Pass, f *diagnose.Finding, nodes []string) {
	var last index.Time
	for _, log := range p.Logs {
		if log.Unit == "" && len(log.Nodes) == 1 && slices.Contains(nodes, log.Nodes[0]) {
			last = max(last, log.Last)
		}
	}
	if last == 0 {
		f.Explain("That is why the archive lacks those pods' logs.")
	} else if last > f.Time {
		f.Explain("Logs could still be collected there, so an earlier certificate has not run out yet.")
	}
}
