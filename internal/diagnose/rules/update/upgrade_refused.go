package update

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/message"
	"inquest/internal/prose"
)

// Refused is the rule upgrade-refused.
var Refused = &diagnose.Rule{
	ID:      "upgrade-refused",
	Summary: "A requested update was not accepted",
	LooksFor: "ReleaseAccepted=False, its older forms under Failing, or Upgradeable=False while a minor update is " +
		"requested and has not begun.",
	Ignores: []string{
		"RetrievedUpdates=False.",
		"Upgradeable=False with no update, or only a patch update, requested.",
		"Upgradeable=False once the update is forced or has begun.",
		"The first 10 minutes of waiting for the etcd backup that precedes an update.",
	},
	Run: findRefusedUpgrade,
}

func refusedByPrecondition(c *index.Condition) bool {
	return c.Reason == "ImageVerificationFailed" || c.Reason == "UpgradePreconditionCheckFailed"
}

var (
	minorVersion = regexp.MustCompile(`^\d+\.\d+`)
	editedSCCs   = regexp.MustCompile(`SecurityContextConstraints[^\[]*\[([^\]]+)\]`)
)

func findRefusedUpgrade(p *diagnose.Pass) {
	cluster := p.Cluster
	request := p.Decode(cluster.Object).Get("spec", "desiredUpdate")
	wanted := cmp.Or(request.Text("version"), request.Text("image"), cluster.Desired)
	minor := request.Text("version") != "" && cluster.Version != "" &&
		minorVersion.FindString(wanted) != minorVersion.FindString(cluster.Version)
	refusal := cluster.Conditions.Get("ReleaseAccepted")
	if failing := cluster.Conditions.Get("Failing"); failing.Is(index.True) && refusedByPrecondition(failing) {
		refusal = failing
	} else if !refusal.Is(index.False) {
		refusal = cluster.Conditions.Get("Upgradeable")
		for _, op := range p.Operators { // the cluster version only repeats what they say
			if c := op.Conditions.Get("Upgradeable"); refusal == nil && c.Is(index.False) {
				refusal = c
			}
		}
		if !refusal.Is(index.False) || !minor || p.Update != nil || request.Bool("force") {
			return
		}
	}
	f := &diagnose.Finding{
		Severity: diagnose.Warning,
		Time:     refusal.Since,
		Facts:    diagnose.Facts{"version": wanted, "reason": refusal.Reason},
	}
	f.About(cluster.Object.Ref)
	f.Explain("The update never began, and the running cluster is unaffected: it stays at %s.", cluster.Version)
	cause := message.Gist(refusal.Message)
	if refusal.Type == "Upgradeable" || message.HasAny(refusal.Reason+refusal.Message, "precondition", "upgradeable") {
		cause = cmp.Or(citeBlockingOperators(p, f), cause)
	}
	if slices.Contains(cluster.Conditions, refusal) {
		f.CiteCondition(refusal, "The cluster version is %s=%s", refusal.Type, refusal.Status)
	}
	f.CiteField(cluster.Object, cmp.Or(request.Get("version"), request.Get("image")), "The requested update")
	f.Title = prose.WithCause("The update to "+wanted+" was refused", cause)
	if message.HasAny(refusal.Message, "verif", "signature") {
		f.Advise("Give the release by digest, and make its signature reachable; on a disconnected cluster, apply the " +
			"signature ConfigMap from the mirror.")
	}
	f.Advise("Mend the cause and the update starts by itself, or withdraw the request: oc adm upgrade --clear. Do not " +
		"force it past the check.")
	p.Report(f)
}

func citeBlockingOperators(p *diagnose.Pass, f *diagnose.Finding) (cause string) {
	for _, op := range p.Operators {
		c := op.Conditions.Get("Upgradeable")
		if !c.Is(index.False) {
			continue
		}
		f.About(op.Ref)
		f.CiteCondition(c, "%s is Upgradeable=False", op.Short())
		cause = cmp.Or(cause, prose.WithCause(op.Name+" forbids it", message.Gist(c.Message)))
		if names := strings.Fields(strings.ReplaceAll(message.Capture(editedSCCs, c.Message), ",", " ")); len(names) > 0 {
			for _, name := range names {
				f.About(index.RefTo("SecurityContextConstraints", "", name))
			}
			f.Advise("Move the changes to %s into an SCC of your own, then restore the default: oc get scc %s -o yaml",
				prose.List(names), names[0])
		}
	}
	return cause
}
