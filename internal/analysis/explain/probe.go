package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// explainProbe sets a failing probe against the ports, the protocol and the speed of its container.
func explainProbe(a *account, pod *index.Pod, c *index.Container) {
	message := a.health.Message
	kind := strings.ToLower(strings.SplitN(message, " ", 2)[0])
	spec := specOf(a, pod, c.Name)
	probe := spec.Get(kind + "Probe")
	_, answer, _ := strings.Cut(message, ": ")
	a.because("its %s probe fails: %s", kind, errtext.Deciding(cmp.Or(answer, message)))
	if a.health.Entry != nil {
		a.citeEntry(a.health.Entry, "The probe's result")
	}
	last, logged := graph.LastError(a.Graph, pod, c)
	if logged {
		a.say("Its last error is: %s.", errtext.Whole(last.Text))
		a.citeNote(last, "The last error of container %s", c.Name)
		sayDetail(a, last)
		sayErrorsBefore(a, pod, c, last)
	}
	if probe == nil {
		return
	}
	a.cite(pod.Ref, probe, "The %s probe of container %s", kind, c.Name)
	port, served := probePort(spec, probe), servedPorts(a, pod, spec, c.Name)
	seconds := func(field string, standard int) int { return cmp.Or(probe.Int(field), standard) }
	fault := errtext.CallIn(message).Fault
	switch {
	case port != "" && len(served) > 0 && !slices.Contains(served, port) &&
		(fault == errtext.Refused || fault == errtext.NoCall && !strings.Contains(message, "statuscode")):
		a.because("its %s probe asks port %s, but the container listens on %s", kind, port, prose.List(served))
	case strings.Contains(message, "HTTP response to HTTPS"):
		a.because("its %s probe has the scheme HTTPS, but port %s speaks plain HTTP", kind, port)
	case strings.Contains(message, "malformed HTTP"), strings.Contains(message, "statuscode: 400") &&
		probe.Text("httpGet", "scheme") != "HTTPS":
		a.because("its %s probe has the scheme HTTP, but port %s seems to speak HTTPS", kind, port)
		a.Confidence = graph.Likely
	case strings.Contains(message, "statuscode: 40"):
		a.because("its %s probe asks for the path %s, and gets status %s", kind, probe.Text("httpGet", "path"),
			message[len(message)-3:])
	case fault == errtext.Refused && loopbackOnly(a, pod, c.Name, port):
		a.because("its %s probe calls the pod's address, but the container listens on port %s of localhost "+
			"(127.0.0.1) only", kind, port)
	case fault == errtext.Refused && kind != "readiness" && !logged:
		allowed := probe.Int("initialDelaySeconds") + seconds("periodSeconds", 10)*seconds("failureThreshold", 3)
		a.because("its %s probe kills it about %d seconds after its start, before it listens on port %s", kind, allowed, port)
		a.say("The probe has initialDelaySeconds %d, periodSeconds %d and failureThreshold %d, which is too short if it "+
			"starts slowly.",
			probe.Int("initialDelaySeconds"), seconds("periodSeconds", 10), seconds("failureThreshold", 3))
		a.Confidence = graph.Likely
		a.advise("Give it a startupProbe, or a longer initialDelaySeconds.")
	case fault == errtext.Timeout:
		a.because("its %s probe times out: it gets no answer within its timeoutSeconds of %d", kind,
			seconds("timeoutSeconds", 1))
		if limit := spec.Text("resources", "limits", "cpu"); limit != "" {
			a.say("Its CPU limit of %s may throttle it.", limit)
		}
	case logged:
		a.because("its %s probe fails, and it logs: %s", kind, errtext.Deciding(last.Text))
	}
	if kind != "readiness" && !strings.Contains(strings.Join(a.Sentences, ""), "initialDelaySeconds") {
		a.say("The kubelet kills the container once the probe has failed for %d seconds, after an initial delay of %d.",
			seconds("periodSeconds", 10)*seconds("failureThreshold", 3), probe.Int("initialDelaySeconds"))
	}
	a.say("The probe %s.", wordProbe(probe))
	a.advise("Compare the probe with what the container serves: %s", Command(a.Graph, "describe", pod.Ref))
}

func wordProbe(probe *index.Value) string {
	switch get := probe.Get("httpGet"); {
	case get != nil:
		return fmt.Sprintf("gets %s on port %s, by %s", cmp.Or(get.Text("path"), "/"), get.Text("port"),
			cmp.Or(get.Text("scheme"), "HTTP"))
	case probe.Get("exec") != nil:
		return "runs " + prose.Clip(strings.Join(texts(probe.Each("exec", "command")), " "), 120)
	}
	return "connects to port " + cmp.Or(probe.Text("tcpSocket", "port"), probe.Text("grpc", "port"))
}

// probePort returns the number of the port that a probe calls, or its name if the container has none of that name.
func probePort(spec, probe *index.Value) string {
	port := cmp.Or(probe.Text("httpGet", "port"), probe.Text("tcpSocket", "port"), probe.Text("grpc", "port"))
	for _, declared := range spec.Each("ports") {
		if declared.Text("name") == port {
			return declared.Text("containerPort")
		}
	}
	return port
}

var listening = regexp.MustCompile(
	`(?i)(?:listen|serving|started|running|bound|starting)[^\n]{0,60}?(?:ports?(?:\(s\))?[:= ]+|([\w.\]]*):)(\d{2,5})\b(?:[^:.]|$|\.$)`,
)

// announced returns the address and port of each listener that a container's log tells of.
func announced(a *account, pod *index.Pod, container string) (listeners [][]string) {
	for _, log := range a.Index.LogsOf(pod.Ref) {
		for _, line := range log.Tail() {
			if found := listening.FindStringSubmatch(line.Message()); found != nil &&
				(container == "" || log.Container == container) {
				listeners = append(listeners, found[1:])
			}
		}
	}
	return listeners
}

// servedPorts returns the ports that a container says in its log that it listens on or, failing that, declares.
func servedPorts(a *account, pod *index.Pod, spec *index.Value, container string) (ports []string) {
	for _, listener := range announced(a, pod, container) {
		ports = append(ports, listener[1])
	}
	if len(ports) == 0 {
		ports = texts(spec.Each("ports"), "containerPort")
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func loopbackOnly(a *account, pod *index.Pod, container, port string) bool {
	return slices.ContainsFunc(announced(a, pod, container), func(listener []string) bool {
		return listener[1] == port && (listener[0] == "127.0.0.1" || listener[0] == "localhost")
	})
}
