package graph

import (
	"inquest/index"
	"inquest/internal/analysis/errtext"
)

// settingKinds gives the kind of object, in openshift-config, that a field of a cluster setting names.
var settingKinds = map[string]string{
	"ca":                       "ConfigMap",
	"trustedCA":                "ConfigMap",
	"additionalTrustedCA":      "ConfigMap",
	"clientCA":                 "ConfigMap",
	"cloudConfig":              "ConfigMap",
	"policy":                   "ConfigMap",
	"bindPassword":             "Secret",
	"clientSecret":             "Secret",
	"fileData":                 "Secret",
	"servingCertificate":       "Secret",
	"servingCertKeyPairSecret": "Secret",
	"tlsClientCert":            "Secret",
	"tlsClientKey":             "Secret",
	"login":                    "Secret",
	"providerSelection":        "Secret",
	"error":                    "Secret",
}

// SettingReferences calls visit for each Secret and ConfigMap that a cluster setting names, with the field that does.
func SettingReferences(field *index.Value, visit func(index.Ref, *index.Value)) {
	for _, inner := range field.Each() {
		if kind, name := settingKinds[inner.Key()], inner.Get("name"); kind != "" && name.Text() != "" {
			visit(index.RefTo(kind, "openshift-config", name.Text()), name)
		}
		SettingReferences(inner, visit)
	}
}

// Settings returns the cluster's configuration objects.
func Settings(g *Graph) (settings []index.Ref) {
	for _, kind := range g.Index.StateKinds() {
		if r := kind.Ref("", "cluster"); kind.Group == configGroup && g.Object(r) != nil {
			settings = append(settings, r)
		}
	}
	return settings
}

// missedSettingNeeds adds what a setting names and an operator says is not found. Operators do not list all the
// settings that they read.
func missedSettingNeeds(n *needList) {
	for _, said := range n.Errors(n.from) {
		if !notFound.MatchString(said.Text) {
			continue
		}
		for _, setting := range Settings(n.Graph) {
			SettingReferences(n.Value(setting).Get("spec"), func(to index.Ref, _ *index.Value) {
				if n.Object(to) != nil || !errtext.Names(said.Text, to.Name) ||
					n.byRef[setting] != nil && n.Health(to).State == Missing {
					return
				}
				edge := n.add(to, "is set to read", nil)
				edge.Origin, edge.Named, edge.Absent = said.Origin, true, true
			})
		}
	}
}

func settingNeeds(n *needList) {
	SettingReferences(n.value.Get("spec"), func(to index.Ref, field *index.Value) { n.add(to, "names", field) })
}

// settingHealth is latent: the operator that reads a setting says whether what it names is missed.
func settingHealth(g *Graph, o *index.Object) Health {
	h := Health{State: Healthy}
	SettingReferences(g.Value(o.Ref).Get("spec"), func(to index.Ref, field *index.Value) {
		if g.Health(to).State == Missing {
			h = Health{
				State:   Failed,
				Problem: BrokenReference,
				Reason:  to.Kind,
				Message: to.Name,
				Origin:  o.Origin.At(field),
				Latent:  true,
			}
		}
	})
	return h
}
