package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

func explainPod(a *account, pod *index.Pod) {
	c := graph.FailingContainer(pod)
	switch problem := a.health.Problem; {
	case problem == graph.PodUnscheduled:
		explainUnscheduled(a, pod)
	case problem == graph.PodUnseen:
		explainUnseen(a, pod)
	case a.health.Reason == "FailedMount", a.health.Reason == "FailedAttachVolume":
		explainMount(a, pod)
		if strings.Contains(a.health.Message, "no space left") { // volumes in memory are sized by the limit
			explainTinyLimit(a, pod, "", a.health.Message)
		}
	case pod.Reason == "Evicted":
		explainEviction(a, pod)
	case problem == graph.PodNotReady && explainSidecar(a, pod):
	case c != nil:
		explainContainer(a, pod, c)
	case problem == graph.PodKilled:
		for i := range pod.Containers {
			if pod.Containers[i].Restarts >= 3 {
				explainProbe(a, pod, &pod.Containers[i])
			}
		}
	case problem == graph.PodNotReady:
		for _, gate := range a.Value(pod.Ref).Each("spec", "readinessGates") {
			a.because("its readiness gate %s is not met", gate.Text("conditionType"))
			a.cite(pod.Ref, gate, "The gate, which a controller must set")
		}
	}
}

// Container explains why one container of a pod fails.
func Container(g *graph.Graph, pod *index.Pod, c *index.Container) Account {
	a := &account{Graph: g, object: pod.Ref, health: g.Health(pod.Ref)}
	explainContainer(a, pod, c)
	return a.Account
}

func explainContainer(a *account, pod *index.Pod, c *index.Container) {
	exit := c.Last
	if c.State.Phase == "terminated" {
		exit = c.State
	}
	switch {
	case graph.IsPullFailure(c.State.Reason):
		a.Account = PullOf(a.Graph, pod, c).Account
	case exit.Reason == "OOMKilled":
		explainMemory(a, pod, c)
	case a.health.Problem == graph.PodKilled, c.State.Phase == "running" && a.health.Reason == "Unhealthy":
		explainProbe(a, pod, c)
	case c.State.Phase == "waiting" && c.State.Reason != "CrashLoopBackOff":
		explainStart(a, pod, c, cmp.Or(c.State.Message, a.health.Message))
	case exit.Reason == "StartError", exit.Reason == "ContainerCannotRun":
		explainStart(a, pod, c, exit.Message)
	default:
		explainExit(a, pod, c, exit)
	}
}

// specOf returns a container's part of its pod's spec.
func specOf(a *account, pod *index.Pod, name string) *index.Value {
	for _, spec := range kube.Containers(a.Value(pod.Ref).Get("spec")) {
		if spec.Text("name") == name {
			return spec
		}
	}
	return nil
}

var missingKey = regexp.MustCompile(`couldn't find key (\S+) in (Secret|ConfigMap) ([^/\s]+)/(\S+)`)

// explainStart is for a container that the runtime cannot create or start.
func explainStart(a *account, pod *index.Pod, c *index.Container, message string) {
	a.Cause = errtext.Deciding(message)
	if found := missingKey.FindStringSubmatch(message); found != nil {
		a.Culprit = index.RefTo(found[2], found[3], found[4])
		data := a.Value(a.Culprit).Get("data")
		var keys []string
		for _, entry := range data.Each() {
			keys = append(keys, entry.Key())
		}
		if len(keys) > 0 {
			a.say("%s has only the %s %s.", Name(a.Culprit), prose.Pick(len(keys), "key", "keys"), prose.List(keys))
		}
		a.advise("Add the key %s, or correct the reference to it: %s", found[1], Command(a.Graph, "edit", a.Culprit))
	}
	explainHiddenFile(a, pod, specOf(a, pod, c.Name), message)
	explainTinyLimit(a, pod, c.Name, message)
}

// explainSidecar reports whether a pod that is to run once has done its work, and is kept alive by another container.
func explainSidecar(a *account, pod *index.Pod) bool {
	var done, running []string
	for _, c := range pod.Containers {
		switch {
		case c.Init:
		case c.State.Phase == "terminated" && c.State.ExitCode == 0:
			done = append(done, c.Name)
		case c.State.Phase == "running":
			running = append(running, c.Name)
		default:
			return false
		}
	}
	policy := a.Value(pod.Ref).Get("spec", "restartPolicy")
	if len(done) == 0 || len(running) == 0 || cmp.Or(policy.Text(), "Always") == "Always" {
		return false
	}
	a.because("%s has finished, but the pod cannot end while %s runs on", prose.List(done), prose.List(running))
	a.Confidence = graph.Likely
	a.cite(pod.Ref, policy, "Its restartPolicy")
	a.advise("If %s is a sidecar, stop it when the work is done, or make it an init container with restartPolicy Always.",
		running[0])
	return true
}

// explainTinyLimit goes by the limits too, as a runtime that is killed for memory while it sets a container up rarely
// says so.
func explainTinyLimit(a *account, pod *index.Pod, container, message string) {
	for _, spec := range kube.Containers(a.Value(pod.Ref).Get("spec")) {
		const least = 16 << 20
		limit := spec.Get("resources", "limits", "memory")
		amount := kube.Quantity(limit)
		killed := strings.Contains(strings.ToLower(message), "oom") || strings.Contains(message, "memory limit")
		if limit == nil || amount.Value() >= least && (!killed || spec.Text("name") != container) {
			continue
		}
		a.because("the memory limit of container %s, %s, is too low for it to be created", spec.Text("name"), limit.Text())
		if strings.HasSuffix(limit.Text(), "m") {
			a.say("The unit m means thousandths of a byte; mebibytes are written Mi.")
		}
		a.cite(pod.Ref, limit, "Its memory limit")
		sayDefaultedResources(a, pod)
		a.advise("Raise the limit: %s", Command(a.Graph, "edit", graph.WorkloadOf(a.Graph, pod.Ref)))
	}
}

var heapSetting = regexp.MustCompile(`-Xm[xs]\d+\w?|MaxRAMPercentage=[\d.]+|max-old-space-size=\d+`)

func explainMemory(a *account, pod *index.Pod, c *index.Container) {
	spec := specOf(a, pod, c.Name)
	limit := spec.Get("resources", "limits", "memory")
	if limit == nil {
		a.because("its node %s ran out of memory", pod.Node)
		a.say("It has no memory limit of its own, so its node %s probably ran out.", pod.Node)
		a.Confidence = graph.Likely
		return
	}
	a.because("OOMKilled at its limit of %s", limit.Text())
	a.say("Container %s needs more than its memory limit of %s.", c.Name, limit.Text())
	a.cite(pod.Ref, limit, "Its memory limit")
	sayDefaultedResources(a, pod)
	for _, setting := range slices.Concat(spec.Each("env"), spec.Each("command"), spec.Each("args")) {
		if heap := heapSetting.FindAllString(cmp.Or(setting.Text("value"), setting.Text()), -1); heap != nil {
			a.say("Its heap is set to %s%s, which must fit within the limit.", strings.Join(heap, " "),
				prose.InBrackets(setting.Text("name")))
		}
	}
	for _, volume := range a.Value(pod.Ref).Each("spec", "volumes") {
		if volume.Text("emptyDir", "medium") == "Memory" {
			a.say("What it writes to the volume %s, an emptyDir in memory, counts against the limit.", volume.Text("name"))
		}
	}
}
