package mask

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
)

// MaskValue masks one scalar of an object by where it stands. path leads from the object's root to the scalar.
func (m *Masker) MaskValue(o index.Ref, path []*index.Value) string {
	v := path[len(path)-1]
	text := v.Text()
	if m == nil || text == "" || len(path) < 2 {
		return m.Mask(text)
	}
	parent := path[len(path)-2]
	switch name := nameOf(v, parent); {
	case isSecretData(o, path):
		return maskSecretValue(v.Key(), text)
	case name == lastApplied && o.Kind == "Secret":
		return Redacted
	case name == lastApplied:
		return index.MaskDocument(m, o, text)
	case name == "source" && strings.HasPrefix(text, "data:"):
		return m.maskSource(text, path)
	case o.Kind == "OAuthClient" && (name == "secret" || name == "additionalSecrets"),
		o.Kind == "BuildConfig" && name == "secret":
		return Redacted
	case m.isFlagValue(v, parent), m.isField(name, text):
		return Redacted
	case o.Kind == "ConfigMap":
		return m.maskDocument(text)
	}
	return m.Mask(text)
}

// isSecretData reports whether path leads to a value of a Secret, which may lie within a Template or a policy.
func isSecretData(o index.Ref, path []*index.Value) bool {
	if key := path[len(path)-2].Key(); len(path) < 3 || key != "data" && key != "stringData" {
		return false
	}
	return o.Kind == "Secret" && len(path) == 3 || path[len(path)-3].Text("kind") == "Secret"
}

// lastApplied is the annotation in which oc apply keeps a second copy of an object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// nameOf returns what says the most about a scalar: its key, its list's key, or the name beside its "value".
func nameOf(v, parent *index.Value) string {
	switch {
	case parent.IsList():
		return parent.Key()
	case v.Key() == "value":
		return cmp.Or(parent.Text("name"), parent.Key(), v.Key())
	}
	return v.Key()
}

// isField reports whether a field of that name holds a credential, as against saying where to find one.
func (m *Masker) isField(name, text string) bool {
	if !mayNameCredential(name) {
		return false
	}
	s := strengthOf(name)
	isAnnotation := strings.Contains(name, "/")
	if isAnnotation && objectName.MatchString(text) {
		return false
	}
	if isDocument := strings.Contains(strings.TrimSpace(text), "\n"); isDocument && s < token {
		return false
	}
	return m.isCredential(s, name, text)
}

// isFlagValue reports whether v is an argument of a container that the ones before it make a credential.
func (m *Masker) isFlagValue(v, list *index.Value) bool {
	if list.Key() != "args" && list.Key() != "command" || strings.ContainsAny(v.Text(), " \n") {
		return false
	}
	var before []string
	for _, word := range list.Each() {
		if word == v {
			break
		}
		before = append(before, word.Text())
	}
	if len(before) == 0 {
		return false
	}
	flag := before[len(before)-1]
	followsFlag := strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=")
	if !followsFlag && !strings.HasPrefix(v.Text(), "-p") || strings.HasPrefix(v.Text(), "--") { // -pSECRET is mysql's
		return false
	}
	line := strings.Join(before, " ") + " "
	return slices.ContainsFunc(m.find(line+v.Text(), mostEncodings), func(s span) bool { return s.to > len(line) })
}

// maskSecretValue leaves a Secret its certificates, and the lengths that oc put in place of the other values.
func maskSecretValue(key, text string) string {
	plain, _ := decodeBase64(text)
	isCertificate := strings.HasPrefix(plain, "-----BEGIN CERTIFICATE") || strings.HasSuffix(key, ".crt")
	if isCertificate && !strings.Contains(plain+text, "PRIVATE KEY") {
		return text
	}
	if strings.HasSuffix(plain, " bytes long") || strings.HasSuffix(text, " bytes long") {
		return text
	}
	return Redacted
}
