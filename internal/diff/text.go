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
	heading := func(title string) {
		p.Line()
		p.Line(p.Paint(report.Bold, title))
	}
	if len(d.Version) > 0 {
		heading("Version")
		writeFields(p, "  ", d.Version)
	}
	changes := len(d.Version)
	for _, group := range []struct {
		title    string
		findings []report.FindingJSON
		changes  int
	}{{"New findings", d.Findings.New, 1}, {"Findings that are gone", d.Findings.Gone, 1}, {"Lasting findings", d.Findings.Lasting, 0}} {
		for _, f := range group.findings {
			if f.Severity == "info" {
				continue
			}
			if group.title != "" {
				heading(group.title)
			}
			p.Line("  ", p.Paint("", strings.ToUpper(f.Severity)+" "+f.Rule+": "+f.Title))
			group.title, changes = "", changes+group.changes
		}
	}
	for i, objects := range [][]ObjectChange{d.Operators, d.Pools, d.Nodes, d.Objects} {
		changes += len(objects)
		if len(objects) > 0 {
			heading([]string{"Operators", "Pools", "Nodes", "Configuration"}[i])
		}
		for _, o := range objects {
			p.Line("  ", p.Paint(report.Cyan, index.Ref(o.Object).String()), " ", o.Change)
			writeFields(p, "    ", o.Fields)
		}
	}
	if changes == 0 {
		heading("No changes.")
	}
	if len(d.NotCompared) > 0 {
		p.Line()
		p.Line(p.Paint(report.Faint, "Not compared, as one side lacks the data: "+strings.Join(d.NotCompared, ", ")))
	}
}

func writeFields(p *report.Page, indent string, fields []Field) {
	value := func(style string, v *string) string {
		if v == nil {
			return p.Paint(report.Faint, "(none)")
		}
		return p.Paint(style, *v)
	}
	for _, f := range fields {
		if f.Diff == "" {
			p.Line(indent, p.Paint("", f.Path), ": ", value(report.Red, f.Before), " → ", value(report.Green, f.After))
			continue
		}
		p.Line(indent, p.Paint("", f.Path), ":")
		for line := range strings.Lines(prose.Printable(f.Diff)) {
			p.Line(indent+"  ", p.Paint(map[byte]string{'-': report.Red, '+': report.Green, '@': report.Faint}[line[0]], strings.TrimSuffix(line, "\n")))
		}
	}
}
