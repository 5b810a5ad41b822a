package report

import (
	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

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
	length := columns(name)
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
