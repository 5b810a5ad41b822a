// Package match finds words, wildcards and regular expressions in text, quickly
// enough to run over every entry at each keystroke.
package match

import (
	"strings"
	"unicode/utf8"
)

// A Word is text to find regardless of case.
type Word struct {
	lower string
	rare  int // position of the byte least likely to occur by chance; -1 outside ASCII
}

// commonFirst orders the bytes of cluster logs by how often they occur.
const commonFirst = ` eotrasni0c1-lp2d:"u.m3f/9458h76gb=ky,vwx_zjq`

// NewWord prepares a search for text.
func NewWord(text string) Word {
	w := Word{lower: strings.ToLower(text)}
	best := -1
	for i, r := range w.lower {
		if r >= utf8.RuneSelf {
			w.rare = -1
			break
		}
		rank := strings.IndexRune(commonFirst, r)
		if rank < 0 {
			rank = len(commonFirst)
		}
		if rank > best {
			w.rare, best = i, rank
		}
	}
	return w
}

// In reports whether s holds the word.
func (w Word) In(s string) bool {
	switch {
	case w.lower == "":
		return true
	case w.rare < 0:
		return strings.Contains(strings.ToLower(s), w.lower)
	case len(s) < len(w.lower):
		return false
	}
	c := w.lower[w.rare]
	return w.around(s, c) || c >= 'a' && c <= 'z' && w.around(s, c-'a'+'A')
}

// around looks for the word at each occurrence of its rare byte, spelt c.
func (w Word) around(s string, c byte) bool {
	candidates := s[w.rare : len(s)-len(w.lower)+w.rare+1]
	for start := 0; ; start++ {
		i := strings.IndexByte(candidates[start:], c)
		if i < 0 {
			return false
		}
		start += i
		if equalLower(s[start:start+len(w.lower)], w.lower) {
			return true
		}
	}
}

func toLower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

func equalLower(s, lower string) bool {
	for i := range len(lower) {
		if toLower(s[i]) != lower[i] {
			return false
		}
	}
	return true
}

// Glob returns a test of whole values against pattern, in which * stands for any text. Case is ignored.
func Glob(pattern string) func(string) bool {
	if !strings.Contains(pattern, "*") {
		return func(s string) bool { return strings.EqualFold(s, pattern) }
	}
	parts := strings.Split(strings.ToLower(pattern), "*")
	first, last := parts[0], parts[len(parts)-1]
	return func(s string) bool {
		s, ok := strings.CutPrefix(strings.ToLower(s), first)
		for _, part := range parts[1 : len(parts)-1] {
			if ok {
				_, s, ok = strings.Cut(s, part)
			}
		}
		return ok && strings.HasSuffix(s, last)
	}
}

// Fuzzy reports whether the bytes of lower occur in s in order, within a stretch of at most width.
func Fuzzy(s, lower string, width int) bool {
	if lower == "" {
		return true
	}
	for start := range len(s) - len(lower) + 1 {
		if toLower(s[start]) != lower[0] {
			continue
		}
		found, end := 1, min(start+width, len(s))
		for i := start + 1; i < end && found < len(lower); i++ {
			if toLower(s[i]) == lower[found] {
				found++
			}
		}
		if found == len(lower) || end == len(s) {
			return found == len(lower)
		}
	}
	return false
}

// Closest returns the choice that word is probably a slip for, or "".
func Closest(word string, choices []string) string {
	best, bestDistance := "", 2
	if len(word) > 5 {
		bestDistance = 3
	}
	for _, choice := range choices {
		if d := distance(strings.ToLower(word), strings.ToLower(choice)); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps between a and b.
func distance(a, b string) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, last, row = last, row, before
		row[0] = i + 1
		for j := range len(b) {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
