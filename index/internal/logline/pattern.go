package logline

import (
	"strings"

	"github.com/cespare/xxhash/v2"
)

// patternLength is how much of a message decides its pattern.
const patternLength = 400

// AppendPattern appends the line's pattern to buf. Of a structured line, only
// the message and the error count.
func (l *Line) AppendPattern(buf []byte) []byte {
	start := len(buf)
	if l.format != textFormat {
		l.fields(func(key, value string) {
			if role := roleOf(key); role == messageField || role == errorField {
				if len(buf) > start {
					buf = append(buf, ": "...)
				}
				buf = AppendPattern(buf, strings.Trim(value, `"`))
			}
		})
	}
	if len(buf) == start {
		return AppendPattern(buf, l.Text)
	}
	return buf
}

// Classes of a byte within a word.
const (
	inWord    = 1 << iota
	isDigit   // 0-9
	notHex    // a letter past f
	notRandom // never in the suffixes that Kubernetes generates
	joins     // punctuation within a time, address or id
)

var classes = func() (table [256]uint8) {
	for c := range 128 {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		switch {
		case c >= '0' && c <= '9':
			table[c] = inWord | isDigit
		case letter && c|0x20 > 'f':
			table[c] = inWord | notHex
		case letter:
			table[c] = inWord
		case strings.ContainsRune("-.:_/+ ,", rune(c)):
			table[c] = joins
		}
		if letter && !strings.ContainsRune("bcdfghjklmnpqrstvwxz", rune(c)) {
			table[c] |= notRandom
		}
	}
	table[0xc2], table[0xb5] = inWord|notHex, inWord|notHex // the µ of a duration
	return table
}()

// AppendPattern appends text to buf with numbers, hashes, addresses, times and
// generated names replaced by "#".
func AppendPattern(buf []byte, text string) []byte {
	limit := len(buf) + patternLength
	copied := 0 // text before it is in buf, and ends in a blank unless it is empty
	for i := 0; i < len(text) && len(buf)+i-copied < limit; i++ {
		start, seen := i, uint8(0)
		for ; i < len(text); i++ {
			class := classes[text[i]]
			if class&inWord == 0 {
				break
			}
			seen |= class
		}
		const ordinary = notHex | notRandom
		if i == start || seen&(isDigit|ordinary) == ordinary || !varies(text[start:i], seen, text[max(start-1, 0)]) {
			continue
		}
		if gap := text[copied:start]; copied == 0 || len(gap) > 2 || classes[gap[0]]&classes[gap[len(gap)-1]]&joins == 0 {
			buf = append(append(buf, gap...), '#')
		}
		copied = i
	}
	buf = append(buf, text[copied:min(len(text), copied+patternLength)]...)
	return buf[:min(len(buf), limit)]
}

func varies(word string, seen uint8, before byte) bool {
	if seen&isDigit != 0 { // but x509, v1beta1 and k8s are words
		return len(word) > 8 || seen&notHex == 0 || before == '-' || classes[word[0]]&isDigit != 0
	}
	if seen&notHex == 0 && (len(word) >= 8 || len(word) == 4 && (before == '-' || before == ':')) {
		return true
	}
	return before == '-' && seen&notRandom == 0 && (len(word) == 5 || len(word) >= 8 && len(word) <= 10)
}

// EventPattern hashes an event's reason and the pattern of its message.
func EventPattern(reason, message string) uint64 {
	const enough = 200
	var room [512]byte
	return xxhash.Sum64(AppendPattern(append(room[:0], reason...), message[:min(len(message), enough)]))
}
