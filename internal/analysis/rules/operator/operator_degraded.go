package operator

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/update"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Degraded is the rule operator-degraded.
var Degraded = &diagnose.Rule{
	ID:      "operator-degraded",
	Summary: "A ClusterOperator is degraded or unavailable",
	LooksFor: "Degraded=True (Failing=True on the first releases) or Available=False. It is critical where the " +
		"operator has been unavailable for 5 minutes or holds up a stalled update, and otherwise a warning. Outside an " +
		"update, also a cluster version " +
		"that has been Failing for 15 minutes without blaming an operator that the archive shows to be failing.",
	Ignores: []string{
		"Error words under Degraded=False.",
		"Disabled operators.",
		"False alarms.",
		"During an install it is info.",
		"So are the first 10 minutes during an update.",
		"A cluster version that has been Failing for under 15 minutes.",
	},
	Requires: []*diagnose.Rule{FalseAlarm, update.Refused, update.Stalled},
	Run:      findDegradedOperators,
}

func findDegradedOperators(p *diagnose.Pass) {
	findFailingVersion(p)
	for _, op := range p.Operators {
		unhealthy := facts.UnhealthyConditionsOf(op)
		if len(unhealthy) == 0 || op.Conditions.Get("Disabled").Is(index.True) || p.Covered(op.Ref, FalseAlarm) {
			continue
		}
		first := unhealthy[0]
		unavailable := first.Type == "Available"
		f := &diagnose.Finding{
			Severity: diagnose.Warning,
			Facts:    diagnose.Facts{"available": op.Conditions.Get("Available").State(), "degraded": op.Degraded().State()},
		}
		f.About(op.Ref)
		var states []string
		for _, c := range unhealthy {
			states = append(states, c.State())
			f.Text += c.Reason + " " + c.Message + "\n"
			f.During(c.Since, 0)
			f.CiteCondition(c.Condition, "%s=%s%s%s", c.Type, c.Status, p.Since(c.Since), prose.InBrackets(c.Reason))
		}
		f.Title = prose.WithCause(op.Name+" is "+strings.Join(states, " and "),
			cmp.Or(errtext.Deciding(tellingMessage(unhealthy)), first.Reason))
		switch {
		case p.Installing():
			f.Severity = diagnose.Info
			f.Explain("The install is still running, and operators are unhealthy until it reaches them.")
		case p.Rolling() && !p.Lasted(f.Time, 10*time.Minute) && !p.Covered(op.Ref, update.Stalled):
			f.Severity = diagnose.Info
			f.Explain("It has been so only%s, during an update, which is normal.", p.Since(f.Time))
		case unavailable && p.Lasted(first.Since, 5*time.Minute) && !slices.Contains(facts.OptionalOperators, op.Name):
			f.Severity = diagnose.Critical
			f.Explain("It has been unavailable%s.", p.Since(first.Since))
		case p.Covered(op.Ref, update.Stalled):
			f.Severity = diagnose.Critical
			f.Explain("The cluster cannot reach its version while it is in this state.")
		case !unavailable && op.Conditions.Get("Available").Is(index.True):
			f.Explain("It is still Available, so this is not an outage.")
		default:
			f.Explain("It has been so%s.", p.Since(f.Time))
		}
		explainLines(f, unhealthy)
		f.Advise("See what led up to it: %s", shell.Command("inquest timeline ARCHIVE -q %s", "operator:"+op.Name+" sev:warning"))
		p.Report(f)
	}
}

// findFailingVersion covers the cluster version operator, which has no ClusterOperator of its own.
func findFailingVersion(p *diagnose.Pass) {
	failing := p.Cluster.Conditions.Get("Failing")
	if !failing.Is(index.True) || p.Update != nil || !p.Lasted(failing.Since, 15*time.Minute) ||
		p.Covered(p.Cluster.Object.Ref, update.Refused, update.Stalled) {
		return
	}
	// An operator that it blames has a finding of its own, if it is in the archive and still fails.
	for _, need := range p.Graph.Needs(p.Cluster.Object.Ref) {
		if op := p.Operator(need.To.Name); need.Named && op != nil && len(facts.UnhealthyConditionsOf(op)) > 0 {
			return
		}
	}
	f := &diagnose.Finding{Severity: diagnose.Warning, Time: failing.Since, Text: failing.Message}
	f.Title = prose.WithCause("The cluster version operator cannot keep the release in place",
		cmp.Or(errtext.Deciding(failing.Message), failing.Reason))
	f.About(p.Cluster.Object.Ref)
	f.CiteCondition(failing, "Failing=True%s%s", p.Since(failing.Since), prose.InBrackets(failing.Reason))
	f.Explain("No update is under way and the cluster runs on, but the next update would stop at the same point.")
	f.Advise("Read its log: oc logs -n openshift-cluster-version deploy/cluster-version-operator")
	p.Report(f)
}

// tellingMessage prefers the Degraded condition's, which usually has the detail, unless only the other gives an error.
func tellingMessage(unhealthy []facts.UnhealthyCondition) string {
	first, last := unhealthy[0].Message, unhealthy[len(unhealthy)-1].Message
	if last == "" || strings.Contains(first, ": ") && !strings.Contains(last, ": ") {
		return first
	}
	return last
}

// explainLines adds what the title leaves out. Each of an operator's controllers writes a line of the message.
func explainLines(f *diagnose.Finding, unhealthy []facts.UnhealthyCondition) {
	const most = 3
	told := 0
	for _, c := range slices.Backward(unhealthy) {
		for _, line := range append([]string{c.Message}, strings.Split(errtext.WithoutFileContent(c.Message), "\n")...) {
			whole := errtext.Whole(line)
			isNew := !strings.Contains(f.Title+f.Explanation, whole) && !strings.Contains(f.Explanation, errtext.Deciding(line))
			if told < most && isNew && (line == c.Message || errtext.TellsOfFailure(line)) {
				f.Explain("It reports: %s.", whole)
				told++
			}
		}
	}
}
