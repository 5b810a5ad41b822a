package diagnose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var poolStarved = &Rule{
	ID:       "pool-starved",
	Summary:  "Unrelated cordoned or down nodes use up a pool's update budget",
	LooksFor: "A pool that has been Updating for 15 minutes with no node at work, and as many cordoned or not ready nodes as maxUnavailable.",
	Ignores:  "Nodes that are out because they are being updated, and cordoned nodes while nothing is pending.",
	run:      findStarvedPools,
}

func findStarvedPools(p *pass) {
	for _, pool := range p.Pools {
		updating := pool.Conditions.Get("Updating")
		if pool.Paused || !updating.Is(index.True) || !p.lasted(updating.Since, 15*time.Minute) || slices.ContainsFunc(pool.Nodes, (*index.Node).IsUpdating) {
			continue
		}
		f := &Finding{Severity: Warning, Time: updating.Since}
		f.about(pool.Ref)
		waiting := 0
		for _, n := range pool.Nodes {
			switch {
			case isDown(n):
				f.citeCondition(n.Conditions.Get("Ready"), "%s is not ready", n.Short())
			case n.Cordoned:
				f.citeField(n.Object, p.decode(n.Object).Get("spec", "unschedulable"), "%s is cordoned, but not for an update", n.Short())
			default:
				waiting += boolRank(n.CurrentConfig != pool.DesiredConfig)
				continue
			}
			f.about(n.Ref)
		}
		nodes, budget := f.names("Node"), maxUnavailable(p.decode(pool.Object).Text("spec", "maxUnavailable"), len(pool.Nodes))
		if len(nodes) < budget || waiting == 0 {
			continue
		}
		f.citeCondition(updating, "%s has been Updating%s", pool.Short(), p.since(updating.Since))
		f.Title = fmt.Sprintf("Pool %s cannot update: %s %s up its budget", pool.Name, prose.List(nodes), prose.Pick(len(nodes), "uses", "use"))
		f.explain("The pool takes %s out at a time, and counts any cordoned or down node against that. %s still waiting, and no condition says so.",
			prose.Count(budget, "node"), prose.Count(waiting, "node")+prose.Pick(waiting, " is", " are"))
		f.advise("Find out why it is out. If it was cordoned by hand and may take pods again: oc adm uncordon %s", nodes[0])
		p.report(f)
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
