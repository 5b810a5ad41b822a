package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index/internal/scan"
)

// A Certificate is the certificate in a Secret. Copies in other Secrets are not listed again.
type Certificate struct {
	*Object
	NotBefore, NotAfter Time
	Issuer              string
	// Managed is set where an operator rotates it, as its annotations show.
	Managed bool
	// RevisionCopy is set where only a static pod revision holds it, so that it may be out of use.
	RevisionCopy bool
	// Expiry is where its end is stated.
	Expiry Origin
	// Issued is its entry, and so is Expired, which is nil while it is valid.
	Issued, Expired *Entry

	identity uint64
	original bool
}

func newCertificate(o *Object, s *scan.Certificate) *Certificate {
	c := &Certificate{
		Object: o, NotBefore: Time(s.NotBefore), NotAfter: Time(s.NotAfter), Issuer: s.Issuer, Managed: s.Managed,
		RevisionCopy: staticPodPrefix[o.Namespace] != "" && withoutRevision(o.Name) != o.Name,
		Expiry:       o.Origin.onLine(s.ExpiryLine),
		identity:     s.Fingerprint, original: s.Original,
	}
	if c.identity == 0 { // copies can be told only by their names
		c.identity = uint64(identify(SourceCert, c.NotAfter, Ref{}, c.Issuer, withoutRevision(o.Name)))
	}
	return c
}

func withoutRevision(name string) string {
	if base, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "-"); ok {
		return base
	}
	return name
}

func collectCertificates(ix *Index) {
	rank := func(c *Certificate) int {
		switch {
		case c.RevisionCopy:
			return 2
		case c.original:
			return 0
		}
		return 1
	}
	positions := map[uint64]int{}
	for _, o := range ix.Objects("Secret") {
		c := o.certificate
		if c == nil {
			continue
		}
		if i, seen := positions[c.identity]; !seen {
			positions[c.identity] = len(ix.Certificates)
			ix.Certificates = append(ix.Certificates, c)
		} else if rank(c) < rank(ix.Certificates[i]) {
			ix.Certificates[i] = c
		}
	}
	slices.SortFunc(ix.Certificates, func(a, b *Certificate) int { return compareIdentity(a.Object, b.Object) })
}

func addCertificateEntries(a *assembly) {
	for _, c := range a.ix.Certificates {
		e := Entry{Time: cmp.Or(c.NotBefore, c.Created), Object: c.Ref, Reason: "Issued", Origin: c.Expiry, Source: SourceCert}
		e.Message = fmt.Sprintf("Certificate issued by %s, valid until %s", cmp.Or(c.Issuer, "an unnamed signer"), c.NotAfter)
		c.Issued = a.timeline.add(e, e.Reason)
		if c.NotAfter > a.ix.Now {
			continue
		}
		e.Time, e.Reason, e.Message, e.Severity = c.NotAfter, "Expired", "Certificate expired", Error
		if c.RevisionCopy {
			e.Message, e.Severity = "Certificate expired in the copy kept for a revision", Info
		}
		c.Expired = a.timeline.add(e, e.Reason)
	}
	a.decodeAll("CertificateSigningRequest", func(o *Object, v *Value) {
		e := Entry{Time: o.Created, Object: o.Ref, Reason: "Requested", Origin: o.Origin, Source: SourceCert}
		user := v.Text("spec", "username")
		if node, ok := strings.CutPrefix(user, "system:node:"); ok {
			e.Node = node
		} else if node, ok := strings.CutPrefix(user, "system:ovn-node:"); ok {
			e.Node = node
		}
		e.Message = fmt.Sprintf("%s requested a certificate from %s", user, cmp.Or(v.Text("spec", "signerName"), "the cluster"))
		a.timeline.add(e, e.Reason)
		for _, c := range ConditionsOf(o, v) {
			e.Time, e.Origin, e.order = cmp.Or(c.Since, o.Created), c.Origin, 1
			e.Reason, e.Message = c.Type, cmp.Or(c.Message, c.Reason)
			e.Severity = Warning
			if c.Type == "Approved" {
				e.Severity = Info
			}
			a.timeline.add(e, c.Type)
		}
	})
}
