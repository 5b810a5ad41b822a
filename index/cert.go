package index

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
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

func (w *worker) decodeSecret(o *Object, v *Value) {
	w.findSecretValues(v)
	const prefix = "auth.openshift.io/certificate-"
	annotations, crt := v.Get("metadata", "annotations"), v.Get("data", "tls.crt")
	notAfter := annotations.Get(prefix + "not-after")
	c := &Certificate{
		Object: o, NotBefore: ParseTime(annotations.Text(prefix + "not-before")), NotAfter: ParseTime(notAfter.Text()),
		Issuer: w.keep(annotations.Text(prefix + "issuer")), Expiry: o.Origin.At(notAfter), identity: xxhash.Sum64String(crt.Text()),
		original: v.Get("metadata", "labels", "auth.openshift.io/managed-certificate-type") != nil,
	}
	c.Managed = c.NotAfter != 0
	if !c.Managed {
		parsed := parseCertificate(crt.Text())
		if parsed == nil {
			return
		}
		c.NotBefore, c.NotAfter, c.Issuer, c.Expiry = clampTime(parsed.NotBefore), clampTime(parsed.NotAfter), parsed.Issuer.CommonName, o.Origin.At(crt)
	} else if len(crt.Text()) < 100 { // redacted or absent: copies can be told only by their names
		c.identity = uint64(identify(SourceCert, c.NotAfter, Ref{}, c.Issuer, withoutRevision(o.Name)))
	}
	c.RevisionCopy = staticPodPrefix[o.Namespace] != "" && withoutRevision(o.Name) != o.Name
	o.detail = c
}

func withoutRevision(name string) string {
	if base, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "-"); ok {
		return base
	}
	return name
}

func parseCertificate(encoded string) *x509.Certificate {
	text, _ := base64.StdEncoding.DecodeString(encoded)
	block, _ := pem.Decode(text)
	if block == nil {
		return nil
	}
	parsed, _ := x509.ParseCertificate(block.Bytes)
	return parsed
}

func clampTime(t time.Time) Time {
	const year2200 = 7258118400
	return Time(min(max(t.Unix(), 1), year2200) * 1e9)
}

func (l *loader) collectCertificates() {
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
	for _, o := range l.Objects("Secret") {
		c, ok := o.detail.(*Certificate)
		if !ok || o.Past {
			continue
		}
		if i, seen := positions[c.identity]; !seen {
			positions[c.identity], l.Certificates = len(l.Certificates), append(l.Certificates, c)
		} else if rank(c) < rank(l.Certificates[i]) {
			l.Certificates[i] = c
		}
	}
	slices.SortFunc(l.Certificates, func(a, b *Certificate) int { return compareIdentity(a.Object, b.Object) })
}

func (l *loader) addCertificateEntries() {
	for _, c := range l.Certificates {
		e := Entry{Time: cmp.Or(c.NotBefore, c.Created), Object: c.Ref, Reason: "Issued", Origin: c.Expiry, Source: SourceCert}
		e.Message = fmt.Sprintf("Certificate issued by %s, valid until %s", cmp.Or(c.Issuer, "an unnamed signer"), c.NotAfter)
		c.Issued = l.add(e, e.Reason)
		if c.NotAfter > l.Now {
			continue
		}
		e.Time, e.Reason, e.Message, e.Severity = c.NotAfter, "Expired", "Certificate expired", Error
		if c.RevisionCopy {
			e.Message, e.Severity = "Certificate expired in the copy kept for a revision", Info
		}
		c.Expired = l.add(e, e.Reason)
	}
	l.decodeAll("CertificateSigningRequest", func(o *Object, v *Value) {
		e := Entry{Time: o.Created, Object: o.Ref, Reason: "Requested", Origin: o.Origin, Source: SourceCert}
		user := v.Text("spec", "username")
		if node, ok := strings.CutPrefix(user, "system:node:"); ok {
			e.Node = node
		}
		e.Message = fmt.Sprintf("%s requested a certificate from %s", user, cmp.Or(v.Text("spec", "signerName"), "the cluster"))
		l.add(e, e.Reason)
		for _, c := range ConditionsOf(o, v) {
			e.Time, e.Reason, e.Message, e.Origin, e.order = cmp.Or(c.Since, o.Created), c.Type, cmp.Or(c.Message, c.Reason), c.Origin, 1
			e.Severity = Warning
			if c.Type == "Approved" {
				e.Severity = Info
			}
			l.add(e, c.Type)
		}
	})
}
