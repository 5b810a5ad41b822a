package cause_test

import (
	"slices"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

func TestUpstreamCases(t *testing.T) {
	const image = "Pod shop/web spec.containers[name=app].image"
	for name, s := range map[string]story{
		"old-cordon": {culprit: "Node w1 spec.taints[0]", or: words("Node w2 spec.taints[0]", "Pod shop/web spec.tolerations")},
		"rbac-twin":  {culprit: "Role shop/op rules[0].verbs", or: words("Role shop/op rules"), omits: words("other-team")},
		"stray-forbidden": {
			culprit: "Pod shop/web spec.containers[name=a].securityContext.readOnlyRootFilesystem", error: "read-only file system",
			omits: words("RBAC"),
		},
		"java-stack": {
			culprit: "Secret shop/orders-db data.DB_PASSWORD", or: words("Secret shop/orders-db data"), error: "Access denied",
			omits: words("Layer5"),
		},
		// No setting is to blame for a host outside that does not answer.
		"pull-cdn":  {error: "i/o timeout", says: words("cannot be reached"), omits: words("signature is not accepted")},
		"pull-qps":  {culprit: "Node w1", says: words("registryPullQPS"), omits: words("use a mirror")},
		"pull-both": {or: words(image, "ImageTagMirrorSet t spec.imageTagMirrors[0]"), omits: words("by digest")},
		"mirror-wild": {
			culprit: image, or: words("ImageDigestMirrorSet m spec.imageDigestMirrors[0]"), says: words("digest"),
		},
		"taint-new": {culprit: "Node w1", says: words("kubelet is silent")},
		"vol-new":   {culprit: "PersistentVolume pv1 spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0]"},
	} {
		t.Run(name, func(t *testing.T) {
			options := index.Options{Now: index.ParseTime("2025-06-01T12:00:00Z")}
			if name == "stray-forbidden" {
				options.Now = 0
			}
			d := ruletest.Diagnose(t, Open(t, options, CasePath(t, "upstream/"+name)))
			if roots := ruletest.Roots(d); len(roots) != 1 {
				t.Fatalf("the chains are %v, want one", roots)
			}
			s.check(t, d.Findings[0])
		})
	}
}

func TestAnEditIsAChangeWhoeverItsManagerIs(t *testing.T) {
	ix := Open(t, index.Options{}, CasePath(t, "files/unlisted-manager.yaml"))
	Equal(t, "the edit is a change", slices.ContainsFunc(ix.From(index.SourceChange), func(e *index.Entry) bool {
		return e.Object.Kind == "APIServer" && e.Actor == "e2e.test"
	}), true)
	Equal(t, "it is a fault", slices.ContainsFunc(ruletest.Diagnose(t, ix).Findings, func(f *diagnose.Finding) bool {
		return f.Severity > diagnose.Info
	}), false)
}
