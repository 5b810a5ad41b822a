package mask

import (
	"regexp"
	"strings"
)

var (
	// serverAfter is what makes "a:b@" a login where no scheme precedes it.
	serverAfter = regexp.MustCompile(`^(?:[\w.-]+:\d{2,5}\b|(?:tcp|unix)\()`)
	portAndPath = regexp.MustCompile(`^\d{1,5}[/?]`)
	bareToken   = regexp.MustCompile(`^[\w-]{12,}$`)
)

// findUserInfo finds the password before the @ of a URL or a database address. It may hold any punctuation.
func findUserInfo(text string) (found []span) {
	const longest = 512
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '@')
		if next < 0 {
			return found
		}
		at += next
		after := text[at+1 : min(at+longest, len(text))]
		if strings.HasPrefix(after, "sha256:") || strings.HasPrefix(after, "sha512:") {
			continue
		}
		near := max(at-longest, 0)
		word := text[near+skipBack(text[near:], at-near, noneOf(" \t\n\"'")) : at]
		if n := passwordLength(word, after); n > 0 {
			found = append(found, span{from: at - n, to: at})
		}
	}
}

// passwordLength returns how much of the end of the word before an @ is a credential.
func passwordLength(word, after string) int {
	scheme := strings.LastIndex(word, "://")
	hasServer := serverAfter.MatchString(after)
	if scheme < 0 {
		if name, _, isPair := strings.Cut(word, "="); isPair && !strings.Contains(name, ":") {
			word = word[len(name)+1:]
		}
		user, password, _ := strings.Cut(word, ":")
		if !hasServer || strings.Contains(user, "/") {
			return 0
		}
		return len(password)
	}
	user, password, hasPassword := strings.Cut(word[scheme+len("://"):], ":")
	switch {
	case !hasPassword && bareToken.MatchString(user) && (len(user) >= 20 || hasLetterAndDigit(user)):
		return len(user)
	case strings.Contains(user, "/"), !isNoPlaceholder(password):
		return 0
	case portAndPath.MatchString(password) && !hasServer: // an @ in the path of host:port
		return 0
	}
	if _, host, second := strings.Cut(password, "@"); second && strings.Contains(host, "/") && !hasServer {
		return 0
	}
	return len(password)
}
