package diagnose

import (
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var renderFailed = &Rule{
	ID:       "render-failed",
	Summary:  "A pool's MachineConfigs cannot be merged",
	LooksFor: "RenderDegraded=True on a pool.",
	Ignores:  "The first 15 minutes of the controller ignoring configs of its predecessor, which happens in every update.",
	run:      findRenderFailures,
}

func findRenderFailures(p *pass) {
	var failed []*index.Pool
	for _, pool := range p.Pools {
		c := pool.Conditions.Get("RenderDegraded")
		if c.Is(index.True) && !p.installing && (!ignoredConfig.MatchString(c.Message) || p.lasted(c.Since, 15*time.Minute)) {
			failed = append(failed, pool)
		}
	}
	cause := func(pool *index.Pool) string {
		message := pool.Conditions.Get("RenderDegraded").Message
		return gist(strings.TrimPrefix(message, "Failed to render configuration for pool "+pool.Name+": "))
	}
	for _, pools := range groupBy(failed, cause) {
		f := &Finding{Severity: Warning}
		for _, pool := range pools {
			c := pool.Conditions.Get("RenderDegraded")
			f.about(pool.Ref)
			f.during(c.Since, 0)
			f.citeCondition(c, "%s is RenderDegraded", pool.Short())
			f.text += c.Message + "\n"
		}
		for _, o := range p.present("MachineConfig") {
			if mentions(f.text, o.Name) {
				f.about(o.Ref)
			}
		}
		f.Title = withCause("No config can be rendered for pool "+prose.List(f.names("MachineConfigPool")), cause(pools[0]))
		f.explain("The nodes keep running their present config, but no change or update can reach them.")
		f.advise("Mend the MachineConfig that was added or changed last: oc get mc --sort-by=.metadata.creationTimestamp")
		p.report(f)
	}
}
