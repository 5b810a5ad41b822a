package mask

import (
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/kube/ignition"
)

const (
	// shortestValue keeps values such as "true" or "admin" from being looked for in other text.
	shortestValue = 6
	// Values under this length count only as whole words, as they could be part of a hash or a name by chance.
	shortestWithinWord = 12
	longestValue       = 8 << 10
)

// findValues finds the credentials that were learnt.
func (m *Masker) findValues(text string) (found []span) {
	for value := range m.values.In(text) {
		isCutOff := strings.HasPrefix(text[value.To:], "…") || strings.HasPrefix(text[value.To:], "...")
		isWord := startsWord(text, value.From) && !isAlnum(byteAt(text, value.To))
		if (value.IsWhole() || isCutOff) && (isWord || len(value.Word) >= shortestWithinWord || isMixed(value.Word)) {
			found = append(found, span{value.From, value.To})
		}
	}
	return found
}

// learn returns each form of each credential that can be told from ordinary text.
func (m *Masker) learn(indexes []*index.Index) (forms []string) {
	l := learner{masker: m, values: map[string]bool{}}
	for _, ix := range indexes {
		for _, credential := range ix.Credentials {
			l.add(credential, 0)
		}
	}
	named := l.partsOfNames(indexes)
	for value := range l.values {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(value)))
		forms = append(forms, base64.RawURLEncoding.EncodeToString([]byte(value)))
		if !named[value] && !isCommon(value) {
			quoted := strconv.Quote(value)
			forms = append(forms, value, quoted[1:len(quoted)-1], url.QueryEscape(value), url.PathEscape(value))
		}
	}
	return forms
}

var (
	shortNumber = match.MustCompile(`^[\d.:/-]{0,19}$`) // a port, an address, a version or a date
	bareLogin   = match.MustCompile(`^[^\s:/@]+:(\S+)@[\w.-]+(?::\d+)?/?$`)
	plainURL    = match.MustCompile(`^(?:[a-z]+://)?(?:[a-z\d-]+\.)+[a-z\d]+(?::\d+)?(?:/[a-z./-]*\d?)*$`)
)

// isCommon reports whether value turns up in text for other reasons than being someone's password.
func isCommon(value string) bool {
	isWord := isOrdinaryWord(value) || value == strings.ToUpper(value) && isOrdinaryWord(strings.ToLower(value))
	return isWord || strings.EqualFold(value, "OpenShift") || shortNumber.MatchString(value) || plainURL.MatchString(value) ||
		filePath.MatchString(value) && !looksRandom(value) || placeholder.MatchString(value)
}

// A learner takes credentials apart into the pieces that can turn up on their own.
type learner struct {
	masker *Masker
	values map[string]bool
}

func (l *learner) add(value string, depth int) {
	value = strings.TrimSpace(value)
	if len(value) < shortestValue || depth > mostEncodings || l.values[value] {
		return
	}
	if strings.HasPrefix(value, "data:") {
		plain, _ := ignition.DecodeURL(value) // what cannot be decoded holds nothing to learn
		l.add(plain, depth+1)
		return
	}
	inner := l.masker.find(value, mostEncodings)
	for _, s := range inner {
		if piece := value[s.from:max(s.from, s.to)]; piece != value {
			l.add(piece, depth+1)
		}
	}
	isURL := len(inner) > 0 && strings.Contains(value, "://")
	if login := bareLogin.FindStringSubmatch(value); login != nil && !strings.Contains(value, "://") {
		l.add(login[1], depth+1)
		isURL = len(inner) > 0
	}
	switch {
	case strings.Contains(value, "\n") || value[0] == '{' && value[len(value)-1] == '}':
		l.addRandomWords(value)
	case len(value) <= longestValue && !isURL:
		l.values[value] = true
		if plain, ok := decodeBase64(value); ok && isPrintable(plain) {
			_, password, _ := strings.Cut(plain, ":") // as in a pull secret's "auth"
			l.add(password, depth+1)
		}
	}
}

func isPrintable(text string) bool {
	return skip(text, 0, func(c byte) bool { return ' ' <= c && c <= '~' }) == len(text)
}

var (
	publicPEM = match.MustCompile(`(?s)-----BEGIN (?:CERTIFICATE|PUBLIC KEY)[A-Z ]*-----.*?-----END|` +
		`ssh-\w+ AAAA\S+|LS0tLS1CRUdJTiBDRVJU\S+`) // the last is a certificate in base64
	base64Word = match.MustCompile(`[\w+/-]{16,}=*`)
)

// addRandomWords takes from a document what looks generated, such as the lines of a key, but not its certificates.
func (l *learner) addRandomWords(document string) {
	document = strings.ReplaceAll(publicPEM.ReplaceAllString(document, ""), `\n`, "\n")
	for _, word := range base64Word.FindAllString(document, -1) {
		if looksRandom(word) && len(word) <= longestValue {
			l.values[word] = true
		}
	}
	for line := range strings.Lines(document) { // a file of nothing but keys
		if line = strings.TrimSpace(line); len(line) >= 16 && hasLetterAndDigit(line) && !strings.ContainsAny(line, " :=") {
			l.values[line] = true
		}
	}
}

// partsOfNames returns the values that are also an object's name, or a part of one.
func (l *learner) partsOfNames(indexes []*index.Index) map[string]bool {
	var candidates []string
	for value := range l.values {
		if value == strings.ToLower(value) {
			candidates = append(candidates, value)
		}
	}
	values, parts := match.NewFinder(candidates, shortestValue, match.ExactCase), map[string]bool{}
	add := func(name string) {
		if l.values[name] {
			parts[name] = true
		}
		for value := range values.In(name) {
			parts[value.Word] = parts[value.Word] || value.IsWhole()
		}
	}
	for _, ix := range indexes {
		for _, k := range ix.StateKinds() {
			for _, o := range ix.OfKind(k) {
				add(o.Name)
			}
		}
		for _, e := range ix.From(index.SourceEvent) {
			if !e.Derived {
				add(e.Object.Name) // it may be gone
			}
		}
	}
	return parts
}
