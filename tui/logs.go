package tui

import (
	"context"
	"math"
	"regexp"
	"slices"

	"inquest/index"
	"inquest/internal/match"
	"inquest/internal/prose"
	"inquest/internal/report"
)

// logsView shows the lines of one container or unit, or of all, around a moment.
// It holds only a page of lines, and fetches another as the cursor nears its edge.
type logsView struct {
	lineStyle
	wanted pageKey
	page   *logPage       // it may be of an earlier key
	at     index.Position // the cursor, which outlives pages
	line   cursor

	choosing bool
	chooser  streamChooser
}

func (v *logsView) follow(m *model) {
	v.choosing = false
	v.wanted.stream, v.wanted.node = m.ownLog()
	at := index.Position{Time: m.moment}
	if log := m.LogAt(m.selection.origin); log != nil {
		for line, err := range log.Read(m.selection.origin.Line) {
			if err == nil {
				at = line.Position()
			}
			break
		}
	}
	v.goTo(at)
}

func (v *logsView) goTo(at index.Position) { v.at, v.wanted.around, v.line.row = at, at, 8 }

func (v *logsView) work(m *model) {
	if ix, key := m.Index, v.wanted; v.page == nil || v.page.pageKey != key {
		m.need("logs", key, func(ctx context.Context) func() {
			page, err := key.fetch(ctx, ix)
			return func() {
				if err != nil {
					m.say("%v", err)
				}
				if v.wanted == key {
					v.page = page
					v.line.at, _ = slices.BinarySearchFunc(page.lines, v.at, func(l index.Line, at index.Position) int { return l.Position().Compare(at) })
					v.line.at = clamp(v.line.at, 0, len(page.lines)-1)
					v.choose(m)
				}
			}
		})
	}
}

func (v *logsView) lines() []index.Line {
	if v.page == nil {
		return nil
	}
	return v.page.lines
}

// choose makes the line under the cursor the selection, unless that is already the entry that it begins.
func (v *logsView) choose(m *model) {
	if lines := v.lines(); len(lines) > 0 && m.view == logsID {
		line := &lines[v.line.at]
		v.at = line.Position()
		if m.selection.entry == nil || line.Origin() != m.selection.origin {
			m.selectEntry(new(line.Entry()))
		}
	}
}

func (v *logsView) move(m *model, by int) {
	switch lines := v.lines(); {
	case v.choosing:
		v.chooser.list.move(by, len(v.chooser.choices(m)))
	case by <= -farthest:
		v.goTo(index.Position{Time: 1})
	case by >= farthest:
		v.goTo(index.Position{Time: math.MaxInt64})
	case len(lines) > 0:
		v.line.move(by, len(lines))
		v.choose(m)
		if !m.busy("logs") && (v.line.at < reach/2 && !v.page.atStart || v.line.at >= len(lines)-reach/2 && !v.page.atEnd) {
			v.wanted.around = v.at
		}
	}
}

// seek goes to the next wanted line, however far away.
func (v *logsView) seek(m *model, what string, from index.Position, direction int, sieve func(string) bool, wanted func(*index.Line) bool) {
	ix, key := m.Index, v.wanted
	search := key.search(ix, direction, from, wanted)
	search.Sieve = sieve
	m.need("seek", [3]any{what, from, direction}, func(ctx context.Context) func() {
		for line, err := range ix.Search(ctx, search) {
			return func() {
				if err != nil {
					m.say("%v", err)
				} else if v.wanted.stream == key.stream {
					v.goTo(line.Position())
				}
			}
		}
		return func() { m.say("No %s %s", earlierOrLater(direction), what) }
	})
}

// beyond is where to start so as to pass the cursor's own line.
func (v *logsView) beyond(p press) index.Position {
	if p.direction() > 0 {
		return v.at.Next()
	}
	return v.at
}

func (v *logsView) seekText(m *model, from index.Position, direction int) {
	if word := match.NewWord(v.search); v.search != "" {
		v.seek(m, "line with "+v.search, from, direction, word.In, func(l *index.Line) bool { return word.In(l.Payload) })
	}
}

func (v *logsView) actions(m *model) []action {
	if v.choosing {
		return v.chooser.actions(m, v)
	}
	seekLevel := func(level index.Severity) func(press) {
		return func(p press) {
			v.seek(m, level.String(), v.beyond(p), p.direction(), nil, func(l *index.Line) bool { return l.Severity == level })
		}
	}
	return append([]action{
		{keyFilter, "search", "search as you type", func(press) {
			start := v.at
			m.ask(&prompt{label: "Search: ", accept: func(string) {},
				change: func(text string) { v.search = text; v.seekText(m, start, 1) },
				cancel: func() { m.cancel("seek"); v.search = ""; v.goTo(start) }})
		}},
		{keyMatch, "next", "next or previous match", func(p press) { v.seekText(m, v.beyond(p), p.direction()) }},
		{keyLevel, "level", "show all lines, warnings and errors, or errors", func(press) { v.wanted.least, v.wanted.around = (v.wanted.least+1)%3, v.at }},
		{keyPane, "other log", "choose another log", func(press) { v.choosing = true }},
		{keyError, "", "next or previous error", seekLevel(index.Error)},
		{keyWarning, "", "next or previous warning", seekLevel(index.Warning)},
	}, v.lineStyle.actions()...)
}

func (v *logsView) title(m *model) string {
	title := streamName(v.wanted.stream)
	if v.wanted.node != "" {
		title += " on " + v.wanted.node
	}
	title += [...]string{"", ", warnings and errors", ", errors"}[v.wanted.least]
	if m.busy("seek") {
		title += ", searching…"
	}
	return title
}

// klogHeader is the level and time that the row already shows.
var klogHeader = regexp.MustCompile(`^[IWEF]\d{4} \S+ +\d+ `)

func (v *logsView) draw(m *model, s *screen, a area) {
	if v.choosing {
		v.chooser.draw(m, s, a)
		return
	}
	a = s.heading(a, tail(prose.OneLine(v.title(m)), a.width-6), true)
	lines := v.lines()
	if len(lines) == 0 && !m.busy("logs") {
		s.put(a, 0, "  No lines.")
	}
	s.drawList(a, list{&v.line, len(lines), true, func(i int) []string {
		line, mark, source, room := &lines[i], " ", "", 0
		if m.marks.find(new(line.Entry())) >= 0 {
			mark = s.styled(magenta, "*")
		}
		if name := line.Log.Name(); v.page.stream == nil || line.Log.Unit != "" && v.page.node == "" {
			room = clamp(a.width/5, 12, 40) + 1
			if line.Log.Unit != "" {
				name = line.Node + "/" + name
			}
			source = report.Pad(s.styled(cyan, report.Shorten(prose.OneLine(report.WithoutDomain(name, line.Node)), room-1)), room)
		}
		head := s.styled(faint, m.rowTime(line.Time)) + mark + s.styled(severityStyles[line.Severity], report.Letter(line.Severity)) + " " + source
		return indent(head,
			v.rows(s, line.Payload[len(klogHeader.FindString(line.Payload)):], red.when(line.Severity == index.Error),
				a.width-gutter-11-room, i == v.line.at, false))
	}, func(by int) { v.move(m, by) }})
}
