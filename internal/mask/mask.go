// Package mask takes credentials out of text.
package mask

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/ignition"
)

// Redacted stands where a credential was.
const Redacted = "[REDACTED]"

// A Masker takes credentials out of text. A nil Masker leaves text as it is.
type Masker struct {
	values *strings.Replacer
	names  map[string]bool // of Secrets, which messages put where a credential could stand
}

// New learns the credentials that the indexes' objects hold.
func New(indexes ...*index.Index) *Masker {
	m := &Masker{names: map[string]bool{}}
	secrets := secretSet{}
	for _, ix := range indexes {
		for _, value := range ix.Credentials {
			secrets.add(value, 0)
		}
	}
	for _, ix := range indexes {
		for _, k := range ix.Kinds() {
			for _, o := range ix.OfKind(k) {
				if k.Name == "Secret" {
					m.names[o.Name] = true
				}
				delete(secrets, o.Name)
			}
		}
	}
	var pairs []string
	// A longer value goes first, as it may begin with a shorter one.
	for _, value := range slices.SortedFunc(maps.Keys(secrets), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		quoted := strconv.Quote(value)
		for _, form := range slices.Compact([]string{
			value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.PathEscape(value),
			base64.StdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
		}) {
			pairs = append(pairs, form, Redacted)
		}
	}
	m.values = strings.NewReplacer(pairs...)
	return m
}

// Mask hides credentials by value, by shape, and inside URL and base64 encodings.
func (m *Masker) Mask(text string) string {
	if m == nil {
		return text
	}
	return m.mask(text, 0)
}

const mostEncodings = 3

func (m *Masker) mask(text string, depth int) string {
	if len(text) < shortestSecret {
		return text
	}
	if depth < mostEncodings {
		text = m.maskEncoded(text, depth+1)
	}
	return m.maskShapes(m.values.Replace(text))
}

// maskEncoded hides each encoded word whose plain form holds a credential.
func (m *Masker) maskEncoded(text string, depth int) string {
	hide := func(encoded, plain string, err error) string {
		if err == nil && m.mask(plain, depth) != plain {
			return Redacted
		}
		return encoded
	}
	if strings.Contains(text, "data:") {
		text = dataURL.ReplaceAllStringFunc(text, func(source string) string {
			plain, err := ignition.DecodeURL(source)
			return hide(source, plain, err)
		})
	}
	if strings.Contains(text, "%") {
		text = percentEncoded.ReplaceAllStringFunc(text, func(word string) string {
			plain, err := url.PathUnescape(word)
			if masked := m.mask(plain, depth); err == nil && masked != plain {
				return masked
			}
			return word
		})
	}
	return replaceBase64(text, func(word string) string {
		plain, err := base64.RawStdEncoding.DecodeString(word[:len(word)-boolToInt(len(word)%4 == 1)])
		return hide(word, string(plain), err)
	})
}

// replaceBase64 calls replace for each long run of base64 that mixes cases, as encoded text does.
func replaceBase64(text string, replace func(string) string) string {
	const shortest = 16
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		start, upper := i, 0
		for ; i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '/' && text[i] <= '9' || text[i] == '+'); i++ {
			upper += boolToInt(text[i] >= 'A' && text[i] <= 'Z')
		}
		if word := text[start:i]; len(word) >= shortest && upper > len(word)/6 {
			if replaced := replace(word); replaced != word {
				out.WriteString(text[copied:start] + replaced)
				copied = len(text) - len(strings.TrimLeft(text[i:], "="))
			}
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
