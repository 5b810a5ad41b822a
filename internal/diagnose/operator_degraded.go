package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
)

var operatorDegraded = &Rule{
	ID:      "operator-degraded",
	Summary: "A ClusterOperator is degraded or unavailable",
	LooksFor: "Degraded=True (Failing=True on the first releases) or Available=False. It is critical where the operator has been " +
		"unavailable for 5 minutes or holds up a stalled update, and otherwise a warning. Outside an update, also a cluster version " +
		"that has been Failing for 15 minutes without blaming an operator.",
	Ignores: "Error words under Degraded=False, disabled operators, and false alarms. During an install, and for 10 minutes during an update, it is info.",
	run:     findDegradedOperators,
}

// optionalOperators can be away without taking workloads or the API with them.
var optionalOperators = []string{"insights", "openshift-samples", "marketplace"}

func findDegradedOperators(p *pass) {
	findFailingVersion(p)
	for _, op := range p.Operators {
		complaints := complaintsOf(op)
		if len(complaints) == 0 || op.Conditions.Get("Disabled").Is(index.True) || p.covered(op.Ref, "false-alarm") {
			continue
		}
		first := complaints[0]
		unavailable := first.Type == "Available"
		f := &Finding{Severity: Warning, Facts: Facts{"available": op.Conditions.Get("Available").State(), "degraded": op.Degraded().State()}}
		f.about(op.Ref)
		var states []string
		for _, c := range complaints {
			states = append(states, c.state())
			f.text += c.Reason + " " + c.Message + "\n"
			f.during(c.Since, 0)
			f.citeCondition(c.Condition, "%s=%s%s%s", c.Type, c.Status, p.since(c.Since), inBrackets(c.Reason))
		}
		f.Title = withCause(op.Name+" is "+strings.Join(states, " and "),
			cmp.Or(gist(complaints[len(complaints)-1].Message), gist(first.Message), first.Reason))
		switch {
		case p.installing:
			f.Severity = Info
			f.explain("The install is still running, and operators are unhealthy until it reaches them.")
		case p.rolling() && !p.lasted(f.Time, 10*time.Minute) && !p.covered(op.Ref, "upgrade-stalled"):
			f.Severity = Info
			f.explain("It has been so only%s, during an update, which is normal.", p.since(f.Time))
		case unavailable && p.lasted(first.Since, 5*time.Minute) && !slices.Contains(optionalOperators, op.Name):
			f.Severity = Critical
			f.explain("It has been unavailable%s.", p.since(first.Since))
		case p.covered(op.Ref, "upgrade-stalled"):
			f.Severity = Critical
			f.explain("The cluster cannot reach its version while it is in this state.")
		case !unavailable && op.Conditions.Get("Available").Is(index.True):
			f.explain("It is still Available, so this is not an outage.")
		default:
			f.explain("It has been so%s.", p.since(f.Time))
		}
		f.advise("See what led up to it: inquest timeline ARCHIVE -q 'operator:%s sev:warning'", op.Name)
		p.report(f)
	}
}

// findFailingVersion covers the cluster version operator, which has no ClusterOperator of its own.
func findFailingVersion(p *pass) {
	failing := p.Cluster.Conditions.Get("Failing")
	if !failing.Is(index.True) || p.update != nil || !p.lasted(failing.Since, 15*time.Minute) || len(p.blamed()) > 0 ||
		p.covered(p.Cluster.Object.Ref, "upgrade-refused upgrade-stalled") {
		return
	}
	f := &Finding{Severity: Warning, Time: failing.Since, text: failing.Message}
	f.Title = withCause("The cluster version operator cannot keep the release in place", cmp.Or(gist(failing.Message), failing.Reason))
	f.about(p.Cluster.Object.Ref)
	f.citeCondition(failing, "Failing=True%s%s", p.since(failing.Since), inBrackets(failing.Reason))
	f.explain("No update is under way and the cluster runs on, but the next update would stop at the same point.")
	f.advise("Read its log: oc logs -n openshift-cluster-version deploy/cluster-version-operator")
	p.report(f)
}

func inBrackets(s string) string {
	if s == "" {
		return ""
	}
	return " (" + s + ")"
}
