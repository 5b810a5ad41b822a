// Package mask takes credentials out of text, and gives a cluster's names and addresses stand-ins.
//
// A Masker finds a credential in four ways, each in a file of its own:
//
//	learn.go    by its value, which an object of the archive holds
//	pairs.go    by the name before it, which names.go knows and values.go weighs
//	shapes.go   by its own form, or its place in a command line or a URL (with userinfo.go, pem.go and lists.go)
//	encoded.go  by any of these, inside URL encoding or base64
//
// escapes.go first takes off colour codes and HTML escapes. object.go masks the fields of a decoded
// object, and files.go the files of a MachineConfig. The Anonymizer is in anonymize.go.
package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"inquest/index"
	"inquest/internal/base/match"
)

// Redacted stands where a credential was.
const Redacted = "[REDACTED]"

// A Masker takes credentials out of text. A nil Masker leaves text as it is. It is safe for concurrent use.
type Masker struct {
	learned     []string      // the known credentials, in each form that they take
	values      *match.Finder // finds those
	clean       *cleanTexts
	secretNames map[string]bool // messages put these where a credential could stand

	privateFiles func() privateFiles
	sources      sync.Map // data: URLs and their masked forms, as every rendered config repeats them
}

// New learns the credentials that the indexes' objects hold. The indexes must not be masked ones.
func New(indexes ...*index.Index) *Masker {
	m := Again(nil, indexes...)
	m.know(m.learn(indexes))
	return m
}

// Again is New, with what that has Learned of the same indexes.
func Again(learned []string, indexes ...*index.Index) *Masker {
	m := &Masker{secretNames: map[string]bool{}}
	for _, ix := range indexes {
		for _, o := range ix.Objects("Secret") {
			m.secretNames[o.Name] = true
		}
	}
	m.privateFiles = sync.OnceValue(func() privateFiles { return listPrivateFiles(indexes) })
	m.know(learned)
	return m
}

func (m *Masker) know(credentials []string) {
	m.learned, m.values = credentials, match.NewFinder(credentials, shortestValue, match.ExactCase)
	m.clean = newCleanTexts() // a text may hold one of them
}

// Learned returns the credentials that m knows by their values.
func (m *Masker) Learned() []string { return m.learned }

// Mask returns text with Redacted in place of each credential. Masking it again changes nothing.
func (m *Masker) Mask(text string) string {
	if m == nil || len(text) < shortestValue {
		return text
	}
	return m.clean.mask(text, func(text string) string { return redact(text, m.find(text, 0)) })
}

// A span is the place of a credential in a text. Spans may overlap.
type span struct{ from, to int }

// find returns the credentials of a text that lies under depth encodings.
func (m *Masker) find(text string, depth int) (found []span) {
	if len(text) < shortestValue {
		return nil
	}
	plain, places := withoutEscapes(text)
	if places == nil {
		return m.findInPlain(text, depth)
	}
	found = m.findValues(text) // a credential may itself hold what looks like an escape
	for _, s := range m.findInPlain(plain, depth) {
		if s.from < s.to {
			found = append(found, span{from: places[s.from].from, to: places[s.to-1].to})
		}
	}
	return found
}

// findInPlain is find for a text without colour codes and escapes.
func (m *Masker) findInPlain(text string, depth int) []span {
	found := m.findValues(text)
	var signalled shapeSet
	hidden := 0 // names within a value that is already found need no look
	for sign := range signs.In(text) {
		if !sign.IsWhole() {
			continue
		}
		if shapes, ok := shapesBySign[sign.Word]; ok {
			signalled |= shapes
		} else if sign.From >= hidden {
			for _, value := range m.findAfterName(text, sign.From) {
				found, hidden = append(found, value), value.to
			}
		}
	}
	found = append(found, signalled.find(text)...)
	found = append(found, findUserInfo(text)...)
	found = append(found, findSecretData(text)...)
	found = append(found, findKeyLine(text)...)
	found = append(found, findPgpassLines(text)...)
	found = append(found, m.findFileDiff(text)...)
	if depth < mostEncodings {
		found = append(found, m.findEncoded(text, depth+1)...)
	}
	return found
}

// signs are what a text must hold for a name or a shape to be looked for, which most texts are spared.
var signs = match.NewFinder(slices.AppendSeq(slices.Clone(nameSigns), maps.Keys(shapesBySign)), 3, match.AnyCase)

func redact(text string, found []span) string {
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	done := -1 // where the last span ended
	for _, s := range found {
		if s.from >= s.to || isRedacted(text, s) {
			continue
		}
		if s.from > done {
			out.WriteString(text[max(done, 0):s.from])
			out.WriteString(Redacted)
		}
		done = max(done, s.to)
	}
	if done < 0 {
		return text
	}
	return out.String() + text[done:]
}

// isRedacted reports whether s is what an earlier masking left, with or without its brackets.
func isRedacted(text string, s span) bool {
	return strings.Trim(text[s.from:s.to], "[]") == strings.Trim(Redacted, "[]")
}
