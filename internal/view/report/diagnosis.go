package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

// DiagnosisText writes the summary, then each chain as a tree, the worst first. Unless all is set, info
// findings are folded into one line, evidence is cut to the best, and what is left out of a long list is counted.
func (r *Report) DiagnosisText(p *Page, d *diagnose.Diagnosis, all bool) {
	for _, fact := range Summary(r.Index, d) {
		p.paragraph(p.Paint(Faint, Pad(fact.Name, 10)), Pad("", 10), "", fact.Value)
	}
	t := &tree{page: p, paths: PathsOf(r.Index), all: all}
	var roots, folded []*diagnose.Finding
	for _, f := range d.Findings {
		if f.Severity == diagnose.Info && !all {
			folded = append(folded, f)
		} else if f.Depth == 0 {
			roots = append(roots, f)
		}
	}
	t.siblings(roots, "", false)
	p.Line()
	if len(t.leftOut) > 0 {
		count := prose.Count(len(t.leftOut), "finding")
		p.paragraph("", "", Bold, fmt.Sprintf("%s left out (%s); --all or -o json gives every one.", count,
			tallyRules(t.leftOut)))
	}
	if d.Count(diagnose.Critical)+d.Count(diagnose.Warning) == 0 {
		verdict(p, d)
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

// Verdict is for a diagnosis with nothing above info. It never calls a cluster healthy in which something has failed.
func Verdict(d *diagnose.Diagnosis) string {
	if d.Failed == 0 {
		return "No faults found."
	}
	return "Nothing is above info, but " + prose.Count(d.Failed, "object") + prose.Pick(d.Failed, " has", " have") +
		" failed."
}

func verdict(p *Page, d *diagnose.Diagnosis) {
	style := Green
	if d.Failed > 0 {
		style = Yellow
	}
	p.Line(p.Paint(style, Verdict(d)))
	if d.Progress != nil && d.Progress.From == "" {
		p.paragraph("", "", "", "The install is still running, so operators and pods that are not up yet do not "+
			"count as faults.")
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

// siblings writes the findings of one level. Past the first few of a kind, it gives titles, and then only counts.
func (t *tree) siblings(findings []*diagnose.Finding, stem string, nested bool) {
	var shown []*diagnose.Finding
	alike, titled := map[string]int{}, map[*diagnose.Finding]bool{}
	for _, f := range findings {
		alike[likeness(f)]++
		switch n := alike[likeness(f)]; {
		case t.all || n <= mostAlike:
			shown = append(shown, f)
		case n <= mostAlike+mostTitles:
			shown, titled[f] = append(shown, f), true
		default:
			t.leaveOut(f)
		}
	}
	for i, f := range shown {
		gap, branch, below := "", "", ""
		if nested {
			gap, branch, below = stem+"│", stem+"├─ ", stem+"│  "
		}
		if nested && i == len(shown)-1 {
			branch, below = stem+"└─ ", stem+"   "
		}
		// Symptoms leave room for the chains that follow.
		switch lines := t.page.Lines; {
		case !t.all && (lines > lastLine || nested && lines > (detailLines+lastLine)/2):
			t.leaveOut(f)
		case titled[f] || !t.all && (lines > detailLines || nested && lines > detailLines*2/3):
			t.title(f, branch, below)
		default:
			t.page.Line(gap)
			t.finding(f, branch, below)
		}
	}
}

func (t *tree) leaveOut(f *diagnose.Finding) {
	t.leftOut = append(t.leftOut, f)
	for _, effect := range f.Effects {
		t.leaveOut(effect)
	}
}

func (t *tree) heading(f *diagnose.Finding, branch, body string) {
	p := t.page
	p.paragraph(branch+p.Paint(Bold+";"+severityStyles[f.Severity], strings.ToUpper(f.Severity.String()))+" ", body, Bold,
		f.Title)
}

// title writes a finding without its detail or its symptoms.
func (t *tree) title(f *diagnose.Finding, branch, stem string) {
	t.heading(f, branch, stem+"   ")
	for _, effect := range f.Effects {
		t.leaveOut(effect)
	}
}

// finding writes f after branch, and all below it after stem.
func (t *tree) finding(f *diagnose.Finding, branch, stem string) {
	p := t.page
	body := stem + "   "
	if len(f.Effects) > 0 {
		body = stem + "│  "
	}
	t.heading(f, branch, body)
	p.Line(body, p.Paint(Faint, Tags(f)))
	for _, cause := range f.Causes[:min(len(f.Causes), 3)] {
		p.paragraph(body, body, Faint, Link(cause))
	}
	p.paragraph(body, body, "", f.Explanation)
	shown := len(f.Evidence)
	if !t.all {
		shown = min(shown, 2+3*boolToInt(f.Depth == 0))
	}
	for _, e := range f.Evidence[:shown] {
		p.paragraph(body+"- ", body+"  ", "", e.Text())
		p.Line(body+"  ", p.Paint(Cyan, t.paths.Short(e.Origin)))
	}
	if more := len(f.Evidence) - shown; more > 0 {
		p.Line(body, p.Paint(Faint, fmt.Sprintf("- %d more with --all", more)))
	}
	for _, next := range f.Next { // not wrapped, so that a command can be copied
		p.Line(body, p.Paint(Bold, "Next: "), p.Paint("", next))
	}
	t.siblings(f.Effects, stem, true)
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
