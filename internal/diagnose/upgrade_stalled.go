package diagnose

import (
	"fmt"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var upgradeStalled = &Rule{
	ID:      "upgrade-stalled",
	Summary: "An update or install has stopped making progress",
	LooksFor: "The newest history item is Partial, and either the cluster version has been Failing for 15 minutes or no operator " +
		"or node has moved on for 45 minutes (90 for machine-config). Also a Completed update that left a pool degraded on the way.",
	Ignores: "An update within its budget, earlier Partial items, and operators that are old only because their turn has not come.",
	run:     findStalledUpgrade,
}

func findStalledUpgrade(p *pass) {
	if p.update == nil {
		findStalledPools(p)
		return
	}
	failing, awaited := p.Cluster.Conditions.Get("Failing"), p.awaited()
	if p.installing || failing.Is(index.True) && refusedByPrecondition(failing) {
		return
	}
	budget := 45 * time.Minute
	if slices.Contains(awaited, "machine-config") || slices.ContainsFunc(p.Nodes, (*index.Node).IsUpdating) {
		budget = 90 * time.Minute
	}
	moved := p.lastProgress()
	isFailing := failing.Is(index.True) && p.lasted(max(failing.Since, p.update.Started), 15*time.Minute)
	if !isFailing && !p.lasted(moved, budget) {
		return
	}
	f := &Finding{Severity: Critical, Time: moved, Facts: Facts{"version": p.update.Version, "waitingFor": append([]string{}, awaited...)}}
	what := "update to"
	if len(p.Cluster.History) == 1 {
		what = "install of"
	}
	f.Title = fmt.Sprintf("The %s %s is stalled", what, p.update.Version)
	f.about(p.Cluster.Object.Ref)
	f.explain("It began at %s, %s before the gather.", p.update.Started, prose.Duration(p.age(p.update.Started)))
	if isFailing {
		f.Time = max(failing.Since, p.update.Started)
		f.citeCondition(failing, "The cluster version is Failing%s", p.since(failing.Since))
	} else {
		f.Confidence = Likely
		f.explain("It does not report a failure, but nothing shows progress%s.", p.since(moved))
	}
	if c := p.Cluster.Conditions.Get("Progressing"); c != nil {
		f.citeCondition(c, "Progressing=%s", c.Status)
	}
	f.quote(p.update.Entry, p.update.Version, "The newest history item is %s", p.update.State)
	if len(awaited) > 0 {
		f.Title += ", waiting for " + prose.List(awaited)
		if len(p.Cluster.History) > 1 {
			f.explain("Operators update in a fixed order, so any that are still old after %s are only waiting their turn.", prose.List(awaited))
		}
		f.advise("Start with the operator that it waits for: oc describe co %s", awaited[0])
	}
	for _, name := range awaited {
		f.about(operatorRef(name))
	}
	if slices.Contains(awaited, "machine-config") {
		f.about(poolRef("master"))
	}
	f.advise("The update resumes by itself once the cause is gone. Do not force it or roll it back. Watch: oc adm upgrade")
	p.report(f)
}

// lastProgress is the latest time at which the update is known to have moved on.
func (p *pass) lastProgress() index.Time {
	moved := p.update.Started
	saw := func(t index.Time) {
		if t <= p.Now {
			moved = max(moved, t)
		}
	}
	for _, op := range p.Operators {
		if c := op.Conditions.Get("Progressing"); c != nil && (op.Version == p.update.Version) == c.Is(index.False) && len(complaintsOf(op)) == 0 {
			saw(c.Since)
		}
	}
	for _, source := range []index.Source{index.SourceOperator, index.SourcePool, index.SourceRevision} {
		for _, e := range p.From(source) {
			if e.Reason == "VersionChanged" || e.Reason == "Done" || e.Reason == "RevisionArrived" {
				saw(e.Time)
			}
		}
	}
	return moved
}

// findStalledPools covers an update that counts as Completed, since it does not wait for workers.
func findStalledPools(p *pass) {
	f := &Finding{Severity: Critical}
	for _, pool := range p.poolsBehindUpdate() {
		if c := pool.Conditions.Get("Degraded"); c.Is(index.True) && p.lasted(c.Since, 15*time.Minute) {
			f.about(p.Cluster.Object.Ref, pool.Ref)
			f.during(c.Since, 0)
			f.citeCondition(pool.Conditions.Get("Updating"), "%s has %d of %d nodes updated", pool.Short(), pool.UpdatedMachineCount, pool.MachineCount)
		}
	}
	pools := f.names("MachineConfigPool")
	if len(pools) == 0 {
		return
	}
	version := p.Cluster.History[0].Version
	f.Title = fmt.Sprintf("The update to %s is stalled on pool %s", version, prose.List(pools))
	f.Facts = Facts{"version": version, "waitingFor": append([]string{}, p.blamed()...)}
	f.explain("The control plane has finished, so the history says Completed, but the pool is degraded with nodes still on the old release.")
	if failing := p.Cluster.Conditions.Get("Failing"); failing.Is(index.True) {
		f.citeCondition(failing, "The cluster version is Failing%s", p.since(failing.Since))
	}
	if slices.Contains(p.blamed(), "machine-config") {
		f.about(operatorRef("machine-config"))
	}
	f.advise("The pool goes on by itself once its nodes recover. Watch: oc get mcp")
	p.report(f)
}
