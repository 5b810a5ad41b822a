package tui

import (
	"context"
	"fmt"
	"path"
	"strconv"

	"inquest/index"
	"inquest/internal/casefile/marks"
)

// A reader pages through a document, with search.
type reader struct {
	doc document
	lineStyle
	line cursor
}

func (r *reader) actions(m *model, moved func()) []action {
	return append([]action{
		keyFilter.does("search", "search as you type", func(press) {
			start := r.line
			m.ask(&prompt{label: "Search: ", accept: func(string) {},
				change: func(text string) { r.search = text; r.find(m, start.at, 1, moved) },
				cancel: func() { m.cancel("find"); r.search, r.line = "", start; moved() }})
		}),
		keyMatch.does(
			"next",
			"next or previous match",
			func(p press) { r.find(m, r.line.at+p.direction(), p.direction(), moved) },
		),
	}, r.lineStyle.actions()...)
}

func (r *reader) find(m *model, from, direction int, moved func()) {
	doc, text, view, object := r.doc, r.search, m.view, m.selection.object
	if text == "" {
		m.cancel("find")
		return
	}
	m.need("find", [3]any{text, from, direction}, func(ctx context.Context) func() {
		found := doc.find(ctx, text, from, direction)
		return func() {
			sameDocument := r.doc.file == doc.file && (doc.file != nil || m.selection.object == object)
			if found < 0 {
				m.sayNotFound(text)
			} else if m.view == view && sameDocument && r.search == text {
				r.line.jump(found)
				moved()
				if (found-from)*direction < 0 {
					m.sayWrapped(direction)
				}
			}
		}
	})
}

func (r *reader) draw(s *screen, a area, focused bool, markOf func(line int) *marks.Placed, click func(by int)) {
	digits := len(strconv.Itoa(r.doc.length()))
	s.drawList(a, list{cursor: &r.line, items: r.doc.length(), focused: focused, render: func(i int) []string {
		number, width := "", a.width-gutter
		var mark *marks.Placed
		if r.doc.file != nil {
			mark = markOf(i + 1)
			number, width = s.styled(faint, fmt.Sprintf("%*d", digits, i+1))+s.star(mark), width-digits-1
		}
		rows := r.paint(s, r.doc.line(i), "", width, i == r.line.at || r.doc.file == nil, r.doc.yaml)
		return indent(number, append(rows, s.noteRows(mark, width)...))
	}, click: click})
}

// pagerView shows a source file, the help or the problems over the other views.
type pagerView struct {
	reader
	title  string
	origin index.Origin // of a file
}

func (m *model) openSource(o index.Origin) {
	file := m.Raw.File(o)
	if file == nil {
		m.say("The selection has no file in the archive")
		return
	}
	m.remember()
	o.Line = max(o.Line, 1)
	ext := path.Ext(o.File)
	m.pager = pagerView{
		reader: reader{doc: document{file: file, yaml: ext == ".yaml" || ext == ".yml" || ext == ".json"}},
		origin: o,
	}
	m.pager.line = cursor{at: o.Line - 1, row: 2}
	m.selection.origin, m.selection.line = o, true
	m.selection.text = m.pager.doc.line(m.pager.line.at) + "\n" + o.String()
	m.show(pagerID)
}

func (m *model) openText(title string, lines []string) {
	m.remember()
	for i := range lines {
		lines[i] = m.Anonymize(lines[i])
	}
	m.pager = pagerView{reader: reader{doc: document{lines: lines}}, title: title}
	m.show(pagerID)
}

func (v *pagerView) follow(*model) {}
func (v *pagerView) work(*model)   {}

func (v *pagerView) move(m *model, by int) {
	v.line.move(by, v.doc.length())
	if v.doc.file == nil {
		v.line.row = 0 // text scrolls at once, as there is nothing to choose in it
		return
	}
	v.origin.Line = v.line.at + 1
	if v.origin != m.selection.origin {
		m.selection = selection{
			object: m.selection.object,
			origin: v.origin,
			line:   true,
			text:   v.doc.line(v.line.at) + "\n" + v.origin.String(),
		}
	}
}

func (v *pagerView) markable(m *model) (marks.Mark, error) {
	if v.doc.file == nil || v.doc.length() == 0 {
		return marks.Mark{}, errNothingToMark
	}
	return m.notebook.OfLine(v.origin)
}

func (v *pagerView) actions(m *model) []action {
	return append(
		[]action{m.backAction(keyEscape, "back"), m.backAction(keyQuit, "")},
		v.reader.actions(m, func() { v.move(m, 0) })...)
}

func (v *pagerView) draw(m *model, s *screen, a area) {
	title := v.title
	if v.doc.file != nil {
		title = tail(s.safe(m.paths.Short(v.origin)), a.width-6)
	}
	markOf := func(line int) *marks.Placed {
		return m.notebook.OnLine(index.Origin{Archive: v.origin.Archive, File: v.origin.File, Line: line})
	}
	v.reader.draw(s, s.heading(a, title, true), true, markOf, func(by int) { v.move(m, by) })
}
