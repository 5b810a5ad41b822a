package pool

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// NodeUpdateFailed is the rule node-update-failed.
var NodeUpdateFailed = &diagnose.Rule{
	ID:      "node-update-failed",
	Summary: "A node could not apply its new config or OS",
	LooksFor: "Degraded or Unreconcilable nodes, other than by a drain, drift or a missing config. Nodes with one " +
		"error are one finding. Also a ready node that has been at one update for 3 hours without reporting an error.",
	Ignores: []string{
		"Nodes whose last step was under 3 hours ago.",
		"An unfinished node that is down, or whose drain is blocked.",
		"An error in its first 10 minutes during an install.",
	},
	Requires: otherHoldUps,
	Reads:    []string{facts.MCONamespace},
	Role:     diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("MachineConfigPool"), Follows: diagnose.NoKind},
	Blames:   diagnose.Blame("Node", "", 0.45, "it fails to take its config"),
	Run:      findFailedNodeUpdates,
}

// otherHoldUps are the rules that can say why a node does not get on.
var otherHoldUps = []*diagnose.Rule{DrainBlocked, ConfigDrift, RenderedConfigMissing}

func findFailedNodeUpdates(p *diagnose.Pass) {
	findUnfinishedNodes(p)
	pattern := func(f nodeFailure) string {
		return index.PatternOf(strings.ReplaceAll(errtext.Deciding(f.text), f.node, ""))
	}
	for _, group := range collect.GroupBy(failuresOf(p, updateFailure), pattern) {
		f := fromFailures(p, group)
		nodes := f.Names("Node")
		f.Title = prose.WithCause(prose.Capitalized(prose.Subject(nodes, "node", "failed to update", "failed to update")),
			errtext.Deciding(group[0].text))
		f.Facts = diagnose.Facts{"nodes": nodes}
		f.Explain("The pool cannot go on while %s %s degraded.", prose.List(nodes), prose.Pick(len(nodes), "is", "are"))
		switch {
		case message.HasAny(f.Text, "can't reconcile"):
			f.Explain("The change is of a kind that can never be applied to a running node.")
			f.Advise("Undo the MachineConfig that makes the change: oc get mc --sort-by=.metadata.creationTimestamp")
		case message.HasAny(f.Text, "osimageurl"):
			f.Explain("The node booted another OS than it should have, which usually follows an earlier failure.")
			for line := range p.Lines(0, daemonOf(nodes[0]), "failed to update OS", "Marking Degraded") {
				f.CiteLine(line, "The daemon's first error")
				break
			}
			f.Advise("See what is staged and booted: %s", shell.Command("oc debug node/%s -- chroot /host rpm-ostree status", nodes[0]))
		}
		f.Advise("Read the daemon's log from its first error: %s", daemonLogCommand(nodes[0]))
		p.Report(f)
	}
}

// findUnfinishedNodes finds the nodes whose daemon neither gets on nor reports an error.
func findUnfinishedNodes(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Key: "unfinished"}
	failed := nodesOf(nodeFailures(p))
	for _, n := range p.Nodes {
		if !n.IsUpdating() || facts.IsDown(n) || failed[n.Name] || p.Covered(n.Ref, otherHoldUps...) {
			continue
		}
		steps := stepsOfThisUpdate(p, n)
		if len(steps) == 0 || !p.Lasted(steps[len(steps)-1].Time, 3*time.Hour) {
			continue
		}
		lastStep := steps[len(steps)-1]
		f.About(n.Ref, facts.PoolRef(n.Pool))
		f.During(steps[0].Time, 0)
		f.Quote(lastStep, "", "The last step of %s was %s, at %s", n.Short(), lastStep.Reason, lastStep.Time)
		f.CiteField(n.Object, facts.MCOAnnotation(p, n.Object, "desiredConfig"), "Since %s it has been moving to",
			steps[0].Time)
		f.CiteField(n.Object, facts.MCOAnnotation(p, n.Object, "currentConfig"), "It is still at")
	}
	nodes := f.Names("Node")
	if len(nodes) == 0 {
		return
	}
	if p.Update != nil {
		f.Severity = diagnose.Critical
	}
	f.Title = prose.Capitalized(prose.Subject(nodes, "node", "has", "have")) + " been stuck in an update" +
		p.Since(f.Time) + ", without an error"
	f.Facts = diagnose.Facts{"nodes": nodes}
	f.Explain("The pool waits for %s, and no condition says so. The daemon may be hung, or not running.", prose.List(nodes))
	f.Advise("See where it stopped: %s", daemonLogCommand(nodes[0]))
	p.Report(f)
}

// stepsOfThisUpdate leaves out the steps of a node's earlier updates.
func stepsOfThisUpdate(p *diagnose.Pass, n *index.Node) []*index.Entry {
	steps := facts.StepsOf(p, n)
	for i, e := range slices.Backward(steps) {
		if e.Reason == "Done" {
			steps = steps[i+1:]
			break
		}
	}
	if first := slices.IndexFunc(
		steps,
		func(e *index.Entry) bool { return strings.Contains(e.Message, n.DesiredConfig) },
	); first >= 0 {
		return steps[first:]
	}
	if config := p.Object(facts.ConfigRef(n.DesiredConfig)); config != nil {
		return steps[index.FirstAt(steps, config.Created):]
	}
	return nil
}
