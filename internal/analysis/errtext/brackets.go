package errtext

import (
	"strings"
	"unicode/utf8"
)

// nesting follows the brackets and double quotes of a text, byte by byte.
type nesting struct {
	closers []byte
	escaped bool
}

func (n *nesting) open() bool { return len(n.closers) > 0 }

// read takes in the next byte, and reports whether it closes a bracket that was never opened.
func (n *nesting) read(c byte) (stray bool) {
	last := len(n.closers) - 1
	switch escaped := n.escaped; {
	case escaped:
		n.escaped = false
	case c == '\\':
		n.escaped = true
	case n.open() && c == n.closers[last]:
		n.closers = n.closers[:last]
	case n.open() && n.closers[last] == '"':
	case strings.IndexByte(`([{"`, c) >= 0:
		n.closers = append(n.closers, `)]}"`[strings.IndexByte(`([{"`, c)])
	case c == ')' || c == ']' || c == '}':
		return true
	}
	return false
}

func insideBrackets(before string) bool {
	var n nesting
	for i := range len(before) {
		n.read(before[i])
	}
	return n.open()
}

// splitOutside splits text at each separator that is not in brackets or quotes.
func splitOutside(text, separator string) (parts []string) {
	var n nesting
	start := 0
	for i := range len(text) {
		if i >= start && !n.open() && strings.HasPrefix(text[i:], separator) {
			parts, start = append(parts, text[start:i]), i+len(separator)
		}
		n.read(text[i])
	}
	return append(parts, text[start:])
}

// untilClosed returns text up to the bracket that closes one opened before it.
func untilClosed(text string) string {
	var n nesting
	for i := range len(text) {
		if n.read(text[i]) {
			return text[:i]
		}
	}
	return text
}

// balance drops the brackets of text that close nothing, and closes those left open.
func balance(text string) string {
	var n nesting
	var out strings.Builder
	for i := range len(text) {
		if !n.read(text[i]) {
			out.WriteByte(text[i])
		}
	}
	if n.escaped {
		out.WriteByte(' ') // or the last backslash would take in the first closer
	}
	for i := len(n.closers) - 1; i >= 0; i-- {
		out.WriteByte(n.closers[i])
	}
	return out.String()
}

// shorten brings text near a length: first by cutting the middle out of very long words, such
// as URLs, then by ending it between two phrases.
func shorten(text string, limit int) string {
	const longestWord = 72
	if len(text) > limit {
		words := strings.Split(text, " ")
		for i, word := range words {
			if letters := []rune(word); len(letters) > longestWord {
				words[i] = string(letters[:longestWord/2+8]) + "…" + string(letters[len(letters)-longestWord/2+12:])
			}
		}
		text = strings.Join(words, " ")
	}
	if len(text) <= limit {
		return balance(text)
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	cut := limit
	for _, boundary := range []string{". ", "; ", ", ", " "} {
		if i := strings.LastIndex(text[:limit], boundary); i > limit/2 {
			cut = i
			break
		}
	}
	if strings.HasPrefix(text[cut:], ". ") && !insideBrackets(text[:cut]) {
		return balance(text[:cut])
	}
	return balance(text[:cut] + " …")
}
