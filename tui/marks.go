package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
)

var errNothingToMark = errors.New("there is nothing to mark here")

// toggleMark marks what is under the cursor, or takes its mark away.
func (m *model) toggleMark() {
	mark, err := m.current().markable(m)
	if err != nil {
		m.say("Cannot mark: %v", err)
		return
	}
	m.reloadMarks()
	kept := m.notebook.Find(mark.Key())
	if kept == nil && mark.Kind == marks.FileLine { // an earlier gather had the line elsewhere
		kept = m.notebook.OnLine(index.Origin(mark.Record.Origin))
	}
	if kept == nil {
		m.askNote(mark)
	} else {
		m.askRemove(kept.Mark)
	}
}

// askNote keeps a mark with the note that the user types.
func (m *model) askNote(mark marks.Mark) {
	seen := mark.Note
	keep := func(note string) {
		mark.Note = note
		m.afterMarking("Marked; "+keyMarks.label+" lists the marks", m.notebook.Put(mark, seen))
	}
	m.ask(
		&prompt{label: "Note: ", text: seen, remark: "enter marks, with or without a note", accept: func(note string) {
			if note = strings.TrimSpace(note); note != "" || seen == "" {
				keep(note)
				return
			}
			m.ask(&prompt{label: "Remove the note? (y/n) ", confirm: true, accept: func(string) { keep("") }})
		}},
	)
}

// askRemove asks first where a note would be lost.
func (m *model) askRemove(mark marks.Mark) {
	remove := func(string) { m.afterMarking("Unmarked", m.notebook.Remove(mark)) }
	if mark.Note == "" {
		remove("")
		return
	}
	m.ask(&prompt{
		label: "Remove the mark and its note? (y/n, e edits) ", remark: prose.Clip(mark.Note, 30), confirm: true,
		accept: remove, edit: func() { m.askNote(mark) },
	})
}

func (m *model) afterMarking(done string, err error) {
	m.savedMarks = false
	if err != nil {
		m.say("Not kept for next time (%s saves): %v", keySave.label, err)
	} else {
		m.say("%s", done)
	}
}

// reloadMarks takes in the marks of other windows.
func (m *model) reloadMarks() {
	if err := m.notebook.Reload(); err != nil {
		m.say("%v", err)
	}
}

// star is the column that shows a mark.
func (s *screen) star(mark *marks.Placed) string {
	if mark == nil {
		return " "
	}
	return s.styled(magenta, "*")
}

// noteRows returns the rows of a mark's note, if there is one.
func (s *screen) noteRows(mark *marks.Placed, width int) []string {
	if mark == nil || mark.Note == "" {
		return nil
	}
	return s.wrap(magenta, "* "+mark.Note, width)
}

// stepToMark opens the next mark that this gather has. From a mark it goes by the list, and otherwise by time.
func (m *model) stepToMark(direction int) {
	m.reloadMarks()
	all := m.notebook.All()
	next := slices.IndexFunc(
		all,
		func(p marks.Placed) bool { return p.Record.Time == 0 || index.Time(p.Record.Time) >= m.moment },
	)
	if next < 0 {
		next = len(all)
	}
	next += min(direction, 0)
	if at := slices.IndexFunc(all, func(p marks.Placed) bool { return m.isAt(&p) }); at >= 0 {
		next = at + direction
	}
	for ; next >= 0 && next < len(all); next += direction {
		if all[next].Here() {
			m.openMark(&all[next])
			return
		}
	}
	m.say("No %s mark", earlierOrLater(direction))
}

// isAt reports whether the cursor is on what p marks.
func (m *model) isAt(p *marks.Placed) bool {
	switch p.Kind {
	case marks.Entry:
		return p.Entry != nil && p.Entry == m.selection.entry && m.view != logsID && m.view != pagerID &&
			(m.view != findingsID || m.findings.onEvidence())
	case marks.Finding, marks.Evidence:
		return m.view == findingsID && m.findings.key() == p.Key()
	case marks.Object:
		return m.selection.entry == nil && m.view != pagerID && m.selection.object == index.Ref(p.Record.Object)
	}
	return p.Here() && p.Origin == m.selection.origin && (m.view == logsID || m.view == pagerID)
}

func (m *model) openMark(p *marks.Placed) {
	switch {
	case !p.Here():
		m.say("This gather does not have it; it was marked in %s", cmp.Or(p.Gather, "another"))
		return
	case p.Entry != nil:
		m.openEntry(p.Entry)
	case p.Finding != nil:
		m.openFinding(p.Finding)
		for i := range p.Finding.Evidence {
			if marks.EvidenceKey(p.Finding, &p.Finding.Evidence[i]) == p.Key() {
				m.findings.showEvidence(m, i)
			}
		}
	case p.Kind == marks.Object:
		m.openObject(index.Ref(p.Record.Object))
	case p.Kind == marks.LogLine:
		m.remember()
		m.selection = selection{object: index.Ref(p.Record.Object), origin: p.Origin}
		m.setMoment(index.Time(p.Record.Time))
		m.logs.showEveryLine()
		m.show(logsID)
	default:
		m.openSource(p.Origin)
	}
	if p.Note != "" {
		m.say("* %s", p.Note)
	}
}

// askQuit asks only where marks could not be kept, and are not saved either.
func (m *model) askQuit() {
	if m.saving() {
		m.say("A file is still being saved; %s quits without it", keyInterrupt.label)
		return
	}
	if !m.notebook.Unsaved() || m.savedMarks {
		m.quit()
		return
	}
	m.ask(&prompt{
		label: "Marks are not saved (" + keySave.label + " saves). Quit anyway? (y/n) ", confirm: true,
		accept: func(string) { m.quit() },
	})
}
