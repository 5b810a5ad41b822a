package layout

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// describedKind tells the kind of a described object by a key that only it has, and returns how to translate it.
func describedKind(s *section) (apiVersion, kind string, translate func(*yamlscan.Draft, *section)) {
	has := func(key string) bool { return s.get(key).line != 0 }
	switch {
	case has("API Version") && has("Kind"):
		return s.get("API Version").value, s.get("Kind").value, describedResource
	case has("Containers"):
		return "v1", "Pod", describedPod
	case has("Roles"), has("Unschedulable"):
		return "v1", "Node", describedNode
	case has("StrategyType"):
		return "apps/v1", "Deployment", describedWorkload
	case has("Desired Number of Nodes Scheduled"):
		return "apps/v1", "DaemonSet", describedWorkload
	case has("Update Strategy"):
		return "apps/v1", "StatefulSet", describedWorkload
	case has("Pods Statuses"):
		return "batch/v1", "Job", describedWorkload
	case has("Pods Status"):
		return "apps/v1", "ReplicaSet", describedWorkload
	case has("StorageClass") && has("Volume"):
		return "v1", "PersistentVolumeClaim", describedClaim
	}
	return "", "", nil
}

// setFrom copies the value of a key.
func setFrom(to *yamlscan.Draft, from *section, path ...string) {
	to.Set(from.line, from.plain(), path...)
}

func describedPod(o *yamlscan.Draft, s *section) {
	spec, status := o.At(s.line, "spec"), o.At(s.get("Status").line, "status")
	node, _, _ := strings.Cut(s.get("Node").plain(), "/")
	spec.Set(s.get("Node").line, node, "nodeName")
	describedPodSpec(spec, s)
	setFrom(status, s.get("IP"), "podIP")
	setFrom(status, s.get("Reason"), "reason")
	setFrom(status, s.get("Message"), "message")
	stated := describedConditions(status, s)
	// A paste may end before the conditions, and then only the containers tell whether the pod is ready.
	ready, known := true, true
	for list, key := range map[string]string{"Init Containers": "initContainerStatuses", "Containers": "containerStatuses"} {
		for _, c := range s.get(list).kids {
			if c.get("State").line != 0 {
				describedStatus(status.Add(c.line, key), c)
			}
			if list == "Containers" {
				ready = ready && c.get("State").value == "Running" && c.get("Ready").value != "False"
				known = known && c.get("Ready").line != 0
			}
		}
	}
	phase, _, _ := strings.Cut(s.get("Status").value, " ")
	switch {
	case phase == "Terminating":
		o.Set(s.get("Status").line, stamp(earliestNow(s)), "metadata", "deletionTimestamp")
		phase = "Running"
	case ready && !stated && !known && phase == "Running":
		phase = ""
	case ready && !stated:
		condition := status.Add(s.get("Status").line, "conditions")
		condition.Set(s.get("Status").line, "Ready", "type")
		condition.Set(s.get("Status").line, "True", "status")
	}
	status.Set(s.get("Status").line, phase, "phase")
}

func describedStatus(status *yamlscan.Draft, c *section) {
	status.Set(c.line, c.key, "name")
	status.SetPlain(c.get("Ready").line, strings.ToLower(c.get("Ready").value), "ready")
	status.SetPlain(c.get("Restart Count").line, c.get("Restart Count").value, "restartCount")
	for _, names := range [][2]string{{"State", "state"}, {"Last State", "lastState"}} {
		s := c.get(names[0])
		if s.value == "" {
			continue
		}
		state := status.At(s.line, names[1], strings.ToLower(s.value))
		setFrom(state, s.get("Reason"), "reason")
		setFrom(state, s.get("Message"), "message")
		state.SetPlain(s.get("Exit Code").line, s.get("Exit Code").value, "exitCode")
		state.Set(s.get("Started").line, stamp(timeIn(s.get("Started").value)), "startedAt")
		state.Set(s.get("Finished").line, stamp(timeIn(s.get("Finished").value)), "finishedAt")
	}
}

// describedConditions reports whether there are any. A pod's have no message, so that of its scheduler comes from its events.
func describedConditions(status *yamlscan.Draft, s *section) bool {
	rows, lines := s.get("Conditions").rows()
	for i, row := range rows {
		condition := status.Add(lines[i], "conditions")
		for _, heading := range []string{"Type", "Status", "Reason", "Message"} {
			condition.Set(lines[i], row[heading], camelCase(heading))
		}
		for _, heading := range []string{"LastHeartbeatTime", "LastTransitionTime"} {
			condition.Set(lines[i], stamp(timeIn(row[heading])), camelCase(heading))
		}
		events, at := s.get("Events").rows()
		for j, event := range events {
			if row["Type"] == "PodScheduled" && row["Status"] == "False" && event["Reason"] == "FailedScheduling" {
				condition.Line = int32(at[j])
				condition.Set(at[j], "Unschedulable", "reason")
				condition.Set(at[j], cmp.Or(event["Message"], event["From"]), "message")
			}
		}
	}
	return len(rows) > 0
}

var (
	describedToleration = match.MustCompile(`^([^=:\s]*)(?:=([^:\s]*))?(?::(\w+))?(?: ?op=(\w+))?`)
	describedKeyRef     = match.MustCompile(`^<set to the key '(.+)' (?:in|of) (secret|config map) '(.+)'>\s+Optional: (\w+)`)
	describedMount      = match.MustCompile(`^(.+) from (\S+) \((r[ow])(?:,path="(.*)")?\)`)
	describedProbe      = match.MustCompile(`^(http-get|tcp-socket) (?:(https?)://)?[^:\s]*:([\w-]+)(\S*) delay=(\d+)s timeout=(\d+)s`)
	describedPort       = match.MustCompile(`(\d+)/(\w+)(?: \((\S+)\))?`)
)

func describedPodSpec(spec *yamlscan.Draft, s *section) {
	setFrom(spec, s.get("Service Account"), "serviceAccountName")
	setFrom(spec, s.get("Priority Class Name"), "priorityClassName")
	setPairs(spec, s.get("Node-Selectors"), "nodeSelector")
	describedTaints(spec, s.get("Tolerations"), "tolerations")
	for _, list := range []string{"Init Containers", "Containers"} {
		for _, c := range s.get(list).kids {
			describedContainer(spec.Add(c.line, camelCase(list)), c)
		}
	}
	for _, v := range s.get("Volumes").kids {
		volume := spec.Add(v.line, "volumes")
		volume.Set(v.line, v.key, "name")
		kind, _, _ := strings.Cut(v.get("Type").value, " ")
		source := volume.At(v.line, camelCase(kind))
		if kind == "ConfigMap" || kind == "Secret" || kind == "PersistentVolumeClaim" || kind == "HostPath" {
			for _, key := range []string{"Name", "SecretName", "ClaimName", "Path"} {
				setFrom(source, v.get(key), camelCase(key))
			}
			source.SetPlain(v.line, v.get("Optional").value, "optional")
		}
	}
}

// describedTaints reads taints, and tolerations, which are printed alike.
func describedTaints(spec *yamlscan.Draft, s *section, key string) {
	for _, item := range s.items() {
		taint, found := spec.Add(item.line, key), describedToleration.FindStringSubmatch(item.text)
		if item.text == "op=Exists" {
			found = []string{"", "", "", "", "Exists"}
		}
		for i, field := range []string{"key", "value", "effect", "operator"} {
			taint.Set(item.line, found[i+1], field)
		}
	}
}

func describedContainer(container *yamlscan.Draft, c *section) {
	container.Set(c.line, c.key, "name")
	setFrom(container, c.get("Image"), "image")
	for _, key := range []string{"Command", "Args"} {
		for _, word := range c.get(key).below() {
			container.Add(word.line, camelCase(key)).Set(word.line, word.text)
		}
	}
	ports := cmp.Or(c.get("Port").plain(), c.get("Ports").plain())
	for _, found := range describedPort.FindAllStringSubmatch(ports, -1) {
		line := max(c.get("Port").line, c.get("Ports").line)
		port := container.Add(line, "ports")
		port.SetPlain(line, found[1], "containerPort")
		port.Set(line, found[2], "protocol")
		port.Set(line, found[3], "name")
	}
	for _, key := range []string{"Limits", "Requests"} {
		for _, amount := range c.get(key).kids {
			setFrom(container, amount, "resources", camelCase(key), amount.key)
		}
	}
	for _, key := range []string{"Liveness", "Readiness", "Startup"} {
		if s, found := c.get(key), describedProbe.FindStringSubmatch(c.get(key).value); found != nil {
			probe, action := container.At(s.line, camelCase(key)+"Probe"), map[string]string{"http-get": "httpGet", "tcp-socket": "tcpSocket"}[found[1]]
			probe.Set(s.line, strings.ToUpper(found[2]), action, "scheme")
			probe.SetPlain(s.line, found[3], action, "port")
			probe.Set(s.line, found[4], action, "path")
			probe.SetPlain(s.line, found[5], "initialDelaySeconds")
			probe.SetPlain(s.line, found[6], "timeoutSeconds")
		}
	}
	for _, v := range c.get("Environment").kids {
		variable := container.Add(v.line, "env")
		variable.Set(v.line, v.key, "name")
		if found := describedKeyRef.FindStringSubmatch(v.value); found != nil {
			ref := variable.At(v.line, "valueFrom", map[string]string{"secret": "secretKeyRef", "config map": "configMapKeyRef"}[found[2]])
			ref.Set(v.line, found[3], "name")
			ref.Set(v.line, found[1], "key")
			ref.SetPlain(v.line, found[4], "optional")
		} else {
			setFrom(variable, v, "value")
		}
	}
	for _, m := range c.get("Mounts").kids {
		if found := describedMount.FindStringSubmatch(m.text); found != nil {
			mount := container.Add(m.line, "volumeMounts")
			mount.Set(m.line, found[1], "mountPath")
			mount.Set(m.line, found[2], "name")
			mount.SetPlain(m.line, map[string]string{"ro": "true"}[found[3]], "readOnly")
			mount.Set(m.line, found[4], "subPath")
		}
	}
}

func describedNode(o *yamlscan.Draft, s *section) {
	spec, status := o.At(s.line, "spec"), o.At(s.line, "status")
	describedTaints(spec, s.get("Taints"), "taints")
	spec.SetPlain(s.get("Unschedulable").line, strings.TrimPrefix(s.get("Unschedulable").value, "false"), "unschedulable")
	describedConditions(status, s)
	for _, key := range []string{"Capacity", "Allocatable"} {
		for _, amount := range s.get(key).kids {
			setFrom(status, amount, camelCase(key), amount.key)
		}
	}
	for _, a := range s.get("Addresses").kids {
		address := status.Add(a.line, "addresses")
		address.Set(a.line, a.key, "type")
		setFrom(address, a, "address")
	}
	for _, fact := range s.get("System Info").kids {
		setFrom(status, fact, "nodeInfo", camelCase(fact.key))
	}
}

var describedCount = match.MustCompile(`(\d+) (\w+)`)

// workloadCounts gives the field of each word by which a workload's pods are counted.
var workloadCounts = map[string]string{
	"desired": "spec.replicas", "total": "status.replicas", "current": "status.replicas", "updated": "status.updatedReplicas",
	"available": "status.availableReplicas", "Succeeded": "status.succeeded", "Failed": "status.failed", "Active": "status.active",
}

func describedWorkload(o *yamlscan.Draft, s *section) {
	setPairs(o, s.get("Selector"), "spec", "selector", "matchLabels")
	template := s.get("Pod Template")
	setPairs(o, template.get("Labels"), "spec", "template", "metadata", "labels")
	describedPodSpec(o.At(template.line, "spec", "template", "spec"), template)
	counts := slices.Concat(s.get("Replicas").items(), s.get("Pods Statuses").items())
	for _, counted := range counts {
		for _, found := range describedCount.FindAllStringSubmatch(counted.text, -1) {
			if path := workloadCounts[found[2]]; path != "" {
				o.SetPlain(counted.line, found[1], strings.Split(path, ".")...)
			}
			if found[2] == "available" {
				o.SetPlain(counted.line, found[1], "status", "readyReplicas")
			}
		}
	}
	// Of other workloads, it says only how many pods run, and a running pod is taken to be ready.
	if running := describedCount.FindStringSubmatch(s.get("Pods Status").value); running != nil && len(counts) > 0 {
		o.SetPlain(s.get("Pods Status").line, running[1], "status", "readyReplicas")
	}
	const available = "Number of Nodes Scheduled with Available Pods"
	for _, count := range [][2]string{
		{"desiredNumberScheduled", "Desired Number of Nodes Scheduled"}, {"currentNumberScheduled", "Current Number of Nodes Scheduled"},
		{"updatedNumberScheduled", "Number of Nodes Scheduled with Up-to-date Pods"}, {"numberReady", available}, {"numberAvailable", available},
	} {
		field, key := count[0], count[1]
		o.SetPlain(s.get(key).line, s.get(key).value, "status", field)
	}
	o.Set(s.get("Completed At").line, stamp(timeIn(s.get("Completed At").value)), "status", "completionTime")
	describedConditions(o.At(s.line, "status"), s)
}

func describedClaim(o *yamlscan.Draft, s *section) {
	setFrom(o, s.get("StorageClass"), "spec", "storageClassName")
	setFrom(o, s.get("Volume"), "spec", "volumeName")
	setFrom(o, s.get("Status"), "status", "phase")
}

// describedResource reads what has no printer of its own, such as a ClusterOperator: all its fields, with their names in words.
func describedResource(o *yamlscan.Draft, s *section) {
	for _, key := range []string{"Spec", "Status"} {
		if part := s.get(key); part.line != 0 {
			copyWords(o, part)
		}
	}
}

// knownLists are read as lists even where they have one item.
var knownLists = []string{"Conditions", "Versions", "History", "Related Objects", "Addresses", "Source"}

// copyWords copies one field. The items of a list are not marked, but their keys are in order, so one starts where that breaks.
func copyWords(to *yamlscan.Draft, s *section) {
	name := camelCase(s.key)
	if s.value != "" || len(s.kids) == 0 {
		if text := s.plain(); text == "true" || text == "false" || strings.Trim(text, "0123456789") == "" {
			to.SetPlain(s.line, text, name)
		} else {
			setFrom(to, s, name)
		}
		return
	}
	breaks := func(i int) bool { return i > 0 && camelCase(s.kids[i].key) <= camelCase(s.kids[i-1].key) }
	isList, seen := slices.Contains(knownLists, s.key), map[string]bool{}
	for _, kid := range s.kids {
		isList, seen[kid.key] = isList || seen[kid.key], true
	}
	place := to.At(s.line, name)
	for i, kid := range s.kids {
		if kid.key == "" {
			to.Add(kid.line, name).Set(kid.line, kid.text)
			continue
		}
		if isList && (i == 0 || breaks(i)) {
			place = to.Add(kid.line, name)
		}
		copyWords(place, kid)
	}
}
