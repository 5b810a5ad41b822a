package mask

import (
	"slices"
	"strings"

	"inquest/internal/base/match"
)

var (
	// placeholder matches what stands in for a credential, or says where it will come from.
	placeholder = match.MustCompile(`^(?:` +
		`\$\(|\$\{|\$[A-Z_][A-Z\d_]*$|\$[a-z_]+$|\x60|` + // in a shell
		`\{[{.]|<[\w .-]+>|[*x]{3,}$|%!?[svq]\b|` + // in a template
		`\d+ bytes long$|0xc[\da-f]{9}$|&[\w.]+(?:\{|$)|\(\*[\w.]+\)|(?i:\W*(?:redacted|omitted|masked|hidden)\b))`)
	filePath = match.MustCompile(`^(?:file://)?(?:~|\.{0,2})(?:/[\w.$@{}-]+){2,}/?$|` +
		`^[\w./-]+\.(?:pem|key|crt|json|ya?ml|txt|conf)$`)
	objectName   = match.MustCompile(`^[a-z0-9]+(?:(?:[-./]|--)[a-z0-9]+)+$|^[a-z]+$`)
	bgpCommunity = match.MustCompile(`^(?:large:)?\d+(?::\d+)+$|^no-(?:export|advertise)$`)
	// Operators annotate workloads with a hash of four bytes for each Secret that they depend on.
	countOrHash = match.MustCompile(`^(?:\d{1,7}|[\w-]{6}==)$`)

	emptyValues = setOf(`true false nil null none yes no on off enabled disabled unset n/a map string 0 1`)

	// errorWords open the rest of an error, as in "cannot read password: permission denied".
	errorWords = setOf(`a access already an authentication bad can cannot connection context could couldn
		decode delete denied dial does duplicate empty eof err error exceeded exit expected expired failed failure
		field forbidden get got http i/o illegal incorrect input internal invalid is it malformed may mismatch missing
		must no not object oauth2 open operation parse patch permission please post put read received refused
		rejected request required resource revoked rpc server should stat status the this timed
		timeout tls too unable unauthorized unexpected unknown unsupported used value was wrong x509`)
)

// isCredential reports whether value, which a name of that strength has for certain, is one.
func (m *Masker) isCredential(s strength, name, value string) bool {
	switch {
	case s == harmless, value == "", emptyValues[strings.ToLower(strings.TrimPrefix(value, "*"))], m.secretNames[value]:
		return false
	case placeholder.MatchString(value), value == strings.ToUpper(strings.TrimLeft(name, "-")): // --key=KEY
		return false
	case filePath.MatchString(value) && !looksRandom(value):
		return false
	case s == maybeKey:
		return looksRandom(value) && !isKeyName(value)
	case strings.EqualFold(name, "community") && bgpCommunity.MatchString(value):
		return false
	case s == secretRef:
		isVariable := name == strings.ToUpper(name) // which is not how the fields that name a Secret are written
		isName := objectName.MatchString(value) || isOrdinaryWord(value)
		return !countOrHash.MatchString(value) && (!isName || isVariable && !strings.Contains(value, "-"))
	case s == token:
		isURL := strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
		return !isURL && !countOrHash.MatchString(value) && len(value) > 1
	}
	return true
}

// isKeyName reports whether value is what a key of a Secret is called, as DB_Password2 is.
func isKeyName(value string) bool {
	isRandom := func(word string) bool { return len(word) == 1 && isLetter(word[0]) }
	return strings.ContainsAny(value, "-_.") && strengthOf(value) != harmless && !slices.ContainsFunc(wordsOf(value), isRandom)
}

// looksRandom reports whether value is a long run of both cases, as generated keys are and words or paths are not.
func looksRandom(value string) bool {
	const shortest = 12
	var upper, lower, digits, changes int
	for i := range len(value) {
		switch c := value[i]; {
		case isUpper(c):
			upper++
		case isLower(c):
			lower++
		case isDigit(c):
			digits++
		case !strings.Contains("+/=_-", value[i:i+1]):
			return false
		}
		if i > 0 && (isLower(value[i]) != isLower(value[i-1]) || isDigit(value[i]) != isDigit(value[i-1])) {
			changes++
		}
	}
	mixed := upper > 0 && lower > 0 && (digits > 0 || strings.HasSuffix(value, "="))
	return len(value) >= shortest && mixed && upper+digits > len(value)/4 && changes > len(value)/8
}

// isOrdinaryWord reports whether value could be a word of any message: "redhat", "Password", but not "hunter2".
func isOrdinaryWord(value string) bool {
	const longest, mostConsonants = 14, 4
	if value == "" || len(value) > longest || !isLetter(value[0]) || skip(value, 1, isLower) < len(value) {
		return false
	}
	consonants := 0
	for _, c := range []byte(strings.ToLower(value)) {
		if consonants++; oneOf("aeiouy")(c) {
			consonants = 0
		}
		if consonants > mostConsonants {
			return false
		}
	}
	return true
}

// hasLetterAndDigit tells most passwords from the words of a sentence.
func hasLetterAndDigit(value string) bool {
	return strings.ContainsAny(value, "0123456789") && skip(value, 0, func(c byte) bool { return !isLetter(c) }) < len(value)
}

// opensError reports whether word is how the next part of a chain of errors starts.
func opensError(word string) bool {
	isStatusCode := len(word) == 3 && oneOf("45")(word[0]) && skip(word, 0, isDigit) == 3
	return isStatusCode || strings.HasPrefix(word, "AADSTS") || errorWords[strings.ToLower(word)]
}

// valueAt returns the value that starts at a position, without its quotes.
func valueAt(text string, from int) (value span, quoted bool) {
	start := from
	if oneOf("ub")(byteAt(text, from)) && oneOf(`"'`)(byteAt(text, from+1)) { // Python's u'x'
		start++
	}
	quote := skip(text, start, oneOf(`\`))
	if !oneOf(`"'`)(byteAt(text, quote)) {
		return span{from: from, to: endOfWord(text, from)}, false
	}
	return span{from: quote + 1, to: endOfQuoted(text, quote+1, text[quote], quote-start)}, true
}

// endOfQuoted finds the quote that has as many backslashes before it as the opening one. A text that was cut has none.
func endOfQuoted(text string, from int, quote byte, backslashes int) int {
	for i := from; i < len(text); i++ {
		if text[i] == '\n' {
			return i
		}
		if text[i] != quote {
			continue
		}
		// Each level of quoting doubles the backslashes of the value itself.
		if n := i - max(skipBack(text, i, oneOf(`\`)), from); n < backslashes || n%(2*backslashes+2) == backslashes {
			return i - min(n, backslashes)
		}
	}
	return len(text)
}

// endOfWord takes punctuation for part of a value, unless it closes something or another pair follows.
func endOfWord(text string, from int) int {
	if oneOf("{]")(byteAt(text, from)) { // a map, or an empty list
		return from
	}
	end := from
	for ; end < len(text) && text[end] > ' '; end++ {
		if end-from == longestWord {
			break
		}
		c, next := text[end], byteAt(text, end+1)
		if c == '\\' && oneOf(`nrt"'\`)(next) {
			break
		}
		if oneOf("\"'`")(c) && (!isAlnum(next) || oneOf(",:=[{(")(byteAt(text, end-1))) {
			break
		}
	}
	if next := nextPair.FindStringIndex(text[from:end]); next != nil {
		end = from + next[0]
	} else if end-from == longestWord {
		return end
	}
	return max(skipBack(text, end, oneOf(",;)]}[{")), from)
}
