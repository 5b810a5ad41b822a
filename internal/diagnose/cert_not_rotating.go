package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var certNotRotating = &Rule{
	ID:      "cert-not-rotating",
	Summary: "Certificates will expire because nothing renews them",
	LooksFor: "An operator that is down while it rotates a certificate with under 90 days left, or a managed certificate past 90% " +
		"of its life, when rotation is due at 80%. facts.deadline is the earliest expiry.",
	Ignores: "Certificates that are short-lived but fresh, and copies kept for old revisions.",
	run:     findUnrotatedCertificates,
}

const internalLoadBalancer = "internal-loadbalancer-serving-certkey"

// rotatorOf names the operator that renews c. That is its signer's, wherever the Secret lies.
func (p *pass) rotatorOf(c *index.Certificate) string {
	if namespace, _, ok := strings.Cut(c.Issuer, "_"); ok && p.OperatorOf(index.RefTo("Namespace", "", namespace)) != "" {
		return p.OperatorOf(index.RefTo("Namespace", "", namespace))
	}
	if says(c.Issuer, "kube-control-plane-signer", "kube-apiserver", "aggregator") {
		return "kube-apiserver"
	}
	return p.OperatorOf(c.Ref)
}

func (p *pass) operatorIsDown(name string) bool {
	return slices.ContainsFunc(p.found(podFaults), func(f *Finding) bool {
		return f.Severity == Critical && slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return isOperatorPod(r) && p.OperatorOf(r) == name })
	})
}

func findUnrotatedCertificates(p *pass) {
	managed := slices.DeleteFunc(slices.Clone(p.Certificates), func(c *index.Certificate) bool { return !c.Managed || c.RevisionCopy })
	slices.SortStableFunc(managed, func(a, b *index.Certificate) int { return cmp.Compare(a.NotAfter, b.NotAfter) })
	for _, certs := range groupBy(managed, p.rotatorOf) {
		operator := p.rotatorOf(certs[0])
		down := p.operatorIsDown(operator)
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
		f := &Finding{Severity: Critical, Facts: Facts{"deadline": timeFact(first.NotAfter), "operator": operator}}
		for _, c := range certs {
			f.about(c.Ref)
			f.quote(c.Issued, "", "%s is valid until %s", c.Ref, c.NotAfter)
		}
		f.about(operatorRef(operator))
		f.Title = fmt.Sprintf("%s is not rotating its certificates: the first %s", cmp.Or(operator, "An operator"), p.expiry(first))
		if down {
			f.explain("The operator is down, so it renews nothing.")
		} else {
			f.Time = first.NotBefore.Add(first.NotAfter.Sub(first.NotBefore) / 10 * 8)
			f.explain("Rotation was due by %s at the latest, and has not happened.", f.Time)
		}
		f.explain("The deadline is %s, when %s ends.", first.NotAfter, first.Name)
		if i := slices.IndexFunc(certs, func(c *index.Certificate) bool { return c.Name == internalLoadBalancer }); i >= 0 {
			f.Facts["internalLoadBalancerExpiry"] = timeFact(certs[i].NotAfter)
			f.explain("The internal load balancer's certificate, %s, ends at %s; from then on kubelets no longer trust the masters.",
				internalLoadBalancer, certs[i].NotAfter)
		}
		if len(p.found("missing-config-field")) > 0 {
			f.advise("Restore status.apiServerInternalURI in Infrastructure first: certificate recovery fails without it.")
		}
		f.advise("Get the operator working before the deadline, and it rotates by itself: inquest timeline ARCHIVE -q 'operator:%s sev:warning'", operator)
		p.report(f)
	}
}

func (p *pass) expiry(c *index.Certificate) string {
	if c.Expired != nil {
		return "expired " + prose.Duration(p.age(c.NotAfter)) + " ago"
	}
	return "expires in " + prose.Duration(c.NotAfter.Sub(p.Now))
}
