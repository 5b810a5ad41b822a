package index

import (
	"inquest/index/internal/scan"
)

// The statuses of a condition.
const (
	True    = "True"
	False   = "False"
	Unknown = "Unknown"
)

// A Condition is one item of an object's status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	Since                         Time // its last transition; 0 if not stated
	Origin                        Origin
	// Entry is its entry on the timeline, for the kinds that have them.
	Entry *Entry
}

// Conditions are those of one object.
type Conditions []*Condition

// Get returns the condition of a type, or nil.
func (cs Conditions) Get(conditionType string) *Condition {
	for _, c := range cs {
		if c.Type == conditionType {
			return c
		}
	}
	return nil
}

// Is reports whether c is there and has the status.
func (c *Condition) Is(status string) bool { return c != nil && c.Status == status }

// State returns the status of c, which is Unknown unless c is there and True or False.
func (c *Condition) State() string {
	if c.Is(True) || c.Is(False) {
		return c.Status
	}
	return Unknown
}

// ConditionsOf reads status.conditions from v, the content of o.
func ConditionsOf(o *Object, v *Value) (conditions Conditions) {
	for _, c := range scan.Conditions(v) {
		conditions = append(conditions, newCondition(o, c))
	}
	return conditions
}

func newCondition(o *Object, c scan.Condition) *Condition {
	return &Condition{
		Type: c.Type, Status: c.Status, Reason: c.Reason, Message: c.Message, Since: Time(c.Since), Origin: o.Origin.onLine(c.Line),
	}
}

// readConditions reads the conditions of o and puts each on the timeline.
func readConditions(a *assembly, source Source, o *Object, v *Value, rate func(condition, status string) Severity) Conditions {
	conditions := ConditionsOf(o, v)
	for _, c := range conditions {
		a.saw(c.Since)
		e := Entry{
			Time: c.Since, Object: o.Ref, Reason: c.Reason, Message: c.Message, Condition: c.Type, Status: c.Status,
			Origin: c.Origin, Source: source, Severity: rate(c.Type, c.Status),
		}
		if o.Kind == "Node" {
			e.Node = o.Name
		}
		// A copy from an earlier gather adds only the transitions that the newest copy has lost.
		c.Entry = a.timeline.complete(e, c.Type, c.Status)
		if o.past && c.Since == 0 { // it would be dated now
			continue
		}
		if a.timeline.addNew(c.Entry) && o.past {
			a.history.record(o.Ref, c.Type, change{at: c.Since, to: c.Status, reason: c.Reason, until: o.gather.end()})
		}
	}
	return conditions
}
