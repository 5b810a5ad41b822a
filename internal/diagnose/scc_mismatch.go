package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

var sccMismatch = &Rule{
	ID:      "scc-mismatch",
	Summary: "Platform pods were admitted under the wrong security policy",
	LooksFor: "Containers refused because they would run as root, and failing platform pods whose openshift.io/scc " +
		"annotation names an SCC that OpenShift does not ship.",
	Ignores: "Any SCC on a pod that works, such as privileged on node agents.",
	run:     findSCCMismatches,
}

var shippedSCCs = []string{
	"", "anyuid", "hostaccess", "hostmount-anyuid", "hostnetwork", "machine-api-termination-handler", "nested-container",
	"node-exporter", "nonroot", "privileged", "restricted", "insights-runtime-extractor-scc",
}

func findSCCMismatches(p *pass) {
	var wrong []failingContainer
	for _, c := range p.failing() {
		shipped := slices.Contains(shippedSCCs, strings.TrimSuffix(strings.TrimSuffix(c.pod.SCC, "-v2"), "-v3"))
		if says(c.State.Message, "runasnonroot") {
			wrong, p.taken[c.Container] = append(wrong, c), true
		} else if !shipped && p.OperatorOf(c.pod.Ref) != "" {
			wrong = append(wrong, c)
		}
	}
	for _, group := range groupBy(wrong, func(c failingContainer) string { return c.pod.SCC }) {
		f := &Finding{Confidence: Likely}
		scc := group[0].pod.SCC
		var pods []*index.Pod
		for _, c := range group {
			pods = appendNew(pods, c.pod)
			f.about(c.pod.Ref)
			f.during(c.pod.Created, 0)
			if p.taken[c.Container] {
				f.Confidence = Certain
				f.quote(c.State.Entry, c.State.Message, "%s cannot start", c.pod.Short())
			}
			f.citeField(c.pod.Object, p.decode(c.pod.Object).Get("metadata", "annotations", "openshift.io/scc"), "%s was admitted under", c.pod.Short())
		}
		f.Title = capitalized(subjectAnd(f.names("Pod"), "pod", "fails", "fail")) + " under the security policy " + cmp.Or(scc, "that it was given")
		f.about(index.RefTo("SecurityContextConstraints", "", scc))
		f.Severity, f.Facts = p.podSeverity(pods), Facts{"scc": scc}
		f.explain("An SCC with a high priority, or one granted to a wide group, can win over the one that %s %s built for.",
			prose.List(f.names("Pod")), prose.Pick(len(pods), "was", "were"))
		f.advise("See its priority and who may use it: oc get scc %s -o yaml", scc)
		f.advise("Narrow it to the workload that it was made for. Pods are admitted afresh when they are next created.")
		p.report(f)
	}
}
