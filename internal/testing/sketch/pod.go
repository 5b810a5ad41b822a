package sketch

import (
	"time"

	"inquest/internal/demo"
)

// writePod carries out the short keys of a pod. Its spec is kept from an earlier sketch, and its state is not.
//
//	container: {…}               a patch on its one container
//	log: text                    lines of its current log
//	crashing: text               it is in CrashLoopBackOff, and its last instance logged that
//	exit: [code, reason]         how that instance ended; [1, Error] unless given
//	waiting: [reason, message]   its container does not start
//	unready: message             it runs, and its readiness probe fails with that event
//	unscheduled: message         the scheduler finds no node; with "", no scheduler has looked
func (e entry) writePod(namespace, name, container string) {
	pod := e.Object("Pod", namespace, name)
	spec, created := pod["spec"], demo.At(pod, "metadata")["creationTimestamp"].(time.Time)
	e.AddPod(namespace, name, container, e.Workers[0], created)
	if spec != nil {
		pod["spec"] = spec
	}
	if patch, ok := take[demo.Map](e.patch, "spec"); ok {
		merge(demo.At(pod, "spec"), patch)
	}
	if patch, ok := take[demo.Map](e.patch, "container"); ok {
		merge(demo.ListAt(pod, "spec", "containers")[0].(demo.Map), patch)
	}
	if lines, ok := take[string](e.patch, "log"); ok {
		e.Write(pod, "current", e.since, lines)
		e.Write(pod, "current", e.Ago(1), lines)
	}
	e.setState(pod)
	e.writeObject(pod)
}

func (e entry) setState(pod demo.Map) {
	if output, ok := take[string](e.patch, "crashing"); ok {
		exit, given := take[demo.List](e.patch, "exit")
		if !given {
			exit = demo.List{1, "Error"}
		}
		e.Crash(pod, e.since, exit[0].(int), exit[1].(string), output)
	}
	if waiting, ok := take[demo.List](e.patch, "waiting"); ok {
		demo.Hold(pod, e.since, wordsOf(waiting)[0], wordsOf(waiting)[1])
	}
	if message, ok := take[string](e.patch, "unready"); ok {
		demo.ListAt(pod, "status", "containerStatuses")[0].(demo.Map)["ready"] = false
		demo.SetCondition(pod, "Ready", "False", e.since, "ContainersNotReady", "")
		e.warn(pod, "Unhealthy", message)
	}
	if message, ok := take[string](e.patch, "unscheduled"); ok {
		demo.At(pod, "metadata")["creationTimestamp"] = e.since
		demo.Unschedule(pod, e.since, message)
		if message == "" {
			delete(demo.At(pod, "status"), "conditions")
		}
	}
}

// What an App's name gains in those of its ReplicaSet and its pod.
const (
	setSuffix = "-7c9d"
	podSuffix = setSuffix + "-x2x4z"
)

// writeApp has one more short key:
//
//	refused: message   the API server refuses its pod, so there is none
func (e entry) writeApp(namespace, name string) {
	refusal, refused := take[string](e.patch, "refused")
	deployment, set := e.Object("Deployment", namespace, name), e.Object("ReplicaSet", namespace, name+setSuffix)
	pod := e.Object("Pod", namespace, name+podSuffix)
	demo.Own(set, "Deployment", name)
	demo.Own(pod, "ReplicaSet", demo.NameOf(set))
	demo.At(pod, "metadata labels")["app"] = name
	e.writePod(namespace, demo.NameOf(pod), name)

	ready := 0
	for _, container := range demo.ListAt(pod, "status", "containerStatuses") {
		if container.(demo.Map)["ready"] == true && !refused {
			ready = 1
		}
	}
	template := demo.Map{"metadata": demo.Map{"labels": demo.At(pod, "metadata labels")}, "spec": pod["spec"]}
	for _, workload := range []demo.Map{deployment, set} {
		merge(workload, demo.Map{"spec": demo.Map{"replicas": 1, "template": template}})
		workload["status"] = demo.Map{"replicas": 1, "readyReplicas": ready}
		if refused {
			demo.At(workload, "status")["replicas"] = 0
			demo.SetCondition(workload, "ReplicaFailure", "True", e.since, "FailedCreate", refusal)
		}
	}
	if ready == 0 {
		demo.SetCondition(deployment, "Available", "False", e.since, "MinimumReplicasUnavailable",
			"Deployment does not have minimum availability.")
	}
	if refused {
		e.Remove("Pod", namespace, demo.NameOf(pod))
	}
}
