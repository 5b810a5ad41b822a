package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
)

const none = "<none>"

var (
	templateColumns = []column{listOf("+CONTAINERS", "spec template spec containers", "name"), listOf("+IMAGES", "spec template spec containers", "image")}
	replicaColumns  = append(
		[]column{count("DESIRED", "spec replicas"), count("CURRENT", "status replicas"), count("READY", "status readyReplicas"), ageColumn},
		templateColumns...)
	readyReplicas = column{"READY", func(r row) string {
		return fmt.Sprintf("%d/%d", r.Int("status", "readyReplicas"), r.Int("spec", "replicas"))
	}}
)

// builtinColumns holds, by plural.group, the columns that the API server itself defines.
var builtinColumns = map[string][]column{
	"clusteroperators.config.openshift.io": {
		{"VERSION", func(r row) string { return r.find("status versions", "name", "operator").Text("version") }},
		condition("Available"), condition("Progressing"),
		{"DEGRADED", func(r row) string { return cmp.Or(r.condition("Degraded"), r.condition("Failing")).Text("status") }},
		since("Available"), {"MESSAGE", operatorMessage},
	},
	"clusterversions.config.openshift.io": {
		{"VERSION", func(r row) string { return r.find("status history", "state", "Completed").Text("version") }},
		condition("Available"), condition("Progressing"), since("Progressing"),
		{"STATUS", func(r row) string { return r.condition("Progressing").Text("message") }},
	},
	"machineconfigpools.machineconfiguration.openshift.io": {
		field("CONFIG", "status configuration name", ""), condition("Updated"), condition("Updating"), condition("Degraded"),
		count("MACHINECOUNT", "status machineCount"), count("READYMACHINECOUNT", "status readyMachineCount"),
		count("UPDATEDMACHINECOUNT", "status updatedMachineCount"), count("DEGRADEDMACHINECOUNT", "status degradedMachineCount"), ageColumn,
	},
	"machineconfigs.machineconfiguration.openshift.io": {
		field("GENERATEDBYCONTROLLER", "metadata annotations machineconfiguration.openshift.io/generated-by-controller-version", ""),
		field("IGNITIONVERSION", "spec config ignition version", ""), ageColumn,
	},
	"nodes": {
		{"STATUS", nodeStatus}, {"ROLES", nodeRoles}, ageColumn, field("VERSION", "status nodeInfo kubeletVersion", ""),
		address("+INTERNAL-IP", "InternalIP"), address("+EXTERNAL-IP", "ExternalIP"), field("+OS-IMAGE", "status nodeInfo osImage", none),
		field("+KERNEL-VERSION", "status nodeInfo kernelVersion", none), field("+CONTAINER-RUNTIME", "status nodeInfo containerRuntimeVersion", none),
	},
	"pods": {
		{"READY", podReady}, {"STATUS", podStatus}, {"RESTARTS", podRestarts}, ageColumn,
		field("+IP", "status podIP", none), field("+NODE", "spec nodeName", none),
	},
	"events": {
		{"LAST SEEN", func(r row) string { return r.age(r.Event().End) }}, field("TYPE", "type", ""), field("REASON", "reason", ""),
		{"OBJECT", func(r row) string { return strings.ToLower(r.Event().Object.Kind) + "/" + r.Event().Object.Name }},
		{"+SOURCE", func(r row) string { return r.Event().Actor }}, {"+FIRST SEEN", func(r row) string { return r.age(r.Event().Time) }},
		{"+COUNT", func(r row) string { return strconv.Itoa(r.Event().Count) }}, field("+NAME", "metadata name", ""),
		{"MESSAGE", func(r row) string { return strings.TrimSpace(r.Event().Message) }},
	},
	"certificatesigningrequests.certificates.k8s.io": {
		ageColumn, field("SIGNERNAME", "spec signerName", none), field("REQUESTOR", "spec username", ""), {"CONDITION", requestState},
	},
	"deployments.apps": append(
		[]column{readyReplicas, count("UP-TO-DATE", "status updatedReplicas"), count("AVAILABLE", "status availableReplicas"), ageColumn},
		templateColumns...),
	"statefulsets.apps":      append([]column{readyReplicas, ageColumn}, templateColumns...),
	"replicasets.apps":       replicaColumns,
	"replicationcontrollers": replicaColumns,
	"daemonsets.apps": append([]column{
		count("DESIRED", "status desiredNumberScheduled"), count("CURRENT", "status currentNumberScheduled"), count("READY", "status numberReady"),
		count("UP-TO-DATE", "status updatedNumberScheduled"), count("AVAILABLE", "status numberAvailable"),
		pairs("NODE SELECTOR", "spec template spec nodeSelector"), ageColumn,
	}, templateColumns...),
	"jobs.batch": {
		{"COMPLETIONS", func(r row) string {
			return fmt.Sprintf("%d/%d", r.Int("status", "succeeded"), max(r.Int("spec", "completions"), 1))
		}}, ageColumn,
	},
	"cronjobs.batch": {
		field("SCHEDULE", "spec schedule", ""), field("SUSPEND", "spec suspend", "false"), size("ACTIVE", "status active"),
		{"LAST SCHEDULE", func(r row) string { return r.age(index.ParseTime(r.Text("status", "lastScheduleTime"))) }}, ageColumn,
	},
	"poddisruptionbudgets.policy": {
		field("MIN AVAILABLE", "spec minAvailable", "N/A"), field("MAX UNAVAILABLE", "spec maxUnavailable", "N/A"),
		count("ALLOWED DISRUPTIONS", "status disruptionsAllowed"), ageColumn,
	},
	"services": {
		field("TYPE", "spec type", ""),
		field("CLUSTER-IP", "spec clusterIP", none),
		listOf("PORT(S)", "spec ports", "port"),
		ageColumn,
		pairs("+SELECTOR", "spec selector"),
	},
	"routes.route.openshift.io": {
		field("HOST/PORT", "spec host", ""),
		field("SERVICES", "spec to name", ""),
		field("TERMINATION", "spec tls termination", ""),
		ageColumn,
	},
	"namespaces": {field("STATUS", "status phase", ""), ageColumn},
	"secrets":    {field("TYPE", "type", ""), size("DATA", "data"), ageColumn},
	"configmaps": {size("DATA", "data"), ageColumn},
	"persistentvolumeclaims": {
		field("STATUS", "status phase", ""), field("VOLUME", "spec volumeName", ""), field("CAPACITY", "status capacity storage", ""),
		field("STORAGECLASS", "spec storageClassName", ""), ageColumn,
	},
}

// at takes a path whose keys are separated by spaces.
func (r row) at(path string) *index.Value { return r.Get(strings.Fields(path)...) }

func (r row) find(list, key, value string) *index.Value {
	for _, v := range r.at(list).Each() {
		if v.Text(key) == value {
			return v
		}
	}
	return nil
}

func (r row) condition(name string) *index.Value { return r.find("status conditions", "type", name) }

func field(heading, path, absent string) column {
	return column{heading, func(r row) string { return cmp.Or(r.at(path).Text(), absent) }}
}

func count(heading, path string) column { return field(heading, path, "0") }

func size(heading, path string) column {
	return column{heading, func(r row) string { return strconv.Itoa(len(r.at(path).Each())) }}
}

func joined(heading, path string, text func(*index.Value) string) column {
	return column{heading, func(r row) string {
		var parts []string
		for _, v := range r.at(path).Each() {
			parts = append(parts, text(v))
		}
		return cmp.Or(strings.Join(parts, ","), none)
	}}
}

func listOf(heading, path, key string) column {
	return joined(heading, path, func(v *index.Value) string { return v.Text(key) })
}

func pairs(heading, path string) column {
	return joined(heading, path, func(v *index.Value) string { return v.Key() + "=" + v.Text() })
}

func condition(name string) column {
	return column{strings.ToUpper(name), func(r row) string { return r.condition(name).Text("status") }}
}

func since(name string) column {
	return column{"SINCE", func(r row) string { return r.age(index.ParseTime(r.condition(name).Text("lastTransitionTime"))) }}
}

func address(heading, kind string) column {
	return column{heading, func(r row) string { return cmp.Or(r.find("status addresses", "type", kind).Text("address"), none) }}
}

func operatorMessage(r row) string {
	for _, bad := range [][2]string{{"Available", "False"}, {"Degraded", "True"}, {"Failing", "True"}, {"Progressing", "True"}} {
		if c := r.condition(bad[0]); c.Text("status") == bad[1] {
			first, _, more := strings.Cut(strings.TrimSpace(c.Text("message")), "\n")
			if more {
				first += "..."
			}
			return first
		}
	}
	return ""
}

func nodeStatus(r row) string {
	status := "NotReady"
	if ready := r.condition("Ready"); ready == nil {
		status = "Unknown"
	} else if ready.Bool("status") {
		status = "Ready"
	}
	if r.Bool("spec", "unschedulable") {
		status += ",SchedulingDisabled"
	}
	return status
}

func nodeRoles(r row) string {
	if n := r.ix.Node(r.Name); n != nil && len(n.Roles) > 0 {
		return strings.Join(n.Roles, ",")
	}
	return none
}

func podReady(r row) string {
	ready := slices.DeleteFunc(r.Each("status", "containerStatuses"), func(c *index.Value) bool { return !c.Bool("ready") })
	return fmt.Sprintf("%d/%d", len(ready), max(len(r.Each("spec", "containers")), len(r.Each("status", "containerStatuses"))))
}

func podRestarts(r row) string {
	restarts := 0
	for _, c := range r.Each("status", "containerStatuses") {
		restarts += c.Int("restartCount")
	}
	return strconv.Itoa(restarts)
}

func podStatus(r row) string {
	if r.Text("metadata", "deletionTimestamp") != "" {
		return "Terminating"
	}
	reasonOf := func(c *index.Value) string {
		return cmp.Or(c.Text("state", "waiting", "reason"), c.Text("state", "terminated", "reason"))
	}
	inits := r.Each("status", "initContainerStatuses")
	for i, c := range inits {
		if exit := c.Get("state", "terminated"); exit != nil && exit.Int("exitCode") == 0 || c.Bool("started") && c.Bool("ready") {
			continue
		}
		if reason := reasonOf(c); reason != "" && reason != "PodInitializing" {
			return "Init:" + reason
		}
		return fmt.Sprintf("Init:%d/%d", i, len(inits))
	}
	for _, c := range r.Each("status", "containerStatuses") {
		if reason := reasonOf(c); reason != "" && (reason != "Completed" || r.Text("status", "phase") != "Running") {
			return reason
		}
	}
	return cmp.Or(r.Text("status", "reason"), r.Text("status", "phase"))
}

func requestState(r row) string {
	var states []string
	for _, name := range []string{"Approved", "Denied", "Failed"} {
		if r.condition(name) != nil {
			states = append(states, name)
		}
	}
	if r.Text("status", "certificate") != "" {
		states = append(states, "Issued")
	}
	return cmp.Or(strings.Join(states, ","), "Pending")
}
