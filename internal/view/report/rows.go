package report

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// A Row is one labelled statement about a chain. Every front end tells a chain in the same rows.
type Row struct {
	Label, Text string
	// Notes stand below Text.
	Notes []string
	// Origin may have no file. Elsewhere counts the other places that say the same.
	Origin    index.Origin
	Elsewhere int
}

// The labels of rows, in their order.
const (
	LabelCause    = "Cause"
	LabelRival    = "Or"
	LabelError    = "Error"
	LabelDetail   = "Detail"
	LabelEvidence = "Evidence"
	LabelAffects  = "Affects"
	LabelFix      = "Fix"
	LabelNext     = "Next"
)

// IsLiteral reports whether the row's text is a field, a quotation or a command, and not prose.
func (row Row) IsLiteral() bool {
	return slices.Contains([]string{LabelCause, LabelRival, LabelError, LabelFix}, row.Label)
}

// Place gives the row's file and line, or "".
func (row Row) Place(paths Paths) string {
	switch {
	case row.Origin.File == "":
		return ""
	case row.Elsewhere > 0:
		return paths.Short(row.Origin) + ", and " + prose.Count(row.Elsewhere, "more place")
	}
	return paths.Short(row.Origin)
}

// Title is a finding's title, less the error that its rows give.
func Title(f *diagnose.Finding) string { return quotationOf(f.Error).cutFrom(f.Title) }

// CauseRows gives a finding's culprit, its rivals if they are asked for, its error and its explanation.
func CauseRows(f *diagnose.Finding, rivals bool) []Row {
	q := quotationOf(f.Error)
	rows := verdictRows(cause.Verdict{Culprit: f.Culprit, Rivals: f.Rivals, Error: f.Error}, rivals)
	if i := slices.IndexFunc(rows, func(row Row) bool { return row.Label == LabelError }); i >= 0 {
		rows[i].Elsewhere = otherPlaces(f, q)
	}
	if detail := q.dropFrom(f.Explanation, Title(f)); detail != "" {
		rows = append(rows, Row{Label: LabelDetail, Text: detail})
	}
	return rows
}

func verdictRows(v cause.Verdict, rivals bool) (rows []Row) {
	q := quotationOf(v.Error)
	if v.Culprit != nil {
		rows = append(rows, suspectRow(LabelCause, v.Culprit, q))
	}
	for i := 0; rivals && i < len(v.Rivals); i++ {
		rows = append(rows, suspectRow(LabelRival, &v.Rivals[i], q))
	}
	if text := errtext.Deciding(q.whole); text != "" {
		rows = append(rows, Row{Label: LabelError, Text: text, Origin: v.Error.Origin})
	}
	return rows
}

// otherPlaces counts where else the evidence of a chain has its error.
func otherPlaces(root *diagnose.Finding, q quotation) int {
	places := map[index.Origin]bool{root.Error.Origin: true}
	for _, f := range chainFindings([]*diagnose.Finding{root}) {
		for _, e := range f.Evidence {
			if q.isIn(e.Quote) {
				places[e.Origin] = true
			}
		}
	}
	return len(places) - 1
}

// chainRows tells a whole chain briefly, up to its fix.
func (r *Report) chainRows(root *diagnose.Finding) []Row {
	return slices.Concat(CauseRows(root, root.Confidence != graph.Certain), bestEvidence(root), r.affectsRows(root))
}

// bestEvidence gives what the other rows do not say. The less that is known of the cause, the more it gives.
func bestEvidence(f *diagnose.Finding) (rows []Row) {
	q, most := quotationOf(f.Error), 4
	if f.Culprit != nil {
		most = 2 * boolToInt(f.Error.Text == "" || f.Confidence == graph.Possible)
	}
	for _, e := range f.Evidence {
		isSaid := q.isIn(e.Quote) || f.Culprit != nil && e.Origin == f.Culprit.Origin
		if len(rows) < most && !isSaid {
			rows = append(rows, evidenceRow(e))
		}
	}
	return rows
}

// EvidenceText words a piece of evidence, without its quotation where that is the finding's error.
func EvidenceText(f *diagnose.Finding, e graph.Evidence) string {
	if quotationOf(f.Error).isIn(e.Quote) {
		return e.Note
	}
	return e.Text()
}

func evidenceRow(e graph.Evidence) Row {
	return Row{Label: LabelEvidence, Text: e.Text(), Origin: e.Origin}
}

// FixRows gives the command, if there is one, and then the advice.
func FixRows(fix string, advice []string) (rows []Row) {
	if fix != "" {
		rows = append(rows, Row{Label: LabelFix, Text: fix})
	}
	for _, step := range advice {
		if fix == "" || !strings.HasSuffix(step, fix) {
			rows = append(rows, Row{Label: LabelNext, Text: step})
		}
	}
	return rows
}

// LabelAt is the label that stands before a row: none where it is that of the row above.
func LabelAt(rows []Row, i int) string {
	if i > 0 && rows[i-1].Label == rows[i].Label && rows[i].Label != LabelRival {
		return ""
	}
	return rows[i].Label
}

// LabelWidth is the room that labels take in a column.
const LabelWidth = len(LabelEvidence) + 1

// rows writes each row after stem.
func (p *Page) rows(stem string, rows []Row, paths Paths) {
	rest := stem + Pad("", LabelWidth)
	for i, row := range rows {
		first := stem + Pad(p.Paint(Bold, LabelAt(rows, i)), LabelWidth)
		if row.Label == LabelFix || row.Label == LabelNext { // not wrapped, so that a command can be copied
			p.Line(first, p.Paint("", row.Text))
		} else {
			p.paragraph(first, rest, "", row.Text)
		}
		if len(row.Notes) > 0 {
			p.paragraph(rest, rest, Faint, strings.Join(row.Notes, " "))
		}
		if place := row.Place(paths); place != "" {
			p.Line(rest, p.Paint(Cyan, place))
		}
	}
}
