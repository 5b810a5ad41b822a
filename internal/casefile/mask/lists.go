package mask

import (
	"strings"

	"inquest/internal/base/match"
)

// Some files list passwords by position, with no name before them.
var (
	// pgpassLine is host:port:database:user:password.
	pgpassLine = match.MustCompile(`(?:^|[\s"']|\\n)(?:[\w./-]+|\*):(?:\d{4,5}|\*):(?:[A-Za-z_][\w-]*|\*):(?:[A-Za-z_][\w.@-]*|\*):((?:\\:|[^\s"'\\])+)`)
	// chpasswdList is the lines of user:password that follow chpasswd, in cloud-init or in a script.
	chpasswdList = match.MustCompile(`chpasswd(?:[^\n\\]*(?:\n|\\+n)){1,3}?((?:[ \t-]*["']?[\w.-]+:[^\s\\]+(?:\r?\n|\\+n|$|\\+"))+)`)
	ipv6Groups   = match.MustCompile(`^\W?(?:[\da-f]{1,4}:){4}`)
	listedLogin  = match.MustCompile(`:([^\s"'\\]+)`)
)

func findPgpassLines(text string) (found []span) {
	if !mayHoldPgpassLine(text) {
		return nil
	}
	for _, at := range pgpassLine.FindAllStringSubmatchIndex(text, -1) {
		if isNoPlaceholder(text[at[2]:at[3]]) && !ipv6Groups.MatchString(text[at[0]:at[1]]) {
			found = append(found, span{from: at[2], to: at[3]})
		}
	}
	return found
}

func findChpasswdLists(text string) (found []span) {
	for _, list := range chpasswdList.FindAllStringSubmatchIndex(text, -1) {
		for _, at := range listedLogin.FindAllStringSubmatchIndex(text[list[2]:list[3]], -1) {
			s := span{from: list[2] + at[2], to: list[2] + at[3]}
			if password := text[s.from:s.to]; isNoPlaceholder(password) && password != "RANDOM" {
				found = append(found, s)
			}
		}
	}
	return found
}

// mayHoldPgpassLine looks for a port between two colons that a name follows.
func mayHoldPgpassLine(text string) bool {
	for _, rest, ok := strings.Cut(text, ":"); ok; _, rest, ok = strings.Cut(rest, ":") {
		port := skip(rest, 0, isDigit)
		if strings.HasPrefix(rest, "*:") || port >= 4 && byteAt(rest, port) == ':' && byteAt(rest, port+1) > ' ' {
			return true
		}
	}
	return false
}
