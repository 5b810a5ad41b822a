package cert

import (
	"cmp"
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
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Expired is the rule cert-expired.
var Expired = &diagnose.Rule{
	ID:      "cert-expired",
	Summary: "Certificates in use have expired",
	LooksFor: "Secrets whose certificate ended before the gather, and operators or programs that keep meeting an " +
		"expired one. An expired certificate that no operator manages, and nothing complains of, is info.",
	Ignores: []string{
		"Copies kept for old revisions.",
		"Certificates that are short-lived but fresh.",
		"An expired certificate that no operator manages, no route serves and nothing complains of is info.",
		"Errors about a certificate that is not yet valid, which are clock-skew.",
		"Where no Secret has expired, fewer than 10 errors, or errors over less than 5 minutes.",
	},
	Role:   diagnose.Role{Layer: diagnose.Mechanism, Follows: diagnose.Kinds("Secret")},
	Blames: diagnose.Blame("", "", 0.8, "it has the certificate that has expired"),
	Run:    findExpiredCertificates,
}

// servesRoutes is false for the generated certificate once a custom one has replaced it, after which nothing renews it.
func servesRoutes(p *diagnose.Pass, c *index.Certificate) bool {
	return c.Namespace == "openshift-ingress" &&
		slices.ContainsFunc(p.Objects("IngressController"), func(o *index.Object) bool {
			return c.Name == cmp.Or(p.Decode(o).Text("spec", "defaultCertificate", "name"), "router-certs-"+o.Name)
		})
}

var statedExpiry = match.MustCompile(` is after (\S+)`)

func isExpiry(text string) bool {
	return message.HasAny(text, "certificate has expired") && !message.HasAny(text, " is before ")
}

func findExpiredCertificates(p *diagnose.Pass) {
	unhealthy := slices.DeleteFunc(
		facts.UnhealthyConditions(p, "certificate has expired"),
		func(c facts.UnhealthyCondition) bool { return !isExpiry(c.Message) },
	)
	errors := slices.DeleteFunc(
		p.CurrentWith("certificate has expired"),
		func(e *index.Entry) bool { return !isExpiry(e.Message) },
	)
	met := map[index.Time]bool{} // the ends of the certificates that errors are about
	for _, c := range unhealthy {
		met[index.ParseTime(message.Capture(statedExpiry, c.Message))] = true
	}
	for _, e := range errors {
		met[index.ParseTime(message.Capture(statedExpiry, e.Message))] = true
	}

	inUse, idle := &diagnose.Finding{}, &diagnose.Finding{Key: "idle"}
	expired := collect.Without(p.Certificates, func(c *index.Certificate) bool { return c.Expired == nil || c.RevisionCopy })
	slices.SortStableFunc(expired, func(a, b *index.Certificate) int { return a.Expired.Compare(b.Expired) })
	for _, c := range expired {
		f := inUse
		switch {
		case c.Managed || servesRoutes(p, c):
			f.Severity = diagnose.Critical
		case met[c.NotAfter] || strings.Contains(c.Issuer, "service-serving-signer"):
			f.Severity = max(f.Severity, diagnose.Warning)
		default:
			f = idle
		}
		f.About(c.Ref)
		f.During(c.NotAfter, 0)
		f.Quote(c.Expired, "", "The certificate in %s ended at %s", c.Ref, c.NotAfter)
		f.Text += c.Name + "\n"
	}
	citeExpiryErrors(inUse, unhealthy, errors)
	for _, f := range []*diagnose.Finding{inUse, idle} {
		if len(f.Subjects) > 0 {
			describeExpiry(p, f)
			p.Report(f)
		}
	}
}

// citeExpiryErrors adds those who meet an expired certificate. Without a Secret to blame, they are the subjects, and
// must persist.
func citeExpiryErrors(f *diagnose.Finding, unhealthy []facts.UnhealthyCondition, errors []*index.Entry) {
	unknown := len(f.Subjects) == 0
	for _, c := range unhealthy {
		f.Severity = max(f.Severity, diagnose.Warning)
		if !slices.Contains(facts.OptionalOperators, c.Operator.Name) {
			f.Severity = diagnose.Critical
		}
		facts.CiteUnhealthy(f, c, "certificate has expired")
		f.Affects = append(f.Affects, c.Operator.Ref)
		if unknown {
			f.About(c.Operator.Ref)
			f.During(c.Since, 0)
		}
	}
	for _, e := range errors {
		if unknown && (e.Count < 10 || e.End.Sub(e.Time) < 5*time.Minute && e.Actor != "kubelet") {
			continue
		}
		f.Severity = max(f.Severity, diagnose.Warning)
		f.Cite(e, "%s meets an expired certificate", e.Object.Short())
		if e.Object.Kind == "Pod" || e.Actor == "kubelet" {
			f.Affects = append(f.Affects, e.Object)
		}
		if unknown {
			f.About(e.Object)
			f.During(e.Time, 0)
		}
	}
}

func describeExpiry(p *diagnose.Pass, f *diagnose.Finding) {
	names := f.Names("Secret")
	if len(names) == 0 {
		f.Title, f.Confidence = "Connections fail on an expired certificate", graph.Likely
		for _, e := range f.Evidence {
			if host := errtext.CallIn(e.Quote).Host; host != "" {
				f.Title, f.Text = "The certificate of "+host+" has expired", e.Quote
				break
			}
		}
		f.Explain("It is in no Secret of the archive, so it is on a node's disk, with a client, or outside the cluster.")
		f.Advise("Where the message has an address, look at its certificate: openssl s_client -connect HOST:PORT | " +
			"openssl x509 -noout -dates")
		f.Advise("Where the API server refuses a client, look for kubelets' pending requests: oc get csr")
		return
	}
	f.Title = prose.Count(len(names), "certificate") + facts.InNamespaces(f) +
		prose.Pick(len(names), " has", " have") + " expired: " + prose.List(names)
	f.Explain("%s ended at %s, %s ago.", prose.Pick(len(names), "It", "The first"), f.Time,
		prose.Duration(p.Age(f.Time)))
	if f.Severity == diagnose.Info {
		f.Explain("Nothing complains of it, so it may be out of use.")
	}
	isManaged := func(c *index.Certificate) bool { return c.Managed && f.IsAbout(c.Ref) }
	if slices.ContainsFunc(p.Certificates, isManaged) {
		f.Advise("Operators renew their own certificates once they run. Check that they do, and look for kubelets' " +
			"pending requests: oc get csr")
	}
	for _, c := range p.Certificates {
		if !c.Managed && f.IsAbout(c.Ref) {
			f.Advise("If you supplied the certificate, put a new one in its Secret: %s", shell.Command("oc describe %s", c.Ref))
			return
		}
	}
}
