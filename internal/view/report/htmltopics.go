package report

import (
	"context"
	"slices"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/view/show"
)

// mostTopicRows bounds a table of the page that has no top of its own.
const mostTopicRows = 100

type htmlTopic struct {
	Name     string
	Headline []string
	Tables   []htmlTable
}

type htmlTable struct {
	Title, Remark string
	Headings      []string
	Rows          []htmlTableRow
}

type htmlTableRow struct {
	Severity, Origin string
	Cells            []string
}

// htmlTopics gives each topic. One that cannot be read says why.
func (r *Report) htmlTopics(ctx context.Context, paths Paths) (topics []htmlTopic) {
	for _, t := range show.Topics() {
		summary, err := show.Summarize(ctx, r.Case, t.Name, show.Options{})
		if err != nil {
			summary = &show.Summary{Headline: []string{err.Error()}}
		}
		topic := htmlTopic{Name: t.Name, Headline: each(summary.Headline, r.shown)}
		for _, table := range summary.Tables {
			topic.Tables = append(topic.Tables, r.htmlTable(t.Name, table, paths))
		}
		if len(topic.Headline) == 0 && len(topic.Tables) > 0 {
			topic.Headline = []string{topic.Tables[0].Remark}
		}
		topics = append(topics, topic)
	}
	return topics
}

func (r *Report) htmlTable(topic string, t *show.Table, paths Paths) htmlTable {
	out := htmlTable{Title: r.shown(t.Title)}
	most := mostTopicRows
	if t.Top > 0 {
		most = min(most, t.Top+1)
	}
	rows := t.Rows[:min(len(t.Rows), most)]
	switch {
	case t.Missing != "" && len(rows) == 0:
		out.Remark = r.shown("Not known, as " + t.Missing + ".")
	case t.Missing != "":
		out.Remark = r.shown("Incomplete: " + t.Missing + ".")
	case len(rows) == 0:
		out.Remark = "None."
	}
	if more := len(t.Rows) - len(rows); more > 0 {
		out.Remark += " Left out: " + prose.Count(more, "more row") +
			", which inquest show " + topic + " -o wide lists."
	}
	var columns []int
	for i, column := range t.Columns {
		if !column.Wide && slices.ContainsFunc(rows, func(row show.Row) bool { return row.Cells[i].Text != "" }) {
			columns, out.Headings = append(columns, i), append(out.Headings, r.shown(column.Heading))
		}
	}
	for _, row := range rows {
		line := htmlTableRow{Origin: r.shown(paths.Short(row.Origin))}
		if row.Severity > index.Info {
			line.Severity = row.Severity.String()
		}
		for _, i := range columns {
			line.Cells = append(line.Cells, prose.Clip(r.shown(row.Cells[i].Text), longestMessage))
		}
		out.Rows = append(out.Rows, line)
	}
	return out
}
