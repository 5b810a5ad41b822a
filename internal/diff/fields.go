package diff

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"inquest/index"
	"inquest/internal/ignition"
	"inquest/internal/mask"
)

// isConfiguration picks the objects that people change, as against those that controllers churn.
func isConfiguration(r index.Ref) bool {
	switch r.Kind {
	case "ClusterOperator", "MachineConfigNode", "ControllerConfig", "OperatorCondition", "InstallPlan", "ClusterServiceVersion":
		return false
	case "ConfigMap":
		return r.Namespace == "openshift-config" || strings.HasSuffix(r.Name, "monitoring-config")
	case "Secret":
		return r.Namespace == "openshift-config"
	case "MachineSet", "MachineHealthCheck", "ControlPlaneMachineSet", "StorageClass", "SecurityContextConstraints", "OAuthClient":
		return true
	}
	return strings.HasSuffix(r.Group, "operator.openshift.io") && r.Group != "controlplane.operator.openshift.io" || slices.Contains([]string{
		"config.openshift.io", "machineconfiguration.openshift.io", "admissionregistration.k8s.io", "operators.coreos.com",
	}, r.Group)
}

func (d *Diff) compareConfiguration(before, after *index.Index, c comparer) error {
	type side struct {
		objects map[index.Ref]*index.Object
		kinds   map[string]bool
	}
	var sides [2]side
	for i, ix := range []*index.Index{before, after} {
		sides[i] = side{map[index.Ref]*index.Object{}, map[string]bool{}}
		for _, k := range ix.Kinds() {
			for _, o := range ix.OfKind(k) {
				if isConfiguration(o.Ref) {
					sides[i].objects[o.Ref] = o
				}
				sides[i].kinds[o.Group+"/"+o.Kind] = true
			}
		}
	}
	// A whole gather lacks a kind because the cluster does; loose files, because nobody asked for it.
	whole := len(before.Pods) > 0 && len(after.Pods) > 0
	for _, ref := range keysOf(sides[0].objects, sides[1].objects, index.Ref.Compare) {
		was, is := sides[0].objects[ref], sides[1].objects[ref]
		if kind := ref.Group + "/" + ref.Kind; !whole && (!sides[0].kinds[kind] || !sides[1].kinds[kind]) {
			d.NotCompared = slices.Compact(append(d.NotCompared, ref.Kind))
			continue
		}
		var fields []Field
		if was != nil && is != nil {
			var err error
			if fields, err = c.objects(was, is); err != nil {
				return err
			}
		}
		if change, differs := changeOf(ref, was != nil, is != nil, fields); differs {
			d.Objects = append(d.Objects, change)
		}
	}
	return nil
}

type comparer struct{ mask *mask.Masker }

func (c comparer) objects(before, after *index.Object) ([]Field, error) {
	was, errBefore := flatten(before)
	is, errAfter := flatten(after)
	return c.fields(was, is, after.Kind == "Secret"), cmp.Or(errBefore, errAfter)
}

// noise matches the paths that change without anyone changing anything.
var noise = regexp.MustCompile(
	`^(?:apiVersion|kind|metadata\.(?:name|resourceVersion|uid|generation|creationTimestamp|managedFields|selfLink|ownerReferences)|` +
		`metadata\.annotations\.(?:kubectl\.kubernetes\.io/last-applied-configuration|control-plane\.alpha\.kubernetes\.io/leader|.*-hash))$`,
)

func flatten(o *index.Object) (flat, error) {
	v, err := o.Decode()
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
			out["file "+f.Path] = strings.TrimSuffix(f.Content, "\n") + "\n"
		}
	}
	return out, err
}

// add names the items of a list by their name or path where they have one, so that an insertion shifts nothing.
func (f flat) add(path string, v *index.Value) {
	if noise.MatchString(path) {
		return
	}
	if !v.IsMap() && !v.IsList() && (v.Text() != "" || strings.HasPrefix(path, "metadata.labels.")) {
		f[path] = v.Text()
	}
	if v.IsMap() && len(v.Each()) == 0 && strings.Count(path, ".") > 1 { // as in tlsSecurityProfile, an empty map can be a choice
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
		return fmt.Sprintf("[certificate of %s, serial %x, until %s]", c.Subject.CommonName, c.SerialNumber, c.NotAfter.UTC().Format(time.DateOnly))
	})
}

func (c comparer) fields(before, after flat, secret bool) []Field {
	fields := []Field{}
	for _, path := range keysOf(before, after, strings.Compare) {
		was, had := before[path]
		is, has := after[path]
		if was == is && had == has {
			continue
		}
		was, is = c.mask.MaskField(path, was), c.mask.MaskField(path, is)
		if c.mask != nil && secret && !strings.HasPrefix(path, "metadata.") {
			was, is = mask.Redacted, mask.Redacted
		}
		was, is = abridgeCertificates(was), abridgeCertificates(is)
		field := Field{Path: path}
		if had {
			field.Before = &was
		}
		if has {
			field.After = &is
		}
		if strings.Contains(was+is, "\n") {
			lines := strings.SplitAfterN(udiff.Unified("", "", was, is), "\n", 3) // without the two lines that name the files
			field = Field{Path: path, Diff: cmp.Or(lines[len(lines)-1], "only masked text differs\n")}
		}
		fields = append(fields, field)
	}
	return fields
}
