package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

var crashLoop = &Rule{
	ID:      "crash-loop",
	Summary: "A container keeps crashing, or cannot be created",
	LooksFor: "CrashLoopBackOff, a failure to create the container, or repeated short runs that ended within the last 10 minutes. " +
		"It is critical where a platform workload has no ready pod left. Three or more workloads that end on one error are one finding.",
	Ignores: "Restarts from the install or from reboots, the first minutes during an update, and pods on a silent node.",
	run:     findCrashLoops,
}

func findCrashLoops(p *pass) {
	var loops []*Finding
	for _, group := range p.byWorkload(func(failingContainer) bool { return true }) {
		loops = append(loops, p.describeCrashLoop(group))
	}
	for _, alike := range groupBy(loops, func(f *Finding) string { return sharedError(f.text) }) {
		if len(alike) >= 3 && alike[0].text != "" {
			alike = []*Finding{joinCrashLoops(alike)}
		}
		for _, f := range alike {
			p.report(f)
		}
	}
}

func (p *pass) describeCrashLoop(group []failingContainer) *Finding {
	f, name := p.fromContainers(group)
	c := group[0]
	if c.exit().Phase == "" && c.State.Reason != "CrashLoopBackOff" {
		f.Title, f.text = withCause(name+" cannot start", gist(c.State.Message)), c.State.Message
		f.explain("The kubelet cannot create the container (%s).", c.State.Reason)
		f.advise("See its events: oc describe %s", c.pod.Ref)
	} else {
		f.text = p.citeLastWords(f, c)
		f.Title = withCause(name+" is crash-looping", gist(f.text))
		f.explain("It exits with code %d, and is restarted with a growing delay.", c.exit().ExitCode)
		f.advise("Read its last log: %s", previousLogCommand(c))
	}
	f.citeExits(group)
	return f
}

var failedDial = regexp.MustCompile(`dial tcp \S+ [a-z/: ]*[a-z]`)

// sharedError is the part of an error that different programs have in common when one fault stops them all.
func sharedError(text string) string {
	return cmp.Or(failedDial.FindString(text), patternOf(gist(text)))
}

// joinCrashLoops makes one finding of workloads that end on one error.
func joinCrashLoops(loops []*Finding) *Finding {
	first := loops[0]
	f := &Finding{text: first.text, Next: first.Next}
	var containers []string
	for _, loop := range loops {
		f.Severity = max(f.Severity, loop.Severity)
		f.about(loop.Subjects...)
		f.during(loop.Time, 0)
		f.add(loop.Evidence[0])
		containers = appendNew(containers, loop.key)
	}
	f.Title = withCause(prose.Count(len(loops), "workload")+" keep failing on one error", cmp.Or(failedDial.FindString(f.text), gist(f.text)))
	f.Facts = Facts{"containers": containers}
	f.explain("The same error stops %s, so look for what they share rather than at each of them.", prose.List(containers))
	if nodes := f.names("Node"); len(nodes) == 1 {
		f.explain("All of them are on %s.", nodes[0])
	}
	return f
}

// citeLastWords finds the last error of the container's last instance.
func (p *pass) citeLastWords(f *Finding, c failingContainer) string {
	exit := c.exit()
	entries := slices.DeleteFunc(p.logEntriesOf(c), func(e *index.Entry) bool { return e.Severity < index.Error || e.End < exit.Started })
	if len(entries) > 0 {
		last := slices.MaxFunc(entries, func(a, b *index.Entry) int {
			return cmp.Or(boolRank(a.Reason != "")-boolRank(b.Reason != ""), cmp.Compare(a.End, b.End))
		})
		f.cite(last, "Its last error")
		return last.Message
	}
	message := strings.TrimSpace(exit.Message)
	if last := message[strings.LastIndexByte(message, '\n')+1:]; last != "" {
		f.quote(exit.Entry, last, "The end of its termination message")
		return last
	}
	return ""
}
