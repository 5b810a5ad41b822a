package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/prose"
)

var severityStyles = [...]string{Faint, Yellow, Red}

// DiagnosisText writes the summary, then each chain as a tree. Unless all is
// set, info findings are folded into one line and evidence is cut to the best.
func (r *Report) DiagnosisText(p *Page, d *diagnose.Diagnosis, all bool) {
	for _, fact := range Summary(r.Index, d) {
		p.paragraph(p.Paint(Faint, Pad(fact.Name, 10)), Pad("", 10), "", r.Mask(fact.Value))
	}
	t := tree{r, p, PathsOf(r.Index), all}
	shown := 0
	var folded []string
	for _, f := range d.Findings {
		if f.Severity == diagnose.Info && !all {
			folded = append(folded, f.Rule)
		} else if shown++; f.Depth == 0 {
			p.Line()
			t.finding(f, "", "")
		}
	}
	p.Line()
	if d.Count(diagnose.Critical)+d.Count(diagnose.Warning) == 0 {
		p.Line(p.Paint(Green, "No faults found."))
		if d.Progress != nil && d.Progress.From == "" {
			p.paragraph("", "", "", "The install is still running, so operators and pods that are not up yet do not count as faults.")
		}
	}
	for _, f := range d.Findings {
		if f.Rule == "gather-incomplete" && f.Severity == diagnose.Info && !all {
			p.paragraph("", "", "", f.Title+"; faults there cannot be seen.")
		}
	}
	if len(folded) > 0 {
		count, them := prose.Count(len(folded), "info finding"), prose.Pick(len(folded), "it", "them")
		p.paragraph("", "", Faint, fmt.Sprintf("%s folded (%s); --all shows %s.", count, tallyNames(folded), them))
	}
	if shown > 0 && t.paths.Root != "" {
		p.Line(p.Paint(Faint, "Paths are under "+t.paths.Root))
	}
}

func tallyNames(names []string) string {
	slices.Sort(names)
	var parts []string
	for start := 0; start < len(names); {
		end := start
		for end < len(names) && names[end] == names[start] {
			end++
		}
		parts, start = append(parts, fmt.Sprintf("%d %s", end-start, names[start])), end
	}
	return strings.Join(parts, ", ")
}

type tree struct {
	*Report
	page  *Page
	paths Paths
	all   bool
}

// finding writes f after branch, and all below it after stem.
func (t tree) finding(f *diagnose.Finding, branch, stem string) {
	p := t.page
	body := stem + "   "
	if len(f.Effects) > 0 {
		body = stem + "│  "
	}
	p.paragraph(branch+p.Paint(Bold+";"+severityStyles[f.Severity], strings.ToUpper(f.Severity.String()))+" ", body, Bold, t.Mask(f.Title))
	p.Line(body, p.Paint(Faint, Tags(f)))
	p.paragraph(body, body, "", t.Mask(f.Explanation))
	shown := len(f.Evidence)
	if !t.all {
		shown = min(shown, 2+3*boolToInt(f.Depth == 0))
	}
	for _, e := range f.Evidence[:shown] {
		p.paragraph(body+"- ", body+"  ", "", t.Mask(e.Text()))
		p.Line(body+"  ", p.Paint(Cyan, t.paths.Short(e.Origin)))
	}
	if more := len(f.Evidence) - shown; more > 0 {
		p.Line(body, p.Paint(Faint, fmt.Sprintf("- %d more with --all", more)))
	}
	for _, next := range f.Next { // not wrapped, so that a command can be copied
		p.Line(body, p.Paint(Bold, "Next: "), p.Paint("", t.Mask(next)))
	}
	for i, effect := range f.Effects {
		p.Line(stem, "│")
		if i == len(f.Effects)-1 {
			t.finding(effect, stem+"└─ ", stem+"   ")
		} else {
			t.finding(effect, stem+"├─ ", stem+"│  ")
		}
	}
}

// Tags gives a finding's rule, confidence and time on one line.
func Tags(f *diagnose.Finding) string {
	tags := f.Rule + ", " + f.Confidence.String() + ", since " + f.Time.String()
	if f.Over {
		tags = f.Rule + ", " + f.Confidence.String() + ", from " + f.Time.String() + ", last seen " + f.End.String()
	}
	if n := len(f.CausedBy); n > 1 {
		tags += fmt.Sprintf(", one of its %d causes is above", n)
	}
	return tags
}

// shortID is enough of an id to be unique in practice; related accepts any unique prefix.
const shortID = 10

// Timeline writes one line for each entry. Lines that may be of any length also give the origin.
func (r *Report) Timeline(p *Page, entries []*index.Entry) {
	paths, width := PathsOf(r.Index), objectWidth(p, entries)
	for i := 0; i < len(entries) && p.Err == nil; i++ {
		r.entryLine(p, entries[i], width, paths)
	}
}

func objectWidth(p *Page, entries []*index.Entry) (width int) {
	for _, e := range entries {
		width = max(width, len(p.plain(ObjectName(e))))
	}
	if p.Width > 0 {
		return min(width, max(p.Width/4, 16))
	}
	return min(width, 64)
}

func (r *Report) entryLine(p *Page, e *index.Entry, width int, paths Paths) {
	style := severityStyles[e.Severity]
	line := p.Paint(Faint, e.Time.String()+" "+e.ID.String()[:shortID]) + " " + p.Paint(style, Letter(e.Severity)+" "+Pad(e.Source.String(), 8)) + " " +
		Pad(p.Paint(Cyan, Shorten(p.plain(ObjectName(e)), width)), width) + "  "
	if p.Width > 0 {
		p.Line(ansi.Truncate(line+p.Paint("", Brief(e)), p.Width, "…"))
	} else {
		p.Line(line, p.Paint("", Headline(e)), "  ", p.Paint(Faint, "["+paths.Short(e.Origin)+"]"))
	}
}

// Shorten cuts the middle out of a name, as names differ at their ends.
func Shorten(name string, width int) string {
	length := ansi.StringWidth(name)
	if length <= width {
		return name
	}
	tail := width / 3
	return ansi.Truncate(ansi.Truncate(name, width-tail, "…")+ansi.TruncateLeft(name, length-tail, ""), width, "")
}

// RelatedText writes an entry, and then its links with their reasons.
func (r *Report) RelatedText(p *Page, e *index.Entry, links []index.Link) {
	entries := []*index.Entry{e}
	for _, link := range links {
		entries = append(entries, link.Entry)
	}
	paths, width := PathsOf(r.Index), objectWidth(p, entries)
	r.entryLine(p, e, width, paths)
	links = ByReason(links)
	for i, link := range links {
		if i == 0 || link.Why != links[i-1].Why {
			p.Line()
			p.Line(p.Paint(Bold, link.Why))
		}
		r.entryLine(p, link.Entry, width, paths)
	}
}

// RuleText writes a rule's help.
func RuleText(p *Page, rule *diagnose.Rule) {
	p.Line(p.Paint(Bold, rule.ID), ": ", p.Paint("", rule.Summary))
	for _, part := range []Fact{{"Looks for", rule.LooksFor}, {"Ignores", rule.IgnoresText()}} {
		if part.Value != "" {
			p.Line()
			p.paragraph(p.Paint(Faint, Pad(part.Name, 11)), Pad("", 11), "", part.Value)
		}
	}
}
