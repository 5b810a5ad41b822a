package tui

import (
	"slices"
	"strings"

	"inquest/internal/view/report"
)

// causeRows are what stands between the chosen finding's title and its evidence, if it has a culprit or an error.
func (v *findingsView) causeRows() []report.Row {
	f := v.finding()
	if f == nil || f.Culprit == nil && f.Error.Text == "" {
		return nil
	}
	rows := report.CauseRows(f, v.rivals)
	at := slices.IndexFunc(rows, func(row report.Row) bool { return row.Label == report.LabelDetail })
	if at < 0 {
		at = len(rows)
	}
	return slices.Insert(rows, at, report.FixRows(f.Fix, nil)...)
}

func (v *findingsView) firstEvidence() int { return 1 + len(v.causeRows()) }

// parts counts the items of the detail.
func (v *findingsView) parts() int { return v.firstEvidence() + len(v.finding().Evidence) + 1 }

// chosenRow returns the one of causeRows that the cursor is on, or nil.
func (v *findingsView) chosenRow() *report.Row {
	if rows := v.causeRows(); v.inEvidence && v.detail.at >= 1 && v.detail.at <= len(rows) {
		return &rows[v.detail.at-1]
	}
	return nil
}

// selectRow makes the chosen row the selection: a suspect with its object, at the time of its change.
func (v *findingsView) selectRow(m *model) {
	row, f := v.chosenRow(), v.finding()
	if row == nil {
		return
	}
	m.selection.origin, m.selection.text = row.Origin, strings.TrimSpace(row.Text+"\n"+row.Place(m.paths))
	suspect := f.Culprit
	if row.Label == report.LabelRival {
		suspect = &f.Rivals[v.detail.at-2]
	} else if row.Label != report.LabelCause {
		return
	}
	m.selection.entry, m.selection.object = nil, suspect.Object
	m.setMoment(suspect.ChangedAt)
}

func (v *findingsView) rivalsAction(m *model) action {
	f, hint := v.finding(), ""
	if f != nil && f.Culprit != nil && len(f.Rivals) > 0 {
		hint = "rivals"
	}
	return keyRivals.does(hint, "list or hide the other suspects", func(press) {
		if hint == "" {
			m.say("The finding has no other suspect")
			return
		}
		v.detail = cursor{at: 1, row: farthest}
		if v.rivals = !v.rivals; v.rivals {
			v.detail.at = 2
		}
		v.focus(m, true)
	})
}

// labelled paints a row with its label in a column of its own.
func (m *model) labelled(s *screen, row report.Row, width int) []string {
	const labelWidth = len(report.LabelDetail) + 1
	width -= labelWidth
	rows := s.wrap(bold.when(row.Label == report.LabelCause), row.Text, width)
	if len(row.Notes) > 0 {
		rows = append(rows, s.wrap(faint, strings.Join(row.Notes, " "), width)...)
	}
	if place := row.Place(m.paths); place != "" {
		rows = append(rows, s.styled(cyan, tail(s.safe(place), width)))
	}
	return indent(report.Pad(s.styled(magenta, row.Label), labelWidth), rows)
}
