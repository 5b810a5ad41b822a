package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

// logsView shows the lines of one container or unit, or of all, around a moment.
// It holds only a page of lines, and fetches another as the cursor nears its edge.
type logsView struct {
	lineStyle
	asWritten bool
	wanted    pageKey
	page      *logPage       // it may be of an earlier key
	at        index.Position // the cursor, which outlives pages
	line      cursor

	choosing bool
	chooser  streamChooser
	beside   besidePane
}

var (
	startOfLogs = index.Position{Time: 1}
	endOfLogs   = index.Position{Time: math.MaxInt64}
)

func (v *logsView) follow(m *model) {
	v.choosing = false
	v.open(m.ownLog())
	at := index.Position{Time: m.moment}
	if log := m.Raw.LogAt(m.selection.origin); log != nil {
		for line, err := range log.Read(m.selection.origin.Line) {
			if err == nil {
				at = line.Position()
			}
			break
		}
	}
	v.goTo(at)
}

// open turns to another log. Filters belong to the log that they were made for.
func (v *logsView) open(log *index.Log, node string) {
	if old := v.wanted.stream; (old == nil) != (log == nil) || log != nil && old.Stream()[0] != log.Stream()[0] {
		v.wanted.filter = nil
	}
	v.wanted.stream, v.wanted.node, v.wanted.query, v.wanted.merged, v.wanted.value = log, node, "", nil, ""
}

func (v *logsView) showEveryLine() { v.wanted.filter, v.wanted.least = nil, index.Info }

func (v *logsView) goTo(at index.Position) { v.at, v.wanted.around, v.line.row = at, at, 8 }

func (v *logsView) work(m *model) {
	v.beside.work(m, min(v.at.Time, endOfLogs.Time-1))
	ix, key := m.Raw, v.wanted
	if v.page != nil && v.page.pageKey == key {
		return
	}
	m.need("logs", key, func(ctx context.Context) func() {
		page, err := key.fetch(ctx, ix)
		return func() {
			if err != nil {
				m.say("%v", err)
			}
			if v.wanted == key {
				v.turnTo(m, page)
			}
		}
	})
}

func (v *logsView) turnTo(m *model, page *logPage) {
	if len(page.rows) == 0 && page.query != "" && page.filter == nil && page.least == index.Info {
		v.wanted.query = ""
		m.say("No log line matches the timeline's filter, so all are shown")
		return
	}
	v.page = page
	at, _ := slices.BinarySearchFunc(
		page.rows,
		v.at,
		func(r logRow, at index.Position) int { return r.last.Compare(at) },
	)
	v.line.at = clamp(at, 0, len(page.rows)-1)
	v.choose(m)
}

func (v *logsView) rows() []logRow {
	if v.page == nil {
		return nil
	}
	return v.page.rows
}

func (v *logsView) chosen() *logRow {
	if rows := v.rows(); v.line.at < len(rows) {
		return &rows[v.line.at]
	}
	return nil
}

// choose makes the line under the cursor the selection. An entry that begins at that line stays selected.
func (v *logsView) choose(m *model) {
	row := v.chosen()
	if row == nil || m.view != logsID {
		return
	}
	v.at = row.Position()
	if m.selection.entry == nil || row.Origin() != m.selection.origin {
		m.selectEntry(new(row.Entry()))
	}
	m.selection.line, m.selection.text = true, row.Raw+"\n"+row.Origin().String()
}

func (v *logsView) move(m *model, by int) {
	switch rows := v.rows(); {
	case v.choosing:
		v.chooser.list.move(by, len(v.chooser.choices(m)))
	case by <= -farthest:
		v.goTo(startOfLogs)
	case by >= farthest:
		v.goTo(endOfLogs)
	case len(rows) > 0:
		v.line.move(by, len(rows))
		v.choose(m)
		nearEdge := v.line.at < reach/2 && !v.page.atStart || v.line.at >= len(rows)-reach/2 && !v.page.atEnd
		if nearEdge && !m.busy("logs") {
			v.wanted.around = v.at
		}
	}
}

func (v *logsView) markable(m *model) (marks.Mark, error) {
	if row := v.chosen(); row != nil && !v.choosing {
		return m.notebook.OfLine(row.Origin())
	}
	return marks.Mark{}, errNothingToMark
}

func (v *logsView) actions(m *model) []action {
	if v.choosing {
		return v.chooser.actions(m, v)
	}
	// narrow changes which lines are shown, and stays at the cursor.
	narrow := func(change func(press)) func(press) {
		return func(p press) { change(p); v.wanted.around = v.at }
	}
	return append([]action{
		keyFilter.does("search", "search as you type", func(press) { v.askSearch(m) }),
		keyMatch.does("next", "next or previous match", func(p press) { v.seekText(m, v.beyond(p), p.direction()) }),
		keyKeepHide.does("keep, hide", "keep only, or hide, lines that match a regular expression", func(p press) {
			v.askFilter(m, p.direction() > 0)
		}),
		keyLikeThis.does(
			"",
			"keep only, or hide, lines like this one",
			narrow(func(p press) { v.likeThis(p.direction() > 0) }),
		),
		keyUndo.does("", "drop the last of those filters", narrow(func(press) { v.dropFilter(m) })),
		keyLevel.does("level", "show all lines, warnings and errors, or errors", narrow(func(press) {
			v.wanted.least = (v.wanted.least + 1) % (index.Error + 1)
		})),
		keyFold.does("fold", "fold stack traces and repeated lines that are equal, that are alike, or nothing", narrow(func(press) {
			v.wanted.fold = (v.wanted.fold + 1) % foldings
			m.say(
				"Folding %s",
				[...]string{"equal lines", "lines that differ only in numbers and names", "nothing"}[v.wanted.fold],
			)
		})),
		keyPane.does("other log", "choose another log, or several to merge", func(press) { v.choosing, v.chooser.forBeside = true, false }),
		keyBeside.does("beside", "open a second log beside it, locked in time, or go over to that", func(press) { v.switchSides(); v.choose(m) }),
		keyAlone.does("", "close the second log", func(press) { v.beside = besidePane{} }),
		keyFollow.does("follow", "follow a value of this line through all logs and audit records", func(press) { v.askFollow(m) }),
		keySave.does("", "save the log as filtered, masked; tab there saves the write-up", func(press) { v.askSave(m) }),
		keyError.does("", "next or previous error", func(p press) { v.seekLevel(m, p, index.Error) }),
		keyWarning.does("", "next or previous warning", func(p press) { v.seekLevel(m, p, index.Warning) }),
		keyAsWritten.does(
			"",
			"show whole lines as the program wrote them, or their messages",
			func(press) { v.asWritten = !v.asWritten },
		),
	}, v.lineStyle.actions()...)
}

func (v *logsView) title(m *model) string {
	title := v.wanted.title()
	if m.busy("seek") || m.busy("logs") && (v.wanted.filter != nil || v.wanted.query != "" || v.wanted.value != "") {
		title += ", searching…"
	}
	return title
}

func (v *logsView) draw(m *model, s *screen, a area) {
	switch {
	case v.choosing:
		v.chooser.draw(m, s, a)
	case v.beside.open:
		v.drawBoth(m, s, a)
	default:
		v.drawLines(m, s, a)
	}
}

func (v *logsView) drawLines(m *model, s *screen, a area) {
	a = s.heading(a, tail(s.safe(v.title(m)), a.width-6), true)
	rows := v.rows()
	switch {
	case len(rows) > 0 || m.busy("logs"):
	case v.wanted.filter != nil:
		s.put(a, 0, "  No line passes the filters; "+keyUndo.label+" drops the last.")
	default:
		s.put(a, 0, "  No lines.")
	}
	s.drawList(a, list{cursor: &v.line, items: len(rows), focused: true,
		render: func(i int) []string { return v.render(m, s, v.page, i, a.width-gutter, i == v.line.at) },
		click:  func(by int) { v.move(m, by) },
	})
}

// ownHeader matches a time, and a level after it, that a line's message may still start with:
// that of Go's log package, of a bracketed header, or of a program whose output another passes on.
var ownHeader = match.MustCompile(`^\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[.,\d]*(?:Z|[+-]\d\d:?\d\d)?` +
	`(?:\s+\[?(?i:debug|info|warn|warning|error)\b[\]:]?)?(?:\s*[\w:]*\])?:?\s+`)

func (v *logsView) render(m *model, s *screen, page *logPage, i, width int, chosen bool) []string {
	row := &page.rows[i]
	mark, when := m.notebook.OnLine(row.Origin()), m.rowTime(row.Time)
	if page.precise && m.clock != relativeClock {
		if strings.Contains(when, ":") {
			when += row.Time.UTC().Format(".000")
		}
		when = report.Pad(when, len("15:04:05.000"))
	}
	request, isRequest := m.Raw.RequestOn(&row.Line)
	head := s.styled(faint, when) + s.star(mark) +
		s.styled(severityStyles[row.Severity], report.Letter(row.Severity)) + " "
	if page.stream == nil || row.Log.Unit != "" && page.node == "" {
		name, room := row.Log.Name(), clamp(width/5, 12, 40)
		if isRequest {
			name = "audit"
		} else if row.Log.Unit != "" {
			name = row.Node + "/" + name
		}
		head += s.nameColumn(report.WithoutDomain(name, row.Node), room)
	}
	text := row.Payload
	if isRequest && !v.asWritten {
		text = fmt.Sprintf("%d %s %s by %s from %s", request.Code, request.Verb, casefile.RequestTarget(&request), request.User, request.Source)
	} else if !v.asWritten {
		text = row.Message()
		text = text[len(ownHeader.FindString(text)):]
	}
	if row.frames > 0 {
		text = strings.TrimSpace("+" + prose.Count(row.frames, "line") + " " + text + " " + row.cause)
	}
	if row.count > 1 {
		text = "×" + prose.Number(row.count) + " " + text
	}
	width -= ansi.StringWidth(head)
	rows := v.paint(s, text, red.when(row.Severity == index.Error), width, chosen, false)
	return indent(head, append(rows, s.noteRows(mark, width)...))
}
