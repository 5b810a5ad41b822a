package scan

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"time"

	"github.com/cespare/xxhash/v2"

	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
)

func decodeSecret(r *fileReader, o *Object, v *yamlscan.Node) {
	findSecretValues(r, v)
	const prefix = "auth.openshift.io/certificate-"
	annotations, crt := v.Get("metadata", "annotations"), v.Get("data", "tls.crt")
	notAfter := annotations.Get(prefix + "not-after")
	c := &Certificate{
		NotBefore:   logline.ParseTime(annotations.Text(prefix + "not-before")),
		NotAfter:    logline.ParseTime(notAfter.Text()),
		Issuer:      r.text(annotations, prefix+"issuer"),
		ExpiryLine:  notAfter.Line(),
		Original:    v.Get("metadata", "labels", "auth.openshift.io/managed-certificate-type") != nil,
		Fingerprint: xxhash.Sum64String(crt.Text()),
	}
	c.Managed = c.NotAfter != 0
	if !c.Managed {
		parsed := parseCertificate(crt.Text())
		if parsed == nil {
			return
		}
		c.NotBefore, c.NotAfter = clampTime(parsed.NotBefore), clampTime(parsed.NotAfter)
		c.Issuer, c.ExpiryLine = parsed.Issuer.CommonName, crt.Line()
	} else if len(crt.Text()) < 100 { // redacted or absent
		c.Fingerprint = 0
	}
	o.Certificate = c
}

func clampTime(t time.Time) int64 {
	const year2200 = 7258118400
	return min(max(t.Unix(), 1), year2200) * 1e9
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
