package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
)

// StateStyle is how a state of health is painted.
func StateStyle(s graph.State) string { return [...]string{Faint, Green, Yellow, Red, Red}[s] }

// mostNeighbours is how many paths, needs or dependants the text lists.
const mostNeighbours = 12

// WhyText writes an object's health, the path down to its cause, what it needs and what needs it.
func (r *Report) WhyText(p *Page, why casefile.Why) {
	paths, q := PathsOf(r.Index), quotationOf(why.Error)
	r.healthLines(p, "", "", why.Object.String(), why.Health, q, paths)
	for _, path := range why.Paths[:min(len(why.Paths), mostNeighbours/4)] {
		stem := ""
		for _, step := range path {
			r.healthLines(p, stem+"└─ "+step.Why+" ", stem+"   ", step.Object.Short(), step.Health, q, paths)
			stem += "   "
		}
	}
	if more := len(why.Paths) - mostNeighbours/4; more > 0 {
		p.Line(p.Paint(Faint, prose.Count(more, "more path")+" with -o json"))
	}
	if rows := whyRows(why); len(rows) > 0 {
		p.Line()
		p.rows("", rows, paths)
	}
	if len(why.Findings) > 0 {
		p.Line()
		p.Line(p.Paint(Bold, "Findings"))
	}
	for _, f := range why.Findings[:min(len(why.Findings), mostNeighbours)] {
		p.paragraph("  "+p.Paint(severityStyles[f.Severity], strings.ToUpper(f.Severity.String()))+" ", "    ", "", q.cutFrom(f.Title))
	}
	neighbourLines(p, "Needs", why.Needs)
	neighbourLines(p, "Needed by", why.Dependants)
	if len(why.Writers) > 0 {
		p.Line()
		p.Writers(why.Writers, mostNeighbours/3, paths)
	}
}

// whyRows tells the cause as diagnose does. Without a finding, the hints are its explanation and advice.
func whyRows(why casefile.Why) (rows []Row) {
	rivals := why.Confidence != graph.Certain
	if f := why.Root; f != nil {
		rows = append(CauseRows(f, rivals), FixRows(f.Fix, f.Next)...)
	} else {
		rows = verdictRows(why.Verdict, rivals)
		var advice []string
		for _, hint := range why.Hints {
			rows, advice = append(rows, Row{Label: LabelDetail, Text: hint.Meaning}), append(advice, hint.Advice)
		}
		rows = slices.DeleteFunc(append(rows, FixRows("", advice)...), func(row Row) bool { return row.Text == "" })
	}
	if why.Culprit != nil {
		rows[0].Notes = append(rows[0].Notes, "Confidence: "+why.Confidence.String()+".")
	}
	return rows
}

func (r *Report) healthLines(p *Page, lead, stem, name string, h graph.Health, q quotation, paths Paths) {
	state := strings.TrimSpace(h.Phrase())
	if h.Since != 0 && h.Since <= r.Now {
		state += ", for " + prose.Duration(r.Now.Sub(h.Since))
	}
	p.Line(lead, p.Paint(Bold, name), "  ", p.Paint(StateStyle(h.State), h.State.String()),
		p.Paint("", strings.TrimSuffix(": "+state, ": ")))
	if h.Message != "" && !q.isIn(h.Message) {
		p.paragraph(stem+"   ", stem+"   ", "", errtext.Whole(h.Message))
	}
	if h.State >= graph.Progressing && h.Origin.File != "" {
		p.Line(stem+"   ", p.Paint(Cyan, paths.Short(h.Origin)))
	}
}

func neighbourLines(p *Page, heading string, neighbours []casefile.Neighbour) {
	if len(neighbours) == 0 {
		return
	}
	p.Line()
	p.Line(p.Paint(Bold, heading))
	for _, n := range neighbours[:min(len(neighbours), mostNeighbours)] {
		p.Line("  ", p.Paint(StateStyle(n.Health.State), Pad(n.Health.State.String(), 12)), p.Paint("", n.Object.String()),
			p.Paint(Faint, "  "+n.Why))
	}
	if more := len(neighbours) - mostNeighbours; more > 0 {
		p.Line("  ", p.Paint(Faint, fmt.Sprintf("and %d more, with -o json", more)))
	}
}

type healthJSON struct {
	State   string      `json:"state"`
	Since   Moment      `json:"since"`
	Problem string      `json:"problem"`
	Reason  string      `json:"reason"`
	Message string      `json:"message"`
	Origin  *originJSON `json:"origin"`
}

type neighbourJSON struct {
	Object     RefJSON     `json:"object"`
	Why        string      `json:"why"`
	Confidence string      `json:"confidence"`
	Origin     *originJSON `json:"origin"`
	Health     healthJSON  `json:"health"`
}

type writerJSON struct {
	Who     string     `json:"who"`
	Verb    string     `json:"verb"`
	Audited bool       `json:"audited"`
	Count   int        `json:"count"`
	Last    Moment     `json:"last"`
	Origin  originJSON `json:"origin"`
}

type whyJSON struct {
	Object      RefJSON           `json:"object"`
	Health      healthJSON        `json:"health"`
	Paths       [][]neighbourJSON `json:"paths"`
	Cause       string            `json:"cause"`
	Explanation string            `json:"explanation"`
	Culprit     *culpritJSON      `json:"culprit"`
	Rivals      []culpritJSON     `json:"rivals"`
	Error       *errorJSON        `json:"error"`
	Fix         string            `json:"fix"`
	Findings    []string          `json:"findings"`
	Needs       []neighbourJSON   `json:"needs"`
	Dependants  []neighbourJSON   `json:"dependants"`
	Writers     []writerJSON      `json:"writers"`
}

func originOrNull(o index.Origin) *originJSON {
	if o.File == "" {
		return nil
	}
	return new(originJSON(o))
}

func toHealthJSON(h graph.Health) healthJSON {
	return healthJSON{
		State: h.State.String(), Since: Moment(h.Since), Problem: h.Phrase(), Reason: h.Reason,
		Message: errtext.WithoutFileContent(h.Message), Origin: originOrNull(h.Origin),
	}
}

func toNeighboursJSON(neighbours []casefile.Neighbour) []neighbourJSON {
	return each(neighbours, func(n casefile.Neighbour) neighbourJSON {
		return neighbourJSON{
			Object: RefJSON(
				n.Object,
			),
			Why:        n.Why,
			Confidence: n.Confidence.String(),
			Origin:     originOrNull(n.Origin),
			Health:     toHealthJSON(n.Health),
		}
	})
}

// whyInWords gives the culprit or else the error on one line, and the sentences that explain it.
func whyInWords(why casefile.Why) (cause, explanation string) {
	var sentences []string
	cause = errtext.Deciding(errtext.WithoutFileContent(why.Error.Text))
	if why.Culprit != nil {
		row := suspectRow(LabelCause, why.Culprit, quotation{})
		cause, sentences = row.Text, row.Notes
	}
	if why.Root != nil {
		cause, sentences = cmp.Or(cause, why.Root.Title), append(sentences, why.Root.Explanation)
	}
	for _, hint := range why.Hints {
		sentences = append(sentences, hint.Meaning)
	}
	return cause, strings.TrimSpace(strings.Join(sentences, " "))
}

// WhyJSON writes the same as WhyText, whole.
func (r *Report) WhyJSON(w io.Writer, why casefile.Why) error {
	var fix string
	if why.Root != nil {
		fix = why.Root.Fix
	}
	cause, explanation := whyInWords(why)
	return WriteJSON(w, whyJSON{
		Object: RefJSON(why.Object), Health: toHealthJSON(why.Health), Paths: each(why.Paths, toNeighboursJSON),
		Cause: r.Mask(cause), Explanation: r.Mask(explanation), Error: r.errorOrNull(why.Error), Fix: r.Mask(fix),
		Culprit: r.culpritOrNull(why.Culprit), Rivals: each(why.Rivals, r.culpritJSON),
		Findings: each(why.Findings, func(f *diagnose.Finding) string { return f.ID }),
		Needs:    toNeighboursJSON(why.Needs), Dependants: toNeighboursJSON(why.Dependants),
		Writers: each(why.Writers, func(w casefile.Writer) writerJSON {
			return writerJSON{w.Who, w.Verb, w.Audited, w.Count, Moment(w.Last), originJSON(w.Origin)}
		}),
	}, "  ")
}
