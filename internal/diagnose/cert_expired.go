package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

var certExpired = &Rule{
	ID:      "cert-expired",
	Summary: "Certificates in use have expired",
	LooksFor: "Secrets whose certificate ended before the gather, and operators or kubelets that meet an expired one. " +
		"An expired certificate that no operator manages, and nothing complains of, is info.",
	Ignores: "Copies kept for old revisions, old CAs in bundles, and certificates that are short-lived but fresh.",
	run:     findExpiredCertificates,
}

// servesRoutes is false for the generated certificate once a custom one has replaced it, after which nothing renews it.
func (p *pass) servesRoutes(c *index.Certificate) bool {
	return c.Namespace == "openshift-ingress" && slices.ContainsFunc(p.present("IngressController"), func(o *index.Object) bool {
		return c.Name == cmp.Or(p.decode(o).Text("spec", "defaultCertificate", "name"), "router-certs-"+o.Name)
	})
}

func findExpiredCertificates(p *pass) {
	f := &Finding{}
	expired := slices.DeleteFunc(slices.Clone(p.Certificates), func(c *index.Certificate) bool { return c.Expired == nil || c.RevisionCopy })
	slices.SortStableFunc(expired, func(a, b *index.Certificate) int { return a.Expired.Compare(b.Expired) })
	for _, c := range expired {
		f.about(c.Ref)
		f.during(c.NotAfter, 0)
		f.quote(c.Expired, "", "The certificate in %s ended at %s", c.Ref, c.NotAfter)
		f.text += c.Name + "\n"
		if c.Managed || p.servesRoutes(c) {
			f.Severity = Critical
		} else if strings.Contains(c.Issuer, "service-serving-signer") {
			f.Severity = max(f.Severity, Warning)
		}
	}
	isExpiry := func(text string) bool { return says(text, "certificate has expired") && !says(text, " is before ") }
	for _, c := range p.complaints("certificate has expired") {
		if isExpiry(c.Message) {
			f.Severity = Critical
			f.during(c.Since, 0)
			f.citeComplaint(c, "certificate has expired")
			if len(expired) == 0 {
				f.about(c.operator.Ref)
			}
		}
	}
	for _, e := range p.currentSaying("certificate has expired") {
		if isExpiry(e.Message) && (len(expired) > 0 || e.Actor == "kubelet" && e.Count >= 10) {
			f.Severity = max(f.Severity, Warning)
			f.cite(e, "%s meets an expired certificate", e.Object.Short())
			f.text += e.Actor + "\n"
			if len(expired) == 0 {
				f.about(e.Object)
				f.during(e.Time, 0)
			}
		}
	}
	switch names := f.names("Secret"); {
	case len(f.Subjects) == 0:
		return
	case len(expired) == 0:
		f.Title, f.Confidence = "Connections fail on an expired certificate", Likely
		f.explain("No Secret in the archive has expired, so the certificate is on a node's disk or outside the cluster.")
		f.advise("Look at the certificate of the address in the message: openssl s_client -connect HOST:PORT | openssl x509 -noout -dates")
	default:
		f.Title = prose.Count(len(names), "certificate") + prose.Pick(len(names), " has", " have") + " expired: " + prose.List(names)
		f.explain("The first ended at %s, %s before the gather.", expired[0].NotAfter, prose.Duration(p.age(expired[0].NotAfter)))
		if f.Severity == Info {
			f.explain("Nothing complains of it, so it may be out of use.")
		}
		f.advise("Operators renew their own certificates once they run. Check that they do, and look for kubelets' pending requests: oc get csr")
		f.advise("Replace a certificate that you supplied in its Secret: oc describe %s", expired[0].Ref)
	}
	p.report(f)
}
