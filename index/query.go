package index

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"inquest/internal/match"
)

// A Query chooses entries. Its terms are ANDed; the zero Query matches everything.
type Query struct {
	// Hints point out terms that are valid but probably not what was meant.
	Hints []string

	terms []term
}

// A term tests entries once it is bound to an index, which knows the kinds and Now.
type term struct {
	field   string // "" for text
	values  []string
	negated bool
	bind    func(ix *Index) test
	// inLabel and inMessage are set for text. A label is a reason or an object's name.
	inLabel, inMessage func(string) bool
	// sieve, if set, accepts any text that holds a match.
	sieve func(string) bool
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
	p := queryParser{text: text, query: new(Query)}
	for {
		p.at = len(text) - len(strings.TrimLeft(text[p.at:], " \t\r\n"))
		if p.at == len(text) {
			// Fields are cheaper to test than text.
			slices.SortStableFunc(p.query.terms, func(a, b term) int { return min(len(b.field), 1) - min(len(a.field), 1) })
			return p.query, nil
		}
		if err := p.term(); err != nil {
			return nil, err
		}
	}
}

type queryParser struct {
	text  string
	at    int
	query *Query
}

func (p *queryParser) fail(at int, format string, args ...any) error {
	return &QueryError{p.text, utf8.RuneCountInString(p.text[:at]) + 1, fmt.Sprintf(format, args...)}
}

func (p *queryParser) ended() bool {
	return p.at == len(p.text) || strings.IndexByte(" \t\r\n", p.text[p.at]) >= 0
}

func (p *queryParser) term() (err error) {
	var t term
	t.negated = p.text[p.at] == '-'
	if t.negated {
		p.at++
		if p.ended() {
			return p.fail(p.at-1, "nothing follows the -")
		}
	}
	rest := p.text[p.at:]
	name, _, hasColon := strings.Cut(strings.Fields(rest + " x")[0], ":")
	switch f := fieldNamed(name); {
	case hasColon && f != nil && strings.HasPrefix(rest, name):
		p.at += len(name) + 1
		err = p.field(&t, f)
	case rest[0] == '/' && !isPath(rest):
		err = p.regexp(&t)
	case rest[0] == '~':
		err = p.fuzzy(&t)
	default:
		if hasColon && rest[0] != '"' {
			p.hintAtField(name)
		}
		err = p.words(&t)
	}
	p.query.terms = append(p.query.terms, t)
	return err
}

// isPath tells a pasted path, such as /etc/hosts, from a regular expression.
func isPath(rest string) bool {
	word := strings.Fields(rest)[0]
	return strings.Count(word, "/") > 1 && !strings.HasSuffix(word, "/") && !strings.ContainsAny(word, `\()[]|+^$`)
}

func (p *queryParser) hintAtField(name string) {
	var names []string
	for _, f := range fields {
		names = append(names, f.names...)
	}
	if meant := match.Closest(name, names); meant != "" && len(name) > 1 {
		p.query.Hints = append(p.query.Hints,
			fmt.Sprintf("%q is not a field, so that term is searched as text; did you mean %s:?", name, fieldNamed(meant).names[0]))
	}
}

// value reads a quoted string, or text up to a space or comma.
func (p *queryParser) value() (text string, quoted bool, err error) {
	start := p.at
	if p.ended() || p.text[start] != '"' {
		for !p.ended() && p.text[p.at] != ',' {
			p.at++
		}
		return p.text[start:p.at], false, nil
	}
	var out strings.Builder
	for p.at++; p.at < len(p.text) && p.text[p.at] != '"'; p.at++ {
		if strings.HasPrefix(p.text[p.at:], `\"`) || strings.HasPrefix(p.text[p.at:], `\\`) {
			p.at++
		}
		out.WriteByte(p.text[p.at])
	}
	if p.at == len(p.text) {
		return "", true, p.fail(start, "this quote is never closed")
	}
	p.at++
	return out.String(), true, nil
}

// QuoteValue writes s so that a query takes it literally.
func QuoteValue(s string) string {
	if s != "" && !strings.ContainsAny(s, " \t\r\n,\"*") && !strings.ContainsAny(s[:1], "-/~") {
		return s
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"`
}

// eachValue reads values that are separated by commas.
func (p *queryParser) eachValue(visit func(text string, quoted bool, at int) error) error {
	for {
		start := p.at
		text, quoted, err := p.value()
		if err == nil {
			err = visit(text, quoted, start)
		}
		if err != nil || p.ended() || p.text[p.at] != ',' {
			return err
		}
		p.at++
		if p.ended() {
			return nil
		}
	}
}

func (p *queryParser) field(t *term, f *field) error {
	t.field = f.names[0]
	var binds []func(*Index) test
	err := p.eachValue(func(value string, _ bool, at int) error {
		if value == "" {
			return p.fail(at, "%s: needs a value, as in %s:%s", t.field, t.field, f.example)
		}
		bind, err := f.parse(value)
		if err != nil {
			return p.fail(at, "%v", err)
		}
		t.values, binds = append(t.values, value), append(binds, bind)
		return nil
	})
	t.bind = func(ix *Index) test {
		tests := make([]test, len(binds))
		for i, bind := range binds {
			tests[i] = bind(ix)
		}
		return anyOf(tests)
	}
	return err
}

func anyOf[T any, F ~func(T) bool](tests []F) F {
	if len(tests) == 1 {
		return tests[0]
	}
	return func(v T) bool { return slices.ContainsFunc(tests, func(t F) bool { return t(v) }) }
}

func (t *term) searchText(inLabel, inMessage func(string) bool) {
	t.inLabel, t.inMessage = inLabel, inMessage
	t.bind = unbound(func(e *Entry) bool { return inLabel(e.Reason) || inLabel(e.Object.Name) || inMessage(e.Message) })
}

// aboutSubject reports whether the term looks only at an entry's object, node, actor and source.
func (t *term) aboutSubject() bool {
	return slices.Contains([]string{"ns", "kind", "name", "node", "operator", "pool", "source", "container"}, t.field)
}

func (p *queryParser) words(t *term) error {
	var words []func(string) bool
	err := p.eachValue(func(text string, quoted bool, _ int) error {
		if !quoted && strings.Contains(text, "*") {
			words = append(words, match.Glob("*"+text+"*"))
		} else if text != "" || quoted {
			words = append(words, match.NewWord(text).In)
		}
		return nil
	})
	t.sieve = anyOf(words)
	t.searchText(t.sieve, t.sieve)
	return err
}

func (p *queryParser) regexp(t *term) error {
	start := p.at
	for p.at++; p.at < len(p.text); p.at++ {
		if p.text[p.at] == '\\' && p.at+1 < len(p.text) {
			p.at++
		} else if p.text[p.at] == '/' && (p.at+1 == len(p.text) || p.text[p.at+1] == ' ') {
			break
		}
	}
	if p.at == len(p.text) {
		return p.fail(start, "this regular expression is never closed with a /")
	}
	re, err := match.Compile(strings.ReplaceAll(p.text[start+1:p.at], "/,/", "|"), true)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return p.fail(start+1+max(strings.Index(p.text[start+1:p.at], bad.Expr), 0), "bad regular expression: %s", bad.Code)
	} else if err != nil {
		return p.fail(start, "bad regular expression: %v", err)
	}
	p.at++
	t.sieve = re.MayBeIn
	t.searchText(re.In, re.In)
	return nil
}

func (p *queryParser) fuzzy(t *term) error {
	p.at++
	text, _, err := p.value()
	if err == nil && text == "" {
		return p.fail(p.at-1, "nothing follows the ~")
	}
	text = strings.ToLower(text)
	// Nearly any letters occur in order somewhere in a long message, so there they must lie close together.
	t.searchText(func(s string) bool { return match.Fuzzy(s, text, len(s)) }, func(s string) bool { return match.Fuzzy(s, text, 2*len(text)) })
	return err
}
