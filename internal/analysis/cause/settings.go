package cause

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// neededKeys gives the key that a Secret or ConfigMap must have, by the field of a cluster's setting that names it.
var neededKeys = map[string]string{
	"fileData": "htpasswd", "ca": "ca.crt", "trustedCA": "ca-bundle.crt", "clientCA": "ca-bundle.crt", "clientSecret": "clientSecret",
	"bindPassword": "bindPassword", "login": "login.html", "providerSelection": "providers.html", "error": "errors.html", "kubeConfig": "kubeConfig",
	"servingCertificate": "tls.crt", "servingCertKeyPairSecret": "tls.crt", "defaultCertificate": "tls.crt", "oauthMetadata": "oauthMetadata",
}

var absentInError = match.MustCompile(`(?i)\b(secret|configmap)s? \\*"(?:([a-z0-9-]+)/)?([a-z0-9.-]+)\\*" not found`)

// namedBySettings follows the names in the settings of the platform, and of any object without pods, to what they name.
func namedBySettings(q *inquiry) {
	for _, r := range q.reads {
		if q.nearness[r] <= afar || r.Kind == "Pod" || graph.IsWorkload(r) {
			continue
		}
		for _, path := range q.read(r).byKey["name"] {
			at := slices.IndexFunc(q.reads, func(to index.Ref) bool {
				return to.Name == path.Value().Text() && (to.Kind == "Secret" || to.Kind == "ConfigMap") && q.Object(to) != nil
			})
			if at >= 0 && len(path) > 2 && path[0].Name == "spec" && !path[len(path)-2].Item {
				content(q, q.field(r, path), q.reads[at])
			}
		}
		for _, c := range q.complaints {
			for _, found := range absentInError.FindAllStringSubmatch(c.Text, 3) {
				kind, home := q.Index.Kind(found[1]), cmp.Or(r.Namespace, "openshift-config")
				if r.Kind == "IngressController" {
					home = "openshift-ingress"
				}
				if from := q.fieldNaming(r, found[3]); kind != nil && from.Path != "" && q.Object(kind.Ref(cmp.Or(found[2], home), found[3])) == nil {
					dangling(q, from, kind.Ref(cmp.Or(found[2], home), found[3]), c.weight)
				}
			}
		}
	}
}

// content passes what speaks against a field on to the data of the ConfigMap that it names and, more fully, of the Secret,
// which no other source can read.
func content(q *inquiry, from Field, to index.Ref) {
	strongest := 0.0
	for _, s := range q.suspects {
		if s.Object == from.Object && s.Path != "" && holds(s.Path, from.Path) {
			strongest = max(strongest, s.strength(Governs, Quoted)/q.weight)
		}
	}
	data := q.Value(to).Get("data")
	q.suspect(q.fieldAt(to, nil, "data"), Governs, either(to.Kind == "Secret", 0.8, 0.6)*strongest, "%s %s names it", from.Object.Short(), from.Path)
	if key := neededKeys[from.Steps[len(from.Steps)-2].Name]; key != "" && data != nil && data.Get(key) == nil && from.Object.Kind != "IngressController" {
		q.suspect(
			q.fieldAt(to, nil, "data", key),
			Violates,
			max(q.says(strings.ToLower(key)), strongest, 0.3),
			"%s needs that key, and it has only %s",
			from.Object.Short(),
			prose.List(keysOf(data)),
		)
	}
}
