package cause

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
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

// settingsIn returns the workloads and ConfigMaps of a namespace, and its objects of some more kinds.
func (in *Investigator) settingsIn(namespace string, more ...string) (objects []*object) {
	const most = 200
	for _, kind := range append([]string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "ConfigMap"}, more...) {
		refs := slices.DeleteFunc(in.OfKind(in.Index.Kind(kind).Group, kind, namespace), func(r index.Ref) bool { return strings.HasSuffix(r.Name, "-ca.crt") })
		for _, r := range refs[:min(len(refs), most)] {
			objects = append(objects, in.read(r))
		}
	}
	return objects
}

func (in *Investigator) wordbookOf(namespace string) wordbook {
	book, known := in.wordbooks[namespace]
	if known {
		return book
	}
	book = wordbook{}
	for _, o := range in.settingsIn(namespace) {
		o.eachWord(func(word string, _ occurrence) { book[word] = append(book[word], graph.WorkloadOf(in.Graph, o.ref)) })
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
