package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
)

var falseAlarm = &Rule{
	ID:      "false-alarm",
	Summary: "An operator reports a failure that the cluster contradicts",
	LooksFor: "A Degraded or Failing condition whose every line says that 0 nodes are failing, while no node has a failed " +
		"revision, or is about a node that no longer exists.",
	Ignores: "A node that really failed, which is revision-stuck, and a missing node reported as not ready, which is node-not-ready.",
	run:     findFalseAlarms,
}

var (
	zeroFailing = regexp.MustCompile(`(?i)(?:^|\D)0 nodes? (?:are|is) failing`)
	namedNode   = regexp.MustCompile(`(?i)\b(?:on|for) node:? "?([a-z0-9][a-z0-9.]*[-.][a-z0-9.-]*[a-z0-9])|\bnodes? "([a-z0-9.-]+)" not found`)
)

func findFalseAlarms(p *pass) {
	for _, op := range p.Operators {
		claim := op.Degraded()
		if !claim.Is(index.True) || op.Conditions.Get("Available").Is(index.False) || p.installing {
			continue
		}
		zero, gone, other := p.weighClaim(claim.Message)
		r := p.rolloutOf(op.Name)
		if other || !zero && len(gone) == 0 ||
			slices.ContainsFunc(r.nodes, func(n nodeRevision) bool { return n.failing() && !slices.Contains(gone, n.node) }) ||
			slices.ContainsFunc(p.failing(), func(c failingContainer) bool { return p.OperatorOf(c.pod.Ref) == op.Name }) {
			continue
		}
		f := &Finding{Severity: Warning, Time: claim.Since, text: claim.Message, Facts: Facts{"revisions": r.revisions()}}
		f.about(op.Ref)
		f.citeCondition(claim, "The claim: %s=True", claim.Type)
		if zero {
			f.Title = op.Name + " reports a failure, but no node is failing"
			f.explain("The condition contradicts itself: it counts 0 failing nodes and gives no error. This is a reporting bug, not an outage.")
		} else {
			f.Title = fmt.Sprintf("%s is degraded over node %s, which no longer exists", op.Name, gone[0])
			f.explain("The cluster has no such Node, so the operator is holding on to stale status. This is a reporting bug, not an outage.")
			f.Confidence = Likely
		}
		p.citeHealthyRollout(f, op.Name, r)
		f.advise("Confirm that the pods run: oc get pods -n openshift-%s", op.Name)
		f.advise("Leave the nodes alone. The condition should clear with the operator's next revision; if it stays, report it as a bug.")
		p.report(f)
	}
}

// weighClaim sorts the lines of a condition's message. other is set if any line may be a real fault.
func (p *pass) weighClaim(message string) (zero bool, gone []string, other bool) {
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(subCondition.ReplaceAllString(strings.TrimSpace(line)+" ", ""))
		switch node := capture(namedNode, line); {
		case line == "", says(line, "all master nodes are ready", "no unhealthy members"):
		case zeroFailing.MatchString(line):
			zero = true
		case node != "" && slices.ContainsFunc(p.Nodes, (*index.Node).IsMaster) && p.Node(node) == nil && !says(line, "not ready"):
			gone = appendNew(gone, node)
		default:
			other = true
		}
	}
	return zero, gone, other
}

func (p *pass) citeHealthyRollout(f *Finding, operator string, r rollout) {
	var states []string
	for _, n := range r.nodes {
		states = append(states, fmt.Sprintf("%s at %d", n.node, n.current))
		f.citeField(r.Object, n.status.Get("currentRevision"), "Against it: %s has no failed revision, and runs revision", n.node)
	}
	if len(states) > 0 {
		f.explain("The nodes' revisions are %s; the latest is %d.", strings.Join(states, ", "), r.latest)
	} else if staticPodKinds[operator] != "" {
		f.Confidence = Likely
		f.explain("The archive lacks the operator's node statuses, which would settle it.")
		f.advise("Collect: oc get %s cluster -o yaml", strings.ToLower(staticPodKinds[operator]))
	}
	for _, pod := range p.Pods {
		if pod.Namespace == "openshift-"+operator && pod.Revision != "" && pod.Phase == "Running" && pod.Ready {
			f.citeField(pod.Object, p.decode(pod.Object).Get("status", "phase"), "Against it: %s is ready", pod.Short())
		}
	}
}
