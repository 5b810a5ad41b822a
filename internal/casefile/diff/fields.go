package diff

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/casefile"
	"inquest/internal/casefile/mask"
	"inquest/internal/kube"
	"inquest/internal/kube/ignition"
)

// A content is an object's fields twice: as they are, to tell what changed, and as they may be shown.
type content struct {
	actual, shown kube.Fields
	withheld      map[string]bool // the files of which nothing may be shown
}

func contentOf(c *casefile.Case, ref index.Ref) (content, error) {
	actual, err := c.Raw.Object(ref).Decode()
	if err != nil {
		return content{}, err
	}
	shown, err := c.Object(ref).Decode()
	found := content{actual: flatten(ref, actual), shown: flatten(ref, shown), withheld: map[string]bool{}}
	if ref.Kind == "MachineConfig" && c.Masker != nil {
		for _, f := range ignition.Files(shown) {
			found.withheld[filePrefix+f.Path] = mask.IsPrivateFile(f.Source)
		}
	}
	return found, err
}

func compareObjects(before *casefile.Case, a index.Ref, after *casefile.Case, b index.Ref) ([]Field, error) {
	was, err := contentOf(before, a)
	if err != nil {
		return nil, err
	}
	is, err := contentOf(after, b)
	if err != nil {
		return nil, err
	}
	// What differs only in masked text still differs, and is shown as it is masked.
	changed := map[string]bool{}
	for _, d := range kube.Diff(was.actual, is.actual) {
		changed[d.Path] = true
	}
	fields := []Field{}
	for _, path := range keysOf(was.shown, is.shown, strings.Compare) {
		before, had := was.shown[path]
		after, has := is.shown[path]
		switch {
		case was.withheld[path] || is.withheld[path]:
			if changed[path] {
				fields = append(fields, Field{Path: path, Diff: Withheld})
			}
		case changed[path] || before != after || had != has:
			if a.Kind == "ConfigMap" && strings.HasPrefix(path, "data.") {
				if inner := inside(path, was, is); inner != nil {
					fields = append(fields, inner...)
					continue
				}
			}
			fields = append(fields, fieldOf(kube.Difference{Path: path, Before: before, After: after, Added: !had, Removed: !has}))
		}
	}
	return fields, nil
}

// filePrefix starts the path of a field that is the content of a MachineConfig's file or unit.
const filePrefix = "file "

// noise matches the paths that change without anyone changing anything.
var noise = match.MustCompile(
	`^(?:apiVersion|kind|` +
		`metadata\.(?:name|resourceVersion|uid|generation|creationTimestamp|managedFields|selfLink|ownerReferences)|` +
		`metadata\.annotations\.(?:kubectl\.kubernetes\.io/last-applied-configuration|` +
		`control-plane\.alpha\.kubernetes\.io/leader|.*-hash))$`,
)

func flatten(o index.Ref, v *index.Value) kube.Fields {
	out := kube.FieldsOf(v, "", func(p kube.Path) bool {
		path, field := p.Short(), p.Value()
		isStatus := path == "status" && o.Kind != "Infrastructure" // which keeps its settings there
		isUnset := field.IsMap() && len(field.Each()) == 0 && len(p) < 3 ||
			!field.IsMap() && !field.IsList() && field.Text() == "" && !strings.HasPrefix(path, "metadata.labels.")
		return isStatus || isUnset || noise.MatchString(path)
	})
	if o.Kind == "MachineConfig" {
		for path := range out {
			if strings.HasSuffix(path, ".contents") || strings.Contains(path, "].contents.") {
				delete(out, path)
			}
		}
		for _, f := range ignition.Files(v) {
			out[filePrefix+f.Path] = strings.TrimSuffix(f.Content, "\n") + "\n"
		}
	}
	return out
}

var certificate = match.MustCompile(`(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----`)

// abridgeCertificates puts each certificate on one line, as its base64 tells a reader nothing.
func abridgeCertificates(text string) string {
	return certificate.ReplaceAllStringFunc(text, func(encoded string) string {
		block, _ := pem.Decode([]byte(encoded))
		if block == nil {
			return encoded
		}
		c, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return encoded
		}
		return fmt.Sprintf("[certificate of %s, serial %x, until %s]",
			c.Subject.CommonName, c.SerialNumber, c.NotAfter.UTC().Format(time.DateOnly))
	})
}

func changedFields(before, after kube.Fields) []Field {
	fields := []Field{}
	for _, d := range kube.Diff(before, after) {
		fields = append(fields, fieldOf(d))
	}
	return fields
}

func fieldOf(d kube.Difference) Field {
	was, is := abridgeCertificates(d.Before), abridgeCertificates(d.After)
	if strings.Contains(was+is, "\n") {
		lines := strings.SplitAfterN(udiff.Unified("", "", was, is), "\n", 3) // without the two lines that name the files
		return Field{Path: d.Path, Diff: cmp.Or(lines[len(lines)-1], "only masked text differs\n")}
	}
	field := Field{Path: d.Path}
	if !d.Added {
		field.Before = &was
	}
	if !d.Removed {
		field.After = &is
	}
	return field
}
