package workload

import (
	"inquest/index"
	"inquest/internal/diagnose"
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
		f.Title = name + " keeps being killed for lack of memory"
		citeExits(f, group)
		var limit *index.Value
		for _, spec := range p.Decode(c.Pod.Object).Each("spec", "containers") {
			if spec.Text("name") == c.Name {
				limit = spec.Get("resources", "limits", "memory")
			}
		}
		if limit != nil {
			f.CiteField(c.Pod.Object, limit, "Its memory limit")
			f.Explain("It needs more than its limit of %s.", limit.Text())
		} else {
			f.Explain("It has no memory limit of its own, so its node %s probably ran out.", c.Pod.Node)
		}
		f.Advise("See what it was doing: %s", previousLogCommand(c))
		f.Advise("See its use over time: oc adm top pods -n %s --containers", c.Pod.Namespace)
		p.Report(f)
	}
}
