package diff

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/ignition"
	"inquest/internal/mask"
)

// A content is an object's fields twice: as they are, to tell what changed, and as they may be shown.
type content struct {
	actual, shown flat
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
	fields := []Field{}
	for _, path := range keysOf(was.shown, is.shown, strings.Compare) {
		switch {
		case !differAt(path, was.actual, is.actual) && !differAt(path, was.shown, is.shown):
		case was.withheld[path] || is.withheld[path]:
			if differAt(path, was.actual, is.actual) {
				fields = append(fields, Field{Path: path, Diff: withheld})
			}
		default:
			fields = append(fields, fieldAt(path, was.shown, is.shown))
		}
	}
	return fields, nil
}

// filePrefix starts the path of a field that is the content of a MachineConfig's file or unit.
const filePrefix = "file "

// noise matches the paths that change without anyone changing anything.
var noise = regexp.MustCompile(
	`^(?:apiVersion|kind|` +
		`metadata\.(?:name|resourceVersion|uid|generation|creationTimestamp|managedFields|selfLink|ownerReferences)|` +
		`metadata\.annotations\.(?:kubectl\.kubernetes\.io/last-applied-configuration|` +
		`control-plane\.alpha\.kubernetes\.io/leader|.*-hash))$`,
)

func flatten(o index.Ref, v *index.Value) flat {
	out := flat{}
	for _, top := range v.Each() {
		// Infrastructure keeps its settings in its status.
		if top.Key() != "status" || o.Kind == "Infrastructure" {
			out.add(top.Key(), top)
		}
	}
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

// add names the items of a list by their name or path where they have one, so that an insertion shifts nothing.
func (f flat) add(path string, v *index.Value) {
	if noise.MatchString(path) {
		return
	}
	if !v.IsMap() && !v.IsList() && (v.Text() != "" || strings.HasPrefix(path, "metadata.labels.")) {
		f[path] = v.Text()
	}
	// As in tlsSecurityProfile, an empty map can be a choice.
	if v.IsMap() && len(v.Each()) == 0 && strings.Count(path, ".") > 1 {
		f[path] = "{}"
	}
	seen := map[string]bool{}
	for i, kid := range v.Each() {
		name := cmp.Or(kid.Text("path"), kid.Text("name"))
		if name == "" || seen[name] {
			name = strconv.Itoa(i)
		}
		seen[name] = true
		if v.IsMap() {
			f.add(path+"."+kid.Key(), kid)
		} else {
			f.add(path+"["+name+"]", kid)
		}
	}
}

var certificate = regexp.MustCompile(`(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----`)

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

func differAt(path string, before, after flat) bool {
	was, had := before[path]
	is, has := after[path]
	return was != is || had != has
}

func changedFields(before, after flat) []Field {
	fields := []Field{}
	for _, path := range keysOf(before, after, strings.Compare) {
		if differAt(path, before, after) {
			fields = append(fields, fieldAt(path, before, after))
		}
	}
	return fields
}

func fieldAt(path string, before, after flat) Field {
	was, had := before[path]
	is, has := after[path]
	was, is = abridgeCertificates(was), abridgeCertificates(is)
	if strings.Contains(was+is, "\n") {
		lines := strings.SplitAfterN(udiff.Unified("", "", was, is), "\n", 3) // without the two lines that name the files
		return Field{Path: path, Diff: cmp.Or(lines[len(lines)-1], "only masked text differs\n")}
	}
	field := Field{Path: path}
	if had {
		field.Before = &was
	}
	if has {
		field.After = &is
	}
	return field
}
