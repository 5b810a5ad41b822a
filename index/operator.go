package index

import (
	"cmp"
	"fmt"
	"strconv"

	"inquest/index/internal/grammar"
)

// An Operator is a ClusterOperator.
type Operator struct {
	*Object
	Version    string
	Conditions Conditions

	related []*Value
}

// Degraded returns the Degraded condition, or Failing, its name in the first releases, or nil.
func (o *Operator) Degraded() *Condition {
	degraded, failing := o.Conditions.Get("Degraded"), o.Conditions.Get("Failing")
	if degraded == nil || failing.Is(True) && !degraded.Is(True) {
		return failing
	}
	return degraded
}

func readOperators(a *assembly) {
	a.decodeAll("ClusterOperator", func(o *Object, v *Value) {
		op := &Operator{
			Object: o, Conditions: readConditions(a, SourceOperator, o, v, statedSeverity),
			related: v.Each("status", "relatedObjects"),
		}
		for _, version := range v.Each("status", "versions") {
			if version.Text("name") == "operator" {
				op.Version = version.Text("version")
			}
		}
		if !o.past {
			a.ix.Operators = append(a.ix.Operators, op)
		}
	})
}

// statedSeverity also marks unknown health, which in earlier changes is only the start of an install.
func statedSeverity(condition, status string) Severity {
	if status == Unknown && (condition == "Available" || condition == "Degraded") {
		return Warning
	}
	return operatorSeverity(condition, status)
}

func operatorSeverity(condition, status string) Severity {
	switch condition + "=" + status {
	case "Degraded=True", "Failing=True", "Available=False":
		return Error
	case "Upgradeable=False":
		return Warning
	}
	return Info
}

// addOperatorEntries recovers earlier changes of status and version from events.
func addOperatorEntries(a *assembly, events []event) {
	for _, e := range events {
		switch e.Reason {
		case "OperatorStatusChanged":
			if !grammar.MayChangeStatus(e.Message) {
				continue
			}
			name, clauses, _ := grammar.StatusChange(e.Message)
			for i, clause := range clauses {
				if clause.Kind == grammar.StatusChanged || clause.Kind == grammar.StatusSet {
					addStatusChange(a, e, RefTo("ClusterOperator", "", name), clause, i)
				}
			}
		case "OperatorVersionChanged":
			if v, ok := grammar.ParseVersionChange(e.Message); ok {
				d := e.derive(SourceOperator, RefTo("ClusterOperator", "", v.Operator))
				verb := "changed"
				if v.Started {
					verb = "started to change"
				}
				d.Reason = "VersionChanged"
				d.Message = fmt.Sprintf("%s version %s from %s to %s", v.Operand, verb, cmp.Or(v.From, "none"), v.To)
				a.timeline.add(d, e.ID.String())
			}
		}
	}
}

func addStatusChange(a *assembly, e event, operator Ref, clause grammar.Clause, position int) {
	a.history.recordEvent(e, operator, clause.Condition, change{from: clause.From, to: clause.To})
	d := e.derive(SourceOperator, operator)
	d.Condition, d.Status, d.Severity = clause.Condition, clause.To, operatorSeverity(clause.Condition, clause.To)
	if clause.Kind == grammar.StatusSet && d.Severity == Info {
		return
	}
	d.Reason, d.Message = "", clause.Condition+" changed from "+clause.From+" to "+clause.To
	if clause.Kind == grammar.StatusSet {
		d.Message = clause.Condition + " set to " + clause.To
	}
	if clause.Message != "" {
		d.Message += ": " + clause.Message
	}
	d.order += int64(position)
	a.timeline.add(d, e.ID.String(), strconv.Itoa(position))
}
