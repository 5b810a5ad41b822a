package tui

import (
	"slices"
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

// findingsView shows the summary, the chains, and the chosen finding with its evidence.
type findingsView struct {
	tree       *findingTree
	list       cursor
	detail     cursor // 0 is the title, then each of causeRows, each piece of evidence, and the next steps
	inEvidence bool
	rivals     bool // they are listed below the culprit
}

func (v *findingsView) finding() *diagnose.Finding {
	if v.list.at >= len(v.tree.rows) {
		return nil
	}
	return v.tree.rows[v.list.at].finding
}

// evidence returns the chosen piece, or the first while the finding as a whole is chosen.
func (v *findingsView) evidence() *graph.Evidence {
	if f := v.finding(); f != nil && len(f.Evidence) > 0 {
		return &f.Evidence[clamp(v.detail.at-v.firstEvidence(), 0, len(f.Evidence)-1)]
	}
	return nil
}

// follow turns to a finding that cites the selection, if the chosen one does not.
func (v *findingsView) follow(m *model) {
	cites := func(f *diagnose.Finding) bool {
		return slices.ContainsFunc(f.Evidence, func(e graph.Evidence) bool { return e.Origin == m.selection.origin })
	}
	if i := slices.IndexFunc(m.diagnosis.Findings, cites); i >= 0 && !cites(v.finding()) {
		v.turnTo(m, m.diagnosis.Findings[i])
	}
}

func (v *findingsView) turnTo(m *model, f *diagnose.Finding) {
	tree, at := v.tree.revealing(m.diagnosis.Findings, f)
	*v = findingsView{tree: tree}
	v.list.jump(at)
}

// fold lists all effects of the chosen finding, or none. From a finding that has none, it folds its cause.
func (v *findingsView) fold(m *model, open bool) {
	f := v.finding()
	switch {
	case f == nil:
	case open:
		v.tree = v.tree.listing(m.diagnosis.Findings, f, len(f.Effects))
	default:
		for at := v.list.at; len(f.Effects) == 0 && f.Depth > 0 && at > 0; at-- {
			if above := v.tree.rows[at-1].finding; above.Depth < f.Depth {
				f = above
			}
		}
		v.tree = v.tree.listing(m.diagnosis.Findings, f, 0)
		v.turnTo(m, f)
	}
	v.move(m, 0)
}

func (v *findingsView) stepToRoot(m *model, direction int) {
	for at := v.list.at + direction; at >= 0 && at < len(v.tree.rows); at += direction {
		if v.tree.rows[at].branch == "" {
			v.move(m, at-v.list.at)
			return
		}
	}
	m.say("No other root cause that way")
}

func (v *findingsView) enter(m *model) {
	if v.finding() != nil && v.tree.rows[v.list.at].more > 0 {
		v.fold(m, true)
	} else {
		v.focus(m, true)
	}
}

func (v *findingsView) work(*model) {}

func (v *findingsView) move(m *model, by int) {
	if v.inEvidence {
		v.detail.move(by, v.parts())
	} else {
		v.list.move(by, len(v.tree.rows))
		v.detail, v.rivals = cursor{}, false
	}
	f, e := v.finding(), v.evidence()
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
	v.selectRow(m)
}

func (v *findingsView) focus(m *model, evidence bool) {
	v.inEvidence = evidence && v.finding() != nil
	if v.inEvidence && v.detail.at == 0 {
		v.detail = cursor{at: 1, row: farthest}
	}
	v.move(m, 0)
}

// onEvidence reports whether the cursor is on one piece of evidence, and not on the finding as a whole.
func (v *findingsView) onEvidence() bool {
	return v.inEvidence && v.detail.at >= v.firstEvidence() && v.detail.at < v.parts()-1
}

func (v *findingsView) showEvidence(m *model, i int) {
	v.detail = cursor{at: v.firstEvidence() + i, row: farthest}
	v.focus(m, true)
}

// key is that of the mark for what is under the cursor.
func (v *findingsView) key() marks.Key {
	switch f := v.finding(); {
	case f == nil:
		return marks.Key{}
	case v.onEvidence():
		return marks.EvidenceKey(f, v.evidence())
	default:
		return marks.FindingKey(f)
	}
}

func (v *findingsView) markable(m *model) (marks.Mark, error) {
	switch f := v.finding(); {
	case f == nil:
		return marks.Mark{}, errNothingToMark
	case v.onEvidence():
		return m.notebook.OfEvidence(f, v.evidence()), nil
	default:
		return m.notebook.OfFinding(f), nil
	}
}

func (v *findingsView) actions(m *model) []action {
	pane := keyPane.does("", "between the findings and the evidence", func(press) { v.focus(m, !v.inEvidence) })
	rivals := v.rivalsAction(m)
	if !v.inEvidence {
		return []action{
			keyEnter.does(
				"detail",
				"go to the finding's culprit and evidence, or list the folded findings",
				func(press) { v.enter(m) },
			),
			keyObject.does("", "next or previous root cause", func(p press) { v.stepToRoot(m, p.direction()) }),
			keySideways.does(
				"",
				"fold what follows from the finding, or list all of it",
				func(p press) { v.fold(m, p.direction() > 0) },
			),
			rivals, pane,
		}
	}
	return []action{
		keyEnter.does("open", "open the culprit's file at its field, or the evidence on the timeline or in its file", func(press) {
			if row := v.chosenRow(); row != nil {
				m.openSource(row.Origin)
			} else if e := v.evidence(); e != nil && e.Entry != nil {
				m.openEntry(e.Entry)
			} else if e != nil {
				m.openSource(e.Origin)
			}
		}),
		keyEscape.does("findings", "back to the findings", func(press) { v.focus(m, false) }), rivals, pane,
	}
}

func (v *findingsView) draw(m *model, s *screen, a area) {
	facts, findings := m.summary, m.diagnosis.Findings
	if a.height < 28 && len(findings) > 0 { // the header already gives the version
		facts = slices.DeleteFunc(
			slices.Clone(facts),
			func(f report.Fact) bool { return f.Name != "Progress" && f.Name != "Health" },
		)
	}
	top, a := a.cutTop(len(facts))
	for row, fact := range facts {
		s.put(top, row, "  "+s.paint(faint, report.Pad(fact.Name, 10))+s.paint("", fact.Value))
	}
	title := prose.Count(len(findings), "finding")
	if m.diagnosis.Count(diagnose.Info) == len(findings) {
		title = strings.TrimSuffix(report.Verdict(m.diagnosis), ".") + "; " + title + " for information"
	}
	a = s.heading(a, title, !v.inEvidence)
	rows := v.tree.rows
	top, a = a.cutTop(min(len(rows), max(a.height*2/5, 3)))
	s.drawList(top, list{cursor: &v.list, items: len(rows), focused: !v.inEvidence,
		render: func(i int) []string { return []string{m.findingRow(s, rows[i], i == v.list.at)} },
		click:  func(by int) { v.inEvidence = false; v.move(m, by) },
	})
	if f := v.finding(); f != nil {
		a = s.heading(a, report.Tags(f), v.inEvidence)
		s.drawList(
			a,
			list{
				cursor:  &v.detail,
				items:   v.parts(),
				focused: v.inEvidence,
				render:  func(i int) []string { return v.part(m, s, f, i, a.width-gutter) },
				click:   func(by int) { v.inEvidence = true; v.move(m, by) },
			},
		)
	}
}

func (m *model) findingRow(s *screen, row findingRow, chosen bool) string {
	const severityWidth = len("CRITICAL")
	if row.more > 0 {
		more := "… " + prose.Count(row.more, "more finding")
		return report.Pad("", severityWidth+1) + row.branch + s.styled(faint, more)
	}
	f := row.finding
	return s.paint(severityStyles[f.Severity], report.Pad(strings.ToUpper(f.Severity.String()), severityWidth)) +
		s.star(m.notebook.Find(marks.FindingKey(f))) + row.branch + s.paint(bold.when(chosen), f.Title)
}

func (v *findingsView) part(m *model, s *screen, f *diagnose.Finding, i, width int) (rows []string) {
	const readable = 140
	width = min(width, readable)
	switch first := v.firstEvidence(); {
	case i == 0:
		rows = slices.Concat(s.wrap(bold, report.Title(f), width), s.noteRows(m.notebook.Find(marks.FindingKey(f)), width), linkRows(s, f, width))
		if first == 1 {
			rows = slices.Concat(rows, s.wrap("", f.Explanation, width), []string{""})
		}
		return rows
	case i < first:
		return m.labelled(s, v.causeRows()[i-1], width)
	case i < first+len(f.Evidence):
		e := f.Evidence[i-first]
		mark, bullet := m.notebook.Find(marks.EvidenceKey(f, &e)), "- "
		if mark != nil {
			bullet = s.star(mark) + " "
		}
		place := []string{m.place(s, e.Origin, width-2)}
		return indent(bullet, slices.Concat(s.wrap("", report.EvidenceText(f, e), width-2), place, s.noteRows(mark, width-2)))
	}
	rows = []string{""}
	for _, next := range f.Next {
		rows = append(rows, indent(s.styled(bold, "Next: "), s.wrap("", next, width-6))...)
	}
	return rows
}

// linkRows say why a finding is held to follow from each of its causes, and how sure that is.
func linkRows(s *screen, f *diagnose.Finding, width int) (rows []string) {
	const most = 3
	for _, cause := range f.Causes[:min(len(f.Causes), most)] {
		if len(f.Causes) > 1 {
			rows = append(rows, s.paint(cyan, "From: "+cause.Title))
		}
		if cause.Why != "" {
			rows = append(rows, s.wrap(cyan, report.Link(cause), width)...)
		}
	}
	if more := len(f.Causes) - most; more > 0 {
		rows = append(rows, s.styled(cyan, "and "+prose.Count(more, "more cause")))
	}
	return rows
}
