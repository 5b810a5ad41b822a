package node

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
)

// CSRPending is the rule csr-pending.
var CSRPending = &diagnose.Rule{
	ID:      "csr-pending",
	Summary: "Nodes wait for certificates that nobody approves",
	LooksFor: "Requests without any condition after 10 minutes: a kubelet's for its client or serving certificate, " +
		"with the approver's reason where it logged one, and those of OVN and Multus for their identity on a node. It " +
		"is critical where a node cannot join.",
	Ignores: []string{
		"A request in its first 10 minutes.",
		"Old requests of a node that later got its certificate.",
		"Requests that nobody has repeated for 3 hours.",
		"Requests that were denied.",
		"Requests that are not for a node.",
	},
	Reads:  []string{facts.ApproverNamespace},
	Role:   diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("Node"), Follows: diagnose.Kinds("Node")},
	Blames: diagnose.Blame("", "", 0.55, "its requests go unanswered"),
	Run:    findPendingCSRs,
}

// The purposes of a node's requests. They are the keys of the findings.
const (
	kubeletClient   = "client"
	kubeletServing  = "serving"
	networkIdentity = "network"
)

// servingRole is for serving certificates, without which a node still runs.
var servingRole = &diagnose.Role{Breaks: diagnose.Kinds("CertificateSigningRequest"), Follows: diagnose.NoKind}

type nodeRequest struct {
	*index.Object
	requester
}

type requester struct {
	node    string // "" where a joining node's request cannot be read
	purpose string // "" for a request that is not a node's
	plugin  string // the network plugin that asks, for networkIdentity
}

func findPendingCSRs(p *diagnose.Pass) {
	pending := unansweredRequests(p)
	for _, requests := range collect.GroupBy(pending, func(r nodeRequest) string { return r.purpose }) {
		f := &diagnose.Finding{Severity: diagnose.Warning, Key: requests[0].purpose}
		for _, ofNode := range collect.GroupBy(requests, func(r nodeRequest) string { return r.node }) {
			oldest, newest := ofNode[0], ofNode[len(ofNode)-1]
			// A kubelet that still waits asks again every 15 minutes.
			neverJoined := p.Node(oldest.node) == nil && len(ofNode) > 1
			if !p.Lasted(oldest.Created, 10*time.Minute) || p.Lasted(newest.Created, 3*time.Hour) && !neverJoined {
				continue
			}
			f.About(facts.NodeRef(oldest.node))
			if machine := index.RefTo("Machine", "openshift-machine-api", oldest.node); p.Graph.Object(machine) != nil && neverJoined {
				f.Suspect(machine, "", 0.7, "the approver cannot tie the requests to it")
			}
			f.During(oldest.Created, 0)
			f.CiteField(oldest.Object, p.Decode(oldest.Object).Get("metadata", "name"), "The oldest of %s from %s, pending%s",
				prose.Count(len(ofNode), "request"), cmp.Or(oldest.node, "a joining node"), p.Since(oldest.Created))
		}
		if len(f.Evidence) > 0 {
			slices.SortFunc(f.Subjects, index.Ref.Compare)
			describePending(p, f, requests)
			p.Report(f)
		}
	}
}

// unansweredRequests returns, oldest first, the requests of nodes that have not got their certificate since.
func unansweredRequests(p *diagnose.Pass) []nodeRequest {
	var pending []nodeRequest
	lastApproved := map[requester]index.Time{}
	for _, o := range p.Objects("CertificateSigningRequest") {
		who := requesterOf(p.Decode(o))
		conditions := facts.Conditions(p, o)
		if who.purpose != "" && len(conditions) == 0 {
			pending = append(pending, nodeRequest{Object: o, requester: who})
		} else if conditions.Get("Approved") != nil {
			lastApproved[who] = max(lastApproved[who], o.Created)
		}
	}
	slices.SortStableFunc(pending, func(a, b nodeRequest) int { return cmp.Compare(a.Created, b.Created) })
	return collect.Without(pending, func(r nodeRequest) bool {
		// Approved requests are deleted after an hour, but a ready node shows that it has its client certificate.
		joined := r.purpose == kubeletClient && isReady(p, r.node) && p.Lasted(r.Created, time.Hour)
		return joined || lastApproved[r.requester] > r.Created
	})
}

func isReady(p *diagnose.Pass, name string) bool {
	n := p.Node(name)
	return n != nil && !facts.IsDown(n)
}

// requesterOf goes by the name that is asked for, as the network plugins first ask with the kubelet's credentials.
func requesterOf(csr *index.Value) requester {
	user, signer := csr.Text("spec", "username"), csr.Text("spec", "signerName")
	name := cmp.Or(commonName(csr), user)
	if node, ok := strings.CutPrefix(name, "system:ovn-node:"); ok {
		return requester{node: node, purpose: networkIdentity, plugin: "OVN"}
	}
	if node, ok := strings.CutPrefix(name, "system:multus:"); ok {
		return requester{node: node, purpose: networkIdentity, plugin: "Multus"}
	}
	node, isNode := strings.CutPrefix(name, "system:node:")
	serves := func(usage *index.Value) bool { return usage.Text() == "server auth" }
	switch {
	case strings.HasSuffix(name, ":node-bootstrapper"):
		return requester{purpose: kubeletClient}
	case !isNode || signer == "kubernetes.io/kube-apiserver-client":
		return requester{}
	case strings.HasSuffix(signer, "kubelet-serving") || slices.ContainsFunc(csr.Each("spec", "usages"), serves):
		return requester{node: node, purpose: kubeletServing}
	}
	return requester{node: node, purpose: kubeletClient}
}

// commonName returns the name that a request asks for, or "" where it cannot be read.
func commonName(csr *index.Value) string {
	text, _ := base64.StdEncoding.DecodeString(csr.Text("spec", "request"))
	if block, _ := pem.Decode(text); block != nil {
		if request, err := x509.ParseCertificateRequest(block.Bytes); err == nil {
			return request.Subject.CommonName
		}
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
	allReady := !slices.ContainsFunc(nodes, func(name string) bool { return !isReady(p, name) })
	subject := func(one, many string) string { return prose.Capitalized(prose.Subject(nodes, "node", one, many)) }
	switch {
	case f.Key == networkIdentity:
		describeNetworkIdentity(f, requests, allReady)
		return
	case f.Key == kubeletServing:
		f.Role = servingRole
		f.Title = subject("gets", "get") + " no serving certificate: the requests are not approved"
		f.Explain("Without one, logs, exec and metrics fail for every pod on %s.", prose.List(nodes))
		explainLogs(p, f)
	case allReady:
		f.Title = subject("cannot renew its", "cannot renew their") + " client certificate: the requests are not approved"
		f.Explain("The kubelet still runs on its old certificate, and loses the API server when that ends.")
	default:
		f.Severity = diagnose.Critical
		f.Title = subject("cannot", "cannot") + " join: the client certificate requests are not approved"
		f.Explain("A kubelet cannot reach the API server until its request is approved.")
	}
	explainMachineApprover(p, f)
}

func describeNetworkIdentity(f *diagnose.Finding, requests []nodeRequest, allReady bool) {
	var plugins []string
	for _, r := range requests {
		plugins = collect.AppendNew(plugins, r.plugin)
	}
	nodes := f.Names("Node")
	f.Title = fmt.Sprintf("%s on %s %s no client certificate: the requests are not approved", prose.List(plugins),
		prose.List(nodes), prose.Pick(len(plugins), "gets", "get"))
	f.Explain("These are the network plugin's own requests, not the kubelet's, and network-node-identity approves " +
		"them, not the machine approver. Once its certificate ends, the plugin cannot set up pods there.")
	if allReady {
		f.Explain("%s joined, and %s ready.", prose.Pick(len(nodes), "The node has", "The nodes have"),
			prose.Pick(len(nodes), "is", "are"))
	}
	f.Advise("Read the approver's log: oc logs -n openshift-network-node-identity -l app=network-node-identity -c approver")
}

// refusalWords are in the lines in which the machine approver gives its reasons.
var refusalWords = []string{
	"not authorized", "ailed to find machine", "nable to find machine", "o target machine", "cannot approve",
	"not in machine", "too many recent",
}

func explainMachineApprover(p *diagnose.Pass, f *diagnose.Finding) {
	refusals := map[string]bool{}
	for line := range p.Lines(f.Time, facts.InNamespace(facts.ApproverNamespace), refusalWords...) {
		if pattern := line.Pattern(); len(refusals) < 2 && !refusals[pattern] {
			refusals[pattern] = true
			if len(refusals) == 1 {
				f.Explain("The approver refuses: %s.", strings.TrimSuffix(errtext.Deciding(line.Message()), "."))
			}
			f.CiteLine(line, "The approver's reason")
		}
	}
	var unlinked []string
	for _, machine := range p.Objects("Machine") {
		if v := p.Decode(machine); v.Get("status", "nodeRef") == nil {
			unlinked = append(unlinked, machine.Name)
			if v.Text("status", "phase") == "Provisioned" {
				f.Affects = append(f.Affects, machine.Ref)
				explainAddresses(f, machine, v.Get("status", "addresses"))
			}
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
	f.Advise("Approve a request only after confirming that it comes from one of your own nodes, and never approve " +
		"them all at once: oc adm certificate approve NAME")
}

// explainAddresses redoes the approver's match of a joining node, which goes by the Machine's InternalDNS addresses.
func explainAddresses(f *diagnose.Finding, machine *index.Object, addresses *index.Value) {
	var names []string
	for _, address := range addresses.Each() {
		if address.Text("type") == "InternalDNS" {
			names = append(names, address.Text("address"))
		}
	}
	switch {
	case addresses == nil || f.Key != kubeletClient:
	case len(names) == 0:
		f.Explain("Machine %s has no InternalDNS address, by which the approver finds a node's Machine.", machine.Name)
	case !slices.ContainsFunc(f.Names("Node"), func(node string) bool { return slices.Contains(names, node) }):
		f.Explain("The InternalDNS address of Machine %s is %s, which is not the name that a node asks for.", machine.Name,
			prose.List(names))
	}
}

// explainLogs says what the pod logs of nodes that wait for a serving certificate show by being there, or not.
func explainLogs(p *diagnose.Pass, f *diagnose.Finding) {
	var last index.Time
	for _, log := range p.Logs {
		if log.Unit == "" && len(log.Nodes) == 1 && f.IsAbout(facts.NodeRef(log.Nodes[0])) {
			last = max(last, log.Last)
		}
	}
	if last == 0 {
		f.Explain("That is why the archive lacks those pods' logs.")
	} else if last > f.Time {
		f.Explain("Logs could still be collected there, so an earlier certificate has not run out yet.")
	}
}
