package diff

import (
	"fmt"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
	"inquest/internal/report"
)

// Text writes the diff for people. Info findings are left out.
func (d *Diff) Text(p *report.Page) {
	p.Line(p.Paint(report.Faint, fmt.Sprintf("Before  %s, %s", d.Before.Path, index.Time(d.Before.Now))))
	p.Line(p.Paint(report.Faint, fmt.Sprintf("After   %s, %s", d.After.Path, index.Time(d.After.Now))))
	changes := len(d.Version)
	if changes > 0 {
		writeHeading(p, "Version")
		writeFields(p, "  ", d.Version)
	}
	changes += writeFindings(p, "New findings", d.Findings.New)
	changes += writeFindings(p, "Findings that are gone", d.Findings.Gone)
	writeFindings(p, "Lasting findings", d.Findings.Lasting)
	changes += writeObjects(p, "Operators", d.Operators)
	changes += writeObjects(p, "Pools", d.Pools)
	changes += writeObjects(p, "Nodes", d.Nodes)
	changes += writeObjects(p, "Configuration", d.Objects)
	if changes == 0 {
		writeHeading(p, "No changes.")
	}
	if len(d.NotCompared) > 0 {
		p.Line()
		p.Line(p.Paint(report.Faint, "Not compared, as one side lacks the data: "+strings.Join(d.NotCompared, ", ")))
	}
}

func writeHeading(p *report.Page, title string) {
	p.Line()
	p.Line(p.Paint(report.Bold, title))
}

func writeFindings(p *report.Page, title string, findings []report.FindingJSON) (written int) {
	for _, f := range findings {
		if f.Severity == "info" {
			continue
		}
		if written == 0 {
			writeHeading(p, title)
		}
		p.Line("  ", p.Paint("", strings.ToUpper(f.Severity)+" "+f.Rule+": "+f.Title))
		written++
	}
	return written
}

func writeObjects(p *report.Page, title string, objects []ObjectChange) (written int) {
	if len(objects) > 0 {
		writeHeading(p, title)
	}
	for _, o := range objects {
		p.Line("  ", p.Paint(report.Cyan, index.Ref(o.Object).String()), " ", o.Change)
		writeFields(p, "    ", o.Fields)
	}
	return len(objects)
}

// lineStyles colour the lines of a unified diff by their first byte.
var lineStyles = map[byte]string{'-': report.Red, '+': report.Green, '@': report.Faint}

func writeFields(p *report.Page, indent string, fields []Field) {
	value := func(style string, v *string) string {
		if v == nil {
			return p.Paint(report.Faint, "(none)")
		}
		return p.Paint(style, *v)
	}
	for _, f := range fields {
		if f.Diff == withheld {
			p.Line(indent, p.Paint("", f.Path), ": ", withheld)
			continue
		}
		if f.Diff == "" {
			p.Line(indent, p.Paint("", f.Path), ": ", value(report.Red, f.Before), " → ", value(report.Green, f.After))
			continue
		}
		p.Line(indent, p.Paint("", f.Path), ":")
		for line := range strings.Lines(prose.Printable(f.Diff)) {
			p.Line(indent+"  ", p.Paint(lineStyles[line[0]], strings.TrimSuffix(line, "\n")))
		}
	}
}
