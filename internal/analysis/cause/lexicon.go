package cause

import (
	"slices"
	"strings"

	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// A lexicon counts the fields of a namespace's settings in which each lower-case word stands, in a value or in a name.
type lexicon map[string]int

// wordsAt calls found for the words of some text of a field and, for a file, of its name.
func wordsAt(path kube.Path, text string, found func(word string)) {
	const longest = 32 << 10
	if text = text[:min(len(text), longest)]; path[0].Name == "data" && len(path) == 2 {
		text += " " + last(path).Name
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		if len(word) >= 3 && len(word) <= 20 {
			found(word)
		}
	}
}

func (in *Investigator) lexiconOf(namespace string) lexicon {
	words, known := in.lexicons[namespace]
	if known {
		return words
	}
	words = lexicon{}
	for _, o := range in.settingsIn(namespace, "Service", "Role") {
		for _, path := range o.fields {
			wordsAt(path, path.Value().Text(), func(word string) { words[word]++ })
		}
	}
	in.lexicons[namespace] = words
	return words
}

// meant returns the word of which a word that stands only once is a slip of the hand, or "".
func (words lexicon) meant(word string) (meant string) {
	if words[word] != 1 {
		return ""
	}
	for other, count := range words {
		if count >= 2 && len(other) >= 4 && other != word+"s" && word != other+"s" && isKeystroke(word, other) && (meant == "" || other < meant) {
			meant = other
		}
	}
	return meant
}

// isKeystroke reports whether two words differ by one letter more or less, or by two that have changed places. One letter for
// another makes too many real words.
func isKeystroke(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	i := 0
	for i < len(a) && a[i] == b[i] {
		i++
	}
	if len(b) == len(a)+1 {
		return a[i:] == b[i+1:]
	}
	return len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}

// misspelt speaks against the suspects that have a word which the rest of their namespace spells otherwise.
func misspelt(q *inquiry) {
	if q.holder.Name == "" || graph.InPlatform(q.holder.Namespace) {
		return
	}
	seen := map[[3]string]bool{}
	for _, s := range q.suspects {
		field := s.Field
		if variable := variableOf(s.Steps); variable != nil && s.strength(Governs) >= 0.5*q.weight {
			field = q.fieldOf(s.Object, variable.Get("name"))
		} else if !s.Has(Quoted, Violates) {
			continue
		}
		key := [3]string{field.Object.Short(), field.Path, field.Value}
		if field.Steps == nil || s.Object.Namespace != q.holder.Namespace || seen[key] {
			continue
		}
		seen[key] = true
		wordsAt(field.Steps, field.Value, func(word string) {
			if meant := q.lexiconOf(q.holder.Namespace).meant(word); meant != "" {
				q.suspect(field, Differs, 0.9, "it has %s, where the rest of the namespace has %s", word, meant)
			}
		})
	}
}
