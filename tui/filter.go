package tui

import (
	"context"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
)

// A filterKey says which entries the timeline lists.
type filterKey struct {
	query   string
	routine bool
	// pinned is the last routine entry that a jump led to, which is listed all the same.
	pinned *index.Entry
}

// filtered is the entries of a filterKey, with running counts for the histogram.
type filtered struct {
	filterKey
	entries     []*index.Entry
	counts      [][2]int32 // warnings and errors before each position
	hidden      int        // routine entries that match, and are not listed
	suggestions []string   // terms to try, where nothing matches
}

// lister returns the work of filtering, which a job may run. Routine entries are left out, unless they are
// evidence, marked, asked for by the query, or all that it finds.
func (v *timelineView) lister(m *model) func(context.Context) (*filtered, error) {
	c, key, cited, marked := m.Case, v.filterKey, m.cited, m.notebook.All()
	return func(ctx context.Context) (*filtered, error) {
		q, err := index.ParseQuery(key.query)
		if err != nil {
			return nil, err
		}
		matches, err := c.Timeline(ctx, q)
		if err != nil {
			return nil, err
		}
		f := &filtered{filterKey: key, entries: matches}
		if len(matches) == 0 {
			f.suggestions = c.Suggest(q)
		} else if !key.routine && !q.AsksForRoutine() {
			kept := map[*index.Entry]bool{key.pinned: true}
			for e := range cited {
				kept[e] = true
			}
			for _, p := range marked {
				kept[p.Entry] = true
			}
			f.hideRoutine(kept)
		}
		f.count()
		return f, nil
	}
}

func (f *filtered) hideRoutine(kept map[*index.Entry]bool) {
	var listed []*index.Entry
	for _, e := range f.entries {
		if !e.Routine() || kept[e] {
			listed = append(listed, e)
		}
	}
	if len(listed) > 0 {
		f.entries, f.hidden = listed, len(f.entries)-len(listed)
	}
}

func (f *filtered) count() {
	f.counts = make([][2]int32, len(f.entries)+1)
	for i, e := range f.entries {
		f.counts[i+1] = f.counts[i]
		if e.Severity > index.Info {
			f.counts[i+1][e.Severity-index.Warning]++
		}
	}
}

func (v *timelineView) editFilter(m *model) {
	before := m.state
	p := &prompt{label: "/", text: m.Anonymize(v.query), rows: 4, remark: "tab completes  enter keeps  esc drops"}
	if p.text != "" {
		p.text += " "
	}
	p.change = func(text string) { v.query = m.Restore(strings.TrimSpace(text)) }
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
	switch c := m.Case; {
	case field == "":
		for _, name := range index.QueryFields() {
			candidates = append(candidates, name+":")
		}
		if word == "" && p.text != "" {
			candidates = nil
		}
	case !known:
		m.need("values", field, func(context.Context) func() {
			values := c.QueryValues(field)
			values = slices.Clone(values[:min(len(values), 5000)])
			for i := range values {
				values[i] = c.Anonymize(values[i])
			}
			return func() { m.cache.values[field] = values }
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
	text := "  " + s.paint(bold, "/ "+v.query)
	if q, err := index.ParseQuery(v.query); err != nil {
		text = "  " + s.paint(red, "✗ "+err.Error())
	} else if len(q.Hints) > 0 {
		text += "  " + s.paint(yellow, q.Hints[0])
	} else if v.query == "" {
		text = "  " + s.paint(faint, "/ no filter")
	}
	count := prose.Number(len(v.entries())) + " of " + prose.Number(len(m.Entries()))
	if v.shown != nil && v.shown.hidden > 0 {
		count += s.styled(faint, ", "+prose.Number(v.shown.hidden)+" routine hidden")
	}
	if m.busy("filter") {
		count = "… " + count
	}
	s.spread(a, row, text, count+" ")
}

// advice says what to try where no entry matches.
func (v *timelineView) advice() (lines []string) {
	if q, err := index.ParseQuery(v.query); err == nil {
		lines = append(lines, q.Hints...)
	}
	if v.shown != nil && len(v.shown.suggestions) > 0 {
		lines = append(lines, "Did you mean "+strings.Join(v.shown.suggestions, " or ")+"?")
	}
	return append(lines, "Entries hold only warnings and errors of logs; "+keyAllLogs.label+" searches every line.")
}
