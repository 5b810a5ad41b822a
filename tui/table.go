package tui

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

const namespaceHeading = "NAMESPACE"

// A tablePane draws one sheet, and lets it be narrowed and sorted.
type tablePane struct {
	source sheetKey
	layoutKey
	layout *layout // nil until the first result; it may be of an earlier key
	line   cursor
	shift  int       // columns that are scrolled away
	seek   index.Ref // the object to go to, once the rows are there
}

// turnTo starts afresh on another sheet.
func (t *tablePane) turnTo(source sheetKey) {
	if source != t.source {
		*t = tablePane{source: source}
	}
}

func (t *tablePane) work(m *model, arrived func()) {
	c, key := m.Case, t.source
	if key == (sheetKey{}) {
		return
	}
	if key.kind != nil && m.objectCount(key.kind) > mostRows {
		key.names = t.filter
	}
	if t.sheet = m.cache.sheets[key]; t.sheet == nil {
		m.need("sheet", key, func(ctx context.Context) func() {
			read := key.read(ctx, c)
			return func() {
				maps.DeleteFunc(m.cache.sheets, func(k sheetKey, _ *sheet) bool { return k.names != "" })
				m.cache.sheets[key] = read
			}
		})
		return
	}
	if wanted := t.layoutKey; t.layout == nil || t.layout.layoutKey != wanted {
		m.need("layout", wanted, func(context.Context) func() {
			layout := wanted.lay()
			return func() {
				if t.layoutKey == wanted {
					t.arrive(layout)
					arrived()
				}
			}
		})
	}
}

func (t *tablePane) arrive(l *layout) {
	t.layout = l
	if t.seek != (index.Ref{}) {
		t.line.jump(
			slices.IndexFunc(
				l.lines,
				func(line tableLine) bool { return line.row != nil && line.row.Object == t.seek },
			),
		)
	}
	t.seek = index.Ref{}
	t.line.move(0, len(l.lines))
}

func (t *tablePane) lines() []tableLine {
	if t.layout == nil {
		return nil
	}
	return t.layout.lines
}

func (t *tablePane) chosen() tableLine {
	if lines := t.lines(); t.line.at < len(lines) {
		return lines[t.line.at]
	}
	return tableLine{}
}

func (t *tablePane) actions(m *model) []action {
	return []action{
		keyFilter.does("narrow", "keep the rows that have each word, and no -word", func(press) {
			set := func(text string) { t.filter, t.line = m.Restore(strings.TrimSpace(text)), cursor{} }
			m.ask(
				&prompt{
					label:  "Narrow: ",
					text:   m.Anonymize(t.filter),
					change: set,
					cancel: func() { set("") },
					accept: func(string) {},
				},
			)
		}),
		keyOrder.does("sort", "sort by the next column", func(press) { t.sortByNext() }),
		keyReverse.does("", "reverse the order", func(press) { t.reverse = !t.reverse; t.toTop() }),
		keyWide.does("wide", "show or hide the lesser columns", func(press) { t.wide = !t.wide }),
		keySideways.does("", "scroll the columns", func(p press) {
			if table := t.chosen().table; table != nil {
				t.shift = clamp(t.shift+p.direction(), 0, len(table.columns)-table.fixed()-1)
			}
		}),
	}
}

// sortByNext goes through the columns of the cursor's table, and after the last back to its own order.
func (t *tablePane) sortByNext() {
	table := t.chosen().table
	if table == nil {
		return
	}
	next := 1 + slices.IndexFunc(table.columns, func(i int) bool { return table.Columns[i].Heading == t.sortBy })
	t.sortBy, t.reverse = "", false
	if next < len(table.columns) {
		t.sortBy = table.Columns[table.columns[next]].Heading
	}
	t.toTop()
}

// toTop goes to the first row of the cursor's table.
func (t *tablePane) toTop() {
	table := t.chosen().table
	first := slices.IndexFunc(t.lines(), func(line tableLine) bool { return line.table == table })
	t.line = cursor{at: max(first, 0)}
}

func (t *tablePane) title() string {
	title := ""
	if t.source.topic != nil {
		title = t.source.topic.Name
	} else if t.source.kind != nil {
		title = t.source.kind.FullName()
	}
	if t.layout == nil {
		return title + " …"
	}
	if t.source.kind != nil {
		title = prose.Number(t.layout.rows) + " " + title
	}
	if t.filter != "" {
		title += ", with " + t.filter
	}
	if t.sortBy != "" {
		title += ", by " + t.sortBy
	}
	return title
}

func (t *tablePane) draw(m *model, s *screen, a area, focused bool, click func(by int)) {
	a = s.heading(a, t.title(), focused)
	if t.layout == nil {
		return
	}
	var headline []string
	for _, sentence := range t.layout.sheet.Headline {
		headline = append(headline, s.wrap(bold, sentence, a.width-1)...)
	}
	top, a := a.cutTop(min(len(headline), a.height/2))
	s.drawText(top, indent(" ", headline), new(int))
	lines, width := t.lines(), a.width-gutter
	single := len(t.layout.sheet.Tables) == 1
	if single && len(lines) > 0 { // its header stays in sight
		top, a = a.cutTop(1)
		s.put(top, 0, "  "+t.header(s, lines[0].table, width))
	}
	s.drawList(a, list{cursor: &t.line, items: len(lines), focused: focused, click: click,
		titles: func(i int) []string {
			table := lines[i].table
			switch {
			case single || i > 0 && lines[i-1].table == table:
				return nil
			case len(table.columns) == 0:
				return []string{" " + s.paint(magenta, table.Title)}
			}
			return []string{" " + s.paint(magenta, table.Title), "  " + t.header(s, table, width)}
		},
		render: func(i int) []string {
			if lines[i].row == nil {
				return s.wrap(faint, lines[i].remark, width)
			}
			return []string{t.render(m, s, lines[i], width, focused && i == t.line.at)}
		},
	})
}

func (t *tablePane) header(s *screen, table *laidTable, width int) string {
	return t.cells(table, width, func(column, room int) string {
		heading := table.Columns[column].Heading
		if heading == t.sortBy && t.reverse {
			heading += "↓"
		} else if heading == t.sortBy {
			heading += "↑"
		}
		return s.paint(faint, report.Shorten(heading, room))
	})
}

func (t *tablePane) render(m *model, s *screen, line tableLine, width int, chosen bool) string {
	st := bold.when(chosen)
	if line.row.Severity > index.Info {
		st = severityStyles[line.row.Severity]
	}
	star := ""
	if mark := m.notebook.Find(marks.ObjectKey(line.row.Object)); mark != nil {
		star = s.star(mark)
	}
	return t.cells(line.table, width, func(column, room int) string {
		text := s.safe(line.row.Cells[column].Text)
		switch {
		case line.table.Columns[column].Heading == healthHeading && healthStyles[text] != "":
			return s.styled(healthStyles[text], ansi.Truncate(text, room, "…"))
		case column == line.table.columns[line.table.fixed()-1] && star != "":
			return star + s.styled(st, report.Shorten(m.withoutDomain(text), room-1))
		case line.table.Columns[column].Heading == namespaceHeading && ansi.StringWidth(text) > room:
			return s.styled(st, ansi.Truncate(strings.Replace(text, "openshift-", "…", 1), room, "…"))
		case strings.Contains(text, " "):
			return s.styled(st, ansi.Truncate(text, room, "…"))
		case ansi.StringWidth(text) > room:
			return s.styled(st, report.Shorten(m.withoutDomain(text), room))
		}
		return s.styled(st, text)
	})
}

// cells lays out one row.
func (t *tablePane) cells(table *laidTable, width int, cell func(column, room int) string) string {
	var row strings.Builder
	rooms, gap := t.rooms(table, width)
	used := 0
	for n, column := range table.columns {
		room := rooms[n]
		if room == 0 {
			continue
		}
		if n == len(table.columns)-1 {
			room = max(width-used, leastRoom)
		}
		if used >= width {
			row.WriteString("…")
			break
		}
		if text := cell(column, room); n < len(table.columns)-1 {
			row.WriteString(report.Pad(text, room+gap))
		} else {
			row.WriteString(text)
		}
		used += room + gap
	}
	return row.String()
}

const leastRoom = 8

// rooms gives each column its width, or 0 where it is scrolled away. Names and headings are shortened before a column is lost.
func (t *tablePane) rooms(table *laidTable, width int) (rooms []int, gap int) {
	const leastName = 16
	fixed, last, total := table.fixed(), len(table.columns)-1, 0
	for n, column := range table.columns {
		room := min(table.widths[n], max(width/3, leastName))
		switch {
		case n == last:
			room = min(room, leastRoom)
		case n >= fixed && n < fixed+t.shift:
			room = 0
		case table.Columns[column].Heading == namespaceHeading:
			room = min(room, max(width/5, 12))
		}
		if rooms = append(rooms, room); room > 0 {
			total += room + 2
		}
	}
	if total-2 <= width {
		return rooms, 2
	}
	for total -= len(rooms) - t.shift + 1; total > width; total-- {
		spare := func(n int) int {
			if n == fixed-1 {
				return rooms[n] - leastName
			}
			return rooms[n] - leastRoom
		}
		widest := 0
		for n := range rooms {
			if spare(n) > spare(widest) {
				widest = n
			}
		}
		if spare(widest) <= 0 {
			break
		}
		rooms[widest]--
	}
	return rooms, 1
}

// fixed counts the columns that stay while the others scroll: those that say what a row is.
func (t *laidTable) fixed() int {
	if len(t.columns) > 1 && t.Columns[t.columns[0]].Heading == namespaceHeading {
		return 2
	}
	return 1
}

// rowText is a row for the clipboard.
func rowText(row *show.Row) string {
	texts := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		texts[i] = cell.Text
	}
	return strings.Join(texts, "\t")
}
