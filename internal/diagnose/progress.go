package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
)

// Progress is how far an install or update has come.
type Progress struct {
	From, To string // From is "" for an install
	Started  index.Time
	// Updated of the Operators report the new version.
	Updated, Operators int
	// WaitingFor is empty once only pools remain.
	WaitingFor []string
	Stalled    bool
}

func (p *pass) progress() *Progress {
	history := p.Cluster.History
	if p.update == nil && len(p.poolsBehindUpdate()) == 0 {
		return nil
	}
	progress := &Progress{To: history[0].Version, Started: history[0].Started, Operators: len(p.Operators), Stalled: len(p.found("upgrade-stalled")) > 0}
	if len(history) > 1 {
		progress.From = history[1].Version
	}
	for _, op := range p.Operators {
		if op.Version == progress.To {
			progress.Updated++
		}
	}
	if p.update != nil {
		progress.WaitingFor = p.awaited()
	}
	return progress
}

// poolsBehindUpdate returns the pools that began to roll out during the last update, and have not finished.
func (p *pass) poolsBehindUpdate() (pools []*index.Pool) {
	for _, pool := range p.Pools {
		if c := pool.Conditions.Get("Updating"); c.Is(index.True) && c.Since <= p.Now && len(p.Cluster.History) > 1 &&
			p.updateAt(c.Since) == &p.Cluster.History[0] {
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

var namedOperators = regexp.MustCompile(`(?i)(?:cluster operators?|waiting on|minutes on|these operators:) ([a-z0-9-]+(?:, [a-z0-9-]+)*)`)

// blamed returns the operators that the cluster version's conditions name.
func (p *pass) blamed() (names []string) {
	for _, c := range []*index.Condition{p.Cluster.Conditions.Get("Failing"), p.Cluster.Conditions.Get("Progressing")} {
		if !c.Is(index.True) {
			continue
		}
		for _, m := range namedOperators.FindAllStringSubmatch(c.Message, -1) {
			for name := range strings.SplitSeq(m[1], ", ") {
				if p.Operator(name) != nil || len(p.Operators) == 0 {
					names = appendNew(names, name)
				}
			}
		}
	}
	return names
}

// awaited returns the operators that the update waits for: those that the
// cluster version names or else, of those that are old or unhealthy, the first in order.
func (p *pass) awaited() (names []string) {
	names = p.blamed()
	if len(names) > 0 {
		return names
	}
	for _, op := range p.Operators {
		if op.Version != p.Cluster.History[0].Version || len(complaintsOf(op)) > 0 {
			names = append(names, op.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return runLevel(a) - runLevel(b) })
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return runLevel(name) > runLevel(names[0]) })
}
