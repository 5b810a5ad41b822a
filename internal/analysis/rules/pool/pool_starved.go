package pool

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Starved is the rule pool-starved.
var Starved = &diagnose.Rule{
	ID:      "pool-starved",
	Summary: "Unrelated cordoned or down nodes use up a pool's update budget",
	LooksFor: "A pool that has been Updating for 15 minutes with no node at work, and as many nodes as maxUnavailable " +
		"that are cordoned, not ready, short of disk space or without a network.",
	Ignores: []string{
		"Nodes that are out because they are being updated.",
		"Cordoned nodes while nothing is pending.",
		"The first 15 minutes of a rollout.",
		"Fewer nodes out than maxUnavailable.",
		"A pool that is paused, or whose image is still being built.",
	},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool"), Follows: diagnose.Kinds("Node")},
	Blames: diagnose.Blame("Node", "spec.unschedulable", 0.7, "it takes up the pool's maxUnavailable"),
	Run:    findStarvedPools,
}

func findStarvedPools(p *diagnose.Pass) {
	for _, pool := range p.Pools {
		updating := pool.Conditions.Get("Updating")
		if pool.Paused || !updating.Is(index.True) || !p.Lasted(updating.Since, 15*time.Minute) {
			continue
		}
		if slices.ContainsFunc(pool.Nodes, (*index.Node).IsUpdating) || waitsForImage(p, pool) {
			continue
		}
		f := &diagnose.Finding{Severity: diagnose.Warning, Time: updating.Since}
		f.About(pool.Ref)
		waiting := 0
		for _, n := range pool.Nodes {
			switch {
			case facts.IsDown(n):
				f.CiteCondition(n.Conditions.Get("Ready"), "%s is not ready", n.Short())
			case n.Conditions.Get("DiskPressure").Is(index.True):
				f.CiteCondition(n.Conditions.Get("DiskPressure"), "%s is short of disk space", n.Short())
			case n.Conditions.Get("NetworkUnavailable").Is(index.True):
				f.CiteCondition(n.Conditions.Get("NetworkUnavailable"), "%s has no network", n.Short())
			case n.Cordoned:
				f.CiteField(n.Object, p.Decode(n.Object).Get("spec", "unschedulable"), "%s is cordoned, but not for an update",
					n.Short())
			default:
				waiting += collect.Rank(n.CurrentConfig != pool.DesiredConfig)
				continue
			}
			f.About(n.Ref)
		}
		nodes, budget := f.Names("Node"), maxUnavailable(p.Decode(pool.Object).Text("spec", "maxUnavailable"),
			len(pool.Nodes))
		if len(nodes) < budget || waiting == 0 {
			continue
		}
		f.CiteCondition(updating, "%s has been Updating%s", pool.Short(), p.Since(updating.Since))
		facts.BlameFirst(f, "Node")
		f.Title = fmt.Sprintf("Pool %s cannot update: %s %s up its budget", pool.Name, prose.List(nodes),
			prose.Pick(len(nodes), "uses", "use"))
		f.Explain("The pool takes %s out at a time, and counts any cordoned or unfit node against that. %s still "+
			"waiting, and no condition says so.",
			prose.Count(budget, "node"), prose.Count(waiting, "node")+prose.Pick(waiting, " is", " are"))
		if first := p.Node(nodes[0]); facts.IsDown(first) || !first.Cordoned {
			f.Advise("Bring the node back or remove it, and the pool goes on by itself: %s", shell.Command("oc describe %s", first.Ref))
		} else {
			f.Advise("Find out why it was cordoned. If it may take pods again: %s", shell.Command("oc adm uncordon %s", first.Name))
		}
		p.Report(f)
	}
}

func maxUnavailable(setting string, nodes int) int {
	number, percent := strings.CutSuffix(setting, "%")
	n, _ := strconv.Atoi(number)
	if percent {
		n = n * nodes / 100
	}
	return max(n, 1)
}
