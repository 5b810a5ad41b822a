package show

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var certsTopic = &Topic{
	Name:    "certs",
	Answers: "certificates by expiry, in Secrets, ConfigMaps and CA bundles, and who rotates each",
	run:     showCerts,
}

type certificate struct {
	about
	Expires   index.Time     `show:"expires"`
	Left      *time.Duration `show:"left"`
	LifeUsed  *percent       `show:"lifeUsed"`
	HeldIn    string         `show:"heldIn"`
	Copies    int            `show:"copies"`
	RotatedBy string         `show:"rotatedBy"`
	Subject   string         `show:"subject"`
	Signer    string         `show:"signer"`
	Issued    index.Time     `show:"issued,wide"`
	Holders   []string       `show:"holders,wide"`
}

// A holding says how an object holds a certificate, from the most telling to the least.
type holding int

const (
	asOriginal   holding = iota // the key pair that its rotator writes
	asKeyPair                   // any other key pair
	inBundle                    // trusted by something
	asLeftover                  // in the copy for a revision, or in a bundle that also has its successor
	asPublicRoot                // in a copy of the system's trust store
)

// A heldCertificate is one certificate in one object.
type heldCertificate struct {
	certificate
	holding holding
	// identity is the same for all copies.
	identity string
}

// certificatesOf lists each certificate once, the first to expire first.
func certificatesOf(p *pass) (inUse, leftovers, roots []certificate) {
	reader := certificateReader{pass: p, parsed: map[string][]*x509.Certificate{}}
	var held []heldCertificate
	for _, it := range slices.Concat(p.items("secrets"), p.items("configmaps")) {
		held = append(held, reader.read(it)...)
	}
	for _, h := range mergeCopies(held) {
		switch h.holding {
		case asPublicRoot:
			roots = append(roots, h.certificate)
		case asLeftover:
			leftovers = append(leftovers, h.certificate)
		default:
			h.severity = certificateSeverity(h.certificate, p.Now)
			inUse = append(inUse, h.certificate)
		}
	}
	return inUse, leftovers, roots
}

func showCerts(p *pass) {
	secrets, configMaps := p.Objects("Secret"), p.Objects("ConfigMap")
	inUse, leftovers, roots := certificatesOf(p)
	table := addTable(p, "certificates", "Certificates in use", inUse)
	table.Top = 20
	switch {
	case len(secrets)+len(configMaps) == 0:
		table.Missing = "no Secrets or ConfigMaps were collected"
		return
	case len(secrets) == 0:
		table.Missing = "no Secrets were collected"
	}
	addTable(p, "superseded", "Superseded: held only for old revisions, or beside a successor", leftovers).Top = 3
	addTable(p, "publicRoots", "Public roots of the system's trust store", roots).Top = 3
	sayNextExpiry(p, inUse)
}

// certificateSeverity goes by the share of its life that is used, as some certificates live for hours.
// Rotation is due at 80% at the latest.
func certificateSeverity(c certificate, now index.Time) index.Severity {
	const overdue = 90
	switch {
	case c.Expires <= now:
		return index.Error
	case c.LifeUsed != nil && *c.LifeUsed >= overdue:
		return index.Warning
	}
	return index.Info
}

func sayNextExpiry(p *pass, inUse []certificate) {
	var expired []string
	for _, c := range inUse {
		if c.Expires <= p.Now {
			expired = append(expired, c.HeldIn)
		}
	}
	if len(expired) > 0 {
		p.say("%d of %s in use expired: %s.", len(expired), prose.Count(len(inUse), "certificate"), prose.List(expired))
	} else if len(inUse) > 0 {
		p.say("None of %s in use has expired.", prose.Count(len(inUse), "certificate"))
	}
	if len(expired) < len(inUse) {
		next := inUse[len(expired)]
		p.say("The next to expire is in %s.", next.HeldIn)
		p.say("It has %s left, until %s, and its rotator is %s.",
			prose.Duration(next.Expires.Sub(p.Now)), next.Expires, cmp.Or(next.RotatedBy, "not known"))
	}
}

// mergeCopies keeps the most telling holder of each certificate, and sorts by expiry.
func mergeCopies(held []heldCertificate) (merged []heldCertificate) {
	slices.SortStableFunc(held, func(a, b heldCertificate) int {
		return cmp.Or(cmp.Compare(a.Expires, b.Expires), cmp.Compare(a.holding, b.holding))
	})
	positions := map[string]int{}
	for _, h := range held {
		i, seen := positions[h.identity]
		if !seen {
			i = len(merged)
			positions[h.identity] = i
			merged = append(merged, h)
		}
		if m := &merged[i]; !slices.Contains(m.Holders, h.HeldIn) {
			m.Copies = len(m.Holders)
			m.Holders = append(m.Holders, h.HeldIn)
			m.RotatedBy = cmp.Or(m.RotatedBy, h.RotatedBy)
		}
	}
	return merged
}

// A certificateReader parses each distinct text once, as bundles are copied into every namespace.
type certificateReader struct {
	*pass
	parsed map[string][]*x509.Certificate
}

func (r certificateReader) parse(text string) []*x509.Certificate {
	certificates, known := r.parsed[text]
	if known {
		return certificates
	}
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if c, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, c)
		}
	}
	r.parsed[text] = certificates
	return certificates
}

const rotationPrefix = "auth.openshift.io/certificate-"

func (r certificateReader) read(it kube.Item) (held []heldCertificate) {
	hasKeyPair := false
	for _, data := range it.Each("data") {
		text := data.Text()
		if it.Kind == "Secret" {
			decoded, _ := base64.StdEncoding.DecodeString(text) // what is redacted holds no certificate
			text = string(decoded)
		}
		if !strings.Contains(text, "-----BEGIN CERTIFICATE-----") {
			continue
		}
		bundle := r.parse(text)
		for i, c := range bundle {
			h := r.holder(it, data, clampTime(c.NotBefore), clampTime(c.NotAfter))
			h.Subject, h.Signer, h.identity = nameOf(c.Subject), nameOf(c.Issuer), string(c.Signature)
			if it.Kind == "Secret" && data.Key() == "tls.crt" && i == 0 {
				hasKeyPair = true
				h.RotatedBy = rotatorOf(r.pass, it)
			} else {
				h.holding = max(h.holding, holdingInBundle(c, bundle, r.Now))
			}
			held = append(held, h)
		}
	}
	// A cleaned archive has lost the certificate itself, but not what its rotator noted.
	end := it.Get("metadata", "annotations", rotationPrefix+"not-after")
	if notAfter := index.ParseTime(end.Text()); !hasKeyPair && notAfter != 0 {
		h := r.holder(it, end, index.ParseTime(it.Annotation(rotationPrefix+"not-before")), notAfter)
		h.Subject, h.Signer = it.Annotation(rotationPrefix+"hostnames"), it.Annotation(rotationPrefix+"issuer")
		h.RotatedBy = rotatorOf(r.pass, it)
		h.identity = end.Text() + h.Signer + revisionSuffix.ReplaceAllString(it.Name, "")
		held = append(held, h)
	}
	return held
}

var (
	revisionSuffix      = match.MustCompile(`-\d+$`)
	staticPodNamespaces = []string{
		etcdNamespace, "openshift-kube-apiserver", "openshift-kube-controller-manager", "openshift-kube-scheduler",
	}
)

// holder describes a certificate at a field of an object, taking it for the object's key pair.
func (r certificateReader) holder(it kube.Item, field *index.Value, issued, expires index.Time) heldCertificate {
	h := heldCertificate{holding: asKeyPair}
	h.about = about{object: it.Ref, origin: it.Origin.At(field)}
	h.HeldIn, h.Issued, h.Expires, h.Left = it.String(), issued, expires, between(r.Now, expires)
	if issued != 0 && expires > issued {
		h.LifeUsed = new(percent(100 * float64(max(r.Now, issued)-issued) / float64(expires-issued)))
	}
	isOfRevision := it.Owner == nil || strings.HasPrefix(it.Owner.Name, "revision-status-")
	switch {
	case isOfRevision && slices.Contains(staticPodNamespaces, it.Namespace) && revisionSuffix.MatchString(it.Name) &&
		!isNamedForNode(r.pass, it.Name):
		h.holding = asLeftover
	case it.Labels().Has("auth.openshift.io/managed-certificate-type"):
		h.holding = asOriginal
	}
	return h
}

// isNamedForNode tells etcd-peer-master-0 from the copy of a Secret for revision 0.
func isNamedForNode(p *pass, name string) bool {
	return slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return strings.HasSuffix(name, "-"+n.Name) })
}

// signerSuffix is the time that rotators put after a signer's name.
var signerSuffix = match.MustCompile(`@\d+$`)

func holdingInBundle(c *x509.Certificate, bundle []*x509.Certificate, now index.Time) holding {
	const trustStoreSize = 50
	if len(bundle) >= trustStoreSize {
		return asPublicRoot
	}
	lineage := signerSuffix.ReplaceAllString(c.Subject.CommonName, "")
	for _, other := range bundle {
		isOfLineage := signerSuffix.ReplaceAllString(other.Subject.CommonName, "") == lineage
		isSuccessor := isOfLineage && other.NotAfter.After(c.NotAfter)
		outlivesExpired := clampTime(c.NotAfter) <= now && clampTime(other.NotAfter) > now && other.IsCA && c.IsCA
		if isSuccessor || outlivesExpired {
			return asLeftover
		}
	}
	return inBundle
}

// rotatorOf names who renews the key pair in a Secret, or is "".
func rotatorOf(p *pass, secret kube.Item) string {
	if component := secret.Annotation("openshift.io/owning-component"); component != "" {
		return component[strings.LastIndex(component, " ")+1:] // some read "Networking / cluster-network-operator"
	}
	switch {
	case secret.Annotation("service.beta.openshift.io/expiry")+secret.Annotation("service.alpha.openshift.io/expiry") != "":
		return "service-ca"
	case secret.Annotation("cert-manager.io/certificate-name") != "":
		return "cert-manager"
	case secret.Annotation("olmcahash") != "":
		return "operator-lifecycle-manager"
	case secret.Annotation(rotationPrefix+"not-after") != "":
		return p.OperatorOf(secret.Ref)
	}
	return ""
}

func nameOf(name pkix.Name) string { return cmp.Or(name.CommonName, name.String()) }

// clampTime keeps the dates that stand for "never" within what an index.Time holds.
func clampTime(t time.Time) index.Time {
	const year2200 = 7258118400
	return index.TimeOf(time.Unix(min(max(t.Unix(), 1), year2200), 0))
}
