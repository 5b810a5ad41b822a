package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Regexp runs only on text that holds the literals that every match needs.
type Regexp struct {
	*regexp.Regexp
	needs   [][]func(string) bool // of each group, one must be there
	literal bool                  // the needs say it all
}

// Compile parses expr in Go's syntax.
func Compile(expr string, ignoreCase bool) (*Regexp, error) {
	if _, err := syntax.Parse(expr, syntax.Perl); err != nil {
		return nil, err
	}
	if ignoreCase {
		expr = "(?i)" + expr
	}
	compiled, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	re := &Regexp{Regexp: compiled, literal: tree.Op == syntax.OpLiteral}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	for _, part := range parts {
		var group []func(string) bool
		for _, need := range neededLiterals(part) {
			group = append(group, literalTest(need))
		}
		if group != nil {
			re.needs = append(re.needs, group)
		}
	}
	return re, nil
}

// MustCompile is Compile for an expression of the program's own.
func MustCompile(expr string) *Regexp {
	re, err := Compile(expr, false)
	if err != nil {
		panic(err)
	}
	return re
}

// literalTest returns the quickest test for a literal that agrees with regexp.
func literalTest(literal *syntax.Regexp) func(string) bool {
	text := string(literal.Rune)
	folds := literal.Flags&syntax.FoldCase != 0
	if !folds && !strings.ContainsRune(text, utf8.RuneError) { // to regexp, any invalid byte is a RuneError
		return func(s string) bool { return strings.Contains(s, text) }
	}
	exact := regexp.MustCompile(literal.String())
	if len(text) > len(literal.Rune) { // outside ASCII, folding is not lowering
		return exact.MatchString
	}
	word := NewWord(text)
	hasK, hasS := strings.ContainsAny(text, "kK"), strings.ContainsAny(text, "sS")
	return func(s string) bool {
		const kelvin, longS = "\u212a", "\u017f" // the only other letters that fold to ASCII ones
		if word.In(s) {
			return true
		}
		return (hasK && strings.Contains(s, kelvin) || hasS && strings.Contains(s, longS)) && exact.MatchString(s)
	}
}

// MayBeIn is false only where no part of s can match.
func (re *Regexp) MayBeIn(s string) bool {
	for _, group := range re.needs {
		if !slices.ContainsFunc(group, func(in func(string) bool) bool { return in(s) }) {
			return false
		}
	}
	return true
}

// In reports whether s holds a match.
func (re *Regexp) In(s string) bool { return re.MayBeIn(s) && (re.literal || re.MatchString(s)) }

// Groups returns the first match in s and its groups, or nil.
func (re *Regexp) Groups(s string) []string {
	if !re.MayBeIn(s) {
		return nil
	}
	return re.FindStringSubmatch(s)
}

// AllGroups is Groups for the first n matches.
func (re *Regexp) AllGroups(s string, n int) [][]string {
	if !re.MayBeIn(s) {
		return nil
	}
	return re.FindAllStringSubmatch(s, n)
}

// Place returns where the first match in s starts and ends, or nil.
func (re *Regexp) Place(s string) []int {
	if !re.MayBeIn(s) {
		return nil
	}
	return re.FindStringIndex(s)
}

// Replace returns s with a template in place of each match.
func (re *Regexp) Replace(s, template string) string {
	if !re.MayBeIn(s) {
		return s
	}
	return re.ReplaceAllString(s, template)
}

// neededLiterals returns literals of which each match holds at least one, or nil.
func neededLiterals(re *syntax.Regexp) (literals []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		return []*syntax.Regexp{re}
	case syntax.OpCapture, syntax.OpPlus:
		return neededLiterals(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if found := neededLiterals(sub); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			found := neededLiterals(sub)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

func shortest(literals []*syntax.Regexp) (length int) {
	for i, l := range literals {
		if i == 0 || len(l.Rune) < length {
			length = len(l.Rune)
		}
	}
	return length
}
