package tui

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/archive"
	"inquest/internal/base/match"
)

// A document is lines to page through: those of a file, read a block at a time, or of a text.
type document struct {
	file  *archive.File
	first int // position of lines[0]
	lines []string
	yaml  bool
}

func (d *document) length() int {
	if d.file != nil {
		return d.file.Lines
	}
	return len(d.lines)
}

// line returns the line at a position from 0. d must not be shared between goroutines, but a copy may.
func (d *document) line(i int) string {
	if d.file != nil && (i < d.first || i >= d.first+len(d.lines)) {
		block, err := d.file.ReadBlock(d.file.BlockOfLine(i+1), nil)
		if err != nil {
			return "[" + err.Error() + "]"
		}
		d.first, d.lines = block.Line-1, strings.Split(strings.TrimSuffix(string(block.Data), "\n"), "\n")
		if block.Continued {
			d.first, d.lines = d.first+1, d.lines[1:]
		}
	}
	if i < d.first || i >= d.first+len(d.lines) {
		return ""
	}
	return strings.TrimSuffix(d.lines[i-d.first], "\r")
}

// find returns the position of the next line, from one on and round the end, that holds text, or -1.
func (d document) find(ctx context.Context, text string, from, direction int) int {
	word, n := match.NewWord(text), d.length()
	for step := 0; step < n && ctx.Err() == nil; step++ {
		if i := ((from+step*direction)%n + n) % n; word.In(d.line(i)) {
			return i
		}
	}
	return -1
}

// A lineStyle is how long lines are shown: wrapped or cut, shifted sideways, with a search highlighted.
type lineStyle struct {
	cut    bool
	shift  int
	search string
}

const sidewaysStep = 40

func (l *lineStyle) actions() []action {
	return []action{
		keyWrap.does("wrap", "wrap long lines, or cut them", func(press) { l.cut = !l.cut }),
		keySideways.does(
			"",
			"shift long lines sideways",
			func(p press) { l.shift = max(l.shift+p.direction()*sidewaysStep, 0) },
		),
	}
}

var yamlKey = match.MustCompile(`^(\s*(?:- )*)("?[\w./:-]+"?:)(\s.*|)$`)

// paint gives the rows of one line. A line that is not chosen takes at most three rows.
func (l *lineStyle) paint(s *screen, text string, st style, width int, chosen, yaml bool) []string {
	most := 3
	if l.cut {
		most = 1
	} else if chosen {
		most = max(s.height, 1)
	}
	width = max(width, 1)
	text = printable(prefix(text, 4*(l.shift+most*width)+4))
	if l.shift > 0 {
		text = ansi.TruncateLeft(text, l.shift, "")
	}
	rows := strings.SplitN(ansi.Hardwrap(prefix(text, 4*most*width+4), width, true), "\n", most+1)
	if len(rows) > most {
		rows = append(rows[:most-1], ansi.Truncate(rows[most-1], width-1, "")+"…")
	}
	for i, row := range rows {
		rows[i] = s.highlight(st, row, l.search)
		if i == 0 && yaml && rows[i] == row {
			if parts := yamlKey.FindStringSubmatch(row); parts != nil {
				rows[i] = parts[1] + s.styled(cyan, parts[2]) + parts[3]
			}
		}
	}
	return rows
}
