package pool

import (
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// RenderFailed is the rule render-failed.
var RenderFailed = &diagnose.Rule{
	ID:       "render-failed",
	Summary:  "A pool's MachineConfigs cannot be merged",
	LooksFor: "RenderDegraded=True on a pool. It is critical where an install or update waits for it.",
	Ignores: []string{
		"The first 15 minutes of the controller ignoring configs of its predecessor, which happens in every update.",
		"The first 10 minutes of any error during an install.",
	},
	Role: diagnose.Role{
		Breaks:  diagnose.Kinds("MachineConfigPool", "MachineConfig", "KubeletConfig", "ContainerRuntimeConfig"),
		Follows: diagnose.Kinds("MachineConfigPool"),
	},
	Blames: diagnose.Blame("MachineConfig", "", 0.9, "it cannot be rendered"),
	Run:    findRenderFailures,
}

func findRenderFailures(p *diagnose.Pass) {
	var failed []*index.Pool
	for _, pool := range p.Pools {
		c := pool.Conditions.Get("RenderDegraded")
		if !c.Is(index.True) || facts.Settling(p, c.Since) {
			continue
		}
		if !ignoredConfig.MatchString(c.Message) || p.Lasted(c.Since, 15*time.Minute) {
			failed = append(failed, pool)
		}
	}
	cause := func(pool *index.Pool) string {
		text := pool.Conditions.Get("RenderDegraded").Message
		return errtext.Deciding(strings.TrimPrefix(text, "Failed to render configuration for pool "+pool.Name+": "))
	}
	for _, pools := range collect.GroupBy(failed, cause) {
		f := &diagnose.Finding{Severity: diagnose.Warning}
		for _, pool := range pools {
			c := pool.Conditions.Get("RenderDegraded")
			f.About(pool.Ref)
			f.During(c.Since, 0)
			f.CiteCondition(c, "%s is RenderDegraded", pool.Short())
			f.Text += c.Message + "\n"
		}
		for _, o := range p.Objects("MachineConfig") {
			if errtext.Names(f.Text, o.Name) && !strings.HasPrefix(o.Name, "rendered-") { // nobody edits those
				f.About(o.Ref)
			}
		}
		facts.BlameFirst(f, "MachineConfig")
		if p.Update != nil {
			f.Severity = diagnose.Critical
		}
		f.Title = prose.WithCause("No config can be rendered for pool "+prose.List(f.Names("MachineConfigPool")),
			cause(pools[0]))
		f.Explain("The nodes keep running their present config, but no change or update can reach them.")
		if named := f.Names("MachineConfig"); len(named) > 0 {
			f.Advise("Fix or remove the MachineConfig that the error names: %s", shell.Command("oc get mc %s -o yaml", named[0]))
		} else {
			f.Advise("Fix the MachineConfig that was added or changed last: oc get mc --sort-by=.metadata.creationTimestamp")
		}
		p.Report(f)
	}
}
