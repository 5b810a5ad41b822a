package mask

import (
	"net/netip"
	"strings"

	"inquest/internal/base/match"
)

var (
	// serverAfter is what makes "a:b@" a login where no scheme precedes it.
	serverAfter = match.MustCompile(`^(?:[\w.-]+:\d{2,5}\b|(?:tcp|unix)\()`)
	hostAfter   = match.MustCompile(`^[A-Za-z\d][A-Za-z\d.-]*`)
	// serverBefore is what announces the address of a server.
	serverBefore = match.MustCompile(`(?i)(?:proxy\\*["']?(?:[:=] ?| )|(?:lookup|address|dial tcp|parse|-x) )\\*["']?$`)
	portAndPath  = match.MustCompile(`^\d{1,5}[/?]`)
	bareToken    = match.MustCompile(`^[\w-]{12,}$`)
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
		start := near + skipBack(text[near:], at-near, noneOf(" \t\n\"'"))
		if n := passwordLength(text[max(start-24, 0):start], text[start:at], after); n > 0 {
			found = append(found, span{from: at - n, to: at})
		}
	}
}

// passwordLength returns how much of the end of the word before an @ is a credential.
func passwordLength(before, word, after string) int {
	scheme := strings.LastIndex(word, "://")
	hasServer := serverAfter.MatchString(after)
	if scheme < 0 {
		if name, _, isPair := strings.Cut(word, "="); isPair && !strings.Contains(name, ":") {
			before, word = name+"=", word[len(name)+1:]
		}
		user, password, _ := strings.Cut(word, ":")
		if strings.Contains(user, "/") || !hasServer && !isLogin(before, password, after) {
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

// isLogin tells user:password@host, with neither scheme nor port, from a mail address with a prefix, as in oidc:me@host.
func isLogin(before, password, after string) bool {
	host := hostAfter.FindString(after)
	if host == "" || password == "" || !isNoPlaceholder(password) {
		return false
	}
	if serverBefore.MatchString(before) || strings.Contains(host, "proxy") {
		return true
	}
	_, err := netip.ParseAddr(host)
	isNoMailbox := !strings.ContainsAny(password, ":/,=") && (isMixed(password) || strings.ContainsAny(password, "!#$%^&*"))
	return err == nil && !strings.Contains(password, ":") || isNoMailbox && strings.Contains(host, ".")
}

var (
	// badPort is what a parser takes for a port, where a #, / or ? in the password ends the host early.
	badPort = match.MustCompile(`invalid port \\*":(.+?)\\*" after host|cast to integer value as '([^']+)'|nonnumeric port: '([^'@]+)`)
	// mistypedPort is evidence, and no password.
	mistypedPort = match.MustCompile(`^(?:\d{1,5}(?:.?|[\s:,;].*)|(?i:port|https?))$`)
	// refusedLogin is a password in a URL that Go quotes whole, so that it may hold spaces and quotes.
	refusedLogin = match.MustCompile(`parse \\*"\w+://[^\s:/"]*:(.+?)@[\w.:-]+[^\s"@]*": (?:net/url|invalid)(?: URL escape \\*"([^"\\]+))?`)
)

// findRefusedLogins finds the password of a URL that could not be parsed, and the piece of it that the error repeats.
func findRefusedLogins(text string) (found []span) {
	for _, at := range refusedLogin.FindAllStringSubmatchIndex(text, -1) {
		if password := text[at[2]:at[3]]; isNoPlaceholder(password) && !portAndPath.MatchString(password) {
			found = append(found, span{from: at[2], to: at[3]}, span{from: max(at[4], 0), to: max(at[5], 0)})
		}
	}
	return found
}

// findBadPorts finds the start of a password that was taken for a port, in the error and in the URL before it.
func findBadPorts(text string) (found []span) {
	for _, at := range badPort.FindAllStringSubmatchIndex(text, -1) {
		from, to := max(at[2], at[4], at[6]), max(at[3], at[5], at[7])
		port := text[from:to]
		if mistypedPort.MatchString(port) || !isNoPlaceholder(port) {
			continue
		}
		found = append(found, span{from: from, to: to})
		near := max(at[0]-1024, 0)
		if i := strings.LastIndex(text[near:at[0]], ":"+port); i >= 0 {
			found = append(found, span{from: near + i + 1, to: near + i + 1 + len(port)})
		}
	}
	return found
}
