package report

import (
	"fmt"
	"io"
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/diff"
)

// Diff writes a diff for people. Info findings are left out.
func (p *Page) Diff(d *diff.Diff) {
	p.Line(p.Paint(Faint, fmt.Sprintf("Before  %s, %s", d.Before.Name, d.Before.Now)))
	p.Line(p.Paint(Faint, fmt.Sprintf("After   %s, %s", d.After.Name, d.After.Now)))
	changes := len(d.Version)
	if changes > 0 {
		writeHeading(p, "Version")
		writeFields(p, "  ", d.Version)
	}
	changes += writeFindings(p, "New findings", d.New)
	changes += writeFindings(p, "Findings that are gone", d.Gone)
	writeFindings(p, "Lasting findings", d.Lasting)
	changes += writeObjects(p, "Operators", d.Operators)
	changes += writeObjects(p, "Pools", d.Pools)
	changes += writeObjects(p, "Nodes", d.Nodes)
	changes += writeObjects(p, "Configuration", d.Objects)
	if changes == 0 {
		writeHeading(p, "No changes.")
	}
	if len(d.NotCompared) > 0 {
		p.Line()
		p.Line(p.Paint(Faint, "Not compared, as one side lacks the data: "+strings.Join(d.NotCompared, ", ")))
	}
}

func writeHeading(p *Page, title string) {
	p.Line()
	p.Line(p.Paint(Bold, title))
}

func writeFindings(p *Page, title string, findings []*diagnose.Finding) (written int) {
	for _, f := range findings {
		if f.Severity == diagnose.Info {
			continue
		}
		if written == 0 {
			writeHeading(p, title)
		}
		p.Line("  ", p.Paint("", strings.ToUpper(f.Severity.String())+" "+f.Rule+": "+f.Title))
		written++
	}
	return written
}

func writeObjects(p *Page, title string, objects []diff.ObjectChange) (written int) {
	if len(objects) > 0 {
		writeHeading(p, title)
	}
	for _, o := range objects {
		p.Line("  ", p.Paint(Cyan, o.Object.String()), " ", o.Change)
		writeFields(p, "    ", o.Fields)
	}
	return len(objects)
}

// lineStyles colour the lines of a unified diff by their first byte.
var lineStyles = map[byte]string{'-': Red, '+': Green, '@': Faint}

func writeFields(p *Page, indent string, fields []diff.Field) {
	value := func(style string, v *string) string {
		if v == nil {
			return p.Paint(Faint, "(none)")
		}
		return p.Paint(style, *v)
	}
	for _, f := range fields {
		if f.Diff == diff.Withheld {
			p.Line(indent, p.Paint("", f.Path), ": ", diff.Withheld)
			continue
		}
		if f.Diff == "" {
			p.Line(indent, p.Paint("", f.Path), ": ", value(Red, f.Before), " → ", value(Green, f.After))
			continue
		}
		p.Line(indent, p.Paint("", f.Path), ":")
		for line := range strings.Lines(prose.Printable(f.Diff)) {
			p.Line(indent+"  ", p.Paint(lineStyles[line[0]], strings.TrimSuffix(line, "\n")))
		}
	}
}

type diffJSON struct {
	Schema    string       `json:"schema"`
	Before    sideJSON     `json:"before"`
	After     sideJSON     `json:"after"`
	Version   []diff.Field `json:"version"`
	Operators []changeJSON `json:"operators"`
	Pools     []changeJSON `json:"pools"`
	Nodes     []changeJSON `json:"nodes"`
	Findings  struct {
		New     []FindingJSON `json:"new"`
		Gone    []FindingJSON `json:"gone"`
		Lasting []FindingJSON `json:"lasting"`
	} `json:"findings"`
	Objects     []changeJSON `json:"objects"`
	NotCompared []string     `json:"notCompared"`
}

type sideJSON struct {
	Path     string        `json:"path"`
	Now      Moment        `json:"now"`
	Problems []ProblemJSON `json:"problems"`
}

type changeJSON struct {
	Object RefJSON      `json:"object"`
	Change string       `json:"change"`
	Fields []diff.Field `json:"fields"`
}

// DiffJSON writes a diff for scripts.
func DiffJSON(w io.Writer, d *diff.Diff) error {
	side := func(s diff.Side) sideJSON {
		return sideJSON{s.Name, Moment(s.Now), each(s.Problems, Of(s.Case).ProblemJSON)}
	}
	change := func(c diff.ObjectChange) changeJSON {
		return changeJSON{RefJSON(c.Object), c.Change, append([]diff.Field{}, c.Fields...)}
	}
	out := diffJSON{
		Schema: "inquest-diff/v1", Before: side(d.Before), After: side(d.After), Version: append([]diff.Field{}, d.Version...),
		Operators: each(d.Operators, change), Pools: each(d.Pools, change), Nodes: each(d.Nodes, change), Objects: each(d.Objects, change),
		NotCompared: append([]string{}, d.NotCompared...),
	}
	before, after := Of(d.Before.Case).FindingJSON, Of(d.After.Case).FindingJSON
	out.Findings.New, out.Findings.Gone, out.Findings.Lasting = each(d.New, after), each(d.Gone, before), each(d.Lasting, after)
	return WriteJSON(w, out, "  ")
}
