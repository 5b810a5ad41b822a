package diagnose

import (
	"cmp"

	"inquest/index"
)

// A complaint is a condition by which an operator says that it is degraded or unavailable.
type complaint struct {
	operator *index.Operator
	*index.Condition
}

func (c complaint) state() string {
	if c.Type == "Available" {
		return "unavailable"
	}
	return "degraded"
}

func complaintsOf(op *index.Operator) (list []complaint) {
	if c := op.Conditions.Get("Available"); c.Is(index.False) {
		list = append(list, complaint{op, c})
	}
	if c := op.Degraded(); c.Is(index.True) {
		list = append(list, complaint{op, c})
	}
	return list
}

// complaints returns those of all operators that hold one of the lower-case fragments.
func (p *pass) complaints(fragments ...string) (list []complaint) {
	for _, op := range p.Operators {
		for _, c := range complaintsOf(op) {
			if says(c.Reason+" "+c.Message, fragments...) {
				list = append(list, c)
			}
		}
	}
	return list
}

// citeComplaint quotes the line of the complaint that holds one of the fragments.
func (f *Finding) citeComplaint(c complaint, fragments ...string) {
	f.quote(c.Entry, cmp.Or(lineSaying(c.Message, fragments...), c.Message, c.Reason, c.Type), "%s is %s=%s", c.operator.Short(), c.Type, c.Status)
}
