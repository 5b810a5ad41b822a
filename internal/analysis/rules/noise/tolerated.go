package noise

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
)

// toleratedReasons may repeat whatever they say.
var toleratedReasons = []string{
	"OpenShiftAPICheckFailed", "DeploymentAwaitingCancellation", "RequiredInstallerResourcesMissing",
	"FailedToUpdateEndpointSlices", "TopologyAwareHintsDisabled",
	"NodeHasNoDiskPressure", "NodeHasSufficientMemory", "NodeHasSufficientPID",
	// The steps of rotating a certificate.
	"CABundleUpdateRequired", "SignerUpdateRequired", "TargetUpdateRequired", "CertificateUpdated", "CertificateRemoved",
	"CertificateUpdateFailed", "CSRCreated", "CSRApproved", "CertificateRotationStarted", "ClientCertificateCreated",
	"NoValidCertificateFound",
}

// toleratedMessages lists, by reason, the lower-case fragments that make an event ordinary, or another rule's business.
var toleratedMessages = map[string][]string{
	"Unhealthy":        {"readiness probe", "startup probe"},
	"BackOff":          {"back-off"},
	"Failed":           {"imagepullbackoff", "errimagepull"},
	"FailedScheduling": {"affinity/selector"},
	"FailedCreate":     {"insufficientinstancecapacity"},
}

// slowToAnswer are the namespaces whose pods are known to miss probes on healthy clusters.
var slowToAnswer = []string{"openshift-config-operator", "openshift-oauth-apiserver"}

// isTolerated reports whether OpenShift CI lets an event repeat.
func isTolerated(p *diagnose.Pass, e *index.Entry) bool {
	namespace := e.Object.Namespace
	switch {
	case strings.HasPrefix(namespace, "e2e-"), namespace == "openshift-e2e-loki":
		return true
	case e.Reason == "ProbeError":
		// A guard pod fails its probe by design whenever its static pod is replaced.
		expected := strings.Contains(e.Object.Name, "-guard-") || slices.Contains(slowToAnswer, namespace)
		return expected && message.HasAny(e.Message, "readiness probe") || message.HasAny(e.Message, "startup probe")
	case e.Reason == "ConfigMissing":
		// Only a cluster that is known to have three members or more should have two to spare.
		return strings.Contains(e.Message, "etcd-servers") && !strings.HasPrefix(p.Cluster.Topology, "HighlyAvailable")
	}
	return slices.Contains(toleratedReasons, e.Reason) || message.HasAny(e.Message, toleratedMessages[e.Reason]...)
}
