package mask

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"inquest/internal/ignition"
)

// shortestSecret keeps values such as "true" or "admin" from blanking ordinary words.
const shortestSecret = 6

type secretSet map[string]bool

// add takes a credential apart into the pieces that can turn up on their own.
func (s secretSet) add(value string, depth int) {
	value = strings.TrimSpace(value)
	const longest = 8 << 10
	switch address, _ := url.Parse(value); {
	case len(value) < shortestSecret || depth > mostEncodings:
	case strings.HasPrefix(value, "data:"):
		plain, _ := ignition.DecodeURL(value)
		s.add(plain, depth+1)
	case address != nil && address.Host != "" && address.User != nil:
		password, _ := address.User.Password()
		s.add(password, depth+1)
	case value[0] == '{' && gjson.Valid(value):
		s.addJSON(gjson.Parse(value), depth+1)
	case strings.Contains(value, "\n"):
		s.addLines(value, depth+1)
	case len(value) <= longest:
		s[value] = true
	}
}

func (s secretSet) addJSON(v gjson.Result, depth int) {
	for key, value := range v.All() {
		switch {
		case value.IsObject() || value.IsArray():
			s.addJSON(value, depth)
		case key.Str == "auth":
			plain, _ := base64.StdEncoding.DecodeString(value.Str)
			_, password, _ := strings.Cut(string(plain), ":")
			s.add(password, depth)
			fallthrough
		case sensitiveKey.MatchString(key.Str):
			s.add(value.Str, depth)
		}
	}
}

// addLines takes from a file its keys' lines and its credential settings, but not its certificates.
func (s secretSet) addLines(text string, depth int) {
	public := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "-----") {
			public = strings.Contains(line, "BEGIN") && !strings.Contains(line, "PRIVATE")
		} else if i := strings.IndexAny(line, "=:"); i > 0 && sensitiveKey.MatchString(line[:i]) {
			s.add(strings.Trim(line[i+1:], ` "'`), depth)
		} else if !public && len(line) >= 16 && !strings.ContainsAny(line, " :") {
			s.add(line, depth)
		}
	}
}
