package mask

import (
	"strings"

	"inquest/internal/base/match"
)

// attribute is one part of a certificate's subject or of a name in a directory. Its value runs to the next
// part, or else for as long as its words have capitals: the sentence may go on after it.
var attribute = func() *match.Regexp {
	const (
		key  = `(?:CN|OU|DC|O|L|ST|STREET|UID|cn|ou|dc|o)`
		word = `(?:[^\s,/"'\\;()\[\]<>=&|` + "`" + `]|&amp;|\\+,)+`
		more = ` (?:&amp; |& |\\u0026 )?`
	)
	return match.MustCompile(`(?:^|\\n|[^\w.-])(?:(?:` + key + `|uid) ?= ?(` + word + `(?:` + more + word + `){0,6})(?:, ?|/)(?:` + key + `) ?=|` +
		key + ` ?= ?(` + word + `(?:` + more + `(?:of |de )?[A-Z\d](?:` + word + `)?)*))`)
}()

var quotedIssuer = match.MustCompile(`(?:authority certificate |(?:[iI]ssuer|[cC]ommonName)(?:=|: ?))` + quote + `([^"\\&=:]+)` + quote)

// learnIssuers learns the names of authorities that an error quotes without an attribute.
func (a *Anonymizer) learnIssuers(text string) {
	if strings.Contains(text, "authority certificate") || strings.Contains(text, "ssuer") || strings.Contains(text, "ommonName") {
		for _, groups := range quotedIssuer.FindAllStringSubmatch(text, -1) {
			a.addSubject(groups[1])
		}
	}
}

// replaceSubjects replaces the values of CN=, O= and their kin, but for the platform's own.
func (a *Anonymizer) replaceSubjects(text string) string {
	if !mayHoldAttribute(text) {
		return text
	}
	e := editor{text: text}
	for done := 0; ; {
		at := attribute.FindStringSubmatchIndex(text[done:])
		if at == nil {
			return e.String()
		}
		from, to := done+max(at[2], at[4]), done+max(at[3], at[5])
		if space := strings.LastIndexByte(text[from:to], ' '); space > 0 && byteAt(text, to) == '=' { // the next word is a key
			to = from + space
		}
		if value := strings.TrimRight(text[from:to], ".:"); a.isUsersSubject(value) {
			if !isOrdinaryWord(value) || ownerKey.MatchString(text[max(from-5, 0):from]) {
				a.addSubject(value)
			}
			e.replace(from, from+len(value), a.standIn("subject", value))
		}
		done = to
	}
}

// ownerKey comes before the name of an organisation, which is worth a stand-in everywhere. A unit called "people" is not.
var ownerKey = match.MustCompile(`(?i)\b(?:o|dc) ?= ?$`)

var attributeKeys = setOf(`CN OU DC O L ST STREET UID cn ou dc o`)

func mayHoldAttribute(text string) bool {
	for before, rest, ok := strings.Cut(text, "="); ok; before, rest, ok = strings.Cut(rest, "=") {
		before = strings.TrimSuffix(before, " ")
		if key := before[skipBack(before, len(before), isLetter):]; attributeKeys[key] || attributeKeys[strings.TrimPrefix(key, "n")] {
			return true
		}
	}
	return false
}

// platformSubject matches the authorities that OpenShift makes for itself, many with the time of their making.
var platformSubject = match.MustCompile(`^[a-z\d_.-]+@\d{9,}$|^[a-z-]+-signer$|^(?:root-ca|aggregator|olm-selfsigned-\w+)$|\.svc(?:\.cluster\.local)?$`)

// isUsersSubject leaves a host's name to its own stand-in, by which it can be matched with the addresses in an error.
func (a *Anonymizer) isUsersSubject(value string) bool {
	host := strings.TrimPrefix(value, "*.")
	tld, dots := host[strings.LastIndexByte(host, '.')+1:], strings.Count(host, ".")
	isHost := objectName.MatchString(host) && (dots > 0 && sureTLDs[tld] || dots > 1 && likelyTLDs[tld])
	return a.identifies(value) && hasLetter(value) && !a.isPlain(strings.ToLower(value)) && !a.components[value] && !isHost &&
		!sureTLDs[value] && !platformSubject.MatchString(value) && value != Redacted
}

// addSubject also has a subject replaced where it stands without its attribute.
func (a *Anonymizer) addSubject(value string) {
	if a.isUsersSubject(value) {
		a.addWord("subject", value)
	}
}
