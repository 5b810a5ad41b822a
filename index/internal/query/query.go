// Package query parses the language of the filter bar, -q and user rules into terms.
// It tests text itself. What a field means is left to the caller.
package query

import (
	"slices"
	"strings"
)

// A Field is the name in a term name:value.
type Field struct {
	Names   []string // the first is the one to show
	Example string
	// Check says what is wrong with a value, if anything.
	Check func(value string) error
}

// A Query is terms, which are ANDed.
type Query struct {
	Terms []Term
	// Hints point out terms that are valid but probably not what was meant.
	Hints []string
}

// A Term is a field and its values, which are ORed, or a search for text.
type Term struct {
	Negated bool
	Field   string // its first name; "" for text
	Values  []string
	// InLabel and InMessage are set for text. A label is a reason or an object's name.
	InLabel, InMessage func(string) bool
	// Prefilter, if set, accepts any text that holds a match.
	Prefilter func(string) bool
}

// An Error is a mistake in a query.
type Error struct {
	Column  int // 1-based, in characters
	Message string
}

// Parse reads a query that may use the given fields. isKind serves the hint for a term such as pod:etcd-0.
func Parse(text string, fields []Field, isKind func(string) bool) (Query, *Error) {
	p := parser{text: text, fields: fields, isKind: isKind}
	for {
		p.at = len(text) - len(strings.TrimLeft(text[p.at:], " \t\r\n"))
		if p.at == len(text) {
			return p.query, nil
		}
		if err := p.term(); err != nil {
			return Query{}, err
		}
	}
}

// Quote writes s so that a query takes it literally.
func Quote(s string) string {
	if s != "" && !strings.ContainsAny(s, " \t\r\n,\"*") && !strings.ContainsAny(s[:1], "-/~") {
		return s
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"`
}

// AnyOf returns the test that passes where one of tests does.
func AnyOf[T any, F ~func(T) bool](tests []F) F {
	if len(tests) == 1 {
		return tests[0]
	}
	return func(v T) bool { return slices.ContainsFunc(tests, func(t F) bool { return t(v) }) }
}
