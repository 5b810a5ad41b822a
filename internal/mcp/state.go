package mcp

import (
	"context"
	"strings"

	"inquest/internal/casefile"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

type showQuestion struct {
	Topic string `json:"topic,omitempty" jsonschema:"without one, the topics are listed"`
	Wide  bool   `json:"wide,omitempty" jsonschema:"all rows and columns"`
	To    string `json:"to,omitempty" jsonschema:"for readiness, the version to update to; without one, the next minor release"`
	paging
}

func topicNames() string {
	var names []string
	for _, t := range show.Topics() {
		names = append(names, t.Name)
	}
	return strings.Join(names, ", ")
}

func (q showQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	if q.Topic == "" {
		a.Topics()
		return a.Err
	}
	summary, err := show.Summarize(ctx, c, q.Topic, show.Options{To: q.To})
	if err != nil {
		return err
	}
	paths := report.PathsOf(c.Index)
	for _, table := range summary.Tables {
		table.Columns = withItem(table.Columns, show.Column{Heading: "ORIGIN"})
		for i, row := range table.Rows {
			table.Rows[i].Cells = withItem(row.Cells, show.Cell{Text: paths.Short(row.Origin)})
		}
	}
	a.Topic(summary, q.Wide)
	return a.Err
}

// withItem appends to a copy, as tables may share their headings.
func withItem[T any](items []T, item T) []T { return append(items[:len(items):len(items)], item) }
