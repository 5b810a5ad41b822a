package report

import (
	"slices"
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
)

// plainSymptoms are the rules whose findings, below a cause, say no more than that their object suffers.
var plainSymptoms = []string{"object-failing", "operator-degraded", "crash-loop", "alert-firing", "repeated-event"}

// affectsRows gives what follows from a root: names for the symptoms that add nothing, and then the titles of the others.
func (r *Report) affectsRows(root *diagnose.Finding) (rows []Row) {
	const mostNames, mostTitles = 8, 5
	var names []string
	q, more := quotationOf(root.Error), 0
	for _, f := range chainFindings(root.Effects) {
		switch name := r.symptomName(f); {
		case name != "" && (slices.Contains(names, name) || len(root.Subjects) > 0 && name == root.Subjects[0].String()):
		case name != "" && len(names) < mostNames:
			names = append(names, name)
		case name == "" && len(rows) < mostTitles:
			row := Row{Label: LabelAffects, Text: q.cutFrom(f.Title)}
			if len(f.Causes) > 0 && f.Causes[0].Why != "" {
				row.Notes = []string{Link(f.Causes[0])}
			}
			rows = append(rows, row)
		default:
			more++
		}
	}
	if len(names) > 0 {
		rows = slices.Insert(rows, 0, Row{Label: LabelAffects, Text: strings.Join(names, ", ")})
	}
	if more > 0 {
		rows = append(rows, Row{Label: LabelAffects, Text: "and " + prose.Count(more, "more finding") + ", which diagnose --all lists"})
	}
	return rows
}

// symptomName returns "" for a finding that has more to say than a name.
func (r *Report) symptomName(f *diagnose.Finding) string {
	if !slices.Contains(plainSymptoms, f.Rule) || len(f.Subjects) == 0 {
		return ""
	}
	// Its first subject may be a culprit, which is not what suffers.
	subject := f.Subjects[0]
	if len(f.Causes) > 0 && len(f.Subjects) > 1 && slices.ContainsFunc(f.Ancestors(), func(a *diagnose.Finding) bool {
		return a.Culprit != nil && a.Culprit.Object == subject
	}) {
		subject = f.Subjects[1]
	}
	var states []string
	if op := r.Operator(subject.Name); op != nil && subject.Kind == "ClusterOperator" {
		if op.Conditions.Get("Available").State() == "False" {
			states = append(states, "unavailable")
		}
		if op.Degraded().State() == "True" {
			states = append(states, "degraded")
		}
	}
	if len(states) > 0 {
		return subject.String() + " (" + strings.Join(states, ", ") + ")"
	}
	return subject.String()
}
