package graph

import (
	"regexp"
	"slices"
	"strings"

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

func (e loggedError) firstLine() index.Note {
	text, _, _ := strings.Cut(e.Text, "\n")
	return index.Note{Text: text, Origin: e.Origin}
}

// ErrorsBefore returns up to two other errors that stand shortly before a container's last one, in its log.
func ErrorsBefore(g *Graph, pod *index.Pod, last index.Note) (errors []index.Note) {
	for _, e := range loggedErrors(g, pod) {
		if e.Origin.File == last.Origin.File && e.Origin.Line < last.Origin.Line && e.weight > echo && len(errors) < 2 {
			errors = append(errors, e.firstLine())
		}
	}
	return errors
}

// DetailOf returns the most telling of the lines without a header of their own that follow the last instance
// of an error in a log, such as the output of a program that failed.
func DetailOf(log *index.Log, pattern string) (detail index.Note) {
	following := false
	for _, line := range log.Tail() {
		switch {
		case line.Pattern() == pattern:
			following, detail = true, index.Note{}
		case line.Message() != strings.TrimSpace(line.Payload) && !continues.MatchString(line.Message()):
			following = false
		case following && !parting.MatchString(line.Payload) &&
			(errtext.TellsOfFailure(line.Payload) || continues.MatchString(line.Message())) &&
			!stackFrame.MatchString(line.Payload):
			if len(line.Message()) >= len(detail.Text) {
				detail = index.Note{Text: line.Message(), Origin: line.Origin()}
			}
		}
	}
	return detail
}

var continues = regexp.MustCompile(`\b(?:DETAIL|HINT|ALERT|Caused by|Reason)\b`)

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
