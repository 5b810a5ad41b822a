package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/analysis/readiness"
	"inquest/internal/base/prose"
	"inquest/internal/view/show"
)

// Topic writes a topic's headline and tables. Unless wide, it leaves out the lesser columns, those that are empty,
// the ends of long messages and the rows past a table's top.
func (p *Page) Topic(s *show.Summary, wide bool) {
	for _, sentence := range s.Headline {
		p.paragraph("", "  ", Bold, sentence)
	}
	for i, t := range s.Tables {
		if i > 0 || len(s.Headline) > 0 {
			p.Line()
		}
		switch {
		case t.Listed && len(t.Rows) > 0:
			if len(s.Tables) > 1 {
				p.Line(p.Paint(Cyan, t.Title))
			}
			p.topicList(t, wide)
		case len(t.Rows) > 0:
			p.Line(p.Paint(Cyan, t.Title))
			p.topicTable(t, wide)
			if t.Missing != "" {
				p.Line(p.Paint(Yellow, "Incomplete: "+t.Missing+"."))
			}
		case t.Missing != "":
			p.Line(p.Paint(Cyan, t.Title+":"), " ", p.Paint(Yellow, "not known, as "+t.Missing+"."))
		default:
			p.Line(p.Paint(Cyan, t.Title+":"), " none.")
		}
	}
}

var rowStyles = map[index.Severity]string{index.Warning: Yellow, index.Error: Red}

// topicList writes each row's label, and its other cells one below the other. All but the first of those have their heading.
func (p *Page) topicList(t *show.Table, wide bool) {
	width, last := 0, ""
	for _, r := range t.Rows {
		width = max(width, len(r.Cells[0].Text)+2)
	}
	for _, r := range t.Rows {
		label, isFirst := r.Cells[0].Text, true
		if label == last && r.Cells[len(r.Cells)-1].Text != "" && len(t.Columns) == 2 {
			label = ""
		}
		last = r.Cells[0].Text
		for i, c := range t.Columns {
			switch text := r.Cells[i].Text; {
			case i == 0 || text == "" || c.Wide:
			case isFirst:
				p.paragraph(p.Paint(Faint, Pad(label, width)), Pad("", width), rowStyles[r.Severity], text)
				isFirst = false
			default:
				p.paragraph(Pad("", width), Pad("", width+2), "", prose.Capitalized(strings.ToLower(c.Heading))+": "+text)
			}
		}
		if wide && r.Origin.File != "" {
			p.Line(Pad("", width), p.Paint(Faint, p.plain(r.Origin.String())))
		}
	}
}

func (p *Page) topicTable(t *show.Table, wide bool) {
	const longestCell = 240
	rows := t.Rows
	if !wide && t.Top > 0 && len(rows) > t.Top+1 {
		rows = rows[:t.Top]
	}
	lines := make([]string, len(rows)+1)
	for i, c := range t.Columns {
		isFilled := slices.ContainsFunc(rows, func(r show.Row) bool { return r.Cells[i].Text != "" })
		if !wide && (c.Wide || !isFilled) {
			continue
		}
		cells, width := []string{c.Heading}, len(c.Heading)
		for _, r := range rows {
			text := p.plain(r.Cells[i].Text)
			if !wide {
				text = prose.Clip(text, longestCell)
			}
			cells, width = append(cells, text), max(width, ansi.StringWidth(text))
		}
		for n, cell := range cells {
			const gap = 3
			lines[n] += Pad(cell, width+gap)
		}
	}
	for n, line := range lines {
		style := Bold
		if n > 0 {
			style = rowStyles[rows[n-1].Severity]
		}
		p.Line(p.Paint(style, strings.TrimRight(line, " ")))
	}
	if more := len(t.Rows) - len(rows); more > 0 {
		p.Line(p.Paint(Faint, "… and "+prose.Number(more)+" more, which -o wide lists"))
	}
}

// TopicJSON writes {topic, headline, tables: [{name, title, missing, rows}]}. A row has a member for each column,
// and its object, origin and severity.
func TopicJSON(w io.Writer, s *show.Summary) error {
	type tableJSON struct {
		Name    string           `json:"name"`
		Title   string           `json:"title"`
		Missing string           `json:"missing"`
		Rows    []map[string]any `json:"rows"`
	}
	document := struct {
		Topic    string      `json:"topic"`
		Headline string      `json:"headline"`
		Verdict  string      `json:"verdict,omitempty"`
		Tables   []tableJSON `json:"tables"`
	}{Topic: s.Topic, Headline: strings.Join(s.Headline, " ")}
	if s.Topic == show.Readiness.Name {
		document.Verdict = cmp.Or(map[readiness.Level]string{readiness.Blocked: "blocked", readiness.Risky: "risky"}[s.Verdict], "nothing found")
	}
	for _, t := range s.Tables {
		table := tableJSON{Name: t.Name, Title: t.Title, Missing: t.Missing, Rows: []map[string]any{}}
		for _, r := range t.Rows {
			table.Rows = append(table.Rows, topicRowJSON(t.Columns, r))
		}
		document.Tables = append(document.Tables, table)
	}
	return WriteJSON(w, document, "  ")
}

func topicRowJSON(columns []show.Column, r show.Row) map[string]any {
	row := map[string]any{"object": nil, "origin": originJSON(r.Origin), "severity": r.Severity.String()}
	if r.Object != (index.Ref{}) {
		row["object"] = RefJSON(r.Object)
	}
	for i, c := range columns {
		row[c.Name] = r.Cells[i].Value
		if t, ok := r.Cells[i].Value.(index.Time); ok {
			row[c.Name] = Moment(t)
		}
	}
	return row
}

// Topics lists the topics.
func (p *Page) Topics() {
	var rows [][]string
	for _, t := range show.Topics() {
		rows = append(rows, []string{t.Name, t.Answers})
	}
	p.Table([]string{"TOPIC", "SHOWS"}, rows)
}

// TopicsJSON lists the topics as [{topic, shows}].
func TopicsJSON(w io.Writer) error {
	var list []map[string]string
	for _, t := range show.Topics() {
		list = append(list, map[string]string{"topic": t.Name, "shows": t.Answers})
	}
	return WriteJSON(w, list, "  ")
}
