package tui

import (
	"context"
	"strings"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/view/describe"
	"inquest/internal/view/report"
)

// objectActions ask about the selection's object. They work everywhere; hinted puts them in the footer.
func (m *model) objectActions(hinted bool) []action {
	actions := []action{
		keyDescribe.does("describe", "describe the selection's object, as oc does", func(press) { m.describeObject() }),
		keyWhy.does(
			"why",
			"its health, the path down to its cause, and what needs it",
			func(press) { m.explainObject() },
		),
	}
	if !hinted {
		actions[0].hint, actions[1].hint = "", ""
	}
	return actions
}

func (m *model) describeObject() {
	c, paths := m.Case, m.paths
	m.openAnswer("describe", func(_ context.Context, page *report.Page, ref index.Ref) error {
		description, err := describe.Ref(c, ref)
		if err == nil {
			page.Description(description, paths)
		}
		return err
	})
}

func (m *model) explainObject() {
	r := m.Report
	m.openAnswer("why", func(ctx context.Context, page *report.Page, ref index.Ref) error {
		r.WhyText(page, r.Why(ctx, ref))
		return nil
	})
}

func (m *model) openWriters() {
	c, paths := m.Case, m.paths
	m.openAnswer("writers of", func(_ context.Context, page *report.Page, ref index.Ref) error {
		writers := c.Writers(ref)
		if len(writers) == 0 {
			return casefile.NotFoundf("No audit record or field manager tells who wrote to %s", ref.Short())
		}
		page.Writers(writers, len(writers), paths)
		return nil
	})
}

// openAnswer shows what a command prints about the selection's object.
func (m *model) openAnswer(command string, write func(context.Context, *report.Page, index.Ref) error) {
	ref, width := m.selection.object, m.width-gutter
	if ref.Name == "" {
		m.say("No object is selected")
		return
	}
	m.say("Working…")
	m.need("answer", [2]any{command, ref}, func(ctx context.Context) func() {
		var text strings.Builder
		if err := write(ctx, &report.Page{Out: &text, Width: width}, ref); err != nil {
			return func() { m.say("%v", err) }
		}
		return func() {
			m.notice = ""
			if m.selection.object == ref && m.prompt == nil {
				m.openText(command+" "+ref.String(), strings.Split(strings.TrimRight(text.String(), "\n"), "\n"))
			}
		}
	})
}
