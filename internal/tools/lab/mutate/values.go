package mutate

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// slip returns a sort of slip and the new value, which may be the old one. siblings are values that it could be mixed up with.
func slip(r *rand.Rand, value any, siblings []any) (kind string, now any) {
	if flag, ok := value.(bool); ok {
		return "flipped", !flag
	}
	if len(siblings) > 0 && r.IntN(6) == 0 {
		return "mixed up", Choose(r, siblings...)
	}
	if n, ok := value.(int); ok {
		return slipInNumber(r, n)
	}
	return slipInText(r, value.(string))
}

func slipInNumber(r *rand.Rand, n int) (kind string, now int) {
	switch roll := r.IntN(5); {
	case roll == 0:
		return "zero", 0
	case roll < 3 || n < 10: // ten times the replicas would crowd out other namespaces
		return "neighbour", max(0, n+Choose(r, -1, 1))
	default:
		return "wrong size", Choose(r, n/10, n/4, n*10)
	}
}

var (
	token  = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*|\d+[A-Za-z]*`)
	amount = regexp.MustCompile(`^(Xm[sx]|Xss|PT)?(\d{1,9})([A-Za-z]*)$`)

	// Units and words that are taken for one another.
	units = [][]string{{"Ki", "Mi", "Gi", "M", "m", ""}, {"kb", "mb", "gb", ""}, {"kB", "MB", "GB", ""}, {"ms", "s", ""}, {"k", "m", "g", ""}}
	words = [][]string{
		{"true", "false"}, {"on", "off"}, {"yes", "no"}, {"disable", "require"}, {"http", "https"}, {"HTTP", "HTTPS"}, {"TCP", "UDP"},
		{"In", "NotIn"}, {"Exists", "DoesNotExist"}, {"Ingress", "Egress"}, {"Fail", "Ignore"},
	}
)

// slipInText changes one word or amount in a value or a line. Amounts are the likelier, as they are what people tune.
func slipInText(r *rand.Rand, text string) (kind, now string) {
	places := token.FindAllStringIndex(text, -1)
	if places == nil {
		return "", text
	}
	at := weighted(r, places, func(at []int) float64 {
		if word := text[at[0]:at[1]]; amount.MatchString(word) || familyOf(words, word) != nil {
			return 3
		}
		return 1
	})
	kind, word := slipInWord(r, text[at[0]:at[1]])
	return kind, text[:at[0]] + word + text[at[1]:]
}

func slipInWord(r *rand.Rand, word string) (kind, now string) {
	if family := familyOf(words, word); family != nil {
		return "flipped", family[1-slices.Index(family, word)]
	}
	parts := amount.FindStringSubmatch(word)
	if parts == nil {
		return "typo", typo(r, word)
	}
	prefix, digits, unit := parts[1], parts[2], parts[3]
	if family := familyOf(units, unit); unit != "" && family != nil && r.IntN(2) == 0 {
		return "wrong unit", prefix + digits + Choose(r, family...)
	}
	n, _ := strconv.Atoi(digits) // nine digits at most
	kind, n = slipInNumber(r, n)
	return kind, prefix + strconv.Itoa(n) + unit
}

func familyOf(families [][]string, word string) []string {
	for _, family := range families {
		if slices.Contains(family, word) {
			return family
		}
	}
	return nil
}

// typo drops, doubles or swaps a letter, or gets the plural or the case wrong.
func typo(r *rand.Rand, word string) string {
	i := r.IntN(len(word))
	switch roll := r.IntN(8); {
	case roll < 2 && len(word) > 1:
		return word[:i] + word[i+1:]
	case roll < 4 && i > 0:
		return word[:i-1] + word[i:i+1] + word[i-1:i] + word[i+1:]
	case roll < 6:
		return word[:i+1] + word[i:]
	case roll == 6 && word != strings.ToLower(word):
		return strings.ToLower(word)
	case strings.HasSuffix(word, "s") && len(word) > 1:
		return strings.TrimSuffix(word, "s")
	}
	return word + "s"
}
