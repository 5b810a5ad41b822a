package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func versionState(c index.Cluster) kube.Fields {
	state := kube.Fields{"version": c.Version, "desiredVersion": c.Desired}
	for _, u := range c.History {
		state["history["+u.Version+"]"] = cmp.Or(state["history["+u.Version+"]"], u.State)
	}
	return withConditions(state, c.Conditions)
}

// with adds conditions, with the reason of those that are not healthy.
func withConditions(f kube.Fields, conditions index.Conditions) kube.Fields {
	for _, c := range conditions {
		f[c.Type] = c.Status
		if c.Entry != nil && c.Entry.Severity > index.Info && c.Reason != "" {
			f[c.Type] += " (" + c.Reason + ")"
		}
	}
	return f
}

func operatorState(o *index.Operator) (index.Ref, kube.Fields) {
	return o.Ref, withConditions(kube.Fields{"version": o.Version}, o.Conditions)
}

func poolState(p *index.Pool) (index.Ref, kube.Fields) {
	return p.Ref, withConditions(kube.Fields{
		"paused":               strconv.FormatBool(p.Paused),
		"currentConfig":        p.CurrentConfig,
		"desiredConfig":        p.DesiredConfig,
		"machineCount":         strconv.Itoa(p.MachineCount),
		"updatedMachineCount":  strconv.Itoa(p.UpdatedMachineCount),
		"degradedMachineCount": strconv.Itoa(p.DegradedMachineCount),
	}, p.Conditions)
}

func nodeState(n *index.Node) (index.Ref, kube.Fields) {
	return n.Ref, withConditions(kube.Fields{
		"roles": strings.Join(n.Roles, ","), "state": n.State, "cordoned": strconv.FormatBool(n.Cordoned),
		"currentConfig": n.CurrentConfig, "desiredConfig": n.DesiredConfig,
	}, n.Conditions)
}

func statesOf[T any](items []T, state func(T) (index.Ref, kube.Fields)) map[index.Ref]kube.Fields {
	states := map[index.Ref]kube.Fields{}
	for _, item := range items {
		ref, values := state(item)
		states[ref] = values
	}
	return states
}

// changedStates reports nothing where a side has none, as that means "not collected".
func changedStates(before, after map[index.Ref]kube.Fields) []ObjectChange {
	changes := []ObjectChange{}
	if len(before) == 0 || len(after) == 0 {
		return changes
	}
	for _, ref := range keysOf(before, after, index.Ref.Compare) {
		fields := changedFields(before[ref], after[ref])
		if change, differs := changeOf(ref, before[ref] != nil, after[ref] != nil, fields); differs {
			changes = append(changes, change)
		}
	}
	return changes
}

func changeOf(ref index.Ref, was, is bool, fields []Field) (change ObjectChange, differs bool) {
	change = ObjectChange{Object: ref, Fields: []Field{}}
	switch {
	case !was:
		change.Change = "added"
	case !is:
		change.Change = "removed"
	case len(fields) > 0:
		change.Change, change.Fields = "changed", fields
	}
	return change, change.Change != ""
}

// keysOf returns the keys that either map has, in order.
func keysOf[K comparable, V any](a, b map[K]V, compare func(K, K) int) []K {
	keys := slices.Collect(maps.Keys(a))
	for key := range b {
		if _, both := a[key]; !both {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compare)
	return keys
}
