package report

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
)

var (
	//go:embed html/report.html
	pageSource string
	//go:embed html/report.css
	pageStyle string
	//go:embed html/report.js
	pageScript string
)

// An htmlPage is all that the template shows. Each part below the first screen is made in a file of its own.
type htmlPage struct {
	Title, Root, Policy string
	Masked, Damaged     bool
	Verdict             htmlVerdict
	Summary             []Fact
	Chains              htmlChains
	Story               []storyItem
	Next                []string
	Findings            htmlFindings
	Problems            []string
	Topics              []htmlTopic
	Lanes               htmlLanes
	Timeline            htmlTimeline
	Style               template.CSS
	Script              template.JS
}

// An htmlVerdict says what is wrong, at the top of the page.
type htmlVerdict struct {
	ID, Severity, Counts, Title, Explanation, Tags string
	Rows                                           []htmlCauseRow
}

// An htmlCauseRow is a Row as the page shows it.
type htmlCauseRow struct {
	Label, Text, Place string
	Notes              []string
	Literal            bool
}

func (r *Report) htmlRows(rows []Row, paths Paths) (out []htmlCauseRow) {
	for i, row := range rows {
		out = append(out, htmlCauseRow{
			Label: LabelAt(rows, i), Text: r.shown(row.Text), Place: r.shown(row.Place(paths)),
			Notes: each(row.Notes, r.shown), Literal: row.IsLiteral(),
		})
	}
	return out
}

// HTML writes one page that needs no network. Its first screen says what is wrong, and the detail is folded.
// marked, which may be empty, is the story that an engineer has picked.
func (r *Report) HTML(w io.Writer, d *diagnose.Diagnosis, marked ...marks.Placed) error {
	page, err := template.New("report").Funcs(template.FuncMap{"printable": prose.Printable}).Parse(pageSource)
	if err != nil {
		return err
	}
	paths, notes := PathsOf(r.Index), r.writeUp(d, marked)
	digest := sha256.Sum256([]byte(pageScript))
	out := htmlPage{
		Title:   r.shown(strings.Join(r.Names(), ", ")),
		Root:    r.shown(paths.Root),
		Masked:  r.Masker != nil,
		Damaged: r.Damaged(),
		Policy: "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" +
			base64.StdEncoding.EncodeToString(digest[:]) + "'",
		Style:   template.CSS(pageStyle),
		Script:  template.JS(pageScript),
		Verdict: r.verdict(d, paths),
		Summary: notes.cluster,
		Story:   notes.story,
		Next:    notes.next,
		Topics: r.htmlTopics(
			context.Background(),
			paths,
		),
		Lanes:    r.htmlLanes(),
		Timeline: r.htmlTimeline(d, marked, paths),
	}
	out.Chains = r.htmlChains(d)
	out.Findings = r.htmlFindings(d, out.Chains.drawn, paths)
	for _, p := range d.Problems {
		out.Problems = append(out.Problems, r.shown(paths.Short(p.Origin)+": "+p.Message))
	}
	return page.Execute(w, out)
}

// shown is how each text of the archive gets onto the page.
func (r *Report) shown(text string) string { return prose.Printable(r.Anonymize(text)) }

func (r *Report) verdict(d *diagnose.Diagnosis, paths Paths) htmlVerdict {
	var counts []string
	for _, severity := range []diagnose.Severity{diagnose.Critical, diagnose.Warning, diagnose.Info} {
		if n := d.Count(severity); n > 0 {
			counts = append(counts, prose.Number(n)+" "+severity.String())
		}
	}
	v := htmlVerdict{Severity: "none", Counts: strings.Join(counts, ", "), Title: strings.TrimSuffix(Verdict(d), ".")}
	if !isCalm(d) {
		v.Severity = "unsure"
	}
	if d.Count(diagnose.Info) < len(d.Findings) {
		worst := d.Findings[0]
		v.ID, v.Severity = worst.ID, worst.Severity.String()
		v.Title, v.Tags = r.shown(Title(worst)), Tags(worst)
		rows := CauseRows(worst, worst.Confidence != graph.Certain)
		v.Rows = r.htmlRows(append(rows, FixRows(worst.Fix, worst.Next[:min(len(worst.Next), 1)])...), paths)
		return v
	}
	v.Explanation = r.shown(Grounds(d))
	for _, f := range d.Findings {
		if f.Rule == "gather-incomplete" {
			v.Explanation += " " + r.shown(f.Title) + "; faults there cannot be seen."
		}
	}
	return v
}
