package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/internal/base/prose"
	"inquest/internal/view/describe"
)

// Description writes an object's fields as oc describe does. It starts with where the object stands, by paths.
func (p *Page) Description(d *describe.Description, paths Paths) {
	source := describe.Field{Name: "Source", Lines: []string{paths.Short(d.Origin)}}
	at := slices.IndexFunc(d.Fields, func(f describe.Field) bool { return f.Name == "Kind" }) + 1
	p.fields("", slices.Insert(slices.Clone(d.Fields), at, source))
}

func (p *Page) fields(indent string, fields []describe.Field) {
	const gap = 2
	width := 0
	for _, f := range fields {
		if len(f.Lines) > 0 {
			width = max(width, ansi.StringWidth(p.plain(f.Name)+":")+gap)
		}
	}
	for _, f := range fields {
		style := ""
		if indent == "" {
			style = Bold
		}
		name := p.Paint(style, f.Name+":")
		if len(f.Lines) == 0 {
			p.Line(indent, name)
		}
		for _, line := range f.Lines {
			p.Line(indent, Pad(name, width), prose.Printable(line))
			name = ""
		}
		p.fields(indent+"  ", f.Fields)
		p.fieldTable(indent+"  ", f.Rows)
	}
}

// fieldTable lets the last column, which holds messages, run over several lines.
func (p *Page) fieldTable(indent string, rows [][]string) {
	const gap = 2
	if len(rows) == 0 {
		return
	}
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i, cell := range row[:last] {
			widths[i] = max(widths[i], ansi.StringWidth(p.plain(cell))+gap)
		}
	}
	for n, row := range rows {
		style := ""
		if n == 0 {
			style = Faint
		}
		start := indent
		for i, cell := range row[:last] {
			start += Pad(p.Paint(style, cell), widths[i])
		}
		for line := range strings.SplitSeq(row[last], "\n") {
			p.Line(start, p.Paint(style, line))
			start = strings.Repeat(" ", ansi.StringWidth(start))
		}
	}
}
