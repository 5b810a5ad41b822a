package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/report"
)

// flat is an object as paths and their values.
type flat map[string]string

func versionState(c index.Cluster) flat {
	state := flat{"version": c.Version, "desiredVersion": c.Desired}
	for _, u := range c.History {
		state["history["+u.Version+"]"] = cmp.Or(state["history["+u.Version+"]"], u.State)
	}
	return state.with(c.Conditions)
}

// with adds conditions, with the reason of those that are not healthy.
func (f flat) with(conditions index.Conditions) flat {
	for _, c := range conditions {
		f[c.Type] = c.Status
		if c.Entry != nil && c.Entry.Severity > index.Info && c.Reason != "" {
			f[c.Type] += " (" + c.Reason + ")"
		}
	}
	return f
}

func operatorState(o *index.Operator) (index.Ref, flat) {
	return o.Ref, flat{"version": o.Version}.with(o.Conditions)
}

func poolState(p *index.Pool) (index.Ref, flat) {
	return p.Ref, flat{
		"paused":               strconv.FormatBool(p.Paused),
		"currentConfig":        p.CurrentConfig,
		"desiredConfig":        p.DesiredConfig,
		"machineCount":         strconv.Itoa(p.MachineCount),
		"updatedMachineCount":  strconv.Itoa(p.UpdatedMachineCount),
		"degradedMachineCount": strconv.Itoa(p.DegradedMachineCount),
	}.with(p.Conditions)
}

func nodeState(n *index.Node) (index.Ref, flat) {
	return n.Ref, flat{
		"roles": strings.Join(n.Roles, ","), "state": n.State, "cordoned": strconv.FormatBool(n.Cordoned),
		"currentConfig": n.CurrentConfig, "desiredConfig": n.DesiredConfig,
	}.with(n.Conditions)
}

func statesOf[T any](items []T, state func(T) (index.Ref, flat)) map[index.Ref]flat {
	states := map[index.Ref]flat{}
	for _, item := range items {
		ref, values := state(item)
		states[ref] = values
	}
	return states
}

// changedStates reports nothing where a side has none, as that means "not collected".
func changedStates(before, after map[index.Ref]flat) []ObjectChange {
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
	change = ObjectChange{Object: report.RefJSON(ref), Fields: []Field{}}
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
