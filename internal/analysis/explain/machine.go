package explain

import (
	"cmp"
	"strings"

	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// explainMachine is for a Machine that does not become a node.
func explainMachine(a *account) {
	status := a.Value(a.object).Get("status")
	if a.health.Message != "" || status.Text("phase") != "Provisioned" {
		return
	}
	a.because("its instance was made, but never joined the cluster")
	a.say("It may have failed to boot or to fetch its Ignition config, or its certificate request may be waiting.")
	a.Confidence = graph.Possible
	a.advise("Read the instance's console, and look for its request: oc get csr")
}

// explainHealthCheck tells machines that are deleted before they have a node from nodes that keep failing.
func explainHealthCheck(a *account) {
	events, spec := graph.Remediations(a.Graph, a.object), a.Value(a.object).Get("spec")
	a.say("It has deleted %s, and each new one is deleted in its turn.", prose.Count(len(events), "machine"))
	// Its events name the machine and, after a last slash, the node.
	if !strings.Contains(a.health.Message, "/ ") {
		a.because("their nodes keep meeting its unhealthyConditions, %s", some(flatten(spec.Get("unhealthyConditions"))))
		a.advise("Pause it while you find why the nodes fail: annotate it with cluster.x-k8s.io/paused.")
		return
	}
	a.because("they are deleted before their node can join, as its nodeStartupTimeout is %s",
		cmp.Or(spec.Text("nodeStartupTimeout"), "10m"))
	a.say("That is too short for them, or they never would join.")
	a.Confidence = graph.Likely
	a.cite(a.object, cmp.Or(spec.Get("nodeStartupTimeout"), spec), "Its timeout")
	a.advise("Raise nodeStartupTimeout: %s", Command(a.Graph, "edit", a.object))
}
