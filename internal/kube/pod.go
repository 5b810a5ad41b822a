package kube

import (
	"cmp"
	"fmt"
	"strconv"

	"inquest/index"
)

// A PodStatus is what oc get says of a pod.
type PodStatus struct {
	// Status is a phase, or what keeps the pod from running, such as Init:CrashLoopBackOff.
	Status string
	// Ready and Containers count sidecars too.
	Ready, Containers int
	Restarts          int
	LastRestart       index.Time
}

// StatusOf sums up a pod.
func StatusOf(pod Item) PodStatus {
	s := PodStatus{
		Status:     cmp.Or(pod.Text("status", "reason"), pod.Text("status", "phase")),
		Containers: max(len(pod.Each("spec", "containers")), len(pod.Each("status", "containerStatuses"))),
	}
	if pod.Condition("PodScheduled").Text("reason") == "SchedulingGated" {
		s.Status = "SchedulingGated"
	}
	for _, c := range pod.Each("spec", "initContainers") {
		if IsSidecar(c) {
			s.Containers++
		}
	}
	if s.readInitContainers(pod) {
		s.readContainers(pod)
	}
	if pod.Text("metadata", "deletionTimestamp") != "" {
		if pod.Text("status", "reason") == "NodeLost" {
			s.Status = "Unknown"
		} else if !HasEnded(pod.Text("status", "phase")) {
			s.Status = "Terminating"
		}
	}
	return s
}

// IsSidecar reports whether an init container runs for as long as its pod.
func IsSidecar(initContainer *index.Value) bool {
	return initContainer.Text("restartPolicy") == "Always"
}

// HasEnded reports whether a pod in a phase will not run again, and so holds nothing on its node.
func HasEnded(phase string) bool { return phase == "Succeeded" || phase == "Failed" }

func (s *PodStatus) countRestarts(container *index.Value) {
	s.Restarts += container.Int("restartCount")
	s.LastRestart = max(s.LastRestart, index.ParseTime(container.Text("lastState", "terminated", "finishedAt")))
}

// readInitContainers reports whether the pod is past them. From then on, only the sidecars' restarts count.
func (s *PodStatus) readInitContainers(pod Item) (initialized bool) {
	specs := pod.Get("spec", "initContainers")
	statuses := pod.Each("status", "initContainerStatuses")
	var sidecars PodStatus
	initialized = true
	for i, c := range statuses {
		s.countRestarts(c)
		sidecar := IsSidecar(Find(specs, "name", c.Text("name")))
		if sidecar {
			sidecars.countRestarts(c)
		}
		if exit := c.Get("state", "terminated"); exit != nil && exit.Int("exitCode") == 0 {
			continue
		}
		if sidecar && c.Bool("started") {
			if c.Bool("ready") {
				s.Ready++
			}
			continue
		}
		s.Status = "Init:" + stoppedReason(c)
		if s.Status == "Init:" || s.Status == "Init:PodInitializing" {
			s.Status = fmt.Sprintf("Init:%d/%d", i, max(len(specs.Each()), len(statuses)))
		}
		initialized = pod.Condition("Initialized").Bool("status")
		break
	}
	if initialized {
		s.Restarts, s.LastRestart = sidecars.Restarts, sidecars.LastRestart
	}
	return initialized
}

func (s *PodStatus) readContainers(pod Item) {
	firstReason, running := "", false
	for _, c := range pod.Each("status", "containerStatuses") {
		s.countRestarts(c)
		reason := stoppedReason(c)
		if reason == "" && c.Bool("ready") {
			running = true
			s.Ready++
		}
		firstReason = cmp.Or(firstReason, reason)
	}
	s.Status = cmp.Or(firstReason, s.Status)
	if s.Status == "Completed" && running {
		s.Status = "NotReady"
		if pod.Condition("Ready").Bool("status") {
			s.Status = "Running"
		}
	}
}

// stoppedReason says why a container does not run, or is "".
func stoppedReason(container *index.Value) string {
	exit := container.Get("state", "terminated")
	switch {
	case exit == nil:
		return container.Text("state", "waiting", "reason")
	case exit.Text("reason") != "":
		return exit.Text("reason")
	case exit.Int("signal") != 0:
		return "Signal:" + exit.Text("signal")
	}
	return "ExitCode:" + strconv.Itoa(exit.Int("exitCode"))
}

// RestartsText gives the count, and how long before now the last restart was.
func (s PodStatus) RestartsText(now index.Time) string {
	if s.Restarts == 0 || s.LastRestart == 0 {
		return strconv.Itoa(s.Restarts)
	}
	return fmt.Sprintf("%d (%s ago)", s.Restarts, Age(s.LastRestart, now))
}
