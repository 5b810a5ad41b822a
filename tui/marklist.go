package tui

import (
	"cmp"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

// marksView lists the marks as the story that the write-up tells.
type marksView struct {
	list cursor
}

func (m *model) openMarks() {
	if m.view != marksID {
		m.remember()
	}
	m.reloadMarks()
	m.show(marksID)
}

func (v *marksView) chosen(m *model) *marks.Placed {
	if all := m.notebook.All(); len(all) > 0 {
		return &all[min(v.list.at, len(all)-1)]
	}
	return nil
}

func (v *marksView) follow(m *model) { v.move(m, 0) }
func (v *marksView) work(*model)     {}

func (v *marksView) move(m *model, by int) {
	v.list.move(by, len(m.notebook.All()))
	if p := v.chosen(m); p != nil {
		text := report.MarkText(&p.Mark) + "\n" + index.Origin(p.Record.Origin).String()
		m.selection = selection{entry: p.Entry, object: index.Ref(p.Record.Object), origin: p.Origin, text: text}
		m.setMoment(index.Time(p.Record.Time))
	}
}

func (v *marksView) markable(m *model) (marks.Mark, error) {
	if p := v.chosen(m); p != nil {
		return p.Mark, nil
	}
	return marks.Mark{}, errNothingToMark
}

func (v *marksView) actions(m *model) []action {
	withChosen := func(do func(*marks.Placed)) func(press) {
		return func(press) {
			if p := v.chosen(m); p != nil {
				do(p)
			}
		}
	}
	return []action{
		keyEnter.does("open", "go to what is marked", withChosen(m.openMark)),
		keyEdit.does("edit note", "edit the note", withChosen(func(p *marks.Placed) { m.askNote(p.Mark) })),
		keyMark.does("remove", "remove the mark; it asks first where there is a note", func(press) { m.toggleMark() }),
		keySave.does("save write-up", "save the write-up, or the marks as JSON", func(press) { m.askSave(true) }),
		m.backAction(keyEscape, "back"), m.backAction(keyQuit, ""),
	}
}

func (v *marksView) draw(m *model, s *screen, a area) {
	all := m.notebook.All()
	a = s.heading(a, prose.Count(len(all), "mark"), true)
	if len(all) == 0 {
		s.put(a, 1, "  "+keyMark.label+" marks a finding, its evidence, an entry, an object or any line.")
		s.put(a, 2, "  Marks are kept for this cluster, and become the story of its write-up.")
	}
	s.drawList(a, list{cursor: &v.list, items: len(all), focused: true,
		render: func(i int) []string { return v.rows(m, s, &all[i], a.width-gutter) },
		click:  func(by int) { v.move(m, by) },
	})
}

func (v *marksView) rows(m *model, s *screen, p *marks.Placed, width int) []string {
	const margin = "         "
	when, what := margin, s.paint(faint, report.MarkLabel(&p.Mark))
	if p.Record.Time != 0 {
		when = s.styled(faint, m.rowTime(index.Time(p.Record.Time))) + " "
	}
	if !p.Here() && p.Record.Origin.File != "" {
		what += s.paint(yellow, " only in "+cmp.Or(p.Gather, "another gather"))
	}
	if p.Record.Object.Name != "" {
		what += " " + s.paint(cyan, index.Ref(p.Record.Object).String())
	} else if p.Here() {
		what += " " + m.place(s, p.Origin, width-2*len(margin)-1)
	}
	rows := []string{when + what}
	if text := report.MarkText(&p.Mark); text != "" {
		rows = append(rows, margin+s.paint("", m.Mask(text)))
	}
	return append(rows, indent(margin, s.noteRows(p, width-len(margin)))...)
}
