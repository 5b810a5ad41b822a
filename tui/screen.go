package tui

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"inquest/internal/base/prose"
	"inquest/internal/casefile/mask"
)

// A style is SGR parameters. Colours come from the terminal's own palette, so
// they suit dark and light, and none is ever the only sign of a state.
type style string

const (
	bold     style = "1"
	faint    style = "2"
	matched  style = "1;4"
	reversed style = "7"
	red      style = "31"
	green    style = "32"
	yellow   style = "33"
	magenta  style = "35"
	cyan     style = "36"
)

// when returns st if it is to apply, and otherwise no style.
func (st style) when(applies bool) style {
	if applies {
		return st
	}
	return ""
}

var severityStyles = [...]style{faint, yellow, red}

// An area is a rectangle of the screen.
type area struct{ x, y, width, height int }

// cutTop splits off the first n rows.
func (a area) cutTop(n int) (top, rest area) {
	n = clamp(n, 0, a.height)
	return area{
			x:      a.x,
			y:      a.y,
			width:  a.width,
			height: n,
		}, area{
			x:      a.x,
			y:      a.y + n,
			width:  a.width,
			height: a.height - n,
		}
}

// cutLeft splits off the first n columns.
func (a area) cutLeft(n int) (left, rest area) {
	n = clamp(n, 0, a.width)
	return area{
			x:      a.x,
			y:      a.y,
			width:  n,
			height: a.height,
		}, area{
			x:      a.x + n,
			y:      a.y,
			width:  a.width - n,
			height: a.height,
		}
}

func clamp(n, least, most int) int { return max(min(n, most), least) }

// A screen is one frame being drawn. Each row is filled from left to right, and nothing can overflow it.
type screen struct {
	area
	colour bool
	// names is nil unless the case is anonymised.
	names *mask.Anonymizer
	rows  []string
	used  []int // columns of each row
	spots []spot
}

// A spot is a place that answers a click.
type spot struct {
	area
	click func(x int)
}

func newScreen(width, height int, colour bool) *screen {
	width, height = max(width, 0), max(height, 0)
	return &screen{
		area:   area{x: 0, y: 0, width: width, height: height},
		colour: colour,
		rows:   make([]string, height),
		used:   make([]int, height),
	}
}

// put writes painted text on one row of a.
func (s *screen) put(a area, row int, text string) {
	if y := a.y + row; row >= 0 && row < a.height && a.width > 0 && s.used[y] <= a.x {
		width := ansi.StringWidth(text)
		if width > a.width {
			text = ansi.Truncate(text, a.width, "…")
			width = ansi.StringWidth(text)
		}
		s.rows[y] += strings.Repeat(" ", a.x-s.used[y]) + text
		s.used[y] = a.x + width
	}
}

// spread writes left and right at the two ends of a row. Left gives way.
func (s *screen) spread(a area, row int, left, right string) {
	first, second := a.cutLeft(a.width - ansi.StringWidth(right))
	first.width = max(first.width-1, 0)
	s.put(first, row, left)
	s.put(second, row, right)
}

// heading draws a rule with a title, marked if its pane has the focus, and returns the area below.
func (s *screen) heading(a area, title string, focused bool) area {
	text := s.paint(faint, "── "+title+" ")
	if focused {
		text = s.paint(faint, "━━") + s.paint(bold, "["+title+"]")
	}
	s.put(a, 0, text+s.paint(faint, strings.Repeat("─", max(a.width-ansi.StringWidth(text), 0))))
	_, rest := a.cutTop(1)
	return rest
}

// divider draws a vertical line on the left of a, and returns the area beside it.
func (s *screen) divider(a area) area {
	line, rest := a.cutLeft(2)
	for row := range a.height {
		s.put(line, row, s.paint(faint, "│"))
	}
	return rest
}

func (s *screen) onClick(a area, row int, click func(x int)) {
	s.spots = append(s.spots, spot{area: area{x: a.x, y: a.y + row, width: a.width, height: 1}, click: click})
}

// view hands the finished frame to Bubble Tea.
func (s *screen) view() tea.View {
	return tea.View{Content: strings.Join(s.rows, "\n"), AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

// paint makes text safe for one row, and styles it. Only what can fit is looked at.
func (s *screen) paint(st style, text string) string {
	return s.styled(st, s.safe(prefix(text, 4*s.width+8)))
}

// safe puts text on one row, with stand-ins where the case has them. It comes before anything that cuts a name.
func (s *screen) safe(text string) string { return prose.OneLine(s.names.Anonymize(text)) }

// styled is paint for text that is known to be safe.
func (s *screen) styled(st style, text string) string {
	if st == "" || text == "" || !s.colour && st[0] == '3' {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

// prefix returns about the first n bytes of text, in whole characters.
func prefix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for limit := n - utf8.UTFMax; n > max(limit, 0) && !utf8.RuneStart(text[n]); {
		n--
	}
	return text[:n]
}

// printable is text as a pager shows it, with its line feeds.
func printable(text string) string { return strings.ReplaceAll(prose.Printable(text), "\t", "    ") }

// wrap breaks text between words into painted rows.
func (s *screen) wrap(st style, text string, width int) []string {
	const longest = 32 << 10
	var rows []string
	for line := range strings.SplitSeq(printable(s.names.Anonymize(prefix(text, longest))), "\n") {
		for _, row := range prose.Wrap(line, width) {
			for piece := range strings.SplitSeq(ansi.Hardwrap(row, max(width, 1), true), "\n") {
				rows = append(rows, s.styled(st, piece))
			}
		}
	}
	return rows
}

// indent puts first before the first row, and as many spaces before the others.
func indent(first string, rows []string) []string {
	rest := strings.Repeat(" ", ansi.StringWidth(first))
	for i := range rows {
		rows[i], first = first+rows[i], rest
	}
	return rows
}

// highlight paints safe text with each occurrence of word reversed.
func (s *screen) highlight(st style, text, word string) string {
	lower, word := strings.ToLower(text), strings.ToLower(word)
	var out strings.Builder
	for word != "" && len(lower) == len(text) {
		i := strings.Index(lower, word)
		if i < 0 {
			break
		}
		out.WriteString(s.styled(st, text[:i]) + s.styled(reversed, text[i:i+len(word)]))
		text, lower = text[i+len(word):], lower[i+len(word):]
	}
	return out.String() + s.styled(st, text)
}
