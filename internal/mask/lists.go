package mask

import (
	"regexp"
	"strings"
)

var (
	// pgpassLine is host:port:database:user:password.
	pgpassLine = regexp.MustCompile(`(?:^|[\s"']|\\n)(?:[\w./-]+|\*):(?:\d{4,5}|\*):(?:[A-Za-z_][\w-]*|\*):(?:[A-Za-z_][\w.@-]*|\*):((?:\\:|[^\s"'\\])+)`)
	// chpasswdList is the lines of user:password that follow chpasswd, in cloud-init or in a script.
	chpasswdList = regexp.MustCompile(`chpasswd(?:[^\n\\]*(?:\n|\\+n)){1,3}?((?:[ \t-]*["']?[\w.-]+:[^\s\\]+(?:\r?\n|\\+n|$|\\+"))+)`)
	ipv6Groups   = regexp.MustCompile(`^\W?(?:[\da-f]{1,4}:){4}`)
	listedLogin  = regexp.MustCompile(`:([^\s"'\\]+)`)
)

// findPasswordLists finds passwords in the files that list them by position, with no name before them.
func findPasswordLists(text string) (found []span) {
	add := func(from, to int) {
		if word := text[from:to]; isNoPlaceholder(word) && word != "RANDOM" {
			found = append(found, span{from: from, to: to})
		}
	}
	if mayHoldPgpassLine(text) {
		for _, at := range pgpassLine.FindAllStringSubmatchIndex(text, -1) {
			if !ipv6Groups.MatchString(text[at[0]:at[1]]) {
				add(at[2], at[3])
			}
		}
	}
	if strings.Contains(text, "chpasswd") {
		for _, list := range chpasswdList.FindAllStringSubmatchIndex(text, -1) {
			for _, at := range listedLogin.FindAllStringSubmatchIndex(text[list[2]:list[3]], -1) {
				add(list[2]+at[2], list[2]+at[3])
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
