package tui

import "slices"

// A cursor is the chosen item of a list, and where on the screen it stands.
// Only the items that fit around it are ever rendered.
type cursor struct {
	at  int
	row int // rows above it
}

func (c *cursor) move(by, items int) {
	to := clamp(c.at+by, 0, max(items-1, 0))
	c.at, c.row = to, max(c.row+to-c.at, 0)
}

// jump goes to an item, leaving some context above it.
func (c *cursor) jump(to int) { c.at, c.row = max(to, 0), 5 }

// A list says how to draw the items under a cursor.
type list struct {
	*cursor
	items   int
	focused bool
	// render returns an item's painted rows, two columns narrower than the area.
	render func(i int) []string
	// titles, if set, returns painted rows to stand above an item.
	titles func(i int) []string
	// click is called with the distance from the cursor to a clicked item.
	click func(by int)
}

const gutter = 2

func (s *screen) drawList(a area, l list) {
	if l.items == 0 || a.height == 0 {
		return
	}
	type row struct {
		item int
		text string
	}
	rowsOf := func(i int) (rows []row) {
		if l.titles != nil {
			for _, text := range l.titles(i) {
				rows = append(rows, row{item: i, text: text})
			}
		}
		for n, text := range l.render(i) {
			mark := "  "
			switch {
			case i != l.at:
			case !l.focused && n == 0:
				mark = "▹ "
			case l.focused && n == 0:
				mark = s.styled(bold, "▶ ")
			case l.focused:
				mark = "┃ "
			}
			rows = append(rows, row{item: i, text: mark + text})
		}
		return rows
	}
	l.at = clamp(l.at, 0, l.items-1)
	below := rowsOf(l.at)
	l.row = clamp(l.row, 0, a.height-min(len(below), a.height))
	for i := l.at + 1; i < l.items && len(below) < a.height-l.row; i++ {
		below = append(below, rowsOf(i)...)
	}
	l.row = max(l.row, a.height-len(below))
	var above []row
	for i := l.at - 1; i >= 0 && len(above) < l.row; i-- {
		above = append(rowsOf(i), above...)
	}
	if len(above) < l.row { // near the top there is more room below
		l.row = len(above)
		for i := below[len(below)-1].item + 1; i < l.items && len(below) < a.height-l.row; i++ {
			below = append(below, rowsOf(i)...)
		}
	}
	rows := slices.Concat(above[len(above)-l.row:], below)
	for y, r := range rows[:min(len(rows), a.height)] {
		s.put(a, y, r.text)
		if by := r.item - l.at; l.click != nil {
			s.onClick(a, y, func(int) { l.click(by) })
		}
	}
}

// drawText draws rows from an offset, which it keeps within them.
func (s *screen) drawText(a area, rows []string, offset *int) {
	*offset = clamp(*offset, 0, max(len(rows)-a.height, 0))
	for y, text := range rows[*offset:min(len(rows), *offset+a.height)] {
		if y == a.height-1 && *offset+a.height < len(rows) && y > 3 { // a small pane cannot spare the row
			text = s.styled(faint, "… more below")
		}
		s.put(a, y, text)
	}
}
