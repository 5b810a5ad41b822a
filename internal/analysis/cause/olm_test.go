package cause_test

import "testing"

func TestOLM(t *testing.T) {
	const installed = `
		CatalogSource market/main: {spec: {image: reg.example/index:v9}, status: {connectionState: {lastObservedState: READY}}}
		OperatorGroup ops/own: {spec: {targetNamespaces: [ops]}}
		Subscription ops/zebra:
			spec: {name: zebra, channel: fast, source: main, sourceNamespace: market}
			status: {currentCSV: zebra.v1, installedCSV: zebra.v1, installPlanRef: {name: install-a}}
		InstallPlan ops/install-a: {spec: {clusterServiceVersionNames: [zebra.v1]}, status: {phase: Complete}}
		ClusterServiceVersion ops/zebra.v1: {status: {phase: Succeeded}}
		InstallPlan ops/install-old: {created: 90h ago, status: {phase: Failed, message: an attempt that was given up}}`
	unresolved := func(message string) string {
		return `
			Subscription ops/zebra: {conditions: [[ResolutionFailed, True, ConstraintsNotSatisfiable, '` + message + `']]}`
	}
	csv := func(status string) string {
		return `
			ClusterServiceVersion ops/zebra.v1: {status: {lastTransitionTime: 40m ago, ` + status + `}}`
	}
	stories := map[string]story{
		"a channel": {
			fault: unresolved("constraints not satisfiable: no operators found in channel fast of package zebra in the " +
				"catalog referenced by subscription zebra, subscription zebra exists"),
			culprit: "Subscription ops/zebra spec.channel",
		},
		"an orphaned CSV": {
			fault: unresolved("constraints not satisfiable: @existing/ops//yak.v2 and main/market/fast/yak.v3 provide Yak") + `
			ClusterServiceVersion ops/yak.v2: {status: {phase: Succeeded}}`,
			culprit: "ClusterServiceVersion ops/yak.v2",
		},
		"a catalog": {
			fault: unresolved("error using catalogsource market/main: failed to list bundles") + `
			CatalogSource market/main: {status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}
			Pod market/main-x7k2p:
				owner: CatalogSource main
				container: {image: "reg.example/index:v9"}
				waiting: [ErrImagePull, "reading manifest v9 in reg.example/index: manifest unknown"]`,
			culprit: "CatalogSource market/main spec.image", error: "manifest unknown",
		},
		"unpacking": {
			fault: `
			InstallPlan ops/install-a:
				status: {phase: Failed, bundleLookups: [{path: reg.example/bundle:1}]}
				conditions: [[Installed, False, InstallCheckFailed, "Bundle unpacking failed. Reason: DeadlineExceeded"]]
			Job market/4f9a:
				spec: {template: {spec: {containers: [{name: extract}], initContainers: [{name: pull, image: reg.example/bundle:1}]}}}
				conditions: [[Failed, True, DeadlineExceeded, Job was active longer than specified deadline]]
			Pod market/4f9a-x7k2p:
				owner: Job 4f9a
				since: 50m ago
				container: {image: "reg.example/bundle:1"}
				waiting: [ErrImagePull, "unauthorized: authentication required"]
			Secret openshift-config/pull-secret: {data: {.dockerconfigjson: e30=}}`,
			culprit: "Secret openshift-config/pull-secret data..dockerconfigjson", or: words("CatalogSource market/main spec.secrets"),
			error: "unauthorized",
		},
		"an InstallPlan": {
			fault: `
			InstallPlan ops/install-a:
				status: {phase: Failed}
				conditions: [[Installed, False, InstallComponentFailed, 'error updating CRD "yaks.example.com": risk of data loss']]`,
			culprit: "InstallPlan ops/install-a", or: words("CustomResourceDefinition yaks.example.com"),
			error: "risk of data loss", omits: words("given up"),
		},
		"a CSV's requirement": {
			fault: csv(`phase: Pending, message: one or more requirements couldn't be found, requirementStatus: [
				{kind: ServiceAccount, name: zebra, status: Present}, {kind: CustomResourceDefinition, name: yaks.example.com, status: NotPresent}]`),
			culprit: "CustomResourceDefinition yaks.example.com",
		},
		"two OperatorGroups": {
			fault: csv(`phase: Failed, reason: TooManyOperatorGroups, message: csv created in namespace with multiple operatorgroups`) + `
			OperatorGroup ops/second: {created: 41m ago}`,
			culprit: "OperatorGroup ops/second",
		},
		"no OperatorGroup": {
			fault: csv(`phase: Failed, reason: NoOperatorGroup, message: csv in namespace with no operatorgroups`) + `
			OperatorGroup ops/own: null`,
			culprit: "OperatorGroup ops/ops", says: words("no OperatorGroup"),
		},
		"an install mode": {
			fault:   csv(`phase: Failed, reason: UnsupportedOperatorGroup, message: OwnNamespace InstallModeType not supported`),
			culprit: "OperatorGroup ops/own spec.targetNamespaces",
		},
	}
	for name, s := range stories {
		s.given = installed
		stories[name] = s
	}
	tell(t, stories)
}
