package tui

import (
	"context"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/casefile/marks"
	"inquest/internal/kube"
	"inquest/internal/view/report"
)

// An objectPage shows one object: its health, its YAML, and a list of its needs, dependants and entries.
type objectPage struct {
	ref       index.Ref
	loaded    bool
	health    graph.Health
	yaml      reader
	related   relatedList
	inRelated bool
}

func (p *objectPage) work(m *model) {
	const mostNeighbours = 1000
	c, ref := m.Case, p.ref
	if p.loaded {
		return
	}
	m.need("object", ref, func(context.Context) func() {
		text := "# The archive does not have this object."
		if o := c.Raw.Object(ref); o != nil {
			var err error
			if text, err = kube.YAML(o); err != nil {
				text = "# " + err.Error()
			}
		}
		doc := document{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n"), yaml: true}
		health, rows := c.Health(ref), neighbours(c, ref, mostNeighbours)
		for _, e := range c.EntriesOf(ref) {
			rows = append(rows, relatedRow{title: "its entries", entry: e, object: ref})
		}
		return func() {
			if p.ref == ref {
				p.loaded, p.health, p.yaml = true, health, reader{doc: doc}
				p.related = relatedList{of: ref, rows: rows}
			}
		}
	})
}

func (p *objectPage) move(m *model, by int) {
	m.selectObject(p.ref)
	if !p.inRelated {
		p.yaml.line.move(by, p.yaml.doc.length())
		return
	}
	p.related.move(by)
	if row := p.related.chosen(); row != nil && row.entry != nil {
		m.selectEntry(row.entry)
	}
}

func (p *objectPage) focus(m *model, related bool, by int) {
	p.inRelated = related
	p.move(m, by)
}

func (p *objectPage) markable(m *model) (marks.Mark, error) {
	if row := p.related.chosen(); p.inRelated && row != nil {
		return row.mark(m), nil
	}
	return m.notebook.OfObject(p.ref), nil
}

// openTimeline shows the object's own entries, from the moment on.
func (p *objectPage) openTimeline(m *model) {
	if p.loaded && len(m.EntriesOf(p.ref)) == 0 {
		m.say("It has no entries on the timeline")
		return
	}
	m.remember()
	m.timeline.query = "kind:" + index.QuoteValue(p.ref.Kind) + " name:" + index.QuoteValue(p.ref.Name)
	if p.ref.Namespace != "" {
		m.timeline.query += " ns:" + index.QuoteValue(p.ref.Namespace)
	}
	m.timeline.pane = listPane
	m.show(timelineID)
}

func (p *objectPage) actions(m *model) []action {
	pane := keyPane.does(
		"needs",
		"between the YAML and the needs, dependants and entries",
		func(press) { p.focus(m, !p.inRelated, 0) },
	)
	enter := keyEnter.does(
		"timeline",
		"open the object's timeline or, in the list, what is under the cursor",
		func(press) { p.openTimeline(m) },
	)
	if p.inRelated {
		pane.hint, enter.hint, enter.do = "YAML", "open", func(press) { p.related.open(m) }
	}
	search := p.yaml.actions(m, func() { p.inRelated = false })
	for i := range search {
		search[i].hint = "" // the footer has no room for them
	}
	return append([]action{enter, pane}, search...)
}

func (p *objectPage) draw(m *model, s *screen, a area) {
	const wide = 150
	if !p.loaded {
		return
	}
	summary := indent(" "+s.healthWord(p.health)+" ", s.wrap("", healthText(p.health), a.width-14))
	summary = append(summary[:min(len(summary), 3)], s.noteRows(m.notebook.Find(marks.ObjectKey(p.ref)), a.width)...)
	top, a := a.cutTop(len(summary))
	s.drawText(top, summary, new(int))
	var yaml, related area
	switch {
	case a.width >= wide:
		yaml, related = a.cutLeft(a.width / 2)
	case p.inRelated:
		yaml, related = a.cutTop(a.height / 4)
	default:
		yaml, related = a.cutTop(a.height - 1 - min(2*len(p.related.rows), a.height/3))
	}
	yaml = s.heading(yaml, report.Shorten(s.safe(p.ref.String()), yaml.width-6), !p.inRelated)
	p.yaml.draw(s, yaml, !p.inRelated, nil, func(by int) { p.focus(m, false, by) })
	if a.width >= wide {
		related = s.divider(related)
	}
	p.related.draw(m, s, related, p.inRelated, func(by int) { p.focus(m, true, by) })
}
