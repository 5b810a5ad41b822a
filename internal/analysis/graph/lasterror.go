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

// LastError returns what a container last said went wrong: in the log of its last instance, whatever the
// level of the line, or else in its termination message.
func LastError(g *Graph, pod *index.Pod, c *index.Container) (index.Note, bool) {
	exit := c.Last
	if c.State.Phase == "terminated" {
		exit = c.State
	}
	var logs []*index.Log
	for _, log := range g.Index.LogsOf(pod.Ref) {
		if log.Container == c.Name {
			logs = append(logs, log)
		}
	}
	// A container that runs on tells of its trouble in its current log; one that died, in the log that ends with its death.
	died := exit.Phase != "" && (c.State.Phase != "running" || g.Index.Ongoing(exit.Finished))
	slices.SortStableFunc(logs, func(a, b *index.Log) int {
		if died && a.Previous != b.Previous && c.State.Phase == "running" {
			if a.Previous {
				return -1
			}
			return 1
		}
		return int(b.Last.Sub(a.Last))
	})
	for _, log := range logs {
		if line, ok := lastErrorLine(log.Tail()); ok && (died || line.Time == 0 || g.Index.Ongoing(line.Time)) {
			return index.Note{Text: line.Message(), Origin: line.Origin()}, true
		}
	}
	if e := lastErrorEntry(g, pod, c, exit.Started); e != nil && (died || g.Index.Ongoing(e.End)) {
		return index.Note{Text: e.Message, Origin: e.Origin}, true
	}
	if !died {
		return index.Note{}, false
	}
	var lines []index.Line
	for text := range strings.Lines(exit.Message) {
		lines = append(lines, index.Line{Payload: strings.TrimRight(text, "\n")})
	}
	origin := pod.Origin
	origin.Line = max(exit.Line, origin.Line)
	if line, ok := lastErrorLine(lines); ok {
		return index.Note{Text: logPrefix.ReplaceAllString(strings.TrimSpace(line.Payload), ""), Origin: origin}, true
	}
	// With no error in sight, its last words are all there is.
	for _, log := range logs {
		if tail := log.Tail(); len(tail) > 0 && exit.ExitCode > 0 && exit.ExitCode < 128 {
			return index.Note{Text: tail[len(tail)-1].Message(), Origin: tail[len(tail)-1].Origin()}, true
		}
	}
	if len(lines) > 0 {
		return index.Note{Text: strings.TrimSpace(lines[len(lines)-1].Payload), Origin: origin}, true
	}
	return index.Note{}, false
}

var (
	logPrefix = regexp.MustCompile(`^[IWEF]\d{4} [\d:.]+ +\d+ \S+\] `)
	// stackFrame matches the lines of a trace in Go, Java, Python and JavaScript.
	stackFrame = regexp.MustCompile(`^(?:\s+\S|goroutine \d+|created by |[\w./*()-]+\(.*\)$|Traceback )`)
	waited     = regexp.MustCompile(`timed out waiting for|failed to wait for`)
	// parting matches what programs say as they go, after the error that made them.
	parting = regexp.MustCompile(
		`(?i)shutting down|shut down|exiting|exit(?:ed)? (?:with|status|code)|context canceled|signal|sigterm|` +
			`will retry|another attempt|retrying in|giving up|see .* for (?:more )?details|^usage:|run .* --help|startup failed$|failed to start$`,
	)
	fatal = regexp.MustCompile(
		`(?i)^(?:F\d{4} |panic:|fatal|caused by:)|\b(?:fatal|emerg|crit(?:ical)?)\b|permission denied|read-only file system|` +
			`no space left|exec format error|out of memory|address already in use|too many open files`,
	)
)

// lastErrorLine picks, among the last lines of a log, the last of those that tell most.
func lastErrorLine(lines []index.Line) (best index.Line, found bool) {
	bestRank := 0
	for _, line := range lines {
		rank := 0
		switch text := line.Payload; {
		case stackFrame.MatchString(text) && (!strings.Contains(text, ": ") || strings.HasSuffix(text, ",")):
		case fatal.MatchString(text), line.Severity == index.Error:
			rank = 3
		case errtext.TellsOfFailure(text), errtext.CallIn(text).Fault.Unreached():
			rank = 3
			if line.Severity == index.Warning {
				rank = 2
			}
		}
		if rank > 0 && parting.MatchString(line.Payload) &&
			len(errtext.Clauses(logPrefix.ReplaceAllString(line.Payload, ""))) < 3 {
			rank = 1
		}
		// A wait that ran out says less than the error that it was waiting on.
		if rank == 3 && waited.MatchString(line.Payload) {
			rank = 2
		}
		if rank > 0 && rank >= bestRank {
			best, bestRank = line, rank
		}
	}
	if bestRank == 0 {
		return best, false
	}
	return summedUpBy(best, lines), true
}

// summedUpBy returns the error that a short last line such as "errors found in configuration" only sums up, or else
// that line.
func summedUpBy(last index.Line, lines []index.Line) index.Line {
	best := last
	if len(last.Message()) > 70 || len(errtext.Clauses(last.Message())) > 1 {
		return last
	}
	for _, line := range lines {
		near := line.Number < last.Number && last.Number-line.Number <= 4
		isError := errtext.TellsOfFailure(line.Payload) && !stackFrame.MatchString(line.Payload)
		if near && isError && len(line.Message()) > max(2*len(last.Message()), len(best.Message())) {
			best = line
		}
	}
	return best
}

// lastErrorEntry looks further back than a log's last lines, where only lines of level error are known.
func lastErrorEntry(g *Graph, pod *index.Pod, c *index.Container, from index.Time) (last *index.Entry) {
	for _, e := range g.Index.EntriesOf(pod.Ref) {
		ofContainer := e.Source == index.SourceLog && e.Actor == c.Name
		if ofContainer && e.Severity == index.Error && e.End >= from && (last == nil || e.End >= last.End) {
			last = e
		}
	}
	return last
}

// ErrorsBefore returns up to two other errors that stand shortly before a container's last one, in its log.
func ErrorsBefore(g *Graph, pod *index.Pod, last index.Note) (errors []index.Note) {
	log := g.Index.LogAt(last.Origin)
	if log == nil || log.Object != pod.Ref {
		return nil
	}
	lines := log.Tail()
	seen := map[string]bool{}
	for _, line := range slices.Backward(lines) {
		_, isError := lastErrorLine([]index.Line{line})
		if isError && line.Number < last.Origin.Line && !seen[line.Pattern()] && !parting.MatchString(line.Payload) &&
			len(errors) < 2 {
			errors = append(errors, index.Note{Text: line.Message(), Origin: line.Origin()})
		}
		if line.Number <= last.Origin.Line {
			seen[line.Pattern()] = true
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
