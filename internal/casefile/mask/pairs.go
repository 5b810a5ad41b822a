package mask

import (
	"strings"

	"inquest/internal/base/match"
)

func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' || c == '.' }
func isBlank(c byte) bool    { return c == ' ' || c == '\t' }

// These keep the time spent on a text in proportion to its length, whatever it holds.
const (
	longestName = 128
	longestWord = 256 // a value is weighed by this much of it, and hidden whole
)

// A pair is the name of a credential in a text, and whatever follows it.
type pair struct {
	text       string
	start, end int // of the name
	strength   strength
}

func (p pair) name() string { return p.text[p.start:p.end] }

// findAfterName finds the value of the name that holds the position at, in whichever notation the two are written.
func (m *Masker) findAfterName(text string, at int) []span {
	near := max(at-longestName, 0)
	p := pair{
		text:  text,
		start: near + skipBack(text[near:], at-near, isNameByte),
		end:   skip(text[:min(at+longestName, len(text))], at, isNameByte),
	}
	if p.end-p.start >= longestName || !oneOf(":= \t\"'\\>,\n]")(byteAt(text, p.end)) {
		return nil
	}
	if byteAt(text, p.start-1) == '\\' { // the n of \n
		p.start++
	}
	if p.strength = strengthOf(p.name()); p.strength == harmless {
		return nil
	}
	isFlag := byteAt(text, p.start) == '-'
	if isFlag && p.strength == maybeKey && strings.TrimLeft(p.name(), "-") == "key" {
		p.strength = token
	}
	if from, ok := p.afterValueField(); ok {
		return m.findValue(p, from)
	}
	if value, ok := p.valueFieldBefore(); ok {
		return m.weigh(p, value)
	}
	if strings.HasPrefix(p.text[p.end:], invalidValue+`"`) || strings.HasPrefix(p.text[p.end:], invalidValue+`\`) {
		return m.findValue(p, p.end+len(invalidValue))
	}
	if from, ok := p.afterAssignment(); ok {
		return m.findAssigned(p, from)
	}
	switch {
	case isFlag:
		return m.findArgument(p)
	case byteAt(text, p.start-1) == '<':
		return m.findElement(p)
	}
	return m.findInSentence(p)
}

// invalidValue is how the API server quotes a field that it refuses.
const invalidValue = ": Invalid value: "

var (
	// nameField and valueField surround the name of an environment variable or a header, in YAML, JSON and Go's dumps.
	nameField     = match.MustCompile(`(?i)(?:name|key)\\*["']?[:=] ?u?\\*["']?$`)
	valueField    = match.MustCompile(`^\\*["']?(?:,|\s|\\n)+u?\\*["']?(?i:value)\\*["']?[:=] ?`)
	valueThenName = match.MustCompile(`(?i)\{\\*"value\\*": ?\\*"([^"\\]+)\\*", ?\\*"name\\*": ?\\*"$`)
	// assignment is what stands between a name and its value, as in "a": "b", a => b, a:string("b") and a:[b].
	assignment = match.MustCompile(`^(?:\\*["'])?\]?[ \t]*(?:=>|:=|[:=])[ \t]*` +
		`(?:\(?\*?string\)?\(|\[\](?:string|byte|uint8)[{(]|\[)?`)
	// nextArgument is what parts the words of a command: in a shell, a JSON array or a YAML list.
	nextArgument = match.MustCompile(`^(?:["']?\s*\n\s*- +|\\*["'],?\s*| *\\\n\s*|  ?)`)
	blockScalar  = match.MustCompile(`^[|>][+\d-]{0,2}[ \t]*\r?\n`)
	bytesAhead   = match.MustCompile(`^` + byteList)
	// absentKey comes before the name of a key that a Secret lacks.
	absentKey = match.MustCompile(`(?i)(?:non-?existent|missing|no such|unknown|find|duplicate|required) (?:the )?secret $`)
	// nextPair ends a value that is not quoted: ";Database=", "&state=", ",ValueFrom:".
	nextPair = match.MustCompile(`[;&,][A-Za-z][A-Za-z_.-]+[=:]`)
)

func (p pair) afterValueField() (from int, ok bool) {
	if oneOf(":=")(byteAt(p.text, p.end)) || !oneOf(":= \"'")(byteAt(p.text, p.start-1)) {
		return 0, false
	}
	between := valueField.FindString(p.rest(80))
	isEmpty := p.text[p.start-1] == ':' && strings.HasSuffix(between, " ") // {Name:A Value: ValueFrom:...}
	return p.end + len(between), between != "" && !isEmpty && nameField.MatchString(p.text[max(p.start-20, 0):p.start])
}

func (p pair) valueFieldBefore() (value span, ok bool) {
	if byteAt(p.text, p.start-1) != '"' || !strings.Contains(p.rest(4), "}") {
		return span{}, false
	}
	near := max(p.start-256, 0)
	groups := valueThenName.FindStringSubmatchIndex(p.text[near:p.start])
	if groups == nil {
		return span{}, false
	}
	return span{from: near + groups[2], to: near + groups[3]}, true
}

func (p pair) afterAssignment() (from int, ok bool) {
	if !oneOf(":=")(byteAt(p.text, skip(p.text, p.end, oneOf("\\\"'] \t")))) {
		return 0, false
	}
	between := assignment.FindString(p.rest(80))
	return p.end + len(between), between != ""
}

// rest returns at most n bytes of what follows the name.
func (p pair) rest(n int) string { return p.text[p.end:min(p.end+n, len(p.text))] }

func (m *Masker) findValue(p pair, from int) []span {
	if header := blockScalar.FindString(p.text[from:min(from+20, len(p.text))]); header != "" {
		return p.block(from + len(header))
	}
	value, _ := valueAt(p.text, from)
	return m.weigh(p, value)
}

func (m *Masker) weigh(p pair, value span) []span {
	if !m.isCredential(p.strength, p.name(), p.text[value.from:value.to]) {
		return nil
	}
	if value.to-value.from == longestWord {
		value.to = skip(p.text, value.to, noneOf(" \t\r\n\"'"))
	}
	return []span{value}
}

// findAssigned has to tell "password: x" from the colons of paths, URLs, user names and chains of errors.
func (m *Masker) findAssigned(p pair, from int) []span {
	between, before := p.text[p.end:from], byteAt(p.text, p.start-1)
	value, quoted := valueAt(p.text, from)
	isColon := strings.Contains(between, ":")
	nameIsQuoted := strings.ContainsAny(between, `"'`)
	switch {
	case before == '/' && isColon && !nameIsQuoted, // open /etc/passwd: ...
		before == ':' && between == ":" && !quoted, // system:secret:reader
		between == ":" && strings.HasPrefix(p.text[from:], "//"),
		!isColon && byteAt(p.text, from) == '=': // a comparison
		return nil
	case !isColon && strings.HasSuffix(between, "= ") && between[0] == '=' && !quoted: // password= user=me
		return nil
	case p.strength == maybeKey && absentKey.MatchString(p.text[max(p.start-40, 0):p.start]):
		return nil
	case p.strength > maybeKey && oneOf("[{")(byteAt(p.text, from-1)) && bytesAhead.MatchString(p.text[from:]):
		return []span{{from: from, to: from + len(bytesAhead.FindString(p.text[from:]))}}
	case p.strength == maybeKey && oneOf("?&")(before),
		p.strength == maybeKey && kindsOfKey[p.wordBefore()] && hasLetterAndDigit(p.text[value.from:value.to]):
		p.strength = token
	}
	if quoted || !isColon || oneOf("|>")(byteAt(p.text, from)) {
		return m.findValue(p, from)
	}
	if strings.Contains(between, ": ") && p.continuesAsProse(value) {
		return nil
	}
	if p.startsLine() && p.strength == password { // YAML, where a value may have spaces
		value.to = skip(p.text, value.to, noneOf("\r\n"))
	}
	return m.weigh(p, value)
}

// continuesAsProse reports whether the word after "name: " goes on with a sentence, or a chain of errors.
func (p pair) continuesAsProse(value span) bool {
	word, rest := p.text[value.from:value.to], p.text[value.to:]
	if first, _, _ := strings.Cut(word, "'"); opensError(strings.TrimRight(first, ".:")) {
		return true
	}
	goesOn := strings.HasPrefix(rest, " ") && len(rest) > 1
	if strings.HasPrefix(word, "secret") && strings.HasPrefix(strings.TrimLeft(rest, ` \`), `"`) { // secrets "a" not found
		return true
	}
	if strings.HasSuffix(word, ":") && goesOn && !looksRandom(strings.TrimRight(word, ":)]")) {
		return true
	}
	// In "failed to get token: ", the name ends a phrase. In "user: me, token: ", it does not.
	endsPhrase := p.wordBefore() != "" && !beforeValue[p.wordBefore()]
	switch p.strength {
	case password:
		return endsPhrase && isOrdinaryWord(word) && goesOn
	case secretRef:
		return !hasLetterAndDigit(word) || endsPhrase && !looksRandom(word)
	}
	isWord := isOrdinaryWord(word) || !strings.ContainsAny(word, "0123456789") && objectName.MatchString(word)
	isErrorCode := isUpper(byteAt(word, 0)) && isCamelCase(word) && !isOrdinaryWord(word)
	return isErrorCode || isWord && (endsPhrase || goesOn) || endsPhrase && goesOn && !hasLetterAndDigit(word)
}

var (
	kindsOfKey  = setOf(`access api encryption license routing secret`)
	beforeValue = setOf(`and snmp using with`)
)

// wordBefore returns the word that a space parts from the name, in lower case, or "".
func (p pair) wordBefore() string {
	if byteAt(p.text, p.start-1) != ' ' {
		return ""
	}
	return strings.ToLower(p.text[skipBack(p.text, p.start-1, isLetter) : p.start-1])
}

// startsLine reports whether the name opens a line of a text of several.
func (p pair) startsLine() bool {
	lineStart := skipBack(p.text, p.start, oneOf(" \t-"))
	return byteAt(p.text, lineStart-1) == '\n' || lineStart == 0 && strings.Contains(p.text, "\n")
}

// block returns the lines from a position on that are indented further than the name.
func (p pair) block(from int) []span {
	if p.strength == maybeKey {
		return nil
	}
	margin := p.start - (strings.LastIndexByte(p.text[:p.start], '\n') + 1)
	block := span{from: skip(p.text, from, isBlank), to: from}
	for line := range strings.Lines(p.text[from:]) {
		if content := strings.TrimRight(line, " \t\r\n"); content != "" {
			if skip(line, 0, isBlank) <= margin {
				break
			}
			block.to = from + len(content)
		}
		from += len(line)
	}
	return []span{block}
}

// findArgument finds the word after a flag.
func (m *Masker) findArgument(p pair) []span {
	between := nextArgument.FindString(p.rest(80))
	value, quoted := valueAt(p.text, p.end+len(between))
	word := p.text[value.from:value.to]
	// "--token is required" talks about a flag, and "--use-token --verbose" has no value.
	isProse := !quoted && (opensError(word) || word == "flag" || word == "or" || word == "and" || word == "to")
	if between == "" || strings.HasPrefix(word, "-") || isProse {
		return nil
	}
	return m.weigh(p, value)
}

// findElement finds the text of an XML element.
func (m *Masker) findElement(p pair) []span {
	content, _, closed := strings.Cut(p.rest(4096), "</")
	if !closed || !strings.HasPrefix(content, ">") || strings.Contains(content, "<") {
		return nil
	}
	return m.weigh(p, span{from: p.end + 1, to: p.end + len(content)})
}

// beforeWord is what comes between a name and its value in a sentence, a tuple or a file of settings.
var beforeWord = match.MustCompile(`^(?: is | was |', u?|[ \t]+)`)

// findInSentence finds the value in `with password "x"`, "the token is x1y2z3" and ('password', 'x1').
func (m *Masker) findInSentence(p pair) []span {
	if p.strength < token || byteAt(p.text, p.start-1) == '/' {
		return nil
	}
	between := beforeWord.FindString(p.rest(40))
	value, quoted := valueAt(p.text, p.end+len(between))
	word := strings.TrimRight(p.text[value.from:value.to], ".:")
	value.to = value.from + len(word)
	isNoName := hasLetterAndDigit(word) && len(word) >= shortestValue
	isPassword := p.strength == password && (isNoName || quoted && !strings.Contains(between, ","))
	isToken := isNoName && !strings.Contains(word, "-token-") && // as the Secret of a service account is named
		(beforeValue[p.wordBefore()] || strings.Contains(p.name(), "_") || hexToken.MatchString(word))
	if between != "" && (isPassword || isToken || looksRandom(word) || p.isDirective(value)) {
		return m.weigh(p, value)
	}
	return nil
}

var (
	hexToken   = match.MustCompile(`^(?i)[\da-f][\da-f-]{19,}$`)
	netrcLogin = match.MustCompile(`\blogin \S+ $`)
)

// isDirective reports whether the name and the value are all of a line of settings, as in "requirepass x".
func (p pair) isDirective(value span) bool {
	before, after := p.text[:skipBack(p.text, p.start, isBlank)], p.text[skip(p.text, value.to, oneOf(`"' `)):]
	if after != "" && !oneOf("\r\n;")(after[0]) && !strings.HasPrefix(after, `\n`) || opensError(p.text[value.from:value.to]) {
		return false
	}
	isIndented := len(before) < p.start
	opensLine := before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, `\n`)
	isSetting := isLower(p.text[p.start]) && (isIndented || strings.Contains(p.name(), "_") || p.strength == password && p.name() != "password")
	return opensLine && isSetting || netrcLogin.MatchString(p.text[max(p.start-80, 0):p.start])
}
