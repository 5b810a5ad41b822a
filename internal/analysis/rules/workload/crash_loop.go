package workload

import (
	"cmp"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// CrashLoop is the rule crash-loop.
var CrashLoop = &diagnose.Rule{
	ID:      "crash-loop",
	Summary: "A container keeps crashing, or cannot be created",
	LooksFor: "CrashLoopBackOff, a failure to create the container, or repeated short runs that ended within the last " +
		"10 minutes. It is critical where a platform workload has no ready pod left. Three or more workloads that end " +
		"on one error are one finding.",
	Ignores: []string{
		"Restarts during the install.",
		"A container that runs again, if it has restarted under 3 times, last ended over 10 minutes ago, or ran for 10 " +
			"minutes before that.",
		"The first 5 minutes during an update.",
		"Pods on a silent node.",
		"Pods that have ended or are being deleted.",
	},
	Run: findCrashLoops,
}

func findCrashLoops(p *diagnose.Pass) {
	var loops []*diagnose.Finding
	for _, group := range byWorkload(p, func(FailingContainer) bool { return true }) {
		loops = append(loops, describeCrashLoop(p, group))
	}
	for _, alike := range collect.GroupBy(loops, func(f *diagnose.Finding) string { return sharedError(f.Text) }) {
		if len(alike) >= 3 && alike[0].Text != "" {
			alike = []*diagnose.Finding{joinCrashLoops(alike)}
		}
		for _, f := range alike {
			p.Report(f)
		}
	}
}

func describeCrashLoop(p *diagnose.Pass, group []FailingContainer) *diagnose.Finding {
	f, name := fromContainers(p, group)
	c := group[0]
	telling := p.Investigator.ErrorOf(c.Pod)
	said := errtext.Deciding(telling.Text)
	if c.exit().Phase == "" && c.State.Reason != "CrashLoopBackOff" {
		f.Title, f.Text = prose.WithCause(name+" cannot start", said), c.State.Message
		f.Explain("The kubelet cannot create the container (%s).", c.State.Reason)
	} else {
		last, _ := graph.LastError(p.Graph, c.Pod, c.Container)
		f.Title, f.Text = prose.WithCause(name+" is crash-looping", said), last.Text
		f.Explain("It exits with code %d, and is restarted with a growing delay.", c.exit().ExitCode)
	}
	telling.Text = strings.TrimPrefix(telling.Text, c.State.Reason+" ") // the reason and the message are two fields
	f.CiteNote(telling, "The last error of "+c.Pod.Short())
	citeExits(f, group)
	if c.exit().Phase == "" {
		f.Advise("See its events: %s", shell.Command("oc describe %s", c.Pod.Ref))
	} else {
		f.Advise("Read its last log: %s", previousLogCommand(c))
	}
	return f
}

var failedDial = match.MustCompile(`dial tcp \S+ [a-z/: ]*[a-z]`)

// sharedError is the part of an error that different programs have in common when one fault stops them all.
func sharedError(text string) string {
	return cmp.Or(failedDial.FindString(text), index.PatternOf(errtext.Deciding(text)))
}

// joinCrashLoops makes one finding of workloads that end on one error.
func joinCrashLoops(loops []*diagnose.Finding) *diagnose.Finding {
	first := loops[0]
	f := &diagnose.Finding{Text: first.Text, Next: first.Next}
	var containers []string
	for _, loop := range loops {
		f.Severity = max(f.Severity, loop.Severity)
		f.About(loop.Subjects...)
		f.During(loop.Time, 0)
		if len(loop.Evidence) > 0 {
			f.Add(loop.Evidence[0])
		}
		containers = collect.AppendNew(containers, loop.Key)
	}
	f.Title = prose.WithCause(prose.Count(len(loops), "workload")+facts.InNamespaces(f)+" keep failing on one error",
		cmp.Or(failedDial.FindString(f.Text), errtext.Deciding(f.Text)))
	f.Facts = diagnose.Facts{"containers": containers}
	f.Explain("The same error stops %s, so look for what they share rather than at each of them.", prose.List(containers))
	if nodes := f.Names("Node"); len(nodes) == 1 {
		f.Explain("All of them are on %s.", nodes[0])
		f.Suspect(facts.NodeRef(nodes[0]), "", 0.5, "all that fail are on it")
	}
	return f
}
