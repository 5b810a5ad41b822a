package tui

import (
	"context"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

// A relatedList is what leads on from an entry or an object: needs and dependants first, and then entries.
type relatedList struct {
	of   index.Ref
	rows []relatedRow
	line cursor
}

// A relatedRow is an entry, a neighbour in the graph, or words for the neighbours that are left out.
type relatedRow struct {
	title  string // rows of one title stand together
	entry  *index.Entry
	object index.Ref
	health graph.Health
	rest   string
}

// relatedTo runs as a job.
func relatedTo(ctx context.Context, c *casefile.Case, e *index.Entry) []relatedRow {
	const mostLinks = 30
	rows := neighbours(c, e.Object, fewNeighbours)
	if ctx.Err() != nil {
		return nil
	}
	for _, link := range report.ByReason(c.Related(e, mostLinks)) {
		rows = append(rows, relatedRow{title: link.Why, entry: link.Entry, object: link.Object})
	}
	return rows
}

func (l *relatedList) chosen() *relatedRow {
	if l.line.at < len(l.rows) {
		return &l.rows[l.line.at]
	}
	return nil
}

func (l *relatedList) move(by int) { l.line.move(by, len(l.rows)) }

// open goes to the chosen entry, or walks on to the chosen object's own needs.
func (l *relatedList) open(m *model) {
	switch row := l.chosen(); {
	case row == nil:
	case row.entry != nil:
		m.openEntry(row.entry)
	default:
		m.openObject(row.object)
		m.objects.page.inRelated = true
	}
}

func (r *relatedRow) mark(m *model) marks.Mark {
	if r.entry != nil {
		return m.notebook.OfEntry(r.entry)
	}
	return m.notebook.OfObject(r.object)
}

func (l *relatedList) draw(m *model, s *screen, a area, focused bool, click func(by int)) {
	a = s.heading(a, "Related", focused)
	if len(l.rows) == 0 && !m.busy("related") && m.cache.prepared {
		s.put(a, 0, "  "+s.styled(faint, "nothing"))
	}
	s.drawList(a, list{cursor: &l.line, items: len(l.rows), focused: focused, click: click,
		titles: func(i int) []string {
			if l.rows[i].title == "" || i > 0 && l.rows[i-1].title == l.rows[i].title {
				return nil
			}
			return []string{"  " + s.paint(magenta, l.rows[i].title)}
		},
		render: func(i int) []string {
			if row := &l.rows[i]; row.entry == nil {
				return []string{m.neighbourRow(s, row)}
			}
			e := l.rows[i].entry
			return []string{m.entryRow(s, e, a.width-gutter, rowStyle{unnamed: e.Object == l.of})}
		},
	})
}
