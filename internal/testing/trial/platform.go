package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/internal/demo"
	"inquest/internal/testing/score"
)

// PlatformSample is the sample that the cases of ../shared/cases/platform are unpacked over.
const PlatformSample = "gcp-4.18"

// A PlatformCase is the answer to NAME.tar.xz in ../shared/cases/platform. Its culprits have exact names, groups and namespaces.
type PlatformCase struct {
	Name, Cause string
	Culprits    []score.Answer
}

const (
	configGroup   = "config.openshift.io"
	operatorGroup = "operator.openshift.io"
)

// PlatformCases are all of them.
var PlatformCases = []PlatformCase{
	{"catalog-in-restricted-namespace", "The catalog's pod does not meet its namespace's pod security level.", []score.Answer{
		{Kind: "CatalogSource", Group: "operators.coreos.com", Namespace: "team-operators", Name: "inhouse-catalog", Field: "spec.grpcPodConfig"},
		{Kind: "Namespace", Name: "team-operators", Field: "labels.pod-security.kubernetes.io/enforce"},
	}},
	{"console-hostname-without-certificate", "The console was given a host outside the apps domain, and no certificate.", []score.Answer{
		{Kind: "Ingress", Group: configGroup, Name: "cluster", Field: "spec.componentRoutes"},
	}},
	{"custom-pool-omits-worker-configs", "The pool profiling leaves out the MachineConfigs of the worker role.", []score.Answer{
		{Kind: "MachineConfigPool", Group: "machineconfiguration.openshift.io", Name: "profiling", Field: "spec.machineConfigSelector"},
	}},
	{"dns-placement-on-tainted-node", "The DNS pods are confined to a node whose taint they do not tolerate.", []score.Answer{
		{Kind: "DNS", Group: operatorGroup, Name: "default", Field: "spec.nodePlacement"},
		{Kind: "Node", Name: "ci-op-2fcpj5j6-f6035-2lklf-master-0", Field: "spec.taints"},
	}},
	{"host-prefix-changed", "The cluster network's host prefix was changed after the install.", []score.Answer{
		{Kind: "Network", Group: configGroup, Name: "cluster", Field: "spec.clusterNetwork"},
	}},
	{"mirror-policies-conflict", "The mirror set partner-operators conflicts with image-policy.", []score.Answer{
		{Kind: "ImageDigestMirrorSet", Group: configGroup, Name: "partner-operators", Field: "spec.imageDigestMirrors"},
	}},
	{"router-requires-client-certificates", "The default routers were told to require client certificates.", []score.Answer{
		{Kind: "IngressController", Group: operatorGroup, Namespace: "openshift-ingress-operator", Name: "default", Field: "spec.clientTLS"},
	}},
	{"tls13-profile-stops-etcd", "etcd cannot start with the API server's TLS 1.3 profile.", []score.Answer{
		{Kind: "APIServer", Group: configGroup, Name: "cluster", Field: "spec.tlsSecurityProfile"},
	}},
	{"token-issuer-reset", "The issuer of service account tokens was cleared.", []score.Answer{
		{Kind: "Authentication", Group: configGroup, Name: "cluster", Field: "spec.serviceAccountIssuer"},
	}},
}

// Truth gives what the diagnosis is judged by. Every case has the same three harmless edits.
func (c PlatformCase) Truth() score.Truth {
	return score.Truth{Culprits: c.Culprits, Harmless: []score.Answer{
		{Kind: "Console", Group: operatorGroup, Name: "cluster", Field: "spec.customization"},
		{Kind: "Scheduler", Group: configGroup, Name: "cluster", Field: "spec.profile"},
		{Kind: "Image", Group: configGroup, Name: "cluster", Field: "spec.externalRegistryHostnames"},
	}}
}

// Overlay returns the sample with a case's files over it, less the paths in its removed.txt. The sample is left unchanged.
func Overlay(sample, changed demo.Files) demo.Files {
	files := maps.Clone(sample)
	maps.Copy(files, changed)
	for _, name := range append(strings.Fields(string(changed["removed.txt"])), "removed.txt") {
		delete(files, name)
	}
	return files
}

// backdating is how much older Backdate makes an edit.
const backdating = 9 * time.Hour

// Backdate returns the case with its culprits edited hours before the onset. The sample's cluster is only two hours old, so each
// culprit's creation moves back too, with every write to it except those to its status. Events and logs stay as they are.
func (c PlatformCase) Backdate(files demo.Files) (demo.Files, error) {
	g := newGather(files)
	for _, a := range c.Culprits {
		if found, err := g.edit(identity{cmp.Or(a.Group, "core"), a.Kind, a.Namespace, a.Name}, backdate); found == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s: there is no %s %s", c.Name, a.Kind, a.Name))
		}
	}
	return g.files, nil
}

func backdate(o object) object {
	metadata := child(o, "metadata")
	entries := slices.Clone(items(metadata["managedFields"]))
	for i, item := range entries {
		if entry := asObject(item); text(entry, "subresource") != "status" {
			entries[i] = merge(entry, object{"time": timeOf(entry["time"]).Add(-backdating)})
		}
	}
	return merge(o, object{"metadata": object{"creationTimestamp": timeOf(metadata["creationTimestamp"]).Add(-backdating), "managedFields": entries}})
}
