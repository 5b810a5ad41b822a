package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
)

var crashLoop = &Rule{
	ID:      "crash-loop",
	Summary: "A container keeps crashing, or cannot be created",
	LooksFor: "CrashLoopBackOff, a failure to create the container, or repeated short runs that ended within the last 10 minutes. " +
		"It is critical where a platform workload has no ready pod left.",
	Ignores: "Restarts from the install or from reboots, the first minutes during an update, and pods on a silent node.",
	run:     findCrashLoops,
}

func findCrashLoops(p *pass) {
	for _, group := range p.byWorkload(func(failingContainer) bool { return true }) {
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
		p.report(f)
	}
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
