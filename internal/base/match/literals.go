package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A prefilter holds the literals that every match of an expression needs: of each group, one must be there.
type prefilter [][]func(string) bool

func newPrefilter(tree *syntax.Regexp) (needs prefilter) {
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
			needs = append(needs, group)
		}
	}
	return needs
}

func (needs prefilter) passes(s string) bool {
	for _, group := range needs {
		if !slices.ContainsFunc(group, func(in func(string) bool) bool { return in(s) }) {
			return false
		}
	}
	return true
}

// literalTest returns the quickest test for a literal that agrees with regexp.
func literalTest(literal *syntax.Regexp) func(string) bool {
	text := string(literal.Rune)
	folds := literal.Flags&syntax.FoldCase != 0
	if !folds && !strings.ContainsRune(text, utf8.RuneError) { // to regexp, any invalid byte is a RuneError
		return func(s string) bool { return strings.Contains(s, text) }
	}
	exact := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(literal.String()) })
	if len(text) > len(literal.Rune) { // outside ASCII, folding is not lowering
		return exact().MatchString
	}
	word := NewWord(text)
	hasK, hasS := strings.ContainsAny(text, "kK"), strings.ContainsAny(text, "sS")
	return func(s string) bool {
		const kelvin, longS = "\u212a", "\u017f" // the only other letters that fold to ASCII ones
		if word.In(s) {
			return true
		}
		return (hasK && strings.Contains(s, kelvin) || hasS && strings.Contains(s, longS)) && exact().MatchString(s)
	}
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
