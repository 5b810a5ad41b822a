package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var certExpired = &Rule{
	ID:      "cert-expired",
	Summary: "Certificates in use have expired",
	LooksFor: "Secrets whose certificate ended before the gather, and operators or programs that keep meeting an expired one. " +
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

var statedExpiry = regexp.MustCompile(` is after (\S+)`)

func isExpiry(text string) bool {
	return says(text, "certificate has expired") && !says(text, " is before ")
}

func findExpiredCertificates(p *pass) {
	complaints := slices.DeleteFunc(p.complaints("certificate has expired"), func(c complaint) bool { return !isExpiry(c.Message) })
	errors := slices.DeleteFunc(p.currentSaying("certificate has expired"), func(e *index.Entry) bool { return !isExpiry(e.Message) })
	met := map[index.Time]bool{} // the ends of the certificates that errors are about
	for _, c := range complaints {
		met[index.ParseTime(capture(statedExpiry, c.Message))] = true
	}
	for _, e := range errors {
		met[index.ParseTime(capture(statedExpiry, e.Message))] = true
	}

	inUse, idle := &Finding{}, &Finding{key: "idle"}
	expired := slices.DeleteFunc(slices.Clone(p.Certificates), func(c *index.Certificate) bool { return c.Expired == nil || c.RevisionCopy })
	slices.SortStableFunc(expired, func(a, b *index.Certificate) int { return a.Expired.Compare(b.Expired) })
	for _, c := range expired {
		f := inUse
		switch {
		case c.Managed || p.servesRoutes(c):
			f.Severity = Critical
		case met[c.NotAfter] || strings.Contains(c.Issuer, "service-serving-signer"):
			f.Severity = max(f.Severity, Warning)
		default:
			f = idle
		}
		f.about(c.Ref)
		f.during(c.NotAfter, 0)
		f.quote(c.Expired, "", "The certificate in %s ended at %s", c.Ref, c.NotAfter)
		f.text += c.Name + "\n"
	}
	inUse.citeExpiryErrors(complaints, errors)
	for _, f := range []*Finding{inUse, idle} {
		if len(f.Subjects) > 0 {
			p.describeExpiry(f)
			p.report(f)
		}
	}
}

// citeExpiryErrors adds those who meet an expired certificate. Without a Secret to blame, they are the subjects, and must persist.
func (f *Finding) citeExpiryErrors(complaints []complaint, errors []*index.Entry) {
	unknown := len(f.Subjects) == 0
	for _, c := range complaints {
		f.Severity = max(f.Severity, Warning)
		if !slices.Contains(optionalOperators, c.operator.Name) {
			f.Severity = Critical
		}
		f.citeComplaint(c, "certificate has expired")
		if unknown {
			f.about(c.operator.Ref)
			f.during(c.Since, 0)
		}
	}
	for _, e := range errors {
		if unknown && (e.Count < 10 || e.End.Sub(e.Time) < 5*time.Minute && e.Actor != "kubelet") {
			continue
		}
		f.Severity = max(f.Severity, Warning)
		f.cite(e, "%s meets an expired certificate", e.Object.Short())
		f.text += e.Actor + "\n"
		if unknown {
			f.about(e.Object)
			f.during(e.Time, 0)
		}
	}
}

func (p *pass) describeExpiry(f *Finding) {
	names := f.names("Secret")
	if len(names) == 0 {
		f.Title, f.Confidence = "Connections fail on an expired certificate", Likely
		f.explain("It is in no Secret of the archive, so it is on a node's disk, with a client, or outside the cluster.")
		f.advise("Where the message has an address, look at its certificate: openssl s_client -connect HOST:PORT | openssl x509 -noout -dates")
		f.advise("Where the API server refuses a client, look for kubelets' pending requests: oc get csr")
		return
	}
	f.Title = prose.Count(len(names), "certificate") + prose.Pick(len(names), " has", " have") + " expired: " + prose.List(names)
	f.explain("The first ended at %s, %s before the gather.", f.Time, prose.Duration(p.age(f.Time)))
	if f.Severity == Info {
		f.explain("Nothing complains of it, so it may be out of use.")
	}
	f.advise("Operators renew their own certificates once they run. Check that they do, and look for kubelets' pending requests: oc get csr")
	f.advise("Replace a certificate that you supplied in its Secret: oc describe %s", f.Subjects[0])
}
