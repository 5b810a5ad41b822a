package tui

import (
	"slices"
	"strings"

	"inquest/internal/diagnose"
	"inquest/internal/marks"
	"inquest/internal/prose"
	"inquest/internal/report"
)

// findingsView shows the summary, the chains, and the chosen finding with its evidence.
type findingsView struct {
	list       cursor
	detail     cursor // 0 is the explanation, then each piece of evidence, then the next steps
	inEvidence bool
}

func (v *findingsView) finding(m *model) *diagnose.Finding {
	if v.list.at >= len(m.diagnosis.Findings) {
		return nil
	}
	return m.diagnosis.Findings[v.list.at]
}

// evidence returns the chosen piece, or the first while the finding as a whole is chosen.
func (v *findingsView) evidence(m *model) *diagnose.Evidence {
	if f := v.finding(m); f != nil && len(f.Evidence) > 0 {
		return &f.Evidence[clamp(v.detail.at-1, 0, len(f.Evidence)-1)]
	}
	return nil
}

// follow turns to a finding that cites the selection, if the chosen one does not.
func (v *findingsView) follow(m *model) {
	cites := func(f *diagnose.Finding) bool {
		return slices.ContainsFunc(f.Evidence, func(e diagnose.Evidence) bool { return e.Origin == m.selection.origin })
	}
	if i := slices.IndexFunc(m.diagnosis.Findings, cites); i >= 0 && !cites(v.finding(m)) {
		*v = findingsView{}
		v.list.jump(i)
	}
}

func (v *findingsView) work(*model) {}

func (v *findingsView) move(m *model, by int) {
	if v.inEvidence {
		v.detail.move(by, len(v.finding(m).Evidence)+2)
	} else {
		v.list.move(by, len(m.diagnosis.Findings))
		v.detail = cursor{}
	}
	f, e := v.finding(m), v.evidence(m)
	if f == nil {
		return
	}
	m.selection = selection{text: f.Title}
	if len(f.Subjects) > 0 {
		m.selection.object = f.Subjects[0]
	}
	m.setMoment(f.Time)
	if e != nil && e.Entry != nil {
		m.selectEntry(e.Entry)
	}
	if e != nil {
		m.selection.origin, m.selection.text = e.Origin, f.Title+"\n"+e.Text()+"\n"+e.Origin.String()
	}
}

func (v *findingsView) focus(m *model, evidence bool) {
	v.inEvidence = evidence && v.finding(m) != nil
	if v.inEvidence && v.detail.at == 0 {
		v.detail = cursor{1, farthest}
	}
	v.move(m, 0)
}

// onEvidence reports whether the cursor is on one piece of evidence, and not on the finding as a whole.
func (v *findingsView) onEvidence(m *model) bool {
	return v.inEvidence && v.detail.at >= 1 && v.detail.at <= len(v.finding(m).Evidence)
}

func (v *findingsView) showEvidence(m *model, i int) {
	v.detail = cursor{at: i + 1, row: farthest}
	v.focus(m, true)
}

// key is that of the mark for what is under the cursor.
func (v *findingsView) key(m *model) marks.Key {
	switch f := v.finding(m); {
	case f == nil:
		return marks.Key{}
	case v.onEvidence(m):
		return marks.EvidenceKey(f, v.evidence(m))
	default:
		return marks.FindingKey(f)
	}
}

func (v *findingsView) markable(m *model) (marks.Mark, error) {
	switch f := v.finding(m); {
	case f == nil:
		return marks.Mark{}, errNothingToMark
	case v.onEvidence(m):
		return m.notebook.OfEvidence(f, v.evidence(m)), nil
	default:
		return m.notebook.OfFinding(f), nil
	}
}

func (v *findingsView) actions(m *model) []action {
	pane := action{keyPane, "", "between the findings and the evidence", func(press) { v.focus(m, !v.inEvidence) }}
	if !v.inEvidence {
		return []action{{keyEnter, "evidence", "go to the finding's evidence", func(press) { v.focus(m, true) }}, pane}
	}
	return []action{
		{keyEnter, "open", "open the evidence on the timeline, or in its file", func(press) {
			if e := v.evidence(m); e != nil && e.Entry != nil {
				m.openEntry(e.Entry)
			} else if e != nil {
				m.openSource(e.Origin)
			}
		}},
		{keyEscape, "findings", "back to the findings", func(press) { v.focus(m, false) }}, pane,
	}
}

func (v *findingsView) draw(m *model, s *screen, a area) {
	facts, findings := m.summary, m.diagnosis.Findings
	if a.height < 28 && len(findings) > 0 { // the header already gives the version
		facts = slices.DeleteFunc(slices.Clone(facts), func(f report.Fact) bool { return f.Name != "Progress" && f.Name != "Health" })
	}
	top, a := a.cutTop(len(facts))
	for row, fact := range facts {
		s.put(top, row, "  "+s.paint(faint, report.Pad(fact.Name, 10))+s.paint("", m.Mask(fact.Value)))
	}
	title := prose.Count(len(findings), "finding")
	if m.diagnosis.Count(diagnose.Info) == len(findings) {
		title = strings.TrimSuffix(report.Verdict(m.diagnosis), ".") + "; " + title + " for information"
	}
	a = s.heading(a, title, !v.inEvidence)
	top, a = a.cutTop(min(len(findings), max(a.height/3, 3)))
	s.drawList(top, list{cursor: &v.list, items: len(findings), focused: !v.inEvidence, render: func(i int) []string {
		f := findings[i]
		emphasis := bold.when(i == v.list.at)
		return []string{
			s.paint(severityStyles[f.Severity], report.Pad(strings.ToUpper(f.Severity.String()), 8)) + s.star(m.notebook.Find(marks.FindingKey(f))) + branch(findings, i) + s.paint(emphasis, m.Mask(f.Title)),
		}
	}, click: func(by int) { v.inEvidence = false; v.move(m, by) }})
	if f := v.finding(m); f != nil {
		a = s.heading(a, report.Tags(f), v.inEvidence)
		s.drawList(a, list{cursor: &v.detail, items: len(f.Evidence) + 2, focused: v.inEvidence, render: func(i int) []string { return v.part(m, s, f, i, a.width-gutter) },
			click: func(by int) { v.inEvidence = true; v.move(m, by) }})
	}
}

// branch draws a finding's place in its tree.
func branch(findings []*diagnose.Finding, i int) string {
	var out strings.Builder
	for depth := 1; depth <= findings[i].Depth; depth++ {
		next := slices.IndexFunc(findings[i+1:], func(f *diagnose.Finding) bool { return f.Depth <= depth })
		more, own := next >= 0 && findings[i+1+next].Depth == depth, depth == findings[i].Depth
		switch {
		case own && more:
			out.WriteString("├─ ")
		case own:
			out.WriteString("└─ ")
		case more:
			out.WriteString("│  ")
		default:
			out.WriteString("   ")
		}
	}
	return out.String()
}

func (v *findingsView) part(m *model, s *screen, f *diagnose.Finding, i, width int) (rows []string) {
	const readable = 140
	width = min(width, readable)
	switch {
	case i == 0:
		return slices.Concat(s.wrap(bold, m.Mask(f.Title), width), s.noteRows(m.notebook.Find(marks.FindingKey(f)), width), s.wrap("", m.Mask(f.Explanation), width), []string{""})
	case i <= len(f.Evidence):
		e := f.Evidence[i-1]
		mark, bullet := m.notebook.Find(marks.EvidenceKey(f, &e)), "- "
		if mark != nil {
			bullet = s.star(mark) + " "
		}
		place := []string{m.place(s, e.Origin, width-2)}
		return indent(bullet, slices.Concat(s.wrap("", m.Mask(e.Text()), width-2), place, s.noteRows(mark, width-2)))
	}
	rows = []string{""}
	for _, next := range f.Next {
		rows = append(rows, indent(s.styled(bold, "Next: "), s.wrap("", m.Mask(next), width-6))...)
	}
	return rows
}
