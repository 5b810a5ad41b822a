package tui

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/kube"
	"inquest/internal/view/get"
	"inquest/internal/view/show"
)

// A sheetKey names what the Objects view can list: a topic, or the objects of a kind.
type sheetKey struct {
	topic *show.Topic
	kind  *index.Kind
	// names narrows a kind that has more than mostRows objects.
	names string
}

// mostRows bounds the objects that are decoded for one table.
const mostRows = 25_000

// A sheet is tables to draw. It is never changed.
type sheet struct {
	sheetKey
	*show.Summary
	compare func(a, b show.Cell) int
}

// read runs as a job. What goes wrong becomes the sheet's headline.
func (k sheetKey) read(ctx context.Context, c *casefile.Case) *sheet {
	s := &sheet{sheetKey: k, compare: show.Compare}
	var err error
	if k.topic != nil {
		s.Summary, err = show.Summarize(ctx, c, k.topic.Name, show.Options{})
	} else {
		s.compare = func(a, b show.Cell) int { return get.CompareCells(a.Text, b.Text) }
		s.Summary, err = k.readKind(ctx, c)
	}
	if err != nil {
		s.Summary = &show.Summary{Headline: []string{err.Error()}}
	}
	return s
}

// readKind gives get's columns, and each object's health.
func (k sheetKey) readKind(ctx context.Context, c *casefile.Case) (*show.Summary, error) {
	summary, objects := new(show.Summary), c.OfKind(k.kind)
	if k.names != "" {
		words := newWords(k.names)
		objects = slices.DeleteFunc(
			slices.Clone(objects),
			func(o *index.Object) bool { return !words.in(o.Namespace + " " + o.Name) },
		)
	}
	if len(objects) > mostRows {
		summary.Headline = []string{
			"These are the first " + prose.Number(mostRows) + " of " + prose.Number(len(objects)) + "; " +
				keyFilter.label + " narrows them by namespace and name.",
		}
		objects = objects[:mostRows]
	}
	items, err := kube.Decode(objects...)
	if err != nil {
		return nil, err
	}
	usual, _, err := get.Rows(c.Index, k.kind, items[:min(len(items), 1)], get.TableOptions{Namespace: true})
	if err != nil {
		return nil, err
	}
	header, rows, err := get.Rows(c.Index, k.kind, items, get.TableOptions{Namespace: true, Wide: true})
	if err != nil {
		return nil, err
	}
	table := &show.Table{Rows: make([]show.Row, len(rows))}
	for _, heading := range header {
		table.Columns = append(table.Columns, show.Column{Heading: heading, Wide: !slices.Contains(usual, heading)})
	}
	for i, texts := range rows {
		table.Rows[i] = show.Row{
			Object: objects[i].Ref,
			Origin: objects[i].Origin,
			Cells:  make([]show.Cell, len(texts)),
		}
		for n, text := range texts {
			table.Rows[i].Cells[n].Text = text
		}
	}
	addHealth(ctx, c, table)
	summary.Tables = []*show.Table{table}
	return summary, nil
}

// words are what a list is narrowed by. A text must hold each of them, and none of those that start with "-".
type words struct{ wanted, unwanted []match.Word }

func newWords(text string) (w words) {
	for word := range strings.FieldsSeq(text) {
		if rest, negated := strings.CutPrefix(word, "-"); negated && rest != "" {
			w.unwanted = append(w.unwanted, match.NewWord(rest))
		} else {
			w.wanted = append(w.wanted, match.NewWord(word))
		}
	}
	return w
}

func (w words) in(text string) bool {
	return !slices.ContainsFunc(w.wanted, func(word match.Word) bool { return !word.In(text) }) &&
		!slices.ContainsFunc(w.unwanted, func(word match.Word) bool { return word.In(text) })
}

// A layoutKey says which rows and columns of a sheet are shown, and in which order.
type layoutKey struct {
	sheet         *sheet
	filter        string
	sortBy        string // a heading
	reverse, wide bool
	allRows       bool
}

// A layout is the tables of a sheet as one list of lines. It is never changed.
type layout struct {
	layoutKey
	lines []tableLine
	rows  int
}

// A tableLine is a row or, where that is nil, a remark about its table.
type tableLine struct {
	table  *laidTable
	row    *show.Row
	remark string
	folded bool // the remark stands for rows past the table's top
}

type laidTable struct {
	*show.Table
	// columns are the positions of those that are shown, and widths their longest texts.
	columns, widths []int
}

// lay runs as a job.
func (k layoutKey) lay() *layout {
	l := &layout{layoutKey: k}
	for _, t := range k.sheet.Tables {
		rows := k.rowsOf(t)
		more := 0
		if !k.allRows && t.Top > 0 && len(rows) > t.Top+1 {
			rows, more = rows[:t.Top], len(rows)-t.Top
		}
		table := k.measure(t, rows)
		for _, row := range rows {
			l.lines = append(l.lines, tableLine{table: table, row: row})
		}
		l.rows += len(rows) + more
		if more > 0 {
			l.lines = append(
				l.lines,
				tableLine{table: table, remark: "… " + prose.Number(more) + " more", folded: true},
			)
		}
		switch {
		case t.Missing != "" && len(t.Rows) == 0:
			l.lines = append(l.lines, tableLine{table: table, remark: "Not known, as " + t.Missing + "."})
		case t.Missing != "":
			l.lines = append(l.lines, tableLine{table: table, remark: "Incomplete: " + t.Missing + "."})
		case len(rows) == 0:
			l.lines = append(l.lines, tableLine{table: table, remark: "None."})
		}
	}
	return l
}

func (k layoutKey) rowsOf(t *show.Table) (rows []*show.Row) {
	words := newWords(k.filter)
	for i := range t.Rows {
		var text strings.Builder
		for n, cell := range t.Rows[i].Cells {
			if k.wide || !t.Columns[n].Wide {
				text.WriteString(cell.Text + " ")
			}
		}
		if words.in(t.Rows[i].Object.Name + " " + text.String()) {
			rows = append(rows, &t.Rows[i])
		}
	}
	if n := slices.IndexFunc(t.Columns, func(c show.Column) bool { return c.Heading == k.sortBy }); n >= 0 {
		compare := k.sheet.compare
		if k.sortBy == healthHeading {
			compare = show.Compare
		}
		slices.SortStableFunc(rows, func(a, b *show.Row) int { return compare(a.Cells[n], b.Cells[n]) })
	}
	if k.reverse {
		slices.Reverse(rows)
	}
	return rows
}

// measure leaves out the columns that are empty, and the lesser ones unless they are asked for.
func (k layoutKey) measure(t *show.Table, rows []*show.Row) *laidTable {
	table := &laidTable{Table: t}
	for i, column := range t.Columns {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row.Cells[i].Text))
		}
		if width > 0 && (k.wide || !column.Wide) {
			const arrow = 1
			table.columns, table.widths = append(
				table.columns,
				i,
			), append(
				table.widths,
				max(width, len(column.Heading)+arrow),
			)
		}
	}
	return table
}
