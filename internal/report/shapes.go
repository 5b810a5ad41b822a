package report

import (
	"regexp"
	"slices"
	"strings"
)

var (
	dataURL        = regexp.MustCompile(`data:[\w/;=+.-]*,[^\s"'\\]+`)
	percentEncoded = regexp.MustCompile(`[^\s"'%]*(?:%[0-9A-Fa-f]{2}[^\s"'%]*)+`)
	sensitiveKey   = regexp.MustCompile(`(?i)passw|secret|token|private.?key|key.?data|access.?key|api.?key`)
	objectPath     = regexp.MustCompile(`^[a-z0-9]+(?:[-./][a-z0-9]+)+$|^[a-z]+$`)
)

// A shape is a form that gives a credential away. Its expression runs only on
// text that holds one of its lower-case signs, and keeps its first group.
type shape struct {
	signs []string
	re    *regexp.Regexp
}

var shapes = []shape{
	{[]string{"private key-----"}, regexp.MustCompile(`(?s)()-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----(?:.*?-----END [A-Z0-9 ]*PRIVATE KEY-----|.*)`)},
	{[]string{"@"}, regexp.MustCompile(`(://[^\s/:@"']*:)[^\s"'/]+(@)`)},
	{[]string{"bearer "}, regexp.MustCompile(`((?i:bearer) +)(?:[\w.~+/=-]{16,}|[\w.~+/=-]*\d[\w.~+/=-]{5,})`)},
	{[]string{"authorization"}, regexp.MustCompile(`((?i:authorization)\W{1,12}(?i:basic|bearer) +)[\w.~+/=-]{6,}`)},
	{[]string{"sha256~"}, regexp.MustCompile(`(sha256~)[\w-]{16,}`)},
	{[]string{"eyj"}, regexp.MustCompile(`()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)},
	{[]string{"akia", "asia"}, regexp.MustCompile(`()\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`)},
	{[]string{"ghp_", "glpat-", "xoxb-"}, regexp.MustCompile(`()\b(?:ghp_|glpat-|xoxb-)[\w-]{16,}`)},
	{[]string{`auth"`, `auth\`}, regexp.MustCompile(`("auth\\*"\s*:\s*\\*")[^"\\]+`)},
}

// setting finds a credential by the name before it: password=x, "token": "x", --client-secret=x.
var (
	settingSigns = []string{"passw", "secret", "token", "key"}
	setting      = regexp.MustCompile(`(?i)([\w.-]*(?:passw(?:or)?d(?:hash)?|secret|token|(?:api|access|account|secret|private)[_-]?key|key-data))` +
		`(\\*["']?[ \t]*[:=][ \t]*)(?:(\\*")([^"\\]+)|(')([^']+)|([^\s"'\\,;&})\]\[{]+))`)
)

func (m *Masker) maskShapes(text string) string {
	lower := strings.ToLower(text)
	holds := func(sign string) bool { return strings.Contains(lower, sign) }
	for _, s := range shapes {
		if slices.ContainsFunc(s.signs, holds) {
			text = s.re.ReplaceAllString(text, "${1}"+Redacted+"${2}")
		}
	}
	if !slices.ContainsFunc(settingSigns, func(sign string) bool { return precedesValue(lower, sign) }) {
		return text
	}
	return setting.ReplaceAllStringFunc(text, func(found string) string {
		g := setting.FindStringSubmatch(found)
		if g == nil || m.isName(strings.ToLower(g[1]), g[2], g[4]+g[6]+g[7], g[7] == "") {
			return found
		}
		return g[1] + g[2] + g[3] + g[5] + Redacted
	})
}

// precedesValue is the quick test for setting: a word with sign in it ends in ":" or "=".
func precedesValue(lower, sign string) bool {
	for {
		_, after, found := strings.Cut(lower, sign)
		if !found {
			return false
		}
		if rest := strings.TrimLeft(after, `ordhast-\"' `); rest != "" && (rest[0] == ':' || rest[0] == '=') {
			return true
		}
		lower = after
	}
}

// isName reports whether what follows key is the name of a Secret, or prose, rather than a credential.
func (m *Masker) isName(key, separator, value string, quoted bool) bool {
	prose := !quoted && strings.HasSuffix(separator, ": ")
	switch {
	case m.names[value] || value == Redacted || value == "true" || value == "false" || value == "nil" || value[0] == '/' && !strings.Contains(key, "passw"):
		return true
	case strings.Contains(key, "passw"):
		return false
	case strings.HasSuffix(key, "secret") && !strings.Contains(key, "client") && !strings.Contains(key, "http"):
		return objectPath.MatchString(value) || prose && len(value) < 16
	}
	return prose && (len(value) < 16 && !strings.ContainsAny(value, "0123456789") || strings.HasSuffix(value, ":"))
}
