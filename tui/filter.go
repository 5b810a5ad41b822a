package tui

import (
	"context"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

func (v *timelineView) editFilter(m *model) {
	before := m.state
	p := &prompt{label: "/", text: v.query, rows: 4, remark: "tab completes  enter keeps  esc drops"}
	if p.text != "" {
		p.text += " "
	}
	p.change = func(text string) { v.query = strings.TrimSpace(text) }
	p.cancel = func() {
		v.query = ""
		v.follow(m)
	}
	p.accept = func(string) {
		if _, err := index.ParseQuery(v.query); err != nil {
			m.prompt = p // the mistake is shown beside the filter
		} else if v.follow(m); v.query != before.timeline.query {
			m.back, m.forward = append(m.back, before), nil
		}
	}
	p.tab = func() {
		if choice, ok := p.choice(); ok {
			head, field, _ := splitLastTerm(p.text)
			if field != "" {
				choice.Str = index.QuoteValue(choice.Str) + " "
			}
			p.setText(head + choice.Str)
		}
	}
	p.work = func() { m.complete(p) }
	v.pane = listPane
	m.ask(p)
}

// splitLastTerm finds the word being typed, and the field whose value it is, if any.
func splitLastTerm(text string) (head, field, word string) {
	term := strings.TrimPrefix(text[strings.LastIndexByte(text, ' ')+1:], "-")
	field, values, hasField := strings.Cut(term, ":")
	word = values[strings.LastIndexByte(values, ',')+1:]
	if !hasField {
		field, word = "", term
	}
	return text[:len(text)-len(word)], field, word
}

// complete offers the names of fields, or the values of the field being typed.
func (m *model) complete(p *prompt) {
	const most = 50
	_, field, word := splitLastTerm(p.text)
	candidates, known := m.cache.values[field]
	switch ix := m.Index; {
	case field == "":
		for _, name := range index.QueryFields() {
			candidates = append(candidates, name+":")
		}
		if word == "" && p.text != "" {
			candidates = nil
		}
	case !known:
		m.need("values", field, func(context.Context) func() {
			values := ix.QueryValues(field)
			return func() { m.cache.values[field] = slices.Clone(values[:min(len(values), 5000)]) }
		})
	}
	p.choices = fuzzyFind(word, candidates, most)
}

func (v *timelineView) likeThis(m *model, keep bool) {
	e := v.entry()
	if e == nil {
		return
	}
	term := "source:" + e.Source.String()
	switch {
	case e.Source == index.SourceLog || e.Source == index.SourceAudit || e.Reason == "" && e.PatternID() != "":
		term = "pattern:" + e.PatternID()
	case e.Condition != "":
		term = "condition:" + index.QuoteValue(e.Condition)
	case e.Reason != "":
		term = "reason:" + index.QuoteValue(e.Reason)
	}
	if !keep {
		term = "-" + term
	}
	m.remember()
	v.query = strings.TrimSpace(v.query + " " + term)
}

func (v *timelineView) drawFilter(m *model, s *screen, a area, row int) {
	text, count := "  "+s.paint(bold, "/ "+v.query), prose.Number(len(v.entries()))+" of "+prose.Number(len(m.Entries))+" "
	if q, err := index.ParseQuery(v.query); err != nil {
		text = "  " + s.paint(red, "✗ "+err.Error())
	} else if len(q.Hints) > 0 {
		text += "  " + s.paint(yellow, q.Hints[0])
	} else if v.query == "" {
		text = "  " + s.paint(faint, "/ no filter")
	}
	if m.busy("filter") {
		count = "… " + count
	}
	s.spread(a, row, text, count)
}
