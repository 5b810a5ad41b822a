package cert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/workload"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// NotRotating is the rule cert-not-rotating.
var NotRotating = &diagnose.Rule{
	ID:      "cert-not-rotating",
	Summary: "Certificates will expire because nothing renews them",
	LooksFor: "An operator that is down while it rotates a certificate with under 90 days left, or a managed " +
		"certificate past 90% of its life, when rotation is due at 80%. facts.deadline is the earliest expiry.",
	Ignores: []string{
		"Certificates that have used under 90% of their life, however short it is.",
		"Copies kept for old revisions.",
		"Certificates that no operator manages.",
		"One that has already ended while its operator runs, which is cert-expired.",
		"While the operator is down, certificates with over 90 days left.",
	},
	Requires: append([]*diagnose.Rule{MissingConfigField}, workload.Rules...),
	Role:     diagnose.Role{Layer: diagnose.Condition, Breaks: diagnose.Kinds("Secret")},
	Blames:   diagnose.Blame("", "", 0.5, "it has the certificate that is not renewed"),
	Run:      findUnrotatedCertificates,
}

const internalLoadBalancer = "internal-loadbalancer-serving-certkey"

func operatorIsDown(p *diagnose.Pass, name string) bool {
	return slices.ContainsFunc(p.Found(workload.Rules...), func(f *diagnose.Finding) bool {
		return f.Severity == diagnose.Critical &&
			slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return facts.IsOperatorPod(r) && p.OperatorOf(r) == name })
	})
}

func findUnrotatedCertificates(p *diagnose.Pass) {
	managed := collect.Without(p.Certificates, func(c *index.Certificate) bool { return !c.Managed || c.RevisionCopy })
	slices.SortStableFunc(managed, func(a, b *index.Certificate) int { return cmp.Compare(a.NotAfter, b.NotAfter) })
	rotator := func(c *index.Certificate) string { return facts.RotatorOf(p, c) }
	for _, certs := range collect.GroupBy(managed, rotator) {
		operator := facts.RotatorOf(p, certs[0])
		down := operatorIsDown(p, operator)
		certs = slices.DeleteFunc(certs, func(c *index.Certificate) bool {
			if down {
				return c.NotAfter.Sub(p.Now) > 90*24*time.Hour
			}
			return c.Expired != nil || c.NotBefore == 0 || p.Now.Sub(c.NotBefore) < c.NotAfter.Sub(c.NotBefore)/10*9
		})
		if len(certs) == 0 {
			continue
		}
		first := certs[0]
		f := &diagnose.Finding{
			Severity: diagnose.Critical,
			Facts:    diagnose.Facts{"deadline": diagnose.TimeFact(first.NotAfter), "operator": operator},
		}
		for _, c := range certs {
			f.About(c.Ref)
			f.Quote(c.Issued, "", "%s is valid until %s", c.Ref, c.NotAfter)
		}
		f.About(facts.OperatorRef(operator))
		f.Title = fmt.Sprintf("%s is not rotating its certificates: the first %s", cmp.Or(operator, "An operator"),
			expiry(p, first))
		if down {
			f.Explain("The operator is down, so it renews nothing.")
		} else {
			f.Time = first.NotBefore.Add(first.NotAfter.Sub(first.NotBefore) / 10 * 8)
			f.Explain("Rotation was due by %s at the latest, and has not happened.", f.Time)
		}
		f.Explain("The deadline is %s, when %s ends.", first.NotAfter, first.Name)
		if i := slices.IndexFunc(certs, func(c *index.Certificate) bool { return c.Name == internalLoadBalancer }); i >= 0 {
			f.Facts["internalLoadBalancerExpiry"] = diagnose.TimeFact(certs[i].NotAfter)
			f.Explain("The internal load balancer's certificate, %s, ends at %s; from then on kubelets no longer trust "+
				"the masters.",
				internalLoadBalancer, certs[i].NotAfter)
		}
		if len(p.Found(MissingConfigField)) > 0 {
			f.Advise("Restore status.apiServerInternalURI in Infrastructure first: certificate recovery fails without it.")
		}
		f.Advise("Get the operator working before the deadline, and it rotates by itself: %s",
			shell.Command("inquest timeline ARCHIVE -q %s", "operator:"+operator+" sev:warning"))
		facts.BlameFirst(f, "ClusterOperator")
		p.Report(f)
	}
}

func expiry(p *diagnose.Pass, c *index.Certificate) string {
	if c.Expired != nil {
		return "expired " + prose.Duration(p.Age(c.NotAfter)) + " ago"
	}
	return "expires in " + prose.Duration(c.NotAfter.Sub(p.Now))
}
