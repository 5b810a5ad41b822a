package get

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

var openShiftColumns = map[string][]column{
	"projects.project.openshift.io": {annotation("DISPLAY NAME", "openshift.io/display-name"), field("STATUS", "status.phase")},
	"securitycontextconstraints.security.openshift.io": {
		field("PRIV", "allowPrivilegedContainer"), jsonList("CAPS", "allowedCapabilities"), field("SELINUX", "seLinuxContext.type"),
		field("RUNASUSER", "runAsUser.type"), field("FSGROUP", "fsGroup.type"), field("SUPGROUP", "supplementalGroups.type"),
		fieldOr("PRIORITY", "priority", noValue), field("READONLYROOTFS", "readOnlyRootFilesystem"), jsonList("VOLUMES", "volumes"),
	},
	"clusteroperators.config.openshift.io": {
		computed("VERSION", func(r row) string {
			return kube.Find(r.Get("status", "versions"), "name", "operator").Text("version")
		}),
		condition("Available"), condition("Progressing"),
		computed("DEGRADED", func(r row) string {
			return cmp.Or(r.Condition("Degraded"), r.Condition("Failing")).Text("status")
		}),
		since("Available"), computed("MESSAGE", operatorMessage),
	},
	"clusterversions.config.openshift.io": {
		computed("VERSION", func(r row) string {
			return kube.Find(r.Get("status", "history"), "state", "Completed").Text("version")
		}),
		condition("Available"), condition("Progressing"), since("Progressing"),
		computed("STATUS", func(r row) string { return r.Condition("Progressing").Text("message") }),
	},
	"machineconfigpools.machineconfiguration.openshift.io": {
		field("CONFIG", "status.configuration.name"), condition("Updated"), condition("Updating"), condition("Degraded"),
		count("MACHINECOUNT", "status.machineCount"), count("READYMACHINECOUNT", "status.readyMachineCount"),
		count("UPDATEDMACHINECOUNT", "status.updatedMachineCount"),
		count("DEGRADEDMACHINECOUNT", "status.degradedMachineCount"), age,
	},
	"machineconfigs.machineconfiguration.openshift.io": {
		annotation("GENERATEDBYCONTROLLER", "machineconfiguration.openshift.io/generated-by-controller-version"),
		field("IGNITIONVERSION", "spec.config.ignition.version"), age,
	},
	"deploymentconfigs.apps.openshift.io": {
		count("REVISION", "status.latestVersion"), count("DESIRED", "spec.replicas"),
		count("CURRENT", "status.updatedReplicas"), computed("TRIGGERED BY", deploymentTriggers),
	},
	"buildconfigs.build.openshift.io": {
		field("TYPE", "spec.strategy.type"), computed("FROM", buildSource), count("LATEST", "status.lastVersion"),
	},
	"builds.build.openshift.io": {
		field("TYPE", "spec.strategy.type"), computed("FROM", buildSource), computed("STATUS", buildStatus),
		ageAt("STARTED", "status.startTimestamp"),
		lasted("DURATION", "status.startTimestamp", "status.completionTimestamp"),
	},
	"imagestreams.image.openshift.io": {
		computed("IMAGE REPOSITORY", func(r row) string {
			return cmp.Or(r.Text("status", "publicDockerImageRepository"), r.Text("status", "dockerImageRepository"))
		}),
		computed("TAGS", func(r row) string { return firstFew(kube.Texts(r.Get("status", "tags"), "tag")) }),
		computed("UPDATED", imageStreamUpdated),
	},
}

// usualColumns stand in for those of a definition that the archive lacks, as loose dumps and oc adm inspect do.
var usualColumns = map[string][]column{
	"machines.machine.openshift.io": {
		field("PHASE", "status.phase"), machineLabel("TYPE", "instance-type"), machineLabel("REGION", "region"),
		machineLabel("ZONE", "zone"), age, wide(field("NODE", "status.nodeRef.name")),
	},
	"machinesets.machine.openshift.io": {
		field("DESIRED", "spec.replicas"), field("CURRENT", "status.replicas"), field("READY", "status.readyReplicas"),
		field("AVAILABLE", "status.availableReplicas"), age,
	},
	"clusterserviceversions.operators.coreos.com": {
		field("DISPLAY", "spec.displayName"), field("VERSION", "spec.version"), field("REPLACES", "spec.replaces"),
		field("PHASE", "status.phase"),
	},
	"subscriptions.operators.coreos.com": {
		field("PACKAGE", "spec.name"), field("SOURCE", "spec.source"), field("CHANNEL", "spec.channel"),
	},
	"installplans.operators.coreos.com": {
		listOf("CSV", "spec.clusterServiceVersionNames"), field("APPROVAL", "spec.approval"),
		field("APPROVED", "spec.approved"),
	},
	"catalogsources.operators.coreos.com": {
		field("DISPLAY", "spec.displayName"), field("TYPE", "spec.sourceType"), field("PUBLISHER", "spec.publisher"), age,
	},
}

func machineLabel(heading, name string) column {
	return computed(heading, func(r row) string { return r.Labels()["machine.openshift.io/"+name] })
}

// operatorMessage gives the first line of the worst condition that is not as it should be.
func operatorMessage(r row) string {
	for _, bad := range []string{"Available=False", "Degraded=True", "Failing=True", "Progressing=True"} {
		name, status, _ := strings.Cut(bad, "=")
		if c := r.Condition(name); c.Text("status") == status {
			first, _, more := strings.Cut(strings.TrimSpace(c.Text("message")), "\n")
			if more {
				first += "..."
			}
			return first
		}
	}
	return ""
}

func deploymentTriggers(r row) string {
	var triggers []string
	for _, t := range r.Each("spec", "triggers") {
		switch t.Text("type") {
		case "ConfigChange":
			triggers = append(triggers, "config")
		case "ImageChange":
			triggers = append(triggers, "image("+t.Text("imageChangeParams", "from", "name")+")")
		}
	}
	slices.Sort(triggers)
	return strings.Join(slices.Compact(triggers), ",")
}

func buildSource(r row) string {
	commit := r.Text("spec", "revision", "git", "commit")
	revision := cmp.Or(commit[:min(len(commit), 7)], r.Text("spec", "source", "git", "ref"))
	return strings.TrimSuffix(r.Text("spec", "source", "type")+"@"+revision, "@")
}

func buildStatus(r row) string {
	if reason := r.Text("status", "reason"); reason != "" {
		return r.Text("status", "phase") + " (" + reason + ")"
	}
	return r.Text("status", "phase")
}

func imageStreamUpdated(r row) string {
	var newest index.Time
	for _, tag := range r.Each("status", "tags") {
		for _, created := range kube.Texts(tag.Get("items"), "created") {
			newest = max(newest, index.ParseTime(created))
		}
	}
	if newest == 0 {
		return ""
	}
	return r.age(newest) + " ago"
}

const noValue = "<no value>"

// jsonList shows a list as a definition's column does.
func jsonList(heading, path string) column {
	return computed(heading, func(r row) string {
		if !r.At(path).IsList() {
			return noValue
		}
		return plain(r.At(path).Interface())
	})
}
