package mask

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/ignition"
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
	case o.Kind == "Secret" && len(path) == 3 && (parent.Key() == "data" || parent.Key() == "stringData"):
		return maskSecretValue(v.Key(), text)
	case name == lastApplied && o.Kind == "Secret":
		return Redacted
	case name == "source" && strings.HasPrefix(text, "data:"):
		return m.maskSource(text, path)
	case o.Kind == "OAuthClient" && (name == "secret" || name == "additionalSecrets"),
		o.Kind == "BuildConfig" && name == "secret":
		return Redacted
	case m.isFlagValue(v, parent), m.isField(name, text):
		return Redacted
	}
	return m.Mask(text)
}

// lastApplied is the annotation in which oc apply keeps a second copy of an object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// nameOf returns what says the most about a scalar: its key, its list's key, or the name beside its "value".
func nameOf(v, parent *index.Value) string {
	switch {
	case parent.IsList():
		return parent.Key()
	case v.Key() == "value" && parent.Text("name") != "":
		return parent.Text("name")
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

// IsPrivateFile reports whether file, an item of a MachineConfig's storage.files, is one that
// others may not read, or one whose name says that all of it is a credential.
func IsPrivateFile(file *index.Value) bool {
	const othersRead = 0o004
	name := filepath.Base(file.Text("path"))
	if strings.HasSuffix(name, ".key") || strings.HasSuffix(name, "keyfile") || strengthOf(name) >= secretRef {
		return true
	}
	mode, err := strconv.ParseInt(file.Text("mode"), 0, 32) // 384, 0600 or 0o600
	return file.Text("mode") != "" && (err != nil || mode&othersRead == 0)
}

// privateFile is the masked content of a private file. The number is the same where the content is.
const privateFile = "[REDACTED file %d]"

// maskSource masks a file that a MachineConfig writes, and leaves it a data: URL that can be decoded.
func (m *Masker) maskSource(source string, path []*index.Value) string {
	compression := path[len(path)-2].Text("compression")
	if slices.ContainsFunc(path, IsPrivateFile) {
		return encodeURL(fmt.Sprintf(privateFile, m.privateFiles()[source]), compression)
	}
	if masked, known := m.sources.Load(source); known {
		return masked.(string)
	}
	masked := source
	if plain, err := ignition.DecodeURL(source); err != nil {
		masked = m.Mask(source)
	} else if text := m.Mask(plain); text != plain {
		masked = encodeURL(text, compression)
	}
	m.sources.Store(strings.Clone(source), strings.Clone(masked))
	return masked
}

func encodeURL(content, compression string) string {
	if compression != "gzip" {
		return "data:," + url.PathEscape(content)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(content)) // a buffer takes all
	_ = w.Close()
	return "data:;base64," + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// numberPrivateFiles counts in a fixed order. Unlike a hash, a number says nothing of the content.
func numberPrivateFiles(indexes []*index.Index) map[string]int {
	numbers := map[string]int{}
	for _, ix := range indexes {
		for _, o := range ix.Objects("MachineConfig") {
			v, _ := o.Decode() // whoever reads an object that cannot be decoded gets the error
			for _, file := range v.Each("spec", "config", "storage", "files") {
				if source := file.Text("contents", "source"); IsPrivateFile(file) && numbers[source] == 0 {
					numbers[strings.Clone(source)] = len(numbers) + 1
				}
			}
		}
	}
	return numbers
}
