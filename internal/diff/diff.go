// Package diff says what changed between two gathers of a cluster, or between two objects.
package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/report"
)

// A Diff is what changed. Its text is already masked.
type Diff struct {
	Schema    string         `json:"schema"`
	Before    Side           `json:"before"`
	After     Side           `json:"after"`
	Version   []Field        `json:"version"`
	Operators []ObjectChange `json:"operators"`
	Pools     []ObjectChange `json:"pools"`
	Nodes     []ObjectChange `json:"nodes"`
	Findings  Findings       `json:"findings"`
	Objects   []ObjectChange `json:"objects"`
	// NotCompared lists the kinds of which only one side has any object.
	NotCompared []string `json:"notCompared"`
}

// A Side is one of the two gathers.
type Side struct {
	Path     string               `json:"path"`
	Now      report.Moment        `json:"now"`
	Problems []report.ProblemJSON `json:"problems"`
}

// Findings sorts the findings of both sides by their fate.
type Findings struct {
	New     []report.FindingJSON `json:"new"`
	Gone    []report.FindingJSON `json:"gone"`
	Lasting []report.FindingJSON `json:"lasting"`
}

// An ObjectChange is an object that was added, removed or changed.
type ObjectChange struct {
	Object report.RefJSON `json:"object"`
	Change string         `json:"change"`
	Fields []Field        `json:"fields"`
}

// A Field is one value that differs. Before or After is nil where the field is absent.
// For text of several lines, both are nil and Diff is a unified diff.
type Field struct {
	Path   string  `json:"path"`
	Before *string `json:"before"`
	After  *string `json:"after"`
	Diff   string  `json:"diff,omitempty"`
}

// A Gather is one side's input.
type Gather struct {
	*index.Index
	Diagnosis *diagnose.Diagnosis
}

func empty(before, after Gather, m *report.Report) *Diff {
	side := func(g Gather) Side {
		s := Side{g.Archives[0].Path, report.Moment(g.Now), []report.ProblemJSON{}}
		for _, p := range g.Problems {
			s.Problems = append(s.Problems, m.ProblemJSON(p))
		}
		return s
	}
	none, noFindings := []ObjectChange{}, []report.FindingJSON{}
	return &Diff{"inquest-diff/v1", side(before), side(after), []Field{}, none, none, none, Findings{noFindings, noFindings, noFindings}, none, []string{}}
}

// Gathers compares two gathers.
func Gathers(before, after Gather, m *report.Report) (*Diff, error) {
	d, c := empty(before, after, m), comparer{m.Masker}
	if before.Cluster.Object != nil && after.Cluster.Object != nil {
		d.Version = c.fields(versionState(before.Cluster), versionState(after.Cluster), false)
	}
	d.Operators = c.states(statesOf(before.Operators, operatorState), statesOf(after.Operators, operatorState))
	d.Pools = c.states(statesOf(before.Pools, poolState), statesOf(after.Pools, poolState))
	d.Nodes = c.states(statesOf(before.Nodes, nodeState), statesOf(after.Nodes, nodeState))
	d.sortFindings(before.Diagnosis.Findings, after.Diagnosis.Findings, m)
	if len(before.Operators) > 0 && len(after.Operators) == 0 || len(before.Pods) > 0 && len(after.Pods) == 0 {
		d.Findings.Gone, d.NotCompared = d.Findings.Gone[:0], append(d.NotCompared, "earlier findings") // absent data is not recovery
	}
	return d, d.compareConfiguration(before.Index, after.Index, c)
}

// Objects compares two objects of one gather.
func Objects(g Gather, before, after *index.Object, m *report.Report) (*Diff, error) {
	d := empty(g, g, m)
	d.Before.Path, d.After.Path = before.String(), after.String()
	fields, err := comparer{m.Masker}.objects(before, after)
	if len(fields) > 0 {
		d.Objects = append(d.Objects, ObjectChange{report.RefJSON(after.Ref), "changed", fields})
	}
	return d, err
}

// sortFindings takes a finding as lasting if its rule still reports any of its subjects.
func (d *Diff) sortFindings(before, after []*diagnose.Finding, m *report.Report) {
	among := func(f *diagnose.Finding, others []*diagnose.Finding) bool {
		return slices.ContainsFunc(others, func(o *diagnose.Finding) bool {
			return o.ID == f.ID || o.Rule == f.Rule && o.Severity > diagnose.Info && f.Severity > diagnose.Info &&
				len(f.Subjects) > 0 && slices.Contains(o.Subjects, f.Subjects[0])
		})
	}
	for _, f := range after {
		if among(f, before) {
			d.Findings.Lasting = append(d.Findings.Lasting, m.FindingJSON(f))
		} else {
			d.Findings.New = append(d.Findings.New, m.FindingJSON(f))
		}
	}
	for _, f := range before {
		if !among(f, after) {
			d.Findings.Gone = append(d.Findings.Gone, m.FindingJSON(f))
		}
	}
}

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

// states reports nothing where a side has none, as that means "not collected".
func (c comparer) states(before, after map[index.Ref]flat) []ObjectChange {
	changes := []ObjectChange{}
	if len(before) == 0 || len(after) == 0 {
		return changes
	}
	for _, ref := range keysOf(before, after, index.Ref.Compare) {
		if change, differs := changeOf(ref, before[ref] != nil, after[ref] != nil, c.fields(before[ref], after[ref], false)); differs {
			changes = append(changes, change)
		}
	}
	return changes
}

func changeOf(ref index.Ref, was, is bool, fields []Field) (change ObjectChange, differs bool) {
	switch {
	case !was:
		return ObjectChange{report.RefJSON(ref), "added", []Field{}}, true
	case !is:
		return ObjectChange{report.RefJSON(ref), "removed", []Field{}}, true
	}
	return ObjectChange{report.RefJSON(ref), "changed", fields}, len(fields) > 0
}

func keysOf[K comparable, V any](a, b map[K]V, compare func(K, K) int) []K {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))), compare))
}
