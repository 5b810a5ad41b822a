package facts

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/base/match"
)

// PoolsBehindUpdate returns the pools that began to roll out during the last update, and have not finished.
func PoolsBehindUpdate(p *diagnose.Pass) (pools []*index.Pool) {
	for _, pool := range p.Pools {
		if c := pool.Conditions.Get("Updating"); c.Is(index.True) && c.Since <= p.Now && len(p.Cluster.History) > 1 &&
			p.UpdateAt(c.Since) == &p.Cluster.History[0] {
			pools = append(pools, pool)
		}
	}
	return pools
}

// runLevel is the order in which an update applies operators.
func runLevel(operator string) int {
	return cmp.Or(map[string]int{
		"config-operator": 10, "etcd": 20, "kube-apiserver": 20, "kube-controller-manager": 25, "kube-scheduler": 25,
		"cloud-controller-manager": 26, "machine-api": 30, "control-plane-machine-set": 30, "network": 70, "dns": 70, "machine-config": 80,
	}[operator], 50)
}

var namedOperators = match.MustCompile(
	`(?i)(?:cluster operators?|waiting on|minutes on|these operators:) ([a-z0-9-]+(?:, [a-z0-9-]+)*)`,
)

// Blamed returns the operators that the cluster version's conditions name.
func Blamed(p *diagnose.Pass) (names []string) {
	for _, c := range []*index.Condition{p.Cluster.Conditions.Get("Failing"), p.Cluster.Conditions.Get("Progressing")} {
		if !c.Is(index.True) {
			continue
		}
		for _, m := range namedOperators.FindAllStringSubmatch(c.Message, -1) {
			for name := range strings.SplitSeq(m[1], ", ") {
				if p.Operator(name) != nil || len(p.Operators) == 0 {
					names = collect.AppendNew(names, name)
				}
			}
		}
	}
	return names
}

// Awaited returns the operators that the update waits for: those that the
// cluster version names or else, of those that are old or unhealthy, the first in order.
func Awaited(p *diagnose.Pass) (names []string) {
	names = Blamed(p)
	if len(names) > 0 {
		return names
	}
	for _, op := range p.Operators {
		if op.Version != p.Cluster.History[0].Version || len(UnhealthyConditionsOf(op)) > 0 {
			names = append(names, op.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return runLevel(a) - runLevel(b) })
	return collect.Without(names, func(name string) bool { return runLevel(name) > runLevel(names[0]) })
}
