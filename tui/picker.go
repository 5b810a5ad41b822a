package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"inquest/index"
	"inquest/internal/match"
)

// A destination is something that go-to can open: a finding, an object or a file.
type destination struct {
	label   string
	finding int // position plus one
	object  *index.Object
	file    *index.Origin
}

func (m *model) openPicker() {
	p := &prompt{label: "Go to: ", rows: 15, remark: "an object, finding or file"}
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
		for i, f := range findings {
			all = append(all, destination{label: "finding " + f.Rule + ": " + r.Mask(f.Title), finding: i + 1})
		}
		kinds := slices.Clone(r.Kinds())
		importance := func(k *index.Kind) int {
			return slices.Index([]string{"Pod", "Node", "MachineConfigPool", "ClusterOperator"}, k.Name)
		}
		slices.SortStableFunc(kinds, func(a, b *index.Kind) int { return importance(b) - importance(a) })
		for _, k := range kinds {
			for _, o := range r.OfKind(k) {
				if k.Name != "Event" {
					all = append(all, destination{label: o.String(), object: o})
				}
			}
		}
		for i, a := range r.Archives {
			for _, f := range a.Files {
				if at := (index.Origin{Archive: i, File: f.Path}); f.Size > 0 {
					all = append(all, destination{label: paths.Short(at), file: &at})
				}
			}
		}
		return all
	}
}

// rank scores only the candidates that can match, and stops collecting once there are plenty.
func rank(ctx context.Context, text string, all []destination) fuzzy.Matches {
	const plenty, shown = 5000, 100
	pattern := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	var labels []string
	var positions []int
	for _, tight := range []bool{true, false} { // names that hold the letters close together must not be crowded out
		for i := 0; i < len(all) && len(labels) < plenty && ctx.Err() == nil; i++ {
			if label := all[i].label; match.Fuzzy(label, pattern, len(label)) && match.Fuzzy(label, pattern, len(pattern)+2) == tight {
				labels, positions = append(labels, label), append(positions, i)
			}
		}
	}
	matches := fuzzyFind(pattern, labels, plenty)
	closeness := func(c fuzzy.Match) int {
		if o := all[positions[c.Index]].object; o != nil && (o.Name == pattern || o.Short() == pattern) {
			return 1 + len(all) - positions[c.Index]
		} else if match.Fuzzy(c.Str, pattern, len(pattern)+2) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(matches, func(a, b fuzzy.Match) int { return closeness(b) - closeness(a) })
	for i := range matches {
		matches[i].Index = positions[matches[i].Index]
	}
	return matches[:min(len(matches), shown)]
}

func (m *model) goTo(d destination) {
	switch {
	case d.object != nil:
		m.openObject(d.object.Ref)
	case d.file != nil:
		m.openSource(index.Origin{Archive: d.file.Archive, File: d.file.File, Line: 1})
	default:
		m.remember()
		m.findings.list.jump(d.finding - 1)
		m.findings.inEvidence = false
		m.findings.move(m, 0)
		m.show(findingsID)
	}
}
