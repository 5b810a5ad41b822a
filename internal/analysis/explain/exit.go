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
)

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
	case strings.Contains(lower, "kubernetes.io/serviceaccount") && fileAbsent.MatchString(lower):
		explainNoToken(a, pod)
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
	case strings.Contains(lower, "tcp://") && errtext.CallIn(lower).Fault == errtext.NoCall, strings.Contains(lower,
		"'tcp'"), strings.Contains(lower, `"tcp"`):
		sayServiceLinks(a, pod, last.Text)
	case strings.Contains(lower, "shared memory"), strings.Contains(lower, "/dev/shm"):
		// No claim holds that.
	case strings.Contains(lower, "has files in it"), strings.Contains(lower, "not empty"), strings.Contains(lower, "lost+found"):
		sayVolumeRoot(a, pod, spec)
	case strings.Contains(lower, "no space left"), strings.Contains(lower, "disk quota"):
		for _, volume := range graph.VolumesOf(a.Graph, pod.Ref) {
			a.say("It mounts claim %s, of %s, which may be full.", a.Value(volume).Text("spec", "claimRef", "name"),
				a.Value(volume).Text("spec", "capacity", "storage"))
		}
	}
	explainHiddenFile(a, pod, spec, last.Text)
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

// sayServiceLinks is for a program that finds tcp://ADDRESS:PORT where it expects a number. The kubelet
// puts that in a variable for each Service of the namespace.
func sayServiceLinks(a *account, pod *index.Pod, message string) {
	if a.Value(pod.Ref).Text("spec", "enableServiceLinks") == "false" {
		return
	}
	for _, service := range a.OfKind("", "Service", pod.Namespace) {
		variable := strings.ToUpper(strings.ReplaceAll(service.Name, "-", "_")) + "_PORT"
		address := a.Value(service).Text("spec", "clusterIP")
		if strings.HasPrefix(pod.Name, service.Name+"-") || strings.Contains(message, variable) ||
			address != "" && errtext.Names(message, address) {
			a.say("For Service %s the kubelet injects the environment variable %s=tcp://%s:…, which it may take for a "+
				"setting of its own.", service.Name, variable, address)
			a.Next = []string{"Set enableServiceLinks to false in its template, or set that variable yourself."}
		}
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

// explainBuild quotes the end of a failed build's log, which its status keeps.
func explainBuild(a *account) {
	snippet := a.Value(a.object).Get("status", "logSnippet")
	if snippet.Text() != "" {
		a.Cause = errtext.Deciding(snippet.Text())
		a.say("Its log ends: %s.", prose.Clip(strings.Join(strings.Fields(snippet.Text()), " "), 500))
		a.cite(a.object, snippet, "The end of its log")
	}
}
