package mask

import (
	"strings"

	"inquest/internal/base/match"
)

var quotedUser = match.MustCompile(`\b[Uu]ser(?:name)?(?: |=|: ?)(?:\\*"|&#34;)([\w.-]{3,64})(?:\\*"|&#34;)`)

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

var calledUser = match.MustCompile(`(?i:user(?:name)?|login|identity)\W{1,8}$`)

// learnDomainUsers learns the users of Windows domains. Where the backslash could open an escape, as
// in EOF\nretrying, it takes a domain that is already known, or a text that quotes the whole as a user.
func (a *Anonymizer) learnDomainUsers(text string) {
	for at := 0; at < len(text); at++ {
		end := skip(text, at, oneOf(`\`))
		if text[at] == '%' && strings.EqualFold(text[at:min(at+3, len(text))], "%5c") {
			end = at + 3
		}
		if end == at {
			continue
		}
		start := skipBack(text, at, func(c byte) bool { return isAlnum(c) || c == '-' })
		if byteAt(text, start-1) == '\\' { // the n of \n, but not a folder of a Windows path
			if start = pastEscape(text, start, at); text[start-1] == '\\' {
				start = at
			}
		}
		last := skipBack(text, skip(text, end, isNameByte), oneOf(".-"))
		domain, user := text[min(start, at):at], text[end:max(last, end)]
		at = end - 1
		if len(domain) < 2 || !isLetter(domain[0]) || len(user) < shortestName || !isLetter(user[0]) {
			continue
		}
		isQuoted := oneOf(`"';`)(byteAt(text, start-1)) && oneOf(`"'\&`)(byteAt(text, last)) && calledUser.MatchString(text[max(start-20, 0):start])
		isKnown := a.windowsDomains[strings.ToLower(domain)]
		if isQuoted || isKnown || domain == strings.ToUpper(domain) && escapeLength(user) == 0 {
			a.addDomainUser(domain, user)
		}
	}
}

// addDomainUser gives the user one stand-in with and without the domain.
func (a *Anonymizer) addDomainUser(domain, user string) {
	name := domain + `\` + user
	if strings.Contains(name, marker) || a.words.has(name) {
		return
	}
	a.windowsDomains[strings.ToLower(domain)] = true
	standIn := a.standIn("user", name)
	for _, spelling := range spellingsOf(name) {
		a.words.add(spelling, standIn)
	}
	if !a.words.has(user) && a.identifies(user) && !a.isPlain(strings.ToLower(user)) {
		a.words.add(user, standIn)
	}
}
