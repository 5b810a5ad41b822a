package workload

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// SCCMismatch is the rule scc-mismatch.
var SCCMismatch = &diagnose.Rule{
	ID:      "scc-mismatch",
	Summary: "Platform pods were admitted under the wrong security policy",
	LooksFor: "Containers refused because they would run as root, and failing platform pods whose openshift.io/scc " +
		"annotation names an SCC that OpenShift does not ship.",
	Ignores: []string{
		"Any SCC on a pod that works.",
		"The SCCs that OpenShift ships, such as privileged on node agents.",
		"Users' own pods under their own SCC.",
	},
	Supersedes: []*diagnose.Rule{CrashLoop},
	Role:       diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("Pod"), Follows: diagnose.NoKind},
	Blames:     diagnose.Blame("SecurityContextConstraints", "priority|users|groups", 0.9, "it takes the pod from the policy that it was made for"),
	Run:        findSCCMismatches,
}

var shippedSCCs = []string{
	"", "anyuid", "hostaccess", "hostmount-anyuid", "hostnetwork", "machine-api-termination-handler", "nested-container",
	"node-exporter", "nonroot", "privileged", "restricted", "insights-runtime-extractor-scc",
}

func findSCCMismatches(p *diagnose.Pass) {
	var wrong []FailingContainer
	for _, c := range FailingContainers(p) {
		shipped := slices.Contains(shippedSCCs, strings.TrimSuffix(strings.TrimSuffix(c.Pod.SCC, "-v2"), "-v3"))
		if message.HasAny(c.State.Message, "runasnonroot") {
			wrong = append(wrong, c)
			p.Claim(c.Container)
		} else if !shipped && p.OperatorOf(c.Pod.Ref) != "" {
			wrong = append(wrong, c)
		}
	}
	for _, group := range collect.GroupBy(wrong, func(c FailingContainer) string { return c.Pod.SCC }) {
		f := &diagnose.Finding{Confidence: graph.Likely}
		scc := group[0].Pod.SCC
		var pods []*index.Pod
		for _, c := range group {
			pods = collect.AppendNew(pods, c.Pod)
			f.About(c.Pod.Ref)
			f.During(c.Pod.Created, 0)
			if message.HasAny(c.State.Message, "runasnonroot") {
				f.Confidence = graph.Certain
				f.Quote(c.State.Entry, c.State.Message, "%s cannot start", c.Pod.Short())
			}
			f.CiteField(c.Pod.Object, p.Decode(c.Pod.Object).Get("metadata", "annotations", "openshift.io/scc"),
				"%s was admitted under", c.Pod.Short())
		}
		f.Title = facts.Subject(f, "Pod", "fails", "fail") + " under the security policy " +
			cmp.Or(scc, "that it was given")
		f.About(index.RefTo("SecurityContextConstraints", "", scc))
		f.Severity, f.Facts = podSeverity(p, pods), diagnose.Facts{"scc": scc}
		f.Explain("An SCC with a high priority, or one granted to a wide group, can win over the one that %s %s built for.",
			prose.List(f.Names("Pod")), prose.Pick(len(pods), "was", "were"))
		f.Advise("See its priority and who may use it: %s", shell.Command("oc get scc %s -o yaml", scc))
		f.Advise("Narrow it to the workload that it was made for. Pods are admitted afresh when they are next created.")
		facts.BlameFirst(f, "SecurityContextConstraints")
		p.Report(f)
	}
}
