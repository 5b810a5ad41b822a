package mask

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"inquest/internal/base/match"
	"inquest/internal/kube/ignition"
)

// mostEncodings bounds how deep encodings within encodings are followed.
const mostEncodings = 3

var dataURL = match.MustCompile(`data:[\w/;=+.-]*,[^\s"'\\]+`)

// findEncoded finds credentials in the plain form of each encoded word.
func (m *Masker) findEncoded(text string, depth int) (found []span) {
	if strings.Contains(text, "data:,") || strings.Contains(text, "data:") && strings.Contains(text, "base64,") {
		for _, at := range dataURL.FindAllStringIndex(text, -1) {
			plain, err := ignition.DecodeURL(text[at[0]:at[1]])
			if isPrivateSource(text[at[1]:]) || err == nil && m.holdsCredential(plain, depth) {
				found = append(found, span{from: at[0], to: at[1]})
			}
		}
	}
	found = append(found, m.findPercentEncoded(text, depth)...)
	return append(found, m.findBase64(text, depth)...)
}

func (m *Masker) holdsCredential(text string, depth int) bool {
	return redact(text, m.find(text, depth)) != text
}

func (m *Masker) findPercentEncoded(text string, depth int) (found []span) {
	inWord := noneOf(" \t\n\"'")
	for end := 0; ; {
		next := strings.IndexByte(text[end:], '%')
		if next < 0 {
			return found
		}
		start := skipBack(text, end+next, inWord)
		end = skip(text, end+next, inWord)
		plain, offsets := unescape(text[start:end])
		if len(plain) == end-start {
			continue
		}
		for _, s := range m.find(plain, depth) {
			found = append(found, span{from: start + offsets[s.from], to: start + offsets[s.to]})
		}
	}
}

// unescape undoes URL encoding, and gives the position in word of each byte of plain, and of its end.
func unescape(word string) (plain string, offsets []int) {
	out, offsets := make([]byte, 0, len(word)), make([]int, 0, len(word)+1)
	for i := 0; i < len(word); i++ {
		offsets = append(offsets, i)
		c := word[i]
		if c == '%' && i+2 < len(word) {
			if code, err := strconv.ParseUint(word[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return string(out), append(offsets, len(word))
}

// base64Classes is 1 for each byte of the base64 alphabet, and 2 for the capitals among them.
var base64Classes = func() (classes [256]byte) {
	for c := range byte(128) {
		if isUpper(c) {
			classes[c] = 2
		} else if isAlnum(c) || c == '+' || c == '/' {
			classes[c] = 1
		}
	}
	return classes
}()

// findBase64 hides the whole of each long run of base64 that holds a credential. Encoded text has many capitals.
func (m *Masker) findBase64(text string, depth int) (found []span) {
	const shortest = 16
	for i := 0; i+shortest <= len(text); i++ {
		// A run that starts here would cover this byte, and so would any that starts before it.
		if last := i + shortest - 1; base64Classes[text[last]] == 0 {
			i = last
			continue
		}
		start, capitals := i, 0
		for ; i < len(text) && base64Classes[text[i]] != 0; i++ {
			capitals += int(base64Classes[text[i]] >> 1)
		}
		if i-start < shortest || capitals <= (i-start)/6 {
			continue
		}
		if byteAt(text, start-1) == '\\' { // the n of \n
			start++
		}
		if plain, ok := decodeBase64(text[start:i]); ok && m.holdsCredential(plain, depth) {
			found = append(found, span{from: start, to: skip(text, i, oneOf("="))})
		}
	}
	return found
}

// decodeBase64 accepts a word whose end is cut off. It reports whether the word is text in base64.
func decodeBase64(word string) (plain string, ok bool) {
	word = strings.TrimRight(word, "=")
	if len(word)%4 == 1 {
		word = word[:len(word)-1]
	}
	data, err := base64.RawStdEncoding.DecodeString(word)
	return string(data), err == nil && utf8.Valid(data[:max(len(data)-utf8.UTFMax, 0)])
}
