package readiness

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func (a *assessor) findUnhealthy() {
	if history := a.Cluster.History; len(history) > 0 && !history[0].Done() {
		a.add(Obstacle{Check: UnderWay, Level: Risky, Object: a.Cluster.Object.Ref, Origin: history[0].Entry.Origin, Name: history[0].Version})
	}
	before := len(a.Obstacles)
	for _, op := range a.Operators {
		if c := op.Conditions.Get("Available"); c.Is(index.False) {
			a.addUnhealthy(op.Ref, c)
		} else if c := op.Degraded(); c.Is(index.True) {
			a.addUnhealthy(op.Ref, c)
		}
	}
	if c := a.Cluster.Conditions.Get("Failing"); c.Is(index.True) && len(a.Obstacles) == before {
		a.addUnhealthy(a.Cluster.Object.Ref, c)
	}
}

func (a *assessor) addUnhealthy(r index.Ref, c *index.Condition) {
	a.add(Obstacle{Check: Unhealthy, Level: Risky, Object: r, Origin: c.Origin, Name: c.Type + "=" + c.Status, Message: c.Message})
}

// drains reports whether an update drains nodes, which it does not where there is only one.
func (a *assessor) drains() bool { return a.Cluster.Topology != "SingleReplica" || len(a.Nodes) > 1 }

func (a *assessor) findBudgets() {
	for _, o := range a.Called("poddisruptionbudgets") {
		budget := a.g.Value(o.Ref)
		pods := budget.Int("status", "expectedPods")
		for field, none := range map[string]func(int) bool{"maxUnavailable": func(n int) bool { return n == 0 }, "minAvailable": func(n int) bool { return n >= pods }} {
			limit := budget.Get("spec", field)
			number, isShare := strings.CutSuffix(limit.Text(), "%")
			n, err := strconv.Atoi(number)
			if isShare { // rounded up, as the disruption controller does
				n = (n*pods + 99) / 100
			}
			if err == nil && pods > 0 && none(n) && a.drains() {
				a.add(
					Obstacle{
						Check:   Budget,
						Level:   Risky,
						Object:  o.Ref,
						Origin:  o.Origin.At(limit),
						Message: fmt.Sprintf("%s %s, expectedPods %d", field, limit.Text(), pods),
					},
				)
			}
		}
	}
}

func (a *assessor) findHeldNodes() {
	for _, pool := range a.Pools {
		if pool.Paused && pool.MachineCount > 0 {
			a.add(Obstacle{Check: Paused, Level: Risky, Object: pool.Ref, Origin: pool.Origin.At(a.g.Value(pool.Ref).Get("spec", "paused"))})
		}
		if c := pool.Conditions.Get("Degraded"); c.Is(index.True) {
			a.addUnhealthy(pool.Ref, c)
		}
	}
	for _, n := range a.Nodes {
		if c := n.Conditions.Get("Ready"); c != nil && !c.Is(index.True) {
			a.addUnhealthy(n.Ref, c)
		} else if n.Cordoned && !n.IsUpdating() {
			a.add(Obstacle{Check: Cordoned, Level: Risky, Object: n.Ref, Origin: n.Origin.At(a.g.Value(n.Ref).Get("spec", "unschedulable"))})
		}
	}
}

// findFullNodes compares what would leave each node with all that is free on the others that take pods. It cannot tell whether each
// pod fits somewhere, so it errs toward silence.
func (a *assessor) findFullNodes() {
	for _, resource := range []string{"cpu", "memory"} {
		free, moving, allFree := map[string]float64{}, map[string]float64{}, 0.0
		for _, n := range a.Nodes {
			left := kube.ResourcesOf(a.g.Value(n.Ref).Get("status", "allocatable")).Amount(resource)
			if !a.drains() || left == 0 && a.takesPods(n) {
				return
			}
			for _, pod := range a.g.PodsOn(n.Name) {
				if !kube.HasEnded(pod.Phase) {
					asked := kube.Requests(a.g.Value(pod.Ref).Get("spec")).Amount(resource)
					if left -= asked; pod.Owner != nil && pod.Owner.Kind != "DaemonSet" && pod.Owner.Kind != "Node" {
						moving[n.Name] += asked
					}
				}
			}
			if !n.Cordoned && n.Conditions.Get("Ready").Is(index.True) && a.takesPods(n) {
				free[n.Name] = max(left, 0)
				allFree += free[n.Name]
			}
		}
		full := slices.DeleteFunc(slices.Clone(a.Nodes), func(n *index.Node) bool { return !a.takesPods(n) || moving[n.Name] <= allFree-free[n.Name] })
		if len(full) > 0 {
			o := Obstacle{Check: NoRoom, Level: Risky, Object: full[0].Ref, Origin: full[0].Origin, Name: resource}
			for _, n := range full {
				o.Names = append(o.Names, n.Name)
			}
			a.add(o)
			return
		}
	}
}

func (a *assessor) takesPods(n *index.Node) bool {
	return !n.IsMaster() || slices.Contains(n.Roles, "worker")
}
