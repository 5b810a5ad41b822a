package query

import (
	"errors"
	"slices"
	"testing"
)

var testFields = []Field{{Names: []string{"ns", "namespace"}, Example: "default", Check: func(value string) error {
	if value == "bad" {
		return errors.New("no such thing")
	}
	return nil
}}}

func parse(text string) (Query, *Error) {
	return Parse(text, testFields, func(string) bool { return false })
}

func TestAMistakeIsFoundAtItsColumn(t *testing.T) {
	for text, column := range map[string]int{"é ns:a,bad": 8, "ns:": 4, `word "open`: 6, "a /b(/": 4, "a -": 3} {
		if _, err := parse(text); err == nil || err.Column != column {
			t.Errorf("%q: got %v, want column %d", text, err, column)
		}
	}
}

func FuzzAQuotedValueIsTakenLiterally(f *testing.F) {
	for _, value := range []string{"plain", "two words", `"a",b\`, "-x", "/x/", "~", "a*"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if value == "" || value == "bad" {
			return
		}
		q, err := parse("-Namespace:" + Quote(value))
		if err != nil || len(q.Terms) != 1 || q.Terms[0].Field != "ns" || !q.Terms[0].Negated || !slices.Equal(q.Terms[0].Values, []string{value}) {
			t.Errorf("%q: got %+v, %v", value, q.Terms, err)
		}
	})
}
