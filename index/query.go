package index

import (
	"fmt"
	"slices"
	"strings"

	"inquest/index/internal/kinds"
	"inquest/index/internal/query"
)

// A Query chooses entries. Its terms are ANDed; the zero Query matches everything.
type Query struct {
	// Hints point out terms that are valid but probably not what was meant.
	Hints []string

	terms []term
}

// A term tests entries once it is bound to an index, which knows the kinds and Now.
type term struct {
	query.Term
	bind func(ix *Index) test
}

type test func(*Entry) bool

// A QueryError is a mistake in a query.
type QueryError struct {
	Query   string
	Column  int // 1-based, in characters
	Message string
}

func (e *QueryError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Pointer returns the query, and a second line with a caret under the mistake.
func (e *QueryError) Pointer() string { return e.Query + "\n" + strings.Repeat(" ", e.Column-1) + "^" }

// ParseQuery reads a query. A mistake is returned as a *QueryError.
func ParseQuery(text string) (*Query, error) {
	parsed, err := query.Parse(text, fieldSyntax(), isKind)
	if err != nil {
		return nil, &QueryError{Query: text, Column: err.Column, Message: err.Message}
	}
	q := &Query{Hints: parsed.Hints}
	var numbers, names, searches []term // from the cheapest to test to the dearest
	for _, t := range parsed.Terms {
		switch t.Field {
		case "":
			searches = append(searches, textTerm(t))
		case "sev", "count", "since", "until", "around", "source":
			numbers = append(numbers, fieldTerm(t))
		default:
			names = append(names, fieldTerm(t))
		}
	}
	q.terms = slices.Concat(numbers, names, searches)
	return q, nil
}

func isKind(name string) bool { return kinds.Find(name) != nil }

// QuoteValue writes s so that a query takes it literally.
func QuoteValue(s string) string { return query.Quote(s) }

// Names reports whether q has a term field:value that is not negated.
func (q *Query) Names(field, value string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool {
		return t.Field == field && !t.Negated &&
			slices.ContainsFunc(t.Values, func(v string) bool { return strings.EqualFold(v, value) })
	})
}

// Uses reports whether q has a term of the field.
func (q *Query) Uses(field string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.Field == field })
}

// AsksForRoutine reports whether q picks entries by what they say, so that a view
// which hides routine entries should show those that match. Terms of place, time and severity only narrow a view.
func (q *Query) AsksForRoutine() bool {
	byContent := []string{"", "kind", "name", "source", "reason", "count", "hmsg", "condition", "status", "code", "pattern", "id"}
	return q.Names("is", "routine") || slices.ContainsFunc(q.terms, func(t term) bool {
		return !t.Negated && slices.Contains(byContent, t.Field)
	})
}

func textTerm(t query.Term) term {
	return term{Term: t, bind: unbound(func(e *Entry) bool {
		return t.InLabel(e.Reason) || t.InLabel(e.Object.Name) || t.InMessage(e.Message)
	})}
}

func fieldTerm(t query.Term) term {
	return term{Term: t, bind: func(ix *Index) test {
		tests := make([]test, len(t.Values))
		for i, value := range t.Values {
			bind, _ := fieldNamed(t.Field).parse(value) // the parser has checked it
			tests[i] = bind(ix)
		}
		return query.AnyOf(tests)
	}}
}

// aboutSubject reports whether the term looks only at an entry's object, node, actor and source.
func (t *term) aboutSubject() bool {
	return slices.Contains([]string{"ns", "kind", "name", "node", "operator", "pool", "source", "container"}, t.Field)
}
