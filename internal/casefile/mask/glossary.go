package mask

import (
	"slices"
	"strings"
)

// A glossary finds names as whole words, in either case. Unlike a finder, it takes names at any time, and
// is no slower for thousands that begin alike.
type glossary struct {
	standIns map[string]string // by name, in lower case
	byFirst  map[string][]int  // the lengths of the names that open with a word, in rising order
	cut      map[string]bool   // what may be left of a name before an ellipsis
}

func newGlossary() *glossary {
	return &glossary{standIns: map[string]string{}, byFirst: map[string][]int{}, cut: map[string]bool{}}
}

func isWordByte(c byte) bool { return isAlnum(c) || c >= 0x80 }

// lowerASCII keeps the length of text, and so the positions in it.
func lowerASCII(text string) string {
	out := []byte(text)
	for i, c := range out {
		if isUpper(c) {
			out[i] = c | 0x20
		}
	}
	return string(out)
}

// endOfWordAt takes letters of any script for part of a word, but not an ellipsis, a dash or a curly quote.
func endOfWordAt(text string, at int) int {
	for at < len(text) && isWordByte(text[at]) && text[at] != punctuationLead {
		at++
	}
	return at
}

// punctuationLead opens the three bytes of all punctuation and symbols from U+2000 to U+2FFF.
const punctuationLead = 0xe2

func (g *glossary) add(name, standIn string) {
	const shortestCut = 5
	name = lowerASCII(name)
	first := name[:endOfWordAt(name, 0)]
	g.standIns[name] = standIn
	if i, known := slices.BinarySearch(g.byFirst[first], len(name)); !known {
		g.byFirst[first] = slices.Insert(g.byFirst[first], i, len(name))
	}
	for end := shortestCut; end < len(name); end++ {
		g.cut[name[:end]] = true
	}
}

func (g *glossary) has(name string) bool { return g.standIns[lowerASCII(name)] != "" }

// A replacement is a stand-in and the place that it takes.
type replacement struct {
	span
	with string
}

// in returns the longest name at each word of text.
func (g *glossary) in(text string) (found []replacement) {
	if len(g.standIns) == 0 {
		return nil
	}
	text = lowerASCII(text)
	hasEllipsis := strings.Contains(text, "…")
	for at := 0; at < len(text); {
		if text[at] == punctuationLead {
			at += len("…")
			continue
		}
		end := endOfWordAt(text, at)
		start := pastEscape(text, at, end)
		at = max(end, at+1)
		if start >= end {
			continue
		}
		if hasEllipsis {
			if to := skip(text[:min(start+longestWord, len(text))], start, isNameByte); strings.HasPrefix(text[to:], "…") && g.cut[text[start:to]] {
				found = append(found, replacement{span{start, to}, cutName})
			}
		}
		for _, length := range slices.Backward(g.byFirst[text[start:end]]) {
			to := min(start+length, len(text))
			if standIn, ok := g.standIns[text[start:to]]; ok && endOfWordAt(text, to) == to {
				found = append(found, replacement{span{start, to}, standIn})
				break
			}
		}
	}
	return found
}

// pastEscape moves the start of a word past the end of \n, \u003c, %2F or a colour code, which must stay whole.
func pastEscape(text string, start, end int) int {
	if start == end {
		return start
	}
	switch byteAt(text, start-1) {
	case '\\':
		return start + escapeLength(text[start:end])
	case '%':
		if end-start > 2 && isDigit(text[start]) {
			return start + 2
		}
	case '[', ';':
		if m := skip(text, start, isDigit); m > start && byteAt(text, m) == 'm' {
			return m + 1
		}
	}
	return start
}

// escapeLength returns how much of the word after a backslash belongs to the backslash.
func escapeLength(word string) int {
	hexDigits := skip(word, 1, isHexOrColon) - 1
	switch {
	case oneOf("nrt")(word[0]):
		return 1
	case word[0] == 'u' && hexDigits >= 4:
		return 5
	case word[0] == 'x' && hexDigits >= 2:
		return 3
	}
	return 0
}
