package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
)

// aroundView lists what changed, what began to fail and what was new in the logs around one moment.
type aroundView struct {
	wanted   aroundKey
	shown    aroundKey
	sections []highlightSection
	list     cursor
}

type aroundKey struct {
	at    index.Time
	reach time.Duration
}

// A highlightSection shows its first highlights, so that all sections fit on one screen, until it is unfolded.
type highlightSection struct {
	title      string
	highlights []casefile.Highlight
	unfolded   bool
}

// A highlightRow is a highlight or, where that is nil, the row that unfolds its section or says that it is empty.
type highlightRow struct {
	section   int
	highlight *casefile.Highlight
	more      int
}

var reaches = []time.Duration{
	10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour,
}

func (m *model) openAround() {
	m.remember()
	m.around = aroundView{wanted: aroundKey{at: m.moment, reach: m.firstReach()}}
	m.show(aroundID)
}

// firstReach takes in both the change of the chosen finding's culprit and the start of its fault, where any reach does.
func (m *model) firstReach() time.Duration {
	const least = 5 * time.Minute
	f := m.findings.finding()
	if m.view != findingsID || f == nil {
		return least
	}
	for _, root := range append(f.Ancestors(), f) {
		if root.Culprit == nil || root.Culprit.ChangedAt == 0 {
			continue
		}
		gap := max(least, m.moment.Sub(root.Culprit.ChangedAt).Abs(), m.moment.Sub(cmp.Or(root.Time, m.moment)).Abs())
		if i := slices.IndexFunc(reaches, func(reach time.Duration) bool { return reach >= gap }); i >= 0 {
			return reaches[i]
		}
	}
	return least
}

func (v *aroundView) follow(*model) {}

func (v *aroundView) work(m *model) {
	c, key := m.Case, v.wanted
	if v.shown == key {
		return
	}
	m.need("around", key, func(ctx context.Context) func() {
		found := c.Around(ctx, key.at, key.reach)
		sections := []highlightSection{
			{title: "What changed", highlights: found.Changed},
			{title: "What began to fail", highlights: found.BeganToFail},
		}
		if len(found.AlreadyFailing) > 0 {
			sections = append(sections, highlightSection{title: "What was failing already", highlights: found.AlreadyFailing})
		}
		sections = append(sections, highlightSection{title: "What was new in the logs", highlights: found.NewInLogs})
		return func() {
			if v.wanted == key {
				v.shown, v.sections, v.list = key, sections, cursor{}
				v.move(m, slices.IndexFunc(v.rows(m), func(r highlightRow) bool { return r.highlight != nil }))
			}
		}
	})
}

// detailHeight is the rows that the chosen highlight's detail takes.
func (v *aroundView) detailHeight(m *model) int { return clamp(m.height/6, 4, 10) }

// rows shares the screen among the sections. What a short one does not need goes to the others.
func (v *aroundView) rows(m *model) (rows []highlightRow) {
	const frame, least = 4, 2
	room := m.height - frame - v.detailHeight(m) - len(v.sections)
	needed := func(share int) (n int) {
		for _, s := range v.sections {
			n += clamp(len(s.highlights), 1, share)
		}
		return n
	}
	share := least
	for share < room && needed(share+1) <= room {
		share++
	}
	for i, s := range v.sections {
		shown := len(s.highlights)
		if shown > share && !s.unfolded {
			shown = share - 1
		}
		for n := range shown {
			rows = append(rows, highlightRow{section: i, highlight: &s.highlights[n]})
		}
		if more := len(s.highlights) - shown; more > 0 || shown == 0 {
			rows = append(rows, highlightRow{section: i, more: more})
		}
	}
	return rows
}

func (v *aroundView) chosen(m *model) highlightRow {
	if rows := v.rows(m); len(rows) > 0 {
		return rows[min(v.list.at, len(rows)-1)]
	}
	return highlightRow{}
}

func (v *aroundView) move(m *model, by int) {
	v.list.move(by, len(v.rows(m)))
	v.list.row = farthest // the first heading stays in sight for as long as it can
	if highlight := v.chosen(m).highlight; highlight != nil && m.view == aroundID {
		m.selectEntry(highlight.Entry)
	}
}

func (v *aroundView) markable(m *model) (marks.Mark, error) {
	if highlight := v.chosen(m).highlight; highlight != nil {
		return m.notebook.OfEntry(highlight.Entry), nil
	}
	return marks.Mark{}, errNothingToMark
}

func (v *aroundView) enter(m *model) {
	switch row := v.chosen(m); {
	case row.highlight != nil:
		m.openEntry(row.highlight.Entry)
	case row.more > 0:
		v.sections = slices.Clone(v.sections)
		v.sections[row.section].unfolded = true
		v.move(m, 0)
	}
}

func (v *aroundView) nextSection(m *model, direction int) {
	wanted := (v.chosen(m).section + len(v.sections) + direction) % max(len(v.sections), 1)
	v.move(m, slices.IndexFunc(v.rows(m), func(r highlightRow) bool { return r.section == wanted })-v.list.at)
}

func (v *aroundView) actions(m *model) []action {
	return []action{
		keyEnter.does("open", "open the entry on the timeline, or show the rest of a list", func(press) { v.enter(m) }),
		keyPane.does("next list", "next or previous list", func(p press) { v.nextSection(m, p.direction()) }),
		keyZoom.does("nearer, wider", "look at a shorter or longer stretch", func(p press) {
			v.wanted.reach = reaches[clamp(slices.Index(reaches, v.wanted.reach)-p.direction(), 0, len(reaches)-1)]
		}),
		keySideways.does("", "move through time", func(p press) {
			v.wanted.at = v.wanted.at.Add(v.wanted.reach * time.Duration(p.direction()))
		}),
		m.backAction(keyEscape, "back"), m.backAction(keyQuit, ""),
	}
}

func (v *aroundView) draw(m *model, s *screen, a area) {
	a = s.heading(
		a,
		"Within "+prose.Duration(v.wanted.reach)+" of "+m.fullTime(v.wanted.at)+", the most telling first",
		true,
	)
	a, detail := a.cutTop(a.height - v.detailHeight(m))
	rows := v.rows(m)
	s.drawList(a, list{cursor: &v.list, items: len(rows), focused: true,
		titles: func(i int) []string {
			if i > 0 && rows[i-1].section == rows[i].section {
				return nil
			}
			return []string{" " + s.paint(magenta, v.sections[rows[i].section].title)}
		},
		render: func(i int) []string { return []string{v.render(m, s, rows[i], a.width-gutter, i == v.list.at)} },
		click:  func(by int) { v.move(m, by) },
	})
	if highlight := v.chosen(m).highlight; highlight != nil {
		title := highlight.Entry.Object.String()
		if highlight.Objects > 1 {
			title += ", and " + prose.Count(highlight.Objects-1, "other")
		}
		for i, row := range m.describe(s, highlight.Entry, detail.width) {
			if i == 0 {
				detail = s.heading(detail, title, false)
			}
			s.put(detail, i, row)
		}
	}
}

func (v *aroundView) render(m *model, s *screen, row highlightRow, width int, chosen bool) string {
	switch {
	case row.highlight != nil:
		look := rowStyle{chosen: chosen}
		if row.highlight.Objects > 1 {
			look.remark = "[" + prose.Count(row.highlight.Objects, "object") + "] "
		}
		return m.entryRow(s, row.highlight.Entry, width, look)
	case row.more > 0:
		return s.styled(faint, "… "+prose.Number(row.more)+" more")
	}
	return s.styled(faint, "nothing")
}
