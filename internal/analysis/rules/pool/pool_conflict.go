package pool

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// Conflict is the rule pool-conflict.
var Conflict = &diagnose.Rule{
	ID:       "pool-conflict",
	Summary:  "A node is selected by two custom pools, so none manages it",
	LooksFor: "A node whose labels match the node selectors of more than one pool beside worker, master and arbiter.",
	Ignores: []string{
		"A node in worker and one custom pool.",
		"A pool in its first 10 minutes.",
	},
	Role: diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool"), Follows: diagnose.NoKind},
	Run:  findPoolConflicts,
}

func findPoolConflicts(p *diagnose.Pass) {
	custom := collect.Without(p.Pools, func(pool *index.Pool) bool {
		return pool.Name == "worker" || pool.Name == "master" || pool.Name == "arbiter" ||
			!p.Lasted(pool.Created, 10*time.Minute)
	})
	if len(custom) < 2 {
		return
	}
	poolsOf := func(n *index.Node) (pools []*index.Pool) {
		for _, pool := range custom {
			selector := p.Graph.Value(pool.Ref).Get("spec", "nodeSelector")
			if len(selector.Each()) > 0 && kube.Selects(selector, graph.LabelsOf(p.Graph, n.Ref)) {
				pools = append(pools, pool)
			}
		}
		return pools
	}
	namesOf := func(n *index.Node) string {
		var names []string
		for _, pool := range poolsOf(n) {
			names = append(names, pool.Name)
		}
		return strings.Join(names, " and ")
	}
	for _, nodes := range collect.GroupBy(p.Nodes, namesOf) {
		pools := poolsOf(nodes[0])
		if len(pools) < 2 {
			continue
		}
		f := &diagnose.Finding{Severity: diagnose.Warning, Undated: true}
		for _, n := range nodes {
			f.About(n.Ref)
		}
		for _, pool := range pools {
			f.About(pool.Ref)
			f.Time = max(f.Time, pool.Created)
			f.CiteField(pool.Object, p.Graph.Value(pool.Ref).Get("metadata", "name"), "A pool that selects it")
		}
		newest := slices.MaxFunc(pools, func(a, b *index.Pool) int { return cmp.Compare(a.Created, b.Created) })
		f.Accuse(nodes[0].Ref, "node-role.kubernetes.io/"+newest.Name+"|labels", "it puts the node in a second custom pool")
		names := f.Names("Node")
		f.Title = prose.Capitalized(prose.Subject(names, "node", "is", "are")) + " in more than one custom pool: " +
			namesOf(nodes[0])
		f.Facts = diagnose.Facts{"nodes": names}
		f.Explain("The machine config controller leaves such a node alone, so it gets the MachineConfigs of neither " +
			"pool, and no update.")
		f.Advise("Take all but one of those roles off it: %s", shell.Command("oc get node %s --show-labels", names[0]))
		p.Report(f)
	}
}
