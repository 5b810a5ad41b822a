package mask

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"inquest/index"
)

// An Anonymizer gives stand-ins for what identifies a cluster, its machines and its people. One original
// always gets the same stand-in. A nil Anonymizer leaves text as it is. It is safe for concurrent use.
//
// identity.go learns the names that objects state. domains.go and addresses.go find the rest by their form.
type Anonymizer struct {
	archive    string
	key        *Key
	seed       []byte          // keys the stand-ins of addresses
	common     map[string]bool // words that identify nothing, even as someone's name
	public     map[string]bool // domains of the API groups that the cluster serves
	components map[string]bool // names under which parts of the platform log in

	mu        sync.Mutex
	standIns  map[string]string // by original, in lower case
	originals map[string]string // by stand-in
	counts    map[string]int    // of the stand-ins of each kind
	names     []string          // the originals that are replaced wherever they stand
	fragments []string          // the longer of these, and their ends

	nameFinder, fragmentFinder *finder
}

// NewAnonymizer learns the names in the indexes. If key is set, it gets every stand-in that is given out.
func NewAnonymizer(key *Key, indexes ...*index.Index) *Anonymizer {
	a := &Anonymizer{
		key: key, common: maps.Clone(commonWords), public: map[string]bool{}, components: map[string]bool{},
		standIns: map[string]string{}, originals: map[string]string{}, counts: map[string]int{},
	}
	a.learn(indexes)
	return a
}

// Anonymize returns text with stand-ins. Doing so again changes nothing.
func (a *Anonymizer) Anonymize(text string) string {
	if a == nil {
		return text
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	text = a.replaceMailAddresses(text)
	text = a.replaceQuotedUsers(text)
	text = a.replaceNames(text)
	text = a.replaceAddresses(text)
	text = a.replaceFragments(text)
	return a.replaceDomains(text)
}

// Restore returns text with the originals of the stand-ins given out so far, so that a question can be asked in them.
func (a *Anonymizer) Restore(text string) string {
	if a == nil {
		return text
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	e := editor{text: text}
	for m := range newFinder(slices.Collect(maps.Keys(a.originals)), shortestName, exactCase).in(text) {
		if m.isWhole() && !isDigit(byteAt(text, m.to)) {
			e.replace(m.from, m.to, a.originals[m.word])
		}
	}
	return e.String()
}

// marker is in every numbered stand-in, which keeps them apart from real names.
const marker = "-anon"

// standIn returns the stand-in of original, and numbers a new one for it if it has none: master-anon2.
func (a *Anonymizer) standIn(kind, original string) string {
	if standIn, ok := a.standIns[strings.ToLower(original)]; ok {
		return standIn
	}
	a.counts[kind]++
	standIn := fmt.Sprint(kind, marker, a.counts[kind])
	switch kind {
	case "domain":
		standIn += standInTLD
	case "id":
		standIn = fmt.Sprintf("00000000-0000-0000-0000-%012d", a.counts[kind])
	}
	return a.record(original, standIn)
}

func (a *Anonymizer) record(original, standIn string) string {
	original = strings.Clone(original)
	a.standIns[strings.ToLower(original)] = standIn
	if _, known := a.originals[standIn]; !known {
		a.originals[standIn] = original
		a.key.add(Pair{Archive: a.archive, StandIn: standIn, Original: original})
	}
	return standIn
}

const (
	shortestName      = 3
	shortestFragment  = 8
	shortestGenerated = 12
	distinctive       = 16 // a name of this length is no part of another word by chance
)

// replaceNames replaces the learnt names, also where they are a part of a longer one, as a node's is of its static pods'.
func (a *Anonymizer) replaceNames(text string) string {
	e := editor{text: text}
	for m := range a.nameFinder.in(text) {
		switch {
		case !m.isWhole(), isDigit(byteAt(text, m.to)):
		case isOrdinaryWord(m.word) && byteAt(text, m.from-1) == '"' && strings.HasPrefix(text[m.to:], `":`): // a key in JSON
		case len(m.word) >= distinctive || startsWord(text, m.from) && !isLetter(byteAt(text, m.to)):
			e.replace(m.from, m.to, a.standIns[m.word])
		}
	}
	return e.String()
}

// cutName stands for a name that lacks its start or end, and so may be any of several.
const cutName = "name" + marker

// replaceFragments replaces what is left of long names where the kubelet or a program has cut them.
func (a *Anonymizer) replaceFragments(text string) string {
	e := editor{text: text}
	for m := range a.fragmentFinder.in(text) {
		fragment := strings.TrimRight(text[m.from:m.to], ".-_")
		end := m.from + len(fragment)
		endsWord := !isAlnum(byteAt(text, skip(text, end, oneOf(".-_"))))
		isGenerated := len(fragment) >= shortestGenerated && hasLetterAndDigit(fragment) && !isAlnum(byteAt(text, end))
		isWords := isOrdinaryWord(fragment) || !a.identifies(fragment) || len(fragment) < shortestFragment
		lacksHost := strings.Contains(m.word, ".") && byteAt(text, m.from-1) != '.' // as a zone, which starts a domain
		if startsWord(text, m.from) && (endsWord || isGenerated) && !isWords && !lacksHost {
			e.replace(m.from, end, cutName)
		}
	}
	return e.String()
}

// escapeBefore matches an escape that ends in a letter or digit: \n, \u003c, %2F or a terminal's colour.
var escapeBefore = regexp.MustCompile(`(?:\\[nrt]|\\u[\da-f]{4}|\\x[\da-f]{2}|%[\dA-Fa-f]{2}|\x1b\[[\d;]*m)$`)

func startsWord(text string, at int) bool {
	if !isAlnum(byteAt(text, at-1)) {
		return true
	}
	before := text[max(at-10, 0):at]
	return strings.ContainsAny(before, "\\%\x1b") && escapeBefore.MatchString(before)
}

// afterEscape moves the start of the word that ends at end past the rest of an escape, as that of \nhost.
func afterEscape(text string, start, end int) int {
	if before := text[max(start-8, 0):start]; strings.ContainsAny(before, "\\%\x1b") {
		for at := start + 1; at < min(end, start+6); at++ {
			if escapeBefore.MatchString(text[max(at-10, 0):at]) {
				return at
			}
		}
	}
	return start
}

var quotedUser = regexp.MustCompile(`\b[Uu]ser(?:name)?(?: |=|: ?)(?:\\*"|&#34;)([\w.-]{3,64})(?:\\*"|&#34;)`)

// replaceQuotedUsers replaces the name in `User "bob" cannot list`.
func (a *Anonymizer) replaceQuotedUsers(text string) string {
	if !strings.Contains(text, "User") && !strings.Contains(text, "user") {
		return text
	}
	e := editor{text: text}
	for _, at := range quotedUser.FindAllStringSubmatchIndex(text, -1) {
		if user := text[at[2]:at[3]]; a.identifies(user) && !a.components[user] {
			e.replace(at[2], at[3], a.standIn("user", user))
		}
	}
	return e.String()
}

// An editor replaces parts of a text from left to right, and passes over any that overlaps an earlier one.
type editor struct {
	text string
	out  []byte
	done int
}

func (e *editor) replace(from, to int, with string) {
	if from >= e.done && with != e.text[from:to] {
		e.out = append(append(e.out, e.text[e.done:from]...), with...)
		e.done = to
	}
}

func (e *editor) String() string {
	if e.done == 0 {
		return e.text
	}
	return string(e.out) + e.text[e.done:]
}
