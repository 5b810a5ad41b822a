package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
)

var severityStyles = [...]string{Faint, Yellow, Red}

// What the default text holds. It stays under 300 lines, however broken the cluster.
const (
	// detailLines is the line after which findings are given by their titles only, and lastLine that after which they
	// are only counted.
	detailLines = 170
	lastLine    = 260
	// mostAlike is how many findings of one kind are given in full side by side, and mostTitles how many more by title.
	mostAlike  = 5
	mostTitles = 5
)

// DiagnosisText writes the summary, then each chain, the worst first. Unless all is set, info findings are folded into one
// line, symptoms are only named, evidence is cut to the best, and what is left out of a long list is counted.
func (r *Report) DiagnosisText(p *Page, d *diagnose.Diagnosis, all bool) {
	for _, fact := range Summary(r.Index, d) {
		p.paragraph(p.Paint(Faint, Pad(fact.Name, 10)), Pad("", 10), "", fact.Value)
	}
	t := &tree{Report: r, page: p, paths: PathsOf(r.Index), all: all}
	var roots, folded []*diagnose.Finding
	for _, f := range d.Findings {
		if f.Severity == diagnose.Info && !all {
			folded = append(folded, f)
		} else if f.Depth == 0 {
			roots = append(roots, f)
		}
	}
	t.roots(roots)
	p.Line()
	if len(t.leftOut) > 0 {
		count := prose.Count(len(t.leftOut), "finding")
		p.paragraph("", "", Bold, fmt.Sprintf("%s left out (%s); --all or -o json gives every one.", count,
			tallyRules(t.leftOut)))
	}
	if d.Count(diagnose.Critical)+d.Count(diagnose.Warning) == 0 {
		verdict(p, d)
	}
	if line := r.beforeItBreaks(); line != "" {
		p.paragraph("", "", Yellow, line)
	}
	for _, f := range folded {
		if f.Rule == "gather-incomplete" {
			p.paragraph("", "", "", f.Title+"; faults there cannot be seen.")
		}
	}
	if len(folded) > 0 {
		count, them := prose.Count(len(folded), "info finding"), prose.Pick(len(folded), "it", "them")
		p.paragraph("", "", Faint, fmt.Sprintf("%s folded (%s); --all shows %s.", count, tallyRules(folded), them))
	}
	if len(roots) > 0 && t.paths.Root != "" {
		p.Line(p.Paint(Faint, "Paths are under "+t.paths.Root))
	}
}

// tallyRules counts findings by rule.
func tallyRules(findings []*diagnose.Finding) string {
	counts := map[string]int{}
	for _, f := range findings {
		counts[f.Rule]++
	}
	var parts []string
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, prose.Number(counts[rule])+" "+rule)
	}
	return strings.Join(parts, ", ")
}

// A tree writes chains of findings.
type tree struct {
	*Report
	page    *Page
	paths   Paths
	all     bool
	leftOut []*diagnose.Finding
}

// likeness is what makes findings alike: their rule and, for the rule that takes in every kind, the problem.
func likeness(f *diagnose.Finding) string {
	problem, _ := f.Facts["problem"].(string)
	return f.Rule + " " + problem
}

// roots writes each chain. Past the first few of a kind, it gives titles, and then only counts.
func (t *tree) roots(findings []*diagnose.Finding) {
	p, alike := t.page, map[string]int{}
	for _, f := range findings {
		alike[likeness(f)]++
		switch n := alike[likeness(f)]; {
		case t.all:
			p.Line()
			t.whole(f, "", "")
		case n > mostAlike+mostTitles || p.Lines > lastLine:
			t.leaveOut(f)
		case n > mostAlike || p.Lines > detailLines:
			t.heading("", "   ", f, f.Title, "")
			for _, effect := range f.Effects {
				t.leaveOut(effect)
			}
		default:
			p.Line()
			t.heading("", "  ", f, Title(f), Tags(f))
			p.rows("  ", append(t.chainRows(f), FixRows(f.Fix, f.Next)...), t.paths)
		}
	}
}

func (t *tree) leaveOut(f *diagnose.Finding) {
	t.leftOut = append(t.leftOut, f)
	for _, effect := range f.Effects {
		t.leaveOut(effect)
	}
}

// heading writes the tags beside the title where they fit, and else below it.
func (t *tree) heading(branch, body string, f *diagnose.Finding, title, tags string) {
	p := t.page
	first := branch + p.Paint(Bold+";"+severityStyles[f.Severity], strings.ToUpper(f.Severity.String())) + " "
	if line := first + p.Paint(Bold, title) + "   " + p.Paint(Faint, tags); ansi.StringWidth(line) <= p.room() {
		p.Line(line)
		return
	}
	p.paragraph(first, body, Bold, title)
	if tags != "" {
		p.Line(body, p.Paint(Faint, tags))
	}
}

// whole writes f with all its evidence after branch, and all below it after stem.
func (t *tree) whole(f *diagnose.Finding, branch, stem string) {
	p := t.page
	body := stem + "   "
	if len(f.Effects) > 0 {
		body = stem + "│  "
	}
	t.heading(branch, body, f, Title(f), Tags(f))
	for _, link := range Links(f.Causes[:min(len(f.Causes), 3)]) {
		p.paragraph(body, body, Faint, link)
	}
	p.rows(body, slices.Concat(CauseRows(f, true), each(f.Evidence, evidenceRow), FixRows(f.Fix, f.Next)), t.paths)
	for i, effect := range f.Effects {
		p.Line(stem + "│")
		if i < len(f.Effects)-1 {
			t.whole(effect, stem+"├─ ", stem+"│  ")
		} else {
			t.whole(effect, stem+"└─ ", stem+"   ")
		}
	}
}

// Links words each of the links that have a reason, once.
func Links(causes []diagnose.Cause) (links []string) {
	for _, cause := range causes {
		if cause.Why != "" && !slices.Contains(links, Link(cause)) {
			links = append(links, Link(cause))
		}
	}
	return links
}

// Link words a link between findings: how sure it is, and why.
func Link(cause diagnose.Cause) string {
	return "Link (" + cause.Confidence.String() + "): " + cause.Why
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
