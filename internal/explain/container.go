package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/errtext"
	"inquest/internal/graph"
	"inquest/internal/prose"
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
	case pod.Reason == "Evicted":
		explainEviction(a, pod)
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
	for _, spec := range graph.Containers(a.Value(pod.Ref).Get("spec")) {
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
		a.Mend = index.RefTo(found[2], found[3], found[4])
		data := a.Value(a.Mend).Get("data")
		var keys []string
		for _, entry := range data.Each() {
			keys = append(keys, entry.Key())
		}
		if len(keys) > 0 {
			a.say("%s has only the %s %s.", Name(a.Mend), prose.Pick(len(keys), "key", "keys"), prose.List(keys))
		}
		a.advise("Add the key %s, or correct the reference to it: %s", found[1], Command(a.Graph, "edit", a.Mend))
	}
	// A runtime that is killed for memory as it sets a container up rarely says so.
	for _, spec := range graph.Containers(a.Value(pod.Ref).Get("spec")) {
		const least = 16 << 20
		limit := spec.Get("resources", "limits", "memory")
		amount := graph.Quantity(limit)
		killed := strings.Contains(strings.ToLower(message), "oom") || strings.Contains(message, "memory limit")
		if limit == nil || amount.Value() >= least && (!killed || spec.Text("name") != c.Name) {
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
		a.Doubt = graph.Likely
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

// explainExit is for a container whose program ends by itself, or runs without getting anywhere.
func explainExit(a *account, pod *index.Pod, c *index.Container, exit index.ContainerState) {
	last, found := graph.LastError(a.Graph, pod, c)
	if found {
		a.Cause = errtext.Deciding(last.Text)
		a.citeNote(last, "The last error of container %s", c.Name)
		sayDetail(a, last)
		sayErrorsBefore(a, pod, c, last)
	}
	spec := specOf(a, pod, c.Name)
	if !found && c.State.Phase == "running" {
		sayLastLine(a, pod, c)
	}
	lower := strings.ToLower(last.Text)
	switch {
	case exit.Phase != "" && exit.ExitCode == 0 && !found:
		a.because("its command ends at once with exit code 0, and a pod of this kind must keep running")
		a.say("The image is %s.", spec.Text("image"))
	case strings.Contains(lower, "exec format error"):
		architecture := graph.LabelsOf(a.Graph, index.RefTo("Node", "", pod.Node)).Text("kubernetes.io/arch")
		a.say("Its image %s is built for another architecture than the node's%s, or its script has no #! line.",
			spec.Text("image"), prose.InBrackets(architecture))
	case strings.Contains(lower, "permission denied"), strings.Contains(lower, "not permitted"), strings.Contains(lower,
		"not writable"):
		sayUser(a, pod, spec, lower)
	case strings.Contains(lower, "read-only file system") && spec.Bool("securityContext", "readOnlyRootFilesystem"):
		a.say("Its securityContext sets readOnlyRootFilesystem.")
	case strings.Contains(lower, "address already in use") && a.Value(pod.Ref).Bool("spec", "hostNetwork"):
		sayPortHolder(a, pod, last.Text)
	case strings.Contains(lower, "no space left"), strings.Contains(lower, "disk quota"):
		for _, volume := range graph.VolumesOf(a.Graph, pod.Ref) {
			a.say("It mounts claim %s, of %s, which may be full.", a.Value(volume).Text("spec", "claimRef", "name"),
				a.Value(volume).Text("spec", "capacity", "storage"))
		}
	}
	sayMountAt(a, pod, spec, last.Text)
	if image := spec.Text("image"); image != "" && !graph.InPlatform(pod.Namespace) &&
		!strings.Contains(strings.Join(a.Sentences, ""), image) {
		a.say("Its image is %s.", image)
	}
}

// sayLastLine is for a container that waits for something, and does not call that an error.
func sayLastLine(a *account, pod *index.Pod, c *index.Container) {
	for _, log := range a.Index.LogsOf(pod.Ref) {
		if tail := log.Tail(); log.Container == c.Name && !log.Previous && len(tail) > 0 {
			last := tail[len(tail)-1]
			a.because("container %s gets no further than: %s", c.Name, errtext.Deciding(last.Message()))
			a.citeNote(index.Note{Text: last.Message(), Origin: last.Origin()}, "The last line of container %s", c.Name)
		}
	}
	if command := slices.Concat(specOf(a, pod, c.Name).Each("command"), specOf(a, pod, c.Name).Each("args")); c.Init &&
		len(command) > 0 {
		a.say("That init container must end before the others start. It runs: %s.",
			prose.Clip(strings.Join(texts(command), " "), 200))
	}
}

// sayErrorsBefore adds the errors that led up to the last one, which is often only the program giving up.
func sayErrorsBefore(a *account, pod *index.Pod, c *index.Container, last index.Note) {
	for _, earlier := range graph.ErrorsBefore(a.Graph, pod, last) {
		a.say("Before that it logged: %s.", errtext.Whole(earlier.Text))
		a.citeNote(earlier, "An earlier error of container %s", c.Name)
	}
}

// sayUser says as whom a container runs, where it is refused something.
func sayUser(a *account, pod *index.Pod, spec *index.Value, refusal string) {
	user := cmp.Or(spec.Get("securityContext", "runAsUser"), a.Value(pod.Ref).Get("spec", "securityContext", "runAsUser"))
	if user.Int() == 0 && !strings.HasPrefix(pod.SCC, "restricted") {
		return
	}
	a.say("It runs as a non-root user%s, under the SCC %s, so the image must not expect to be root.",
		prose.InBrackets(uid(user)), cmp.Or(pod.SCC, "that admitted it"))
	if strings.Contains(refusal, "bind") {
		a.say("Only root may bind a privileged port, below 1024.")
	}
	a.cite(pod.Ref, user, "The user that it runs as")
}

func uid(user *index.Value) string {
	if user == nil {
		return ""
	}
	return "UID " + user.Text()
}

var portInError = regexp.MustCompile(`:(\d{2,5})\b`)

func sayPortHolder(a *account, pod *index.Pod, message string) {
	a.say("It is on the host's network, so something else on node %s holds that port.", pod.Node)
	port := portInError.FindStringSubmatch(message)
	for _, other := range a.Index.Pods {
		if port == nil || other.Node != pod.Node || other == pod || other.Phase != "Running" || other.IP != "" {
			continue
		}
		if slices.Contains(texts(graph.ContainerPorts(a.Value(other.Ref).Get("spec")), "containerPort"), port[1]) {
			a.say("Pod %s of namespace %s declares port %s there.", other.Name, other.Namespace, port[1])
		}
	}
}

// sayMountAt says where a file that an error names comes from.
func sayMountAt(a *account, pod *index.Pod, spec *index.Value, message string) {
	longest := "/"
	for _, path := range texts(spec.Each("volumeMounts"), "mountPath") {
		if len(path) > len(longest) && strings.Contains(message, path) {
			longest = path
		}
	}
	for _, mount := range spec.Each("volumeMounts") {
		if mount.Text("mountPath") != longest {
			continue
		}
		for _, volume := range a.Value(pod.Ref).Each("spec", "volumes") {
			for _, source := range volume.Each() {
				name := cmp.Or(source.Text("name"), source.Text("secretName"), source.Text("claimName"), source.Text("path"))
				if volume.Text("name") == mount.Text("name") && name != "" {
					a.say("The path %s is mounted from the %s %s.", mount.Text("mountPath"), source.Key(), name)
				}
			}
		}
	}
}
