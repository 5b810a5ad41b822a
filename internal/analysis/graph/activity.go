package graph

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/kube"
)

// LastWords says how the latest statements of a running container went. Its answers to probes are left out.
type LastWords struct {
	// AllErrors is set where each of them is an error, and AllRequestsFail where each request among them was answered with a 5xx.
	AllErrors, AllRequestsFail bool
	// Quiet is how long it has said nothing, or 0 where that is unknown.
	Quiet time.Duration
}

// LastWordsOf reads the end of a container's current log.
func LastWordsOf(g *Graph, pod *index.Pod, container string) (last LastWords) {
	const enough, latest = 5, 10
	logs := g.Index.LogsOf(pod.Ref)
	at := slices.IndexFunc(logs, func(log *index.Log) bool { return log.Container == container && !log.Previous && !log.Earlier })
	if at < 0 {
		return last
	}
	stream, probes := logs[at].Stream(), probeSigns(g, pod)
	said := slices.DeleteFunc(index.Statements(stream[len(stream)-1].Tail()), func(s index.Statement) bool {
		return slices.ContainsFunc(probes, func(sign string) bool { return strings.Contains(s.Text, sign) })
	})
	if len(said) == 0 {
		return last
	}
	requests := slices.DeleteFunc(slices.Clone(said), func(s index.Statement) bool { return !access.MatchString(s.Text) })
	allFail := func(statements []index.Statement, least weight) bool {
		return !slices.ContainsFunc(statements[max(len(statements)-latest, 0):], func(s index.Statement) bool { return weigh(s) < least })
	}
	last.AllErrors = len(said) >= enough && allFail(said, rejected)
	last.AllRequestsFail = len(requests) >= 3 && allFail(requests, warned) && g.Index.Ongoing(requests[len(requests)-1].Time)
	if end, collected := said[len(said)-1].Time, g.Index.CollectedAt(logs[at]); end != 0 && collected != 0 {
		last.Quiet = collected.Sub(end)
	} else if end != 0 {
		last.Quiet = g.Index.Quiet(end)
	}
	return last
}

// FailsAllRequests reports whether any container of a pod, such as a proxy in front of the others, answers nothing but errors.
func FailsAllRequests(g *Graph, pod *index.Pod) bool {
	return slices.ContainsFunc(pod.Containers, func(c index.Container) bool { return LastWordsOf(g, pod, c.Name).AllRequestsFail })
}

// probeSigns returns the texts by which an access line is known for the answer to one of a pod's probes.
func probeSigns(g *Graph, pod *index.Pod) []string {
	signs := []string{"kube-probe/"}
	for _, container := range kube.Containers(g.Value(pod.Ref).Get("spec")) {
		for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
			if path := container.Text(probe, "httpGet", "path"); len(path) > 1 {
				signs = append(signs, " "+path+" HTTP/")
			}
		}
	}
	return signs
}
