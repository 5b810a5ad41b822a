package sketch

import (
	"time"

	"inquest/internal/synth"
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
	spec, created := pod["spec"], synth.At(pod, "metadata")["creationTimestamp"].(time.Time)
	e.AddPod(namespace, name, container, e.Workers[0], created)
	if spec != nil {
		pod["spec"] = spec
	}
	if patch, ok := take[synth.Map](e.patch, "spec"); ok {
		merge(synth.At(pod, "spec"), patch)
	}
	if patch, ok := take[synth.Map](e.patch, "container"); ok {
		merge(synth.ListAt(pod, "spec", "containers")[0].(synth.Map), patch)
	}
	if lines, ok := take[string](e.patch, "log"); ok {
		e.Write(pod, "current", e.since, lines)
		e.Write(pod, "current", e.Ago(1), lines)
	}
	e.setState(pod)
	e.writeObject(pod)
}

func (e entry) setState(pod synth.Map) {
	if output, ok := take[string](e.patch, "crashing"); ok {
		exit, given := take[synth.List](e.patch, "exit")
		if !given {
			exit = synth.List{1, "Error"}
		}
		e.Crash(pod, e.since, exit[0].(int), exit[1].(string), output)
	}
	if waiting, ok := take[synth.List](e.patch, "waiting"); ok {
		synth.Hold(pod, e.since, wordsOf(waiting)[0], wordsOf(waiting)[1])
	}
	if message, ok := take[string](e.patch, "unready"); ok {
		synth.ListAt(pod, "status", "containerStatuses")[0].(synth.Map)["ready"] = false
		synth.SetCondition(pod, "Ready", "False", e.since, "ContainersNotReady", "")
		e.warn(pod, "Unhealthy", message)
	}
	if message, ok := take[string](e.patch, "unscheduled"); ok {
		synth.At(pod, "metadata")["creationTimestamp"] = e.since
		synth.Unschedule(pod, e.since, message)
		if message == "" {
			delete(synth.At(pod, "status"), "conditions")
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
	synth.Own(set, "Deployment", name)
	synth.Own(pod, "ReplicaSet", synth.NameOf(set))
	synth.At(pod, "metadata labels")["app"] = name
	e.writePod(namespace, synth.NameOf(pod), name)

	ready := 0
	for _, container := range synth.ListAt(pod, "status", "containerStatuses") {
		if container.(synth.Map)["ready"] == true && !refused {
			ready = 1
		}
	}
	template := synth.Map{"metadata": synth.Map{"labels": synth.At(pod, "metadata labels")}, "spec": pod["spec"]}
	for _, workload := range []synth.Map{deployment, set} {
		merge(workload, synth.Map{"spec": synth.Map{"replicas": 1, "template": template}})
		workload["status"] = synth.Map{"replicas": 1, "readyReplicas": ready}
		if refused {
			synth.At(workload, "status")["replicas"] = 0
			synth.SetCondition(workload, "ReplicaFailure", "True", e.since, "FailedCreate", refusal)
		}
	}
	if ready == 0 {
		synth.SetCondition(deployment, "Available", "False", e.since, "MinimumReplicasUnavailable",
			"Deployment does not have minimum availability.")
	}
	if refused {
		e.Remove("Pod", namespace, synth.NameOf(pod))
	}
}
