package query

import (
	"cmp"
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"inquest/internal/base/match"
)

type parser struct {
	text   string
	at     int
	fields []Field
	isKind func(string) bool
	query  Query
}

func (p *parser) fail(at int, format string, args ...any) *Error {
	return &Error{Column: utf8.RuneCountInString(p.text[:at]) + 1, Message: fmt.Sprintf(format, args...)}
}

func (p *parser) fieldNamed(name string) *Field {
	for i, f := range p.fields {
		if slices.Contains(f.Names, strings.ToLower(name)) {
			return &p.fields[i]
		}
	}
	return nil
}

func (p *parser) ended() bool {
	return p.at == len(p.text) || strings.IndexByte(" \t\r\n", p.text[p.at]) >= 0
}

func (p *parser) term() (err *Error) {
	var t Term
	t.Negated = p.text[p.at] == '-'
	if t.Negated {
		p.at++
		if p.ended() {
			return p.fail(p.at-1, "nothing follows the -")
		}
	}
	rest := p.text[p.at:]
	name, value, hasColon := strings.Cut(strings.Fields(rest + " x")[0], ":")
	switch f := p.fieldNamed(name); {
	case hasColon && f != nil && strings.HasPrefix(rest, name):
		p.at += len(name) + 1
		err = p.field(&t, f)
	case rest[0] == '/' && !isPath(rest):
		err = p.regexp(&t)
	case rest[0] == '~':
		err = p.fuzzy(&t)
	default:
		if hasColon && rest[0] != '"' {
			p.hintAtField(name, value)
		}
		err = p.words(&t)
	}
	p.query.Terms = append(p.query.Terms, t)
	return err
}

// isPath tells a pasted path, such as /etc/hosts, from a regular expression.
func isPath(rest string) bool {
	word := strings.Fields(rest)[0]
	return strings.Count(word, "/") > 1 && !strings.HasSuffix(word, "/") && !strings.ContainsAny(word, `\()[]|+^$`)
}

func (p *parser) hintAtField(name, value string) {
	if p.isKind(name) {
		p.query.Hints = append(p.query.Hints, fmt.Sprintf(
			"%q is not a field, so that term is searched as text; did you mean kind:%s name:%s?", name, name, cmp.Or(value, "NAME")))
		return
	}
	var names []string
	for _, f := range p.fields {
		names = append(names, f.Names...)
	}
	if meant := match.Closest(name, names); meant != "" && len(name) > 1 {
		p.query.Hints = append(p.query.Hints,
			fmt.Sprintf("%q is not a field, so that term is searched as text; did you mean %s:?", name, p.fieldNamed(meant).Names[0]))
	}
}

// value reads a quoted string, or text up to a space or comma.
func (p *parser) value() (text string, quoted bool, err *Error) {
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

// eachValue reads values that are separated by commas.
func (p *parser) eachValue(visit func(text string, quoted bool, at int) *Error) *Error {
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

func (p *parser) field(t *Term, f *Field) *Error {
	t.Field = f.Names[0]
	return p.eachValue(func(value string, _ bool, at int) *Error {
		if value == "" {
			return p.fail(at, "%s: needs a value, as in %s:%s", t.Field, t.Field, f.Example)
		}
		if err := f.Check(value); err != nil {
			return p.fail(at, "%v", err)
		}
		t.Values = append(t.Values, value)
		return nil
	})
}

func (p *parser) words(t *Term) *Error {
	var words []func(string) bool
	err := p.eachValue(func(text string, quoted bool, _ int) *Error {
		if !quoted && strings.Contains(text, "*") {
			words = append(words, match.Glob("*"+text+"*"))
		} else if text != "" || quoted {
			words = append(words, match.NewWord(text).In)
		}
		return nil
	})
	t.Prefilter = AnyOf(words)
	t.InLabel, t.InMessage = t.Prefilter, t.Prefilter
	return err
}

func (p *parser) regexp(t *Term) *Error {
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
	t.Prefilter = re.MayBeIn
	t.InLabel, t.InMessage = re.MatchString, re.MatchString
	return nil
}

func (p *parser) fuzzy(t *Term) *Error {
	p.at++
	text, _, err := p.value()
	if err == nil && text == "" {
		return p.fail(p.at-1, "nothing follows the ~")
	}
	text = strings.ToLower(text)
	t.InLabel = func(s string) bool { return match.Fuzzy(s, text, len(s)) }
	// Nearly any letters occur in order somewhere in a long message, so there they must lie close together.
	t.InMessage = func(s string) bool { return match.Fuzzy(s, text, 2*len(text)) }
	return err
}
