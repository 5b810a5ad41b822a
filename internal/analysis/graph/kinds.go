package graph

import (
	"strings"

	"inquest/index"
)

// A reading says how to tell the health and the needs of one kind.
type reading struct {
	health func(*Graph, *index.Object) Health
	needs  func(*needList)
}

// The API groups that the readings look into.
const (
	configGroup        = "config.openshift.io"
	operatorGroup      = "operator.openshift.io"
	machineConfigGroup = "machineconfiguration.openshift.io"
	machineGroup       = "machine.openshift.io"
	olmGroup           = "operators.coreos.com"
	storageGroup       = "storage.k8s.io"
	admissionGroup     = "admissionregistration.k8s.io"
)

// readingOf returns the reading of an object's kind. A kind that is not listed is read by convention.
func readingOf(r index.Ref) reading {
	switch strings.TrimSuffix(r.Kind+"."+r.Group, ".") {
	case "Pod":
		return reading{podHealth, podNeeds}
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "ReplicationController",
		"DeploymentConfig.apps.openshift.io":
		return reading{workloadHealth, workloadNeeds}
	case "Job.batch":
		return reading{jobHealth, workloadNeeds}
	case "CronJob.batch":
		return reading{cronJobHealth, noNeeds}
	case "Build.build.openshift.io":
		return reading{buildHealth, referencedNeeds}
	case "PodDisruptionBudget.policy":
		return reading{alwaysHealthy, budgetNeeds}

	case "PersistentVolumeClaim":
		return reading{claimHealth, claimNeeds}
	case "PersistentVolume":
		return reading{volumeHealth, noNeeds}
	case "CSINode." + storageGroup:
		return reading{alwaysHealthy, noNeeds}

	case "Service":
		return reading{serviceHealth, serviceNeeds}
	case "Route.route.openshift.io":
		return reading{routeHealth, routeNeeds}
	case "APIService.apiregistration.k8s.io":
		return reading{genericHealth, apiServiceNeeds}
	case "ValidatingWebhookConfiguration." + admissionGroup, "MutatingWebhookConfiguration." + admissionGroup:
		return reading{webhookHealth, webhookNeeds}
	case "Namespace":
		return reading{namespaceHealth, namespaceNeeds}

	case "Node":
		return reading{nodeHealth, nodeNeeds}
	case "Machine." + machineGroup:
		return reading{machineHealth, machineNeeds}
	case "MachineHealthCheck." + machineGroup:
		return reading{healthCheckHealth, noNeeds}
	case "MachineConfigPool." + machineConfigGroup:
		return reading{poolHealth, poolNeeds}
	case "MachineConfig." + machineConfigGroup:
		return reading{alwaysHealthy, machineConfigNeeds}

	case "ClusterVersion." + configGroup:
		return reading{versionHealth, versionNeeds}
	case "ClusterOperator." + configGroup:
		return reading{operatorHealth, operatorNeeds}
	case "IngressController." + operatorGroup:
		return reading{genericHealth, ingressControllerNeeds}

	case "Subscription." + olmGroup:
		return reading{subscriptionHealth, subscriptionNeeds}
	case "InstallPlan." + olmGroup:
		return reading{installPlanHealth, installPlanNeeds}
	case "ClusterServiceVersion." + olmGroup:
		return reading{genericHealth, csvNeeds}
	case "CatalogSource." + olmGroup:
		return reading{catalogHealth, noNeeds}

	case "Secret":
		return reading{alwaysHealthy, secretNeeds}
	case "ConfigMap", "ServiceAccount", "Endpoints", "EndpointSlice.discovery.k8s.io", "Lease.coordination.k8s.io",
		"CertificateSigningRequest.certificates.k8s.io", "MachineConfigNode." + machineConfigGroup:
		return reading{alwaysHealthy, noNeeds}
	case "PodNetworkConnectivityCheck.controlplane.operator.openshift.io":
		return reading{latentHealth, noNeeds}
	case "ImageStream.image.openshift.io":
		if InPlatform(r.Namespace) { // the samples fail on every disconnected cluster
			return reading{latentHealth, noNeeds}
		}
		return reading{genericHealth, noNeeds}
	}
	if r.Group == configGroup {
		return reading{settingHealth, settingNeeds}
	}
	return reading{genericHealth, referencedNeeds}
}

func alwaysHealthy(*Graph, *index.Object) Health { return Health{State: Healthy} }

func noNeeds(*needList) {}

// IsWorkload reports whether r is of a kind that runs pods.
func IsWorkload(r index.Ref) bool {
	return r.Group == "apps" || r.Group == "batch" || r.Kind == "DeploymentConfig" || r.Kind == "ReplicationController"
}

// IsOperatorResource reports whether r is the resource through which a platform operator is configured and reports.
func IsOperatorResource(r index.Ref) bool {
	return r.Group == operatorGroup || r.Namespace == "" && strings.HasSuffix(r.Group, "."+operatorGroup)
}

// InPlatform reports whether a namespace is one of the platform's own.
func InPlatform(namespace string) bool {
	return strings.HasPrefix(namespace, "openshift") || strings.HasPrefix(namespace, "kube-")
}

// Setting names one of the cluster's configuration objects, such as its Proxy.
func Setting(kind string) index.Ref {
	return index.Ref{Group: configGroup, Kind: kind, Name: "cluster"}
}

func nodeRef(name string) index.Ref     { return index.RefTo("Node", "", name) }
func operatorRef(name string) index.Ref { return index.RefTo("ClusterOperator", "", name) }
