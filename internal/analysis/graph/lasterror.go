package graph

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
)

// lastErrorOfPod is for a pod whose program has run.
func lastErrorOfPod(g *Graph, pod *index.Pod) (index.Note, bool) {
	c, problem := FailingContainer(pod), g.Health(pod.Ref).Problem
	if c == nil || c.State.Phase == "waiting" && c.Last.Phase == "" || problem == PodNodeDown || problem == NoProblem {
		return index.Note{}, false
	}
	return LastError(g, pod, c)
}

// LastError returns the first line of the most telling of a container's LoggedErrors, if it died of it or the error is recent.
func LastError(g *Graph, pod *index.Pod, c *index.Container) (index.Note, bool) {
	for _, e := range loggedErrors(g, pod) {
		if e.Container == c.Name && (e.atDeath || e.Last == 0 || g.Index.Ongoing(e.Last)) {
			return e.firstLine(), true
		}
	}
	return index.Note{}, false
}

// NamedInLogs returns the last error that any controller logs about an object, or nil.
func NamedInLogs(g *Graph, r index.Ref) *index.Entry {
	const searched = 20_000
	entries := g.Index.From(index.SourceLog)
	for _, e := range slices.Backward(entries[max(len(entries)-searched, 0):]) {
		if len(r.Name) >= 6 && e.End >= g.Created(r) && e.Object != r && g.Index.Quiet(e.End) <= 3*time.Hour && errtext.Names(e.Message, r.Name) {
			return e
		}
	}
	return nil
}

func errorsOf(g *Graph, r index.Ref) []index.Note {
	var said []index.Note
	add := func(text string, origin index.Origin) {
		if text != "" && !slices.ContainsFunc(said, func(n index.Note) bool { return n.Text == text }) {
			said = append(said, index.Note{Text: errtext.WithoutFileContent(text), Origin: origin})
		}
	}
	if pod := g.Index.Pod(r); pod != nil {
		if last, ok := lastErrorOfPod(g, pod); ok {
			add(last.Text, last.Origin)
		}
	}
	add(g.Health(r).Message, g.Health(r).Origin)
	if operator := g.Index.Operator(r.Name); r.Kind == "ClusterOperator" && operator != nil {
		for _, c := range failingConditions(operator) {
			add(c.Message, c.Origin)
		}
	}
	for _, e := range g.troubles[r] {
		add(e.Message, e.Origin)
	}
	if r.Kind != "Pod" && r.Kind != "Node" && r.Kind != "Namespace" &&
		(r.Kind != "Deployment" || !InPlatform(r.Namespace)) {
		if e := g.lastWarning(r, func(e *index.Entry) bool { return g.Index.Ongoing(e.End) }); e != nil {
			add(e.Message, e.Origin)
		}
	}
	return said
}

func (e loggedError) firstLine() index.Note {
	text, _, _ := strings.Cut(e.Text, "\n")
	return index.Note{Text: text, Origin: e.Origin}
}

// ErrorsBefore returns up to two other errors that stand shortly before a container's last one, in its log.
