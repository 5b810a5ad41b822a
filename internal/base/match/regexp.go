package match

import (
	"regexp"
	"regexp/syntax"
	"sync"
	"testing"
)

// A Regexp is a regexp.Regexp that runs only on text which holds the literals that every match needs.
type Regexp struct {
	expr     string
	compiled func() *program
}

type program struct {
	*regexp.Regexp
	needs    prefilter
	literal  bool // the needs say it all
	anchored bool // it fails sooner than a search for them
}

func compile(expr string) (*program, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	anchored := tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText
	return &program{Regexp: re, needs: newPrefilter(tree), literal: tree.Op == syntax.OpLiteral, anchored: anchored}, nil
}

// Compile parses expr in Go's syntax.
func Compile(expr string, ignoreCase bool) (*Regexp, error) {
	if _, err := syntax.Parse(expr, syntax.Perl); err != nil {
		return nil, err
	}
	if ignoreCase {
		expr = "(?i)" + expr
	}
	p, err := compile(expr)
	if err != nil {
		return nil, err
	}
	return &Regexp{expr: expr, compiled: func() *program { return p }}, nil
}

// MustCompile is for an expression of the program's own. A run uses few of the hundreds, so each is compiled
// at its first use; under test that is at once, so that no bad one goes unseen.
func MustCompile(expr string) *Regexp {
	re := &Regexp{expr: expr, compiled: sync.OnceValue(func() *program {
		p, err := compile(expr)
		if err != nil {
			panic(err)
		}
		return p
	})}
	if testing.Testing() {
		re.compiled()
	}
	return re
}

func (re *Regexp) String() string { return re.expr }

// MayBeIn is false only where no part of s can match.
func (re *Regexp) MayBeIn(s string) bool { return re.compiled().needs.passes(s) }

// MatchString reports whether s holds a match.
func (re *Regexp) MatchString(s string) bool {
	p := re.on(s)
	return p != nil && (p.literal || p.MatchString(s))
}

// on returns what to run on s, or nil where that would find nothing.
func (re *Regexp) on(s string) *program {
	if p := re.compiled(); p.anchored || p.needs.passes(s) {
		return p
	}
	return nil
}

// FindString is that of regexp.
func (re *Regexp) FindString(s string) string {
	if p := re.on(s); p != nil {
		return p.FindString(s)
	}
	return ""
}

// FindStringIndex is that of regexp.
func (re *Regexp) FindStringIndex(s string) []int {
	if p := re.on(s); p != nil {
		return p.FindStringIndex(s)
	}
	return nil
}

// FindStringSubmatch is that of regexp.
func (re *Regexp) FindStringSubmatch(s string) []string {
	if p := re.on(s); p != nil {
		return p.FindStringSubmatch(s)
	}
	return nil
}

// FindStringSubmatchIndex is that of regexp.
func (re *Regexp) FindStringSubmatchIndex(s string) []int {
	if p := re.on(s); p != nil {
		return p.FindStringSubmatchIndex(s)
	}
	return nil
}

// FindAllString is that of regexp.
func (re *Regexp) FindAllString(s string, n int) []string {
	if p := re.on(s); p != nil {
		return p.FindAllString(s, n)
	}
	return nil
}

// FindAllStringIndex is that of regexp.
func (re *Regexp) FindAllStringIndex(s string, n int) [][]int {
	if p := re.on(s); p != nil {
		return p.FindAllStringIndex(s, n)
	}
	return nil
}

// FindAllStringSubmatch is that of regexp.
func (re *Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	if p := re.on(s); p != nil {
		return p.FindAllStringSubmatch(s, n)
	}
	return nil
}

// FindAllStringSubmatchIndex is that of regexp.
func (re *Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	if p := re.on(s); p != nil {
		return p.FindAllStringSubmatchIndex(s, n)
	}
	return nil
}

// ReplaceAllString is that of regexp.
func (re *Regexp) ReplaceAllString(s, template string) string {
	if p := re.on(s); p != nil {
		return p.ReplaceAllString(s, template)
	}
	return s
}

// SubexpIndex is that of regexp.
func (re *Regexp) SubexpIndex(name string) int { return re.compiled().SubexpIndex(name) }

// Split is that of regexp.
func (re *Regexp) Split(s string, n int) []string { return re.compiled().Split(s, n) }

// ReplaceAllStringFunc is that of regexp.
func (re *Regexp) ReplaceAllStringFunc(s string, replace func(string) string) string {
	if p := re.on(s); p != nil {
		return p.ReplaceAllStringFunc(s, replace)
	}
	return s
}

// Match is MatchString for bytes.
func (re *Regexp) Match(b []byte) bool {
	p := re.compiled()
	return (p.anchored || p.needs.passes(string(b))) && p.Match(b)
}
