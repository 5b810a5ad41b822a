package cause

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// A wordbook has the objects of a namespace whose settings hold each word.
type wordbook map[string][]index.Ref

// eachWord calls found for the words of the variables, arguments and files of an object.
func (o *object) eachWord(found func(word string, at occurrence)) {
	o.occurrences("")
	for word, places := range o.terms {
		for _, at := range places {
			if len(word) > 3 && !strings.HasPrefix(word, wordMark) && isProgramSetting(o.ref, at.path) {
				found(word, at)
			}
		}
	}
}

func (in *Investigator) wordbookOf(namespace string) wordbook {
	const most = 200
	book, known := in.wordbooks[namespace]
	if known {
		return book
	}
	book = wordbook{}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "ConfigMap"} {
		refs := in.OfKind(index.RefTo(kind, "", "").Group, kind, namespace)
		for _, r := range refs[:min(len(refs), most)] {
			in.read(r).eachWord(func(word string, _ occurrence) { book[word] = append(book[word], graph.WorkloadOf(in.Graph, r)) })
		}
	}
	in.wordbooks[namespace] = book
	return book
}

// spelling proposes the settings that are a slip away from a word: one that the error quotes and that its neighbours
// spell otherwise, or one that the error asks for and that no setting has.
func spelling(q *inquiry) {
	if q.holder.Name == "" || graph.InPlatform(q.holder.Namespace) {
		return
	}
	own := append(q.settingsRead(), graph.WorkloadOf(q.Graph, q.holder))
	isOthers := func(r index.Ref) bool { return !slices.Contains(own, r) }
	for _, t := range q.terms {
		if t.weight < 0.7 || len(t.text) < 4 || strings.HasPrefix(t.text, wordMark) || strings.ContainsAny(t.text, "0123456789") {
			continue
		}
		book := q.wordbookOf(q.holder.Namespace)
		if users := book[t.text]; slices.ContainsFunc(users, isOthers) {
			if len(users) == 1 && q.pod != nil && q.pod.Ready { // a server logs what its one caller has sent
				for _, at := range q.read(users[0]).occurrences(t.text) {
					q.suspect(q.fieldWith(users[0], at), Quoted, t.weight, "the error quotes %s, which only this has", t.text).Signals[0].Origin = t.origin
				}
			}
			continue
		}
		if fields := q.settingsWith(t.text); len(fields) > 0 {
			meant := ""
			for word, users := range book {
				if (meant == "" || word < meant) && slices.ContainsFunc(users, isOthers) && isSlip(word, t.text) {
					meant = word
				}
			}
			for _, field := range fields {
				q.suspect(field, Violates, either(meant == "", 0, 0.7*t.weight), "the rest of the namespace spells it %s", meant)
			}
			continue
		}
		for _, r := range q.settingsRead() {
			q.read(r).eachWord(func(word string, at occurrence) {
				if at.line != "" && isSlip(word, t.text) && !q.names(word) {
					q.suspect(q.fieldWith(r, at), Quoted, 0.8*t.weight, "the error asks for %s, and this has %s", t.text, word).Signals[0].Origin = t.origin
				}
			})
		}
	}
}

// A lexicon counts the fields of a namespace's settings in which each lower-case word stands, in a value or in a name.
type lexicon map[string]int

// wordsAt calls found for the words of a field's own name, and of its value.
func wordsAt(path kube.Path, found func(word string)) {
	text := path.Value().Text()
	if path[0].Name == "data" && len(path) == 2 {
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
	const most = 200
	words, known := in.lexicons[namespace]
	if known {
		return words
	}
	words = lexicon{}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "ConfigMap", "Service", "Role"} {
		k := in.Index.Kind(kind)
		refs := in.OfKind(k.Group, k.Name, namespace)
		for _, r := range refs[:min(len(refs), most)] {
			for _, path := range in.read(r).fields {
				if !strings.HasSuffix(r.Name, "-ca.crt") {
					wordsAt(path, func(word string) { words[word]++ })
				}
			}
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
	seen := map[*index.Value]bool{}
	for _, s := range q.suspects {
		field := s.Field
		if variable := variableOf(s.Steps); variable != nil && s.Has(Governs) && s.Signals[0].Strength >= 0.5*q.weight {
			field = q.fieldOf(s.Object, variable.Get("name"))
		} else if !s.Has(Quoted, Violates) {
			continue
		}
		if field.Steps == nil || s.Object.Namespace != q.holder.Namespace || seen[field.Steps.Value()] {
			continue
		}
		seen[field.Steps.Value()] = true
		wordsAt(field.Steps, func(word string) {
			if meant := q.lexiconOf(q.holder.Namespace).meant(word); meant != "" {
				q.suspect(field, Differs, 0.9, "it has %s, where the rest of the namespace has %s", word, meant)
			}
		})
	}
}
