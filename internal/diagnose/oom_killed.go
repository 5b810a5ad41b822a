package diagnose

import "inquest/index"

var oomKilled = &Rule{
	ID:       "oom-killed",
	Summary:  "A container keeps running out of memory",
	LooksFor: "A looping container whose last exit has the reason OOMKilled.",
	Ignores:  "Exit code 137 without that reason, which any SIGKILL gives, and a single kill long ago.",
	run:      findOOMKills,
}

func findOOMKills(p *pass) {
	for _, group := range p.byWorkload(func(c failingContainer) bool { return c.exit().Reason == "OOMKilled" }) {
		f, name := p.fromContainers(group)
		c := group[0]
		f.Title = name + " keeps being killed for lack of memory"
		f.citeExits(group)
		var limit *index.Value
		for _, spec := range p.decode(c.pod.Object).Each("spec", "containers") {
			if spec.Text("name") == c.Name {
				limit = spec.Get("resources", "limits", "memory")
			}
		}
		if limit != nil {
			f.citeField(c.pod.Object, limit, "Its memory limit")
			f.explain("It needs more than its limit of %s.", limit.Text())
		} else {
			f.explain("It has no memory limit of its own, so its node %s probably ran out.", c.pod.Node)
		}
		f.advise("See what it was doing: %s", previousLogCommand(c))
		f.advise("See its use over time: oc adm top pods -n %s --containers", c.pod.Namespace)
		p.report(f)
	}
}
