package update

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Stalled is the rule upgrade-stalled.
var Stalled = &diagnose.Rule{
	ID:      "upgrade-stalled",
	Summary: "An update or install has stopped making progress",
	LooksFor: "The newest history item is Partial, and either the cluster version has been Failing for 15 minutes or " +
		"no operator or node has moved on for 45 minutes (90 for machine-config). Also a Completed update that left a " +
		"pool degraded on the way. It is a warning where the cluster version only reports SlowClusterOperator.",
	Ignores: []string{
		"An update that moved on within 45 minutes, or 90 for machine-config.",
		"The first 15 minutes of Failing, or of a degraded pool.",
		"An install in its first 75 minutes.",
		"Earlier Partial items.",
		"An update that was refused, which is upgrade-refused.",
	},
	Role: diagnose.Role{Breaks: diagnose.Kinds("ClusterVersion"), Follows: diagnose.Kinds("ClusterOperator", "MachineConfigPool")},
	Run:  findStalledUpgrade,
}

func findStalledUpgrade(p *diagnose.Pass) {
	if p.Update == nil {
		findStalledPools(p)
		return
	}
	failing, awaited := p.Cluster.Conditions.Get("Failing"), facts.Awaited(p)
	if p.Installing() || failing.Is(index.True) && refusedByPrecondition(failing) {
		return
	}
	budget := 45 * time.Minute
	if slices.Contains(awaited, "machine-config") || slices.ContainsFunc(p.Nodes, (*index.Node).IsUpdating) {
		budget = 90 * time.Minute
	}
	moved := lastProgress(p)
	isFailing := failing.Is(index.True) && p.Lasted(max(failing.Since, p.Update.Started), 15*time.Minute)
	if !isFailing && !p.Lasted(moved, budget) {
		if isSlow(failing) {
			reportSlowUpdate(p, failing, awaited)
		}
		return
	}
	f := &diagnose.Finding{
		Severity: diagnose.Critical,
		Time:     moved,
		Facts:    diagnose.Facts{"version": p.Update.Version, "waitingFor": append([]string{}, awaited...)},
	}
	what := "update to"
	if len(p.Cluster.History) == 1 {
		what = "install of"
	}
	f.Title = fmt.Sprintf("The %s %s is stalled", what, p.Update.Version)
	f.About(p.Cluster.Object.Ref)
	f.Explain("It began at %s, %s ago.", p.Update.Started, prose.Duration(p.Age(p.Update.Started)))
	if isFailing {
		f.Time = max(failing.Since, p.Update.Started)
		f.CiteCondition(failing, "The cluster version is Failing%s", p.Since(failing.Since))
	} else {
		f.Confidence = graph.Likely
		f.Explain("It does not report a failure, but nothing shows progress%s.", p.Since(moved))
		if isSlow(failing) {
			f.CiteCondition(failing, "The cluster version is Failing=Unknown (%s)", failing.Reason)
		}
	}
	if c := p.Cluster.Conditions.Get("Progressing"); c != nil {
		f.CiteCondition(c, "Progressing=%s", c.Status)
	}
	f.Quote(p.Update.Entry, p.Update.Version, "The newest history item is %s", p.Update.State)
	if len(awaited) > 0 {
		f.Title += ", waiting for " + prose.List(awaited)
		if len(p.Cluster.History) > 1 {
			f.Explain("Operators update in a fixed order, so any that are still old after %s are only waiting their turn.",
				prose.List(awaited))
		}
		f.Advise("Start with the operator that it waits for: %s", shell.Command("oc describe co %s", awaited[0]))
	}
	for _, name := range awaited {
		f.About(facts.OperatorRef(name))
	}
	if slices.Contains(awaited, "machine-config") {
		f.About(facts.PoolRef("master"))
	}
	f.Advise("The update resumes by itself once the cause is gone. Do not force it or roll it back. Watch: oc adm upgrade")
	p.Report(f)
}

// isSlow reports whether the cluster version operator has itself noticed a long wait, as it does from 4.16.
func isSlow(failing *index.Condition) bool {
	return failing.Is(index.Unknown) && failing.Reason == "SlowClusterOperator"
}

func reportSlowUpdate(p *diagnose.Pass, failing *index.Condition, awaited []string) {
	f := &diagnose.Finding{Severity: diagnose.Warning, Time: failing.Since, Text: failing.Message}
	f.Title = fmt.Sprintf("The update to %s is slow, waiting for %s", p.Update.Version,
		cmp.Or(prose.List(awaited), "an operator"))
	f.Facts = diagnose.Facts{"version": p.Update.Version, "waitingFor": append([]string{}, awaited...)}
	f.About(p.Cluster.Object.Ref)
	for _, name := range awaited {
		f.About(facts.OperatorRef(name))
	}
	f.CiteCondition(failing, "The cluster version is Failing=Unknown (%s)", failing.Reason)
	f.Explain("That step has taken longer than the cluster version operator expects. It may yet finish: large " +
		"clusters take longer.")
	f.Advise("See what it is doing: %s", shell.Command("oc describe co %s", awaited))
	p.Report(f)
}

// lastProgress is the latest time at which the update is known to have moved on.
func lastProgress(p *diagnose.Pass) index.Time {
	moved := p.Update.Started
	saw := func(t index.Time) {
		if t <= p.Now {
			moved = max(moved, t)
		}
	}
	for _, op := range p.Operators {
		if c := op.Conditions.Get("Progressing"); c != nil && (op.Version == p.Update.Version) == c.Is(index.False) &&
			len(facts.UnhealthyConditionsOf(op)) == 0 {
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
func findStalledPools(p *diagnose.Pass) {
	f := &diagnose.Finding{Severity: diagnose.Critical}
	for _, pool := range facts.PoolsBehindUpdate(p) {
		if c := pool.Conditions.Get("Degraded"); c.Is(index.True) && p.Lasted(c.Since, 15*time.Minute) {
			f.About(p.Cluster.Object.Ref, pool.Ref)
			f.During(c.Since, 0)
			f.CiteCondition(pool.Conditions.Get("Updating"), "%s has %d of %d nodes updated", pool.Short(),
				pool.Updated(), pool.MachineCount)
		}
	}
	pools := f.Names("MachineConfigPool")
	if len(pools) == 0 {
		return
	}
	version := p.Cluster.History[0].Version
	f.Title = fmt.Sprintf("The update to %s is stalled on pool %s", version, prose.List(pools))
	f.Facts = diagnose.Facts{"version": version, "waitingFor": append([]string{}, facts.Blamed(p)...)}
	f.Explain("The control plane has finished, so the history says Completed, but the pool is degraded with nodes " +
		"still on the old release.")
	if failing := p.Cluster.Conditions.Get("Failing"); failing.Is(index.True) {
		f.CiteCondition(failing, "The cluster version is Failing%s", p.Since(failing.Since))
	}
	if slices.Contains(facts.Blamed(p), "machine-config") {
		f.About(facts.OperatorRef("machine-config"))
	}
	f.Advise("The pool goes on by itself once its nodes recover. Watch: oc get mcp")
	p.Report(f)
}
