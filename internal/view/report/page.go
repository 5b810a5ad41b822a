package report

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/internal/base/prose"
)

// A Page writes text for people, and stops at the first error.
type Page struct {
	Out io.Writer
	// Width is that of the terminal, or 0 where lines may be of any length.
	Width  int
	Colour bool
	// Rename, if set, changes text before it is measured, so that columns line up with stand-ins in them.
	Rename func(string) string
	// Lines is the number written so far.
	Lines int
	// Err is the first error of Out.
	Err error

	line []byte
}

// Styles are SGR parameters, from the terminal's own palette so that they suit dark and light.
const (
	Bold   = "1"
	Faint  = "2"
	Red    = "31"
	Green  = "32"
	Yellow = "33"
	Cyan   = "36"
)

// plain returns text as one line of the page will have it.
func (p *Page) plain(text string) string {
	if p.Rename != nil {
		text = p.Rename(text)
	}
	return prose.OneLine(text)
}

// Paint makes text safe for one line of a terminal, and styles it if colour is on.
func (p *Page) Paint(style, text string) string {
	text = p.plain(text)
	if !p.Colour || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Line writes parts that are already painted.
func (p *Page) Line(parts ...string) {
	p.Lines++
	if p.Err == nil {
		p.line = p.line[:0]
		for _, part := range parts {
			p.line = append(p.line, part...)
		}
		p.line = append(bytes.TrimRight(p.line, " "), '\n')
		_, p.Err = p.Out.Write(p.line)
	}
}

// room is the width to which text is wrapped.
func (p *Page) room() int {
	const widest = 120
	return min(cmp.Or(p.Width, widest), widest)
}

// paragraph wraps text between words. A word, such as a path, is never broken.
func (p *Page) paragraph(first, rest, style, text string) {
	for _, row := range prose.Wrap(p.plain(text), max(p.room()-ansi.StringWidth(first), 20)) {
		p.Line(first, p.Paint(style, row))
		first = rest
	}
}

// Pad fills text with spaces to width columns.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-columns(text), 0))
}

// columns is ansi.StringWidth, which is slow to find that a name has one for each byte.
func columns(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ansi.StringWidth(text)
	}
	return len(text)
}

// Table writes rows in aligned columns under a header.
func (p *Page) Table(header []string, rows [][]string) {
	const gap = 3
	rows = append([][]string{header}, rows...)
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(p.plain(cell)))
		}
	}
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = p.Paint(strings.Repeat(Bold, boolToInt(n == 0)), cell)
			if i < len(row)-1 {
				cells[i] = Pad(cells[i], widths[i]+gap)
			}
		}
		if len(row) > 0 {
			p.Line(cells...)
		}
	}
}
