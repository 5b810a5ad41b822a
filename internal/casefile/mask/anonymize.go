package mask

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"inquest/index"
	"inquest/internal/base/match"
)

// An Anonymizer gives stand-ins for what identifies a cluster, its machines and its people. One original
// always gets the same stand-in. A nil Anonymizer leaves text as it is. It is safe for concurrent use.
//
// identity.go, tenants.go, requests.go and paths.go learn the names that an archive states, less those that vocabulary.go keeps.
// domains.go, addresses.go, users.go, subjects.go and mentions.go find the rest by their form.
type Anonymizer struct {
	archive       string
	key           *Key
	seed          []byte          // keys the stand-ins of addresses
	common        map[string]bool // words that identify nothing, even as someone's name
	public        map[string]bool // domains of the API groups that the cluster serves
	components    map[string]bool // names under which parts of the platform log in
	platform      map[string]bool // names of its workloads
	platformWords map[string]bool // in the names of its namespaces

	mu        sync.Mutex
	standIns  map[string]string // by original, in lower case
	originals map[string]string // by stand-in
	counts    map[string]int    // of the stand-ins of each kind
	names     []string          // the originals that are replaced wherever they stand
	fragments []string          // the longer of these, and their ends

	words          *glossary // the originals that are replaced as whole words
	windowsDomains map[string]bool
	mentioned      map[string]bool // the texts that learnMentions has read of late

	nameFinder, fragmentFinder *match.Finder
}

// NewAnonymizer learns the names in the indexes. If key is set, it gets every stand-in that is given out.
// ownWords are the words and ids that the output uses for things of its own, which stay whatever else is called so.
func NewAnonymizer(key *Key, ownWords []string, indexes ...*index.Index) *Anonymizer {
	a := newAnonymizer(key)
	for _, name := range ownWords {
		a.platform[name] = true
	}
	a.learn(indexes)
	return a
}

func newAnonymizer(key *Key) *Anonymizer {
	return &Anonymizer{
		key: key, common: maps.Clone(commonWords), public: map[string]bool{}, components: map[string]bool{}, platform: map[string]bool{},
		standIns: map[string]string{}, originals: map[string]string{}, counts: map[string]int{},
		words: newGlossary(), platformWords: map[string]bool{}, windowsDomains: map[string]bool{}, mentioned: map[string]bool{},
	}
}

// Anonymize returns text with stand-ins. Doing so again changes nothing.
func (a *Anonymizer) Anonymize(text string) string {
	if a == nil {
		return text
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.learnMentions(text)
	a.learnDomainUsers(text)
	a.learnIssuers(text)
	text = a.replaceMailAddresses(text)
	text = a.replaceSubjects(text)
	text = a.replaceRouteHosts(text)
	text = a.replaceQuotedUsers(text)
	text = a.replaceNames(text)
	text = a.replaceAddresses(text)
	text = a.replaceFragments(text)
	return a.replaceDomains(text)
}

// Restore returns text with the originals of the stand-ins given out so far, so that a question can be asked in them.
func (a *Anonymizer) Restore(text string) string {
	return a.restore(text, func(original string) string { return original })
}

// RestoreJSON is Restore for a text in JSON.
func (a *Anonymizer) RestoreJSON(text string) string { return a.restore(text, inJSON) }

func (a *Anonymizer) restore(text string, spell func(string) string) string {
	if a == nil {
		return text
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	e := editor{text: text}
	for m := range match.NewFinder(slices.Collect(maps.Keys(a.originals)), shortestName, match.ExactCase).In(text) {
		if m.IsWhole() && !isDigit(byteAt(text, m.To)) {
			e.replace(m.From, m.To, spell(a.originals[m.Word]))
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
	found := slices.DeleteFunc(a.words.in(text), func(r replacement) bool { return a.isWithinPlatformName(text, r.span) })
	for m := range a.nameFinder.In(text) {
		isWord := startsWord(text, m.From) && !isLetter(byteAt(text, m.To))
		if m.IsWhole() && !isDigit(byteAt(text, m.To)) && (isWord || len(m.Word) >= distinctive) {
			found = append(found, replacement{span{m.From, m.To}, a.standIns[m.Word]})
		}
	}
	slices.SortStableFunc(found, func(a, b replacement) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	e := editor{text: text}
	for _, r := range found {
		isJSONKey := byteAt(text, r.from-1) == '"' && strings.HasPrefix(text[r.to:], `":`) && isOrdinaryWord(text[r.from:r.to])
		if !isJSONKey {
			e.replace(r.from, r.to, r.with)
		}
	}
	return e.String()
}

// spellingsOf returns a name as it is, and as JSON, HTML, Markdown and URLs write it. Messages quote one another, up to three deep.
func spellingsOf(name string) []string {
	if skip(name, 0, isHostByte) == len(name) {
		return []string{name}
	}
	once := inJSON(name)
	return []string{
		name, once, inJSON(once), inJSON(inJSON(once)), html.EscapeString(name), html.EscapeString(once),
		strings.NewReplacer("&", `\u0026`, "'", `\u0027`).Replace(once), strings.ReplaceAll(once, "_", `\_`), url.QueryEscape(name), url.PathEscape(name),
	}
}

var inJSON = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace

// cutName stands for a name that lacks its start or end, and so may be any of several.
const cutName = "name" + marker

// replaceFragments replaces what is left of long names where the kubelet or a program has cut them.
func (a *Anonymizer) replaceFragments(text string) string {
	e := editor{text: text}
	for m := range a.fragmentFinder.In(text) {
		fragment := strings.TrimRight(text[m.From:m.To], ".-_")
		end := m.From + len(fragment)
		endsWord := !isAlnum(byteAt(text, skip(text, end, oneOf(".-_"))))
		isGenerated := len(fragment) >= shortestGenerated && hasLetterAndDigit(fragment) && !isAlnum(byteAt(text, end))
		isWords := isOrdinaryWord(fragment) || !a.identifies(fragment) || len(fragment) < shortestFragment
		lacksHost := strings.Contains(m.Word, ".") && byteAt(text, m.From-1) != '.' // as a zone, which starts a domain
		if startsWord(text, m.From) && (endsWord || isGenerated) && !isWords && !lacksHost {
			e.replace(m.From, end, cutName)
		}
	}
	return e.String()
}

// escapeBefore matches an escape that ends in a letter or digit: \n, \u003c, %2F or a terminal's colour.
var escapeBefore = match.MustCompile(`(?:\\[nrt]|\\u[\da-f]{4}|\\x[\da-f]{2}|%[\dA-Fa-f]{2}|\x1b\[[\d;]*m)$`)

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
