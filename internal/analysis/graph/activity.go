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
	// AllErrors is set where each of them is an error, and AllRequestsFail where each request among them was answered with one.
	AllErrors, AllRequestsFail bool
	// Quiet is how long it has said nothing, or 0 where that is unknown.
	Quiet time.Duration
}

// LastWordsOf reads the end of a container's current log.
func LastWordsOf(g *Graph, pod *index.Pod, container string) (last LastWords) {
	const enough = 5
	logs := g.Index.LogsOf(pod.Ref)
	at := slices.IndexFunc(logs, func(log *index.Log) bool { return log.Container == container && !log.Previous && !log.Earlier })
	if at < 0 {
		return last
	}
	stream := logs[at].Stream()
	said := slices.DeleteFunc(index.Statements(stream[len(stream)-1].Tail()), func(s index.Statement) bool { return answersProbe(g, pod, s.Text) })
	if len(said) == 0 {
		return last
	}
	requests := slices.DeleteFunc(slices.Clone(said), func(s index.Statement) bool { return !access.In(s.Text) })
	allFail := func(statements []index.Statement) bool {
		return len(statements) >= enough &&
			!slices.ContainsFunc(statements[max(len(statements)-2*enough, 0):], func(s index.Statement) bool { return weigh(s) == noError })
	}
	last.AllErrors, last.AllRequestsFail = allFail(said), allFail(requests)
	if end, collected := said[len(said)-1].Time, g.Index.CollectedAt(logs[at]); end != 0 && collected != 0 {
		last.Quiet = collected.Sub(end)
	} else if end != 0 {
		last.Quiet = g.Index.Quiet(end)
	}
	return last
}

func answersProbe(g *Graph, pod *index.Pod, text string) bool {
	if strings.Contains(text, "kube-probe/") {
		return true
	}
	for _, container := range kube.Containers(g.Value(pod.Ref).Get("spec")) {
		for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
			if path := container.Text(probe, "httpGet", "path"); len(path) > 1 && strings.Contains(text, " "+path+" HTTP/") {
				return true
			}
		}
	}
	return false
}
