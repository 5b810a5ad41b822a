package operator

import (
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/workload"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
)

// FalseAlarm is the rule false-alarm.
var FalseAlarm = &diagnose.Rule{
	ID:      "false-alarm",
	Summary: "An operator reports a failure that the cluster contradicts",
	LooksFor: "A Degraded or Failing condition whose every line says that 0 nodes are failing, while no node has a " +
		"failed revision, or is about a node that no longer exists.",
	Ignores: []string{
		"A node that really failed, which is revision-stuck.",
		"A missing node reported as not ready, which is node-not-ready.",
		"A message with any other error in it.",
		"An operator that is also unavailable, or has a failing container.",
		"Conditions during the install.",
	},
	Role: diagnose.Role{Breaks: diagnose.Kinds("ClusterOperator"), Follows: diagnose.NoKind},
	Run:  findFalseAlarms,
}

var (
	zeroFailing = match.MustCompile(`(?i)(?:^|\D)0 nodes? (?:are|is) failing`)
	namedNode   = match.MustCompile(
		`(?i)\b(?:on|for) node:? "?([a-z0-9][a-z0-9.]*[-.][a-z0-9.-]*[a-z0-9])|\bnodes? "([a-z0-9.-]+)" not found`,
	)
)

func findFalseAlarms(p *diagnose.Pass) {
	for _, op := range p.Operators {
		claim := op.Degraded()
		if !claim.Is(index.True) || op.Conditions.Get("Available").Is(index.False) || p.Installing() {
			continue
		}
		zero, gone, other := weighClaim(p, claim.Message)
		r := facts.RolloutOf(p, op.Name)
		if other || !zero && len(gone) == 0 ||
			slices.ContainsFunc(
				r.Nodes,
				func(n facts.NodeRevision) bool { return n.Failing() && !slices.Contains(gone, n.Node) },
			) ||
			slices.ContainsFunc(
				workload.FailingContainers(p),
				func(c workload.FailingContainer) bool { return p.OperatorOf(c.Pod.Ref) == op.Name },
			) {
			continue
		}
		f := &diagnose.Finding{
			Severity: diagnose.Warning,
			Time:     claim.Since,
			Text:     claim.Message,
			Facts:    diagnose.Facts{"revisions": r.Revisions()},
		}
		f.About(op.Ref)
		f.Harmless = true
		f.CiteCondition(claim, "The claim: %s=True", claim.Type)
		if zero {
			f.Title = op.Name + " reports a failure, but no node is failing"
			f.Explain("The condition contradicts itself: it counts 0 failing nodes and gives no error. This is a " +
				"reporting bug, not an outage.")
		} else {
			f.Title = fmt.Sprintf("%s is degraded over node %s, which no longer exists", op.Name, gone[0])
			f.Explain("The cluster has no such Node, so the operator is holding on to stale status. This is a reporting " +
				"bug, not an outage.")
			f.Confidence = graph.Likely
		}
		citeHealthyRollout(p, f, op.Name, r)
		f.Advise("Confirm that the pods run: %s", shell.Command("oc get pods -n openshift-%s", op.Name))
		f.Advise("Leave the nodes alone. The condition should clear with the operator's next revision; if it stays, " +
			"report it as a bug.")
		p.Report(f)
	}
}

// weighClaim sorts the lines of a condition's message. other is set if any line may be a real fault.
func weighClaim(p *diagnose.Pass, text string) (zero bool, gone []string, other bool) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(message.SubCondition.ReplaceAllString(strings.TrimSpace(line)+" ", ""))
		switch node := message.Capture(namedNode, line); {
		case line == "", message.HasAny(line, "all master nodes are ready", "no unhealthy members"):
		case zeroFailing.MatchString(line):
			zero = true
		case node != "" && slices.ContainsFunc(p.Nodes, (*index.Node).IsMaster) && p.Node(node) == nil &&
			!message.HasAny(line, "not ready"):
			gone = collect.AppendNew(gone, node)
		default:
			other = true
		}
	}
	return zero, gone, other
}

func citeHealthyRollout(p *diagnose.Pass, f *diagnose.Finding, operator string, r facts.Rollout) {
	var states []string
	for _, n := range r.Nodes {
		states = append(states, fmt.Sprintf("%s at %d", n.Node, n.Current))
		f.CiteField(r.Object, n.Status.Get("currentRevision"), "Against it: %s has no failed revision, and runs revision",
			n.Node)
	}
	if len(states) > 0 {
		f.Explain("The nodes' revisions are %s; the latest is %d.", strings.Join(states, ", "), r.Latest)
	} else if facts.StaticPodKinds[operator] != "" {
		f.Confidence = graph.Likely
		f.Explain("The archive lacks the operator's node statuses, which would settle it.")
		f.Advise("Collect: %s", shell.Command("oc get %s cluster -o yaml", strings.ToLower(facts.StaticPodKinds[operator])))
	}
	for _, pod := range p.Pods {
		if pod.Namespace == "openshift-"+operator && pod.Revision != "" && pod.Phase == "Running" && pod.Ready {
			f.CiteField(pod.Object, p.Decode(pod.Object).Get("status", "phase"), "Against it: %s is ready", pod.Short())
		}
	}
}
