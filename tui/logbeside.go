package tui

import (
	"cmp"
	"context"
	"slices"

	"inquest/index"
)

// A besidePane is a second log, which is kept at the time of the first one's cursor.
type besidePane struct {
	open bool
	// first is set where it is drawn before the log that has the cursor.
	first  bool
	wanted pageKey
	page   *logPage
	line   cursor
}

// spans reports whether the page has the lines on both sides of a time.
func (p *logPage) spans(t index.Time) bool {
	return len(p.rows) == 0 || (p.atStart || p.rows[min(reach/4, len(p.rows)-1)].Time <= t) && (p.atEnd || t < p.rows[max(len(p.rows)-reach/4, 0)].Time)
}

func (b *besidePane) work(m *model, t index.Time) {
	if !b.open {
		return
	}
	if b.page == nil || !b.page.spans(t) {
		b.wanted.around = index.Position{Time: t + 1}
	}
	if ix, key := m.Raw, b.wanted; b.page == nil || b.page.pageKey != key {
		m.need("beside", key, func(ctx context.Context) func() {
			page, err := key.fetch(ctx, ix)
			return func() {
				if err != nil {
					m.say("%v", err)
				}
				if b.wanted == key {
					b.page = page
				}
			}
		})
		return
	}
	later, _ := slices.BinarySearchFunc(b.page.rows, t+1, func(r logRow, t index.Time) int { return cmp.Compare(r.Time, t) })
	b.line.at = clamp(later-1, 0, len(b.page.rows)-1)
}

// switchSides gives the cursor to the other log or, without one, asks which to open.
func (v *logsView) switchSides() {
	b := &v.beside
	if !b.open {
		v.choosing, v.chooser.forBeside = true, true
		return
	}
	if b.page == nil || len(b.page.rows) == 0 {
		return
	}
	v.wanted, b.wanted, v.page, b.page, v.line, b.line = b.wanted, v.wanted, b.page, v.page, b.line, v.line
	v.at, b.first = v.page.rows[v.line.at].Position(), !b.first
}

// drawBoth puts the two logs side by side or, on a narrow screen, one above the other.
func (v *logsView) drawBoth(m *model, s *screen, a area) {
	const leastWidth = 120
	first, second := v.drawLines, v.drawBeside
	if v.beside.first {
		first, second = second, first
	}
	if a.width < leastWidth {
		top, bottom := a.cutTop(a.height / 2)
		first(m, s, top)
		second(m, s, bottom)
		return
	}
	left, right := a.cutLeft(a.width / 2)
	first(m, s, left)
	second(m, s, s.divider(right))
}

func (v *logsView) drawBeside(m *model, s *screen, a area) {
	b := &v.beside
	if a = s.heading(a, tail(s.safe(b.wanted.title()), a.width-6), false); b.page == nil {
		return
	}
	b.line.row = min(v.line.row, a.height-1)
	s.drawList(a, list{cursor: &b.line, items: len(b.page.rows),
		render: func(i int) []string { return v.render(m, s, b.page, i, a.width-gutter, false) },
	})
}
