// Package grammar reads the messages that OpenShift components emit. Each
// function takes any text, and reports whether it was of its kind.
package grammar

import (
	"strconv"
	"strings"

	"inquest/index/internal/logline"
)

// ChangeKind says what a Clause changed.
type ChangeKind int

// The kinds of clause.
const (
	StatusSet ChangeKind = iota
	StatusChanged
	MessageChanged
	Removed
)

// A Clause is one change to a condition of a ClusterOperator. From and To are
// statuses, but messages where only the message changed.
type Clause struct {
	Kind      ChangeKind
	Condition string
	From, To  string
	Message   string
}

// StatusChange reads the message of an OperatorStatusChanged event. It returns
// the clauses up to the first that is not about a condition, or is cut off.
func StatusChange(message string) (operator string, clauses []Clause, ok bool) {
	c := cursor(strings.TrimPrefix(message, CombinedPrefix))
	if !c.skip("Status for clusteroperator/") && !c.skip("Status for operator ") {
		return "", nil, false
	}
	operator = c.word()
	if operator == "" || !c.skip(" changed: ") {
		return "", nil, false
	}
	for more := true; more; more = c.skip(",") {
		clause, ok := c.clause()
		if !ok {
			break
		}
		clauses = append(clauses, clause)
	}
	return operator, clauses, true
}

// MayChangeStatus is the quick test for a Clause that sets or changes a status. Most only change a long message.
func MayChangeStatus(message string) bool {
	for rest, found := message, true; found; {
		_, rest, found = strings.Cut(rest, " to ")
		if strings.HasPrefix(rest, "True") || strings.HasPrefix(rest, "False") || strings.HasPrefix(rest, "Unknown") {
			return true
		}
	}
	return false
}

// CombinedPrefix starts an event that stands for several different messages.
const CombinedPrefix = "(combined from similar events): "

func (c *cursor) clause() (cl Clause, ok bool) {
	cl.Condition = c.word()
	switch {
	case c.skip(" set to "):
		cl.Kind, cl.To = StatusSet, c.word()
	case c.skip(" changed from "):
		cl.Kind, cl.From = StatusChanged, c.word()
		c.skip(" to ")
		cl.To = c.word()
	case c.skip(" message changed from "):
		cl.Kind, cl.From = MessageChanged, c.quoted()
		ok = c.skip(" to ")
		cl.To = c.quoted()
		return cl, ok
	default:
		cl.Kind = Removed
		return cl, c.skip(" was removed")
	}
	if c.skip(" (") {
		cl.Message = c.quoted()
		c.skip(")")
	}
	return cl, cl.To == "True" || cl.To == "False" || cl.To == "Unknown"
}

// A VersionChange is an operator's report that it, or an operand, moved to a version.
type VersionChange struct {
	Operator, Operand string
	From, To          string
	Started           bool // the change has only begun
}

// ParseVersionChange reads the message of an OperatorVersionChanged event.
func ParseVersionChange(message string) (v VersionChange, ok bool) {
	c := cursor(message)
	if !c.skip("clusteroperator/") {
		return v, false
	}
	v.Operator = c.word()
	if v.Operator == "machine-config-operator" {
		v.Operator = "machine-config"
	}
	switch {
	case c.skip(" started a version change from "):
		v.Started = true
	case c.skip(" is bootstrapping to "):
		v.Operand, v.To, v.Started = "operator", operatorVersion(string(c)), true
		return v, true
	case c.skip(" version changed from "):
	case c.skip(" version "):
		v.Operand = c.quoted()
		c.skip(" changed from ")
		v.From = c.quoted()
		ok = c.skip(" to ")
		v.To = c.quoted()
		return v, ok
	default:
		return v, false
	}
	from, to, ok := strings.Cut(string(c), "] to ")
	v.Operand, v.From, v.To = "operator", operatorVersion(from), operatorVersion(to)
	return v, ok
}

// operatorVersion finds the version in a list such as [{operator 4.8.0}].
func operatorVersion(list string) string {
	_, rest, _ := strings.Cut(strings.ReplaceAll(list, `"`, ""), "{operator ")
	version, _, _ := strings.Cut(rest, "}")
	return version
}

// A cursor is the unread rest of a message.
type cursor string

func (c *cursor) skip(prefix string) bool {
	rest, ok := strings.CutPrefix(string(*c), prefix)
	*c = cursor(rest)
	return ok
}

// word reads up to a space, comma, colon or line break.
func (c *cursor) word() string {
	s := string(*c)
	end := strings.IndexAny(s, " ,:\n")
	if end < 0 {
		end = len(s)
	}
	*c = cursor(s[end:])
	return s[:end]
}

// quoted reads a Go string. One that was cut off is returned as far as it goes.
func (c *cursor) quoted() string {
	s := string(*c)
	if !strings.HasPrefix(s, `"`) {
		return ""
	}
	end := 1
	for ; end < len(s) && s[end] != '"'; end++ {
		if s[end] == '\\' {
			end++
		}
	}
	if end >= len(s) {
		*c = ""
		return s[1:]
	}
	*c = cursor(s[end+1:])
	text := s[1:end]
	if strings.IndexByte(text, '\\') >= 0 {
		if plain, err := logline.Unquote(s[:end+1]); err == nil {
			text = plain
		}
	}
	return strings.TrimPrefix(text, "\ufeff")
}

// after moves past the first occurrence of marker.
func (c *cursor) after(marker string) bool {
	_, rest, ok := strings.Cut(string(*c), marker)
	if ok {
		*c = cursor(rest)
	}
	return ok
}

// name reads a word that may be quoted.
func (c *cursor) name() string {
	if strings.HasPrefix(string(*c), `"`) {
		return c.quoted()
	}
	return strings.TrimRight(c.word(), ".")
}

func (c *cursor) number() int {
	n, _ := strconv.Atoi(c.name())
	return n
}
