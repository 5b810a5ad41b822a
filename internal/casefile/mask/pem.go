package mask

import (
	"strings"

	"inquest/internal/base/match"
)

var (
	keyHeader = match.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----`)
	keyFooter = match.MustCompile(`-----END [A-Z0-9 ]*-----`)
	// keyPiece is a run of base64, with the line break or the headers of an encrypted key that come before it.
	keyPiece = match.MustCompile(`((?:\s|\\+[nrt]|(?:Proc-Type|DEK-Info): [\w,-]+)*)([A-Za-z\d+/]+=*)`)
)

// findPrivateKeys finds keys in PEM, whole or cut off. A header that no key follows is only a mention.
func findPrivateKeys(text string) (found []span) {
	headers := keyHeader.FindAllStringIndex(text, -1)
	for i, header := range headers {
		end := len(text)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		for _, s := range keyAfterHeader(text[header[1]:end]) {
			if s.from == 0 {
				s.from = header[0] - header[1]
			}
			found = append(found, span{from: header[1] + s.from, to: header[1] + s.to})
		}
	}
	return found
}

// keyAfterHeader finds the parts of a key in what follows its header. One that starts at 0 adjoins the header.
func keyAfterHeader(rest string) (found []span) {
	footer := keyFooter.FindStringIndex(rest)
	if footer != nil {
		rest = rest[:footer[0]]
	}
	adjoining := 0
	for _, at := range keyPiece.FindAllStringSubmatchIndex(rest, -1) {
		word := rest[at[4]:at[5]]
		fillsLine := strings.ContainsAny(rest[at[2]:at[3]], "\n\\") && !oneOf(" :")(byteAt(rest, at[5])) && !isOrdinaryWord(word)
		isEncoded := len(word) >= 16 && word != strings.ToLower(word) && !isCamelCase(word) && (looksRandom(word) || !filePath.MatchString(word))
		switch {
		case at[0] == adjoining && (fillsLine || isEncoded):
			adjoining = at[1]
		case isEncoded && looksRandom(word): // each line has a prefix, or quotes of its own
			found = append(found, span{from: at[4], to: at[5]})
		}
	}
	between := strings.TrimSpace(rest)
	isOneWord := hasLetterAndDigit(between) && !strings.Contains(between, " ")
	if footer != nil && (adjoining > 0 || found != nil || isOneWord) {
		return []span{{to: footer[1]}}
	}
	if adjoining > 0 {
		found = append(found, span{to: adjoining})
	}
	return found
}

// findKeyLine hides one full line of a PEM block that ends a text. In a log, nothing says if the block is a key.
func findKeyLine(text string) []span {
	const pemWidth, opensshWidth = 64, 70
	start := skipBack(text, len(text), func(c byte) bool { return base64Classes[c] != 0 || c == '=' })
	width := len(text) - start
	if (width == pemWidth || width == opensshWidth) && (start == 0 || isBlank(text[start-1])) && looksRandom(text[start:]) {
		return []span{{from: start, to: len(text)}}
	}
	return nil
}
