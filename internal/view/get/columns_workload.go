package get

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

var (
	containers   = wide(listOf("CONTAINERS", "spec.template.spec.containers", "name"))
	images       = wide(listOf("IMAGES", "spec.template.spec.containers", "image"))
	podSelector  = wide(selector("SELECTOR", "spec.selector"))
	readyOfTotal = computed("READY", func(r row) string {
		return fmt.Sprintf("%d/%d", r.Int("status", "readyReplicas"), r.Int("spec", "replicas"))
	})
	replicaColumns = []column{
		count("DESIRED", "spec.replicas"), count("CURRENT", "status.replicas"), count("READY", "status.readyReplicas"),
		age, containers, images, podSelector,
	}
)

var workloadColumns = map[string][]column{
	"pods": {
		computed("READY", podReady),
		computed("STATUS", func(r row) string { return kube.StatusOf(r.Item).Status }),
		computed("RESTARTS", func(r row) string { return kube.StatusOf(r.Item).RestartsText(r.ix.Now) }),
		age,
		wide(fieldOr("IP", "status.podIP", none)),
		wide(fieldOr("NODE", "spec.nodeName", none)),
		wide(fieldOr("NOMINATED NODE", "status.nominatedNodeName", none)),
		wide(computed("READINESS GATES", readinessGates)),
	},
	"deployments.apps": {
		readyOfTotal, count("UP-TO-DATE", "status.updatedReplicas"), count("AVAILABLE", "status.availableReplicas"),
		age, containers, images, podSelector,
	},
	"statefulsets.apps":      {readyOfTotal, age, containers, images},
	"replicasets.apps":       replicaColumns,
	"replicationcontrollers": replicaColumns,
	"daemonsets.apps": {
		count("DESIRED", "status.desiredNumberScheduled"), count("CURRENT", "status.currentNumberScheduled"),
		count("READY", "status.numberReady"), count("UP-TO-DATE", "status.updatedNumberScheduled"),
		count("AVAILABLE", "status.numberAvailable"), pairs("NODE SELECTOR", "spec.template.spec.nodeSelector"),
		age, containers, images, podSelector,
	},
	"controllerrevisions.apps": {computed("CONTROLLER", controller), count("REVISION", "revision"), age},
	"jobs.batch": {
		computed("STATUS", jobStatus), computed("COMPLETIONS", jobCompletions),
		lasted("DURATION", "status.startTime", "status.completionTime"), age, containers, images, podSelector,
	},
	"cronjobs.batch": {
		field("SCHEDULE", "spec.schedule"), fieldOr("TIMEZONE", "spec.timeZone", none), computed("SUSPEND", suspended),
		size("ACTIVE", "status.active"), ageAt("LAST SCHEDULE", "status.lastScheduleTime"), age,
		wide(listOf("CONTAINERS", "spec.jobTemplate.spec.template.spec.containers", "name")),
		wide(listOf("IMAGES", "spec.jobTemplate.spec.template.spec.containers", "image")),
		wide(selector("SELECTOR", "spec.jobTemplate.spec.selector")),
	},
	"horizontalpodautoscalers.autoscaling": {
		computed("REFERENCE", func(r row) string { return reference(r.Get("spec", "scaleTargetRef")) }),
		computed("TARGETS", autoscalerTargets), fieldOr("MINPODS", "spec.minReplicas", unset),
		count("MAXPODS", "spec.maxReplicas"), count("REPLICAS", "status.currentReplicas"), age,
	},
	"poddisruptionbudgets.policy": {
		fieldOr("MIN AVAILABLE", "spec.minAvailable", "N/A"), fieldOr("MAX UNAVAILABLE", "spec.maxUnavailable", "N/A"),
		count("ALLOWED DISRUPTIONS", "status.disruptionsAllowed"), age,
	},
}

func podReady(r row) string {
	status := kube.StatusOf(r.Item)
	return fmt.Sprintf("%d/%d", status.Ready, status.Containers)
}

func readinessGates(r row) string {
	gates := kube.Texts(r.Get("spec", "readinessGates"), "conditionType")
	if len(gates) == 0 {
		return none
	}
	open := 0
	for _, gate := range gates {
		if r.Condition(gate).Bool("status") {
			open++
		}
	}
	return fmt.Sprintf("%d/%d", open, len(gates))
}

func controller(r row) string {
	if r.Owner == nil {
		return none
	}
	return kube.Item{Object: &index.Object{Ref: *r.Owner}}.QualifiedName()
}

func reference(v *index.Value) string { return v.Text("kind") + "/" + v.Text("name") }

func jobStatus(r row) string {
	holds := func(name string) bool { return r.Condition(name).Bool("status") }
	for _, name := range []string{"Complete", "Failed"} {
		if holds(name) {
			return name
		}
	}
	if r.Text("metadata", "deletionTimestamp") != "" {
		return "Terminating"
	}
	lesser := []string{"Suspended", "FailureTarget", "SuccessCriteriaMet"}
	if i := slices.IndexFunc(lesser, holds); i >= 0 {
		return lesser[i]
	}
	return "Running"
}

func jobCompletions(r row) string {
	text := fmt.Sprintf("%d/%s", r.Int("status", "succeeded"), cmp.Or(r.Text("spec", "completions"), "1"))
	if parallel := r.Int("spec", "parallelism"); parallel > 1 && r.Text("spec", "completions") == "" {
		text += fmt.Sprintf(" of %d", parallel)
	}
	return text
}

func suspended(r row) string {
	if r.Bool("spec", "suspend") {
		return "True"
	}
	return "False"
}

func autoscalerTargets(r row) string {
	if target := r.Text("spec", "targetCPUUtilizationPercentage"); target != "" { // autoscaling/v1
		return "cpu: " + percent(r.Text("status", "currentCPUUtilizationPercentage")) + "/" + percent(target)
	}
	var targets []string
	current := r.Each("status", "currentMetrics")
	for i, metric := range r.Each("spec", "metrics") {
		source := metricSource(metric)
		var measured *index.Value
		if i < len(current) {
			measured = metricSource(current[i]).Get("current")
		}
		text := metricValue(measured) + "/" + metricValue(source.Get("target"))
		if name := source.Text("name"); name != "" {
			text = name + ": " + text
		}
		targets = append(targets, text)
	}
	return cmp.Or(strings.Join(targets, ", "), none)
}

// metricSource returns the one field of a metric beside its type, such as resource or pods.
func metricSource(metric *index.Value) *index.Value {
	for _, v := range metric.Each() {
		if v.IsMap() {
			return v
		}
	}
	return nil
}

func metricValue(v *index.Value) string {
	if share := v.Text("averageUtilization"); share != "" {
		return percent(share)
	}
	return cmp.Or(v.Text("averageValue"), v.Text("value"), "<unknown>")
}

func percent(number string) string {
	if number == "" {
		return "<unknown>"
	}
	return number + "%"
}
