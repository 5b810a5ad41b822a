package pool

import (
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
)

// Paused is the rule pool-paused.
var Paused = &diagnose.Rule{
	ID:       "pool-paused",
	Summary:  "A paused pool is holding back a change",
	LooksFor: "spec.paused on a pool that has nodes, while a config is pending or the cluster is updating.",
	Ignores: []string{
		"A paused pool with nothing pending.",
		"Empty pools.",
		"Pools that are paused during the install.",
	},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool"), Follows: diagnose.NoKind},
	Blames: diagnose.Blame("MachineConfigPool", "paused", 1, "no node is updated while it is set"),
	Run:    findPausedPools,
}

func findPausedPools(p *diagnose.Pass) {
	for _, pool := range p.Pools {
		pending := pool.DesiredConfig != "" && pool.DesiredConfig != pool.CurrentConfig
		if !pool.Paused || p.Installing() || pool.MachineCount+len(pool.Nodes) == 0 || !pending && p.Update == nil {
			continue
		}
		f := &diagnose.Finding{Severity: diagnose.Warning, Title: "Pool " + pool.Name + " is paused while the cluster updates"}
		f.About(pool.Ref)
		f.CiteField(pool.Object, p.Decode(pool.Object).Get("spec", "paused"), "%s has spec.paused", pool.Short())
		if pending {
			f.Title = "Pool " + pool.Name + " is paused with " + pool.DesiredConfig + " pending"
			f.CiteField(pool.Object, p.Decode(pool.Object).Get("spec", "configuration", "name"),
				"It is at %s, and should move to", pool.CurrentConfig)
			if config := p.Object(facts.ConfigRef(pool.DesiredConfig)); config != nil {
				f.Time = config.Created
			}
		}
		if pool.Name == "master" {
			f.Explain("An update cannot finish while this pool is paused.")
		} else {
			f.Explain("Pausing workers is often deliberate, but they get no fixes until the pool resumes.")
		}
		f.Advise("When its nodes may reboot, resume it: %s", shell.Command(`oc patch mcp %s --type merge -p '{"spec":{"paused":false}}'`, pool.Name))
		p.Report(f)
	}
}
