package workload

import (
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/shell"
)

// OOMKilled is the rule oom-killed.
var OOMKilled = &diagnose.Rule{
	ID:       "oom-killed",
	Summary:  "A container keeps running out of memory",
	LooksFor: "A looping container whose last exit has the reason OOMKilled.",
	Ignores: []string{
		"Exit code 137 without that reason, which any SIGKILL gives.",
		"A single kill long ago.",
	},
	Supersedes: []*diagnose.Rule{Panic, CrashLoop},
	Run:        findOOMKills,
}

func findOOMKills(p *diagnose.Pass) {
	for _, group := range byWorkload(p, func(c FailingContainer) bool { return c.exit().Reason == "OOMKilled" }) {
		f, name := fromContainers(p, group)
		c := group[0]
		f.Title = name + " keeps being OOM-killed"
		citeExits(f, group)
		f.Explain("The kernel ends it for lack of memory.")
		f.Advise("See what it was doing: %s", previousLogCommand(c))
		f.Advise("See its use over time: %s", shell.Command("oc adm top pods -n %s --containers", c.Pod.Namespace))
		p.Report(f)
	}
}
