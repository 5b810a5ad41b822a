// Package diff says what changed between two gathers of a cluster, or between two objects.
package diff

import (
	"context"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/casefile"
)

// A Diff is what changed. Its text is already masked.
type Diff struct {
	Before, After           Side
	Version                 []Field
	Operators, Pools, Nodes []ObjectChange
	// Gone are findings of Before, and the others of After.
	New, Gone, Lasting []*diagnose.Finding
	Objects            []ObjectChange
	// NotCompared lists the kinds of which only one side has any object.
	NotCompared []string
}

// A Side is one of the two gathers, or objects.
type Side struct {
	Name string
	*casefile.Case
}

// An ObjectChange is an object that was added, removed or changed.
type ObjectChange struct {
	Object index.Ref
	Change string
	Fields []Field
}

// A Field is one value that differs. Before or After is nil where the field is absent.
// For text of several lines, both are nil and Diff is a unified diff.
type Field struct {
	Path   string  `json:"path"`
	Before *string `json:"before"`
	After  *string `json:"after"`
	Diff   string  `json:"diff,omitempty"`
}

// Withheld is the Diff of a file that others may not read.
const Withheld = "changed"

func newDiff(before, after *casefile.Case) *Diff {
	return &Diff{Before: Side{before.Archives[0].Path, before}, After: Side{after.Archives[0].Path, after}}
}

// Gathers compares two gathers, which casefile.Together has opened.
func Gathers(ctx context.Context, before, after *casefile.Case) (*Diff, error) {
	d := newDiff(before, after)
	if before.Cluster.Object != nil && after.Cluster.Object != nil {
		d.Version = changedFields(versionState(before.Cluster), versionState(after.Cluster))
	}
	d.Operators = changedStates(statesOf(before.Operators, operatorState), statesOf(after.Operators, operatorState))
	d.Pools = changedStates(statesOf(before.Pools, poolState), statesOf(after.Pools, poolState))
	d.Nodes = changedStates(statesOf(before.Nodes, nodeState), statesOf(after.Nodes, nodeState))
	d.compareFindings(ctx, before, after)
	return d, d.compareConfiguration(before, after)
}

// With compares a case with the gather at path, the earlier with the later. The Diff lasts only as long as use does.
func With(ctx context.Context, c *casefile.Case, path string, use func(*Diff)) error {
	own, other, err := c.Beside(ctx, path)
	if err != nil {
		return err
	}
	defer other.Close()
	before, after := other, own
	if own.Now < other.Now {
		before, after = own, other
	}
	d, err := Gathers(ctx, before, after)
	if err == nil {
		use(d)
	}
	return err
}

// Named compares two objects that are given as KIND/NAME. Without a namespace, each must be in only one.
func Named(c *casefile.Case, before, after, namespace string) (*Diff, error) {
	var refs []index.Ref
	for _, name := range []string{before, after} {
		r, err := c.FindObject(name, namespace)
		if err != nil {
			return nil, err
		}
		if refs = append(refs, r); c.Object(r) == nil {
			return nil, casefile.NotFoundf("the archive has no %s", r)
		}
	}
	return Objects(c, refs[0], refs[1])
}

// Objects compares two objects of one gather.
func Objects(gather *casefile.Case, before, after index.Ref) (*Diff, error) {
	d := newDiff(gather, gather)
	d.Before.Name, d.After.Name = before.String(), after.String()
	fields, err := compareObjects(gather, before, gather, after)
	if change, differs := changeOf(after, true, true, fields); differs {
		d.Objects = append(d.Objects, change)
	}
	return d, err
}

func (d *Diff) compareFindings(ctx context.Context, before, after *casefile.Case) {
	earlier, later := before.Diagnose(ctx).Findings, after.Diagnose(ctx).Findings
	for _, f := range later {
		if isAmong(f, earlier) {
			d.Lasting = append(d.Lasting, f)
		} else {
			d.New = append(d.New, f)
		}
	}
	lacksOperators := len(before.Operators) > 0 && len(after.Operators) == 0
	lacksPods := len(before.Pods) > 0 && len(after.Pods) == 0
	if lacksOperators || lacksPods { // absent data is not recovery
		d.NotCompared = append(d.NotCompared, "earlier findings")
		return
	}
	for _, f := range earlier {
		if !isAmong(f, later) {
			d.Gone = append(d.Gone, f)
		}
	}
}

// isAmong takes a fault as lasting if its rule still reports its first subject.
func isAmong(f *diagnose.Finding, others []*diagnose.Finding) bool {
	for _, other := range others {
		if other.ID == f.ID {
			return true
		}
		bothFaults := other.Severity > diagnose.Info && f.Severity > diagnose.Info
		if other.Rule == f.Rule && bothFaults && len(f.Subjects) > 0 && slices.Contains(other.Subjects, f.Subjects[0]) {
			return true
		}
	}
	return false
}
