package tui

import (
	"context"
	"strings"

	"inquest/index"
	"inquest/internal/casefile/diff"
	"inquest/internal/view/report"
)

// openDifference shows what the selected rollout or revision changed.
func (m *model) openDifference() {
	c, e := m.Case, m.selection.entry
	if e == nil {
		m.say("Select a rollout or a new revision on the timeline")
		return
	}
	m.openAnswer("difference of", func(_ context.Context, page *report.Page, _ index.Ref) error {
		d, err := diff.OfEntry(c, e)
		if err == nil {
			page.Diff(d)
		}
		return err
	})
}

func (m *model) askOtherGather() {
	c, width := m.Case, m.width-gutter
	m.ask(&prompt{label: "Compare with: ", remark: "the path of another gather", accept: func(path string) {
		if path = strings.TrimSpace(path); path == "" || path == "-" {
			return
		}
		m.say("Reading %s…", path)
		m.need("compare", path, func(ctx context.Context) func() {
			var text strings.Builder
			if err := diff.With(ctx, c, path, (&report.Page{Out: &text, Width: width}).Diff); err != nil {
				return func() { m.say("%v", err) }
			}
			return func() {
				m.notice = ""
				m.openText("difference from "+path, strings.Split(strings.TrimRight(text.String(), "\n"), "\n"))
			}
		})
	}})
}
