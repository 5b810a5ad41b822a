// Package diff says what changed between two gathers of a cluster, or between two objects.
package diff

import (
	"context"
	"slices"

	"inquest/index"
	"inquest/internal/casefile"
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

// withheld is the Diff of a file that others may not read.
const withheld = "changed"

func newDiff(before, after *casefile.Case) *Diff {
	none := []ObjectChange{}
	noFindings := []report.FindingJSON{}
	return &Diff{
		Schema: "inquest-diff/v1", Before: sideOf(before), After: sideOf(after),
		Version: []Field{}, Operators: none, Pools: none, Nodes: none, Objects: none,
		Findings:    Findings{New: noFindings, Gone: noFindings, Lasting: noFindings},
		NotCompared: []string{},
	}
}

func sideOf(c *casefile.Case) Side {
	side := Side{Path: c.Archives[0].Path, Now: report.Moment(c.Now), Problems: []report.ProblemJSON{}}
	for _, p := range c.Problems {
		side.Problems = append(side.Problems, report.Of(c).ProblemJSON(p))
	}
	return side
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

// Objects compares two objects of one gather.
func Objects(gather *casefile.Case, before, after index.Ref) (*Diff, error) {
	d := newDiff(gather, gather)
	d.Before.Path, d.After.Path = before.String(), after.String()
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
			d.Findings.Lasting = append(d.Findings.Lasting, report.Of(after).FindingJSON(f))
		} else {
			d.Findings.New = append(d.Findings.New, report.Of(after).FindingJSON(f))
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
			d.Findings.Gone = append(d.Findings.Gone, report.Of(before).FindingJSON(f))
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
