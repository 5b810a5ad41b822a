package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/view/show"
)

// A destination is something that go-to can open: a finding, a topic, a kind, an object or a file.
type destination struct {
	label   string
	finding *diagnose.Finding
	kind    *index.Kind // of the object, or alone for the list of its objects
	object  *index.Object
	file    *index.Origin
	topic   *show.Topic
}

func (m *model) openPicker() {
	p := &prompt{label: "Go to: ", rows: 15, remark: "an object, kind, finding or file"}
	var ranked *string // the text that the choices are for
	waiting := false   // enter came before the choices did
	p.accept = func(text string) {
		if ranked == nil || *ranked != text {
			waiting, m.prompt = true, p
		} else if choice, ok := p.choice(); ok {
			m.goTo(m.cache.destinations[choice.Index])
		} else {
			m.say("Nothing is called like %q", text)
		}
	}
	p.work = func() {
		text, all, list := p.text, m.cache.destinations, m.destinationLister()
		if ranked != nil && *ranked == text {
			return
		}
		m.need("picker", [2]any{p, text}, func(ctx context.Context) func() {
			if all == nil {
				all = list()
			}
			choices := rank(ctx, text, all)
			return func() {
				m.cache.destinations, p.choices, ranked = all, choices, &text
				if waiting && m.prompt == p {
					waiting, m.prompt = false, nil
					p.accept(p.text)
				}
			}
		})
	}
	m.ask(p)
}

// destinationLister returns a function that a job may run. The likeliest destinations come first.
func (m *model) destinationLister() func() []destination {
	r, findings, paths := m.Report, m.diagnosis.Findings, m.paths
	return func() (all []destination) {
		for _, f := range findings {
			all = append(all, destination{label: "finding " + f.Rule + ": " + f.Title, finding: f})
		}
		for _, topic := range show.Topics() {
			all = append(all, destination{label: "topic " + topic.Name, topic: topic})
		}
		kinds := slices.Clone(r.Kinds())
		importance := func(k *index.Kind) int {
			return slices.Index([]string{"Pod", "Node", "MachineConfigPool", "ClusterOperator"}, k.Name)
		}
		slices.SortStableFunc(kinds, func(a, b *index.Kind) int { return importance(b) - importance(a) })
		for _, k := range kinds {
			objects := r.OfKind(k)
			if len(objects) == 0 {
				continue
			}
			all = append(all, destination{label: k.FullName() + " (" + prose.Number(len(objects)) + ")", kind: k})
			if k.Name == "Event" {
				continue
			}
			for _, o := range objects {
				all = append(all, destination{label: o.String(), kind: k, object: o})
			}
		}
		for i, a := range r.Archives {
			for _, f := range a.Files {
				if at := (index.Origin{Archive: i, File: f.Path}); f.Size > 0 {
					all = append(all, destination{label: paths.Short(at), file: &at})
				}
			}
		}
		for i := range all {
			all[i].label = r.Anonymize(all[i].label)
		}
		return all
	}
}

// A gotoQuery is what was typed into go-to.
type gotoQuery struct {
	// letters is all of it, in lower case and without spaces.
	letters string
	// kind is its first word, which may name a kind, and name the letters after that.
	kind, name string
}

func newGotoQuery(text string) gotoQuery {
	text = strings.ToLower(strings.TrimSpace(text))
	w := gotoQuery{letters: strings.ReplaceAll(text, " ", ""), kind: text}
	if i := strings.IndexAny(text, " /"); i >= 0 {
		w.kind, w.name = text[:i], strings.ReplaceAll(text[i+1:], " ", "")
	}
	return w
}

func (w gotoQuery) names(k *index.Kind) bool {
	return k != nil && (strings.EqualFold(w.kind, k.Name) || w.kind == k.Plural || w.kind == k.FullName() ||
		slices.Contains(k.ShortNames, w.kind))
}

// A fit is how well a destination answers a gotoQuery. The best comes first.
type fit int

const (
	kindAndName fit = iota
	kindAndPartOfName
	exactName
	closeObject // the letters stand close together
	closeFile
	looseObject
	looseFile
	noFit
)

func (w gotoQuery) fit(d *destination) fit {
	near := func(text, letters string) bool { return match.Fuzzy(text, letters, len(letters)+2) }
	switch ofKind := w.names(d.kind); {
	case w.letters == "":
		return closeObject
	case ofKind && d.object == nil && w.name == "", ofKind && d.object != nil && d.object.Name == w.name:
		return kindAndName
	case d.object != nil && d.object.Name == w.letters && d.kind.Name == "ClusterOperator": // "etcd" is a kind too
		return kindAndName
	case d.object != nil && d.object.Name == w.letters:
		return exactName
	case ofKind && d.object != nil && near(d.object.Name, w.name):
		return kindAndPartOfName
	case !match.Fuzzy(d.label, w.letters, len(d.label)):
		return noFit
	case d.file == nil && near(d.label, w.letters):
		return closeObject
	case d.file == nil:
		return looseObject
	case near(d.label, w.letters):
		return closeFile
	}
	return looseFile
}

// rank orders by fit, and within one fit by score. It scores only as many as can be shown.
func rank(ctx context.Context, text string, all []destination) (choices fuzzy.Matches) {
	const plenty, shown = 2000, 100
	w := newGotoQuery(text)
	var byFit [noFit][]int
	for i := 0; i < len(all) && ctx.Err() == nil; i++ {
		if f := w.fit(&all[i]); f != noFit && len(byFit[f]) < plenty {
			byFit[f] = append(byFit[f], i)
		}
	}
	for f, positions := range byFit {
		if len(choices) >= shown {
			break
		}
		labels := make([]string, len(positions))
		for i, position := range positions {
			labels[i] = all[position].label
		}
		letters := w.letters
		if fit(f) <= kindAndPartOfName { // a label may call the kind by another of its names
			letters = w.name
		}
		matches := fuzzyFind(letters, labels, plenty)
		if fit(f) == kindAndName || fit(f) == exactName { // the order of the destinations says which is likeliest
			slices.SortFunc(matches, func(a, b fuzzy.Match) int { return a.Index - b.Index })
		}
		for _, choice := range matches {
			choice.Index = positions[choice.Index]
			choices = append(choices, choice)
		}
	}
	return choices[:min(len(choices), shown)]
}

func (m *model) goTo(d destination) {
	switch {
	case d.object != nil:
		m.openObject(d.object.Ref)
	case d.topic != nil:
		m.openSheet(sheetKey{topic: d.topic})
	case d.kind != nil:
		m.openSheet(sheetKey{kind: d.kind})
	case d.file != nil:
		m.openSource(index.Origin{Archive: d.file.Archive, File: d.file.File, Line: 1})
	default:
		m.openFinding(d.finding)
	}
}
