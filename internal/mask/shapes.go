package mask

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
	{[]string{"private key"}, regexp.MustCompile(`(?s)()-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*-----|.*)`)},
	{[]string{"@"}, regexp.MustCompile(`(://[^\s/:@"']*:)(?:[^\s"'/]+|[^\s"'/\d][^\s"':@]*)(@[\w\[.-]+(?:[^\w:]|:\d+\b|$))`)},
	{[]string{"@"}, regexp.MustCompile(`((?:^|[\s="'])[\w.-]+:)[^\s"'/:@]+(@[\w.-]+:\d{2,5}\b)`)},
	{[]string{"@"}, regexp.MustCompile(`(://)[\w-]{20,}(@)`)},
	{[]string{"sig=", "signature="}, regexp.MustCompile(`(?i)((?:[?&]sig|signature)=)[^\s"'&\\]+`)},
	{[]string{"bearer "}, regexp.MustCompile(`((?i:bearer) +)(?:[\w.~+/=-]{16,}|[\w.~+/=-]*\d[\w.~+/=-]{5,})`)},
	{[]string{"authorization"}, regexp.MustCompile(`((?i:authorization)\W{1,12}(?i:basic|bearer|token) +)[\w.~+/=-]{6,}`)},
	{[]string{"sha256~"}, regexp.MustCompile(`(sha256~)[\w-]{16,}`)},
	{[]string{"eyj"}, regexp.MustCompile(`()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)},
	{[]string{"akia", "asia"}, regexp.MustCompile(`()\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`)},
	{[]string{"ghp_", "glpat-", "xoxb-"}, regexp.MustCompile(`()\b(?:ghp_|glpat-|xoxb-)[\w-]{16,}`)},
	{[]string{`auth"`, `auth\`}, regexp.MustCompile(`("auth\\*"\s*:\s*\\*")[^"\\]+`)},
	{[]string{"auth: "}, regexp.MustCompile(`(\bauth: ['"]?)[A-Za-z0-9+/]*[A-Z\d][A-Za-z0-9+/]{11,}=*`)},
	{[]string{"--password ", "--token ", "-secret "}, regexp.MustCompile(`(--(?:password|token|client-secret) +)[^\s"'\\-][^\s"'\\]*`)},
	{[]string{" login "}, regexp.MustCompile(`(\b(?:oc|podman|docker|skopeo|helm) (?:registry )?login\b[^\n|;&]*? -p[ =]*)[^\s"'\\]+`)},
	{[]string{"curl "}, regexp.MustCompile(`(\bcurl\b[^\n|;&]*? (?:-u|--user|-U|--proxy-user)[ =]*["']?[^\s:"']+:)[^\s"'\\]+`)},
	{[]string{"cookie"}, regexp.MustCompile(`(?i)(\bcookie\\*"?: ?\[?\\*"?[\w.-]+=)[^\n"\]\\]+`)},
	{[]string{"</"}, regexp.MustCompile(`(?i)(<\w*` + credentialWord + `>)[^<]+(</)`)},
	{[]string{`value"`, `value:`, `value\`}, regexp.MustCompile(`(?i)(name\\*"?: ?\\*"\w*` + credentialWord + `\\*", ?\\*"?value\\*"?: ?\\*")[^"\\]+`)},
}

const credentialWord = `(?:passw(?:or)?d(?:hash)?|passphrase|psk|secret|token|(?:api|access|account|secret|private)[_-]?key|key-data)`

// setting finds a credential by the name before it: password=x, "token": "x", --client-secret=x, secret:string("x").
var (
	settingSigns = []string{"passw", "passphrase", "psk", "secret", "token", "key"}
	setting      = regexp.MustCompile(`(?i)([\w./-]*` + credentialWord + `)(\\*["']?[ \t]*[:=][ \t]*(?:\*?string\(|\[)?)` +
		`(?:(")((?:[^"\\]|\\.)+)|(\\+")([^"\\]+)|(')([^']+)|((?:[^\s"'\\,;&})\]\[{]|,\w+(?:\s|$))+))`)
	credentialField = regexp.MustCompile(`(?i)` + credentialWord + `s?(?:\]?\.value|\[\d+\])?$|\.keys?$`)
)

// MaskField masks a value that is shown apart from its field's name or its file's path.
func (m *Masker) MaskField(name, value string) string {
	if m != nil && credentialField.MatchString(name) && !m.names[value] && value != "true" && value != "false" {
		return Redacted
	}
	return m.Mask(value)
}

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
		if g == nil {
			return found
		}
		value := g[4] + g[6] + g[8] + g[9]
		if m.isName(strings.ToLower(g[1]), strings.TrimSpace(value), g[9] != "" && strings.HasSuffix(g[2], ": ")) {
			return found
		}
		return g[1] + g[2] + g[3] + g[5] + g[7] + Redacted + value[len(strings.TrimRight(value, " \t\n")):]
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

// errorWord matches how the rest of an error begins, as in "cannot read password: permission denied".
var errorWord = regexp.MustCompile(
	`^(?:[45]\d\d|\S+:|no|not|open|read|permission|invalid|unable|failed|error|context|EOF|the|secrets?|empty|missing|required|expired)$`,
)

// isName reports whether what follows key is a name, a path or prose, rather than a credential.
func (m *Masker) isName(key, value string, afterColon bool) bool {
	switch {
	case m.names[value], strings.HasPrefix(Redacted, "["+strings.Trim(value, "[]")), value == "true", value == "false", value == "nil",
		afterColon && (errorWord.MatchString(value) || key[0] == '/'):
		return true
	case strings.Contains(key, "pass") && !strings.Contains(key, "htpasswd"):
		return false
	case value[0] == '/' && strings.Count(value, "/") > 1:
		return true
	case strings.HasSuffix(key, "secret") && !strings.Contains(key, "client") && !strings.Contains(key, "http"):
		return objectPath.MatchString(value) || afterColon && len(value) < 16
	}
	return afterColon && len(value) < 16 && !strings.ContainsAny(value, "0123456789")
}
