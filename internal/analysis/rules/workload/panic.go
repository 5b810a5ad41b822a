package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Panic is the rule panic.
var Panic = &diagnose.Rule{
	ID:      "panic",
	Summary: "A Go program crashes with a panic",
	LooksFor: "A looping container whose log or termination message ends in a panic. It names the first frame of the " +
		"program's own code. A crash that the container has got over is info.",
	Ignores: []string{
		"Panics that a handler recovered from.",
		"Stack dumps without a panic.",
		"A crash that the container has got over is info.",
	},
	Supersedes: []*diagnose.Rule{CrashLoop},
	Run:        findPanics,
}

func findPanics(p *diagnose.Pass) {
	reported := map[index.Ref]bool{}
	for _, group := range byWorkload(p, func(c FailingContainer) bool { return crashOf(p, c).Quote != "" }) {
		f, name := fromContainers(p, group)
		crash := crashOf(p, group[0])
		describePanic(f, name+" panics in a loop", crash)
		citeExits(f, group)
		if facts.IsOperatorPod(group[0].Pod.Ref) {
			f.Explain("While an operator crashes it does none of its work, and its ClusterOperator may go on looking healthy.")
		}
		f.Advise("Read the whole stack: %s", previousLogCommand(group[0]))
		for _, c := range group {
			reported[c.Pod.Ref] = true
		}
		p.Report(f)
	}
	others := p.EntriesWhere(
		index.SourceLog,
		func(e *index.Entry) bool { return e.Reason == index.ReasonPanic && !reported[e.Object] },
	)
	for _, entries := range collect.GroupBy(others, func(e *index.Entry) string { return e.Actor + ownFrame(e.Message) }) {
		last, t := entries[len(entries)-1], facts.TallyOf(entries)
		f := &diagnose.Finding{Over: true, Time: t.From, End: t.To, Facts: diagnose.Facts{}, Key: ownFrame(last.Message)}
		for _, e := range entries {
			f.About(e.Object)
		}
		describePanic(f, cmp.Or(last.Actor, last.Object.Name)+facts.InNamespaces(f)+" panicked "+prose.Count(t.Count, "time"),
			graph.Evidence{Quote: last.Message, Entry: last, Origin: last.Origin})
		if p.Pod(last.Object) == nil && p.Ongoing(last.End) {
			f.Severity, f.Confidence, f.Over = diagnose.Warning, graph.Likely, false
			if facts.IsOperatorPod(last.Object) {
				f.Severity = diagnose.Critical
			}
			f.Explain("The archive has no pod status that says whether it has recovered.")
		}
		f.Advise("Report it as a bug, with the stack at %s", last.Origin)
		p.Report(f)
	}
}

// crashOf finds the panic that ended the container's last instance. Its Quote is the whole stack, or "" for none.
func crashOf(p *diagnose.Pass, c FailingContainer) graph.Evidence {
	exit := c.exit()
	for _, reason := range []string{index.ReasonPanic, index.ReasonObservedPanic} {
		for _, e := range slices.Backward(logEntriesOf(p, c)) {
			// An observed panic counts only if the process ended right after it, as a Go panic ends it.
			fatal := reason == index.ReasonPanic || exit.ExitCode == 2 && exit.Finished.Sub(e.End).Abs() <= 5*time.Second
			if e.Reason == reason && fatal && (e.End >= exit.Started.Add(-time.Hour) || exit.Started == 0) {
				return graph.Evidence{Quote: e.Message, Entry: e, Origin: e.Origin}
			}
		}
	}
	// A termination message is the log's last 2 KB, so only frames may be left.
	if at := panicStart.FindStringIndex(exit.Message); at != nil {
		return graph.Evidence{Quote: exit.Message[at[0]:], Entry: exit.Entry, Origin: exit.Entry.Origin}
	} else if exit.ExitCode == 2 && ownFrame(exit.Message) != "" {
		return graph.Evidence{Quote: exit.Message, Entry: exit.Entry, Origin: exit.Entry.Origin}
	}
	return graph.Evidence{}
}

var (
	panicStart = match.MustCompile(`(?m)^(?:panic|fatal error): `)
	stackFrame = match.MustCompile(`(?m)^([^\s(]+(?:\(\*?[\w\[\].]+\))?[^\s(]*)\(.*\)\n\s+\S+\.go:\d+`)
)

// ownFrame returns the first function of a stack outside the runtime, the standard library and the crash handlers.
func ownFrame(stack string) string {
	for _, m := range stackFrame.FindAllStringSubmatch(stack, -1) {
		function := m[1]
		if _, vendored, ok := strings.Cut(function, "/vendor/"); ok {
			function = vendored
		}
		host, _, hasPath := strings.Cut(function, "/")
		if (hasPath && strings.Contains(host, ".") || strings.HasPrefix(function, "main.")) &&
			!message.HasAny(function, "k8s.io/apimachinery/", "k8s.io/klog") {
			return function[strings.LastIndexByte(function, '/')+1:]
		}
	}
	return ""
}

func describePanic(f *diagnose.Finding, title string, crash graph.Evidence) {
	frame := ownFrame(crash.Quote)
	value, _, _ := strings.Cut(crash.Quote, "\n")
	f.Text, f.Facts["frame"] = crash.Quote, frame
	crash.Note, crash.Quote = "The panic", value
	if !message.HasAny(value, "panic", "fatal error") {
		value, crash.Note, crash.Quote = "", "The end of its stack", frame
	}
	f.Add(crash)
	if frame != "" {
		title += " in " + frame
		f.Explain("The first frame of its own code is %s.", frame)
	} else {
		f.Explain("The archive does not hold enough of the stack to name a frame.")
	}
	f.Title = prose.WithCause(title, prose.Clip(strings.TrimSuffix(strings.TrimPrefix(value, "panic: "), " [recovered]"),
		120))
}
