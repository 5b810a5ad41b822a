package tui

import (
	"context"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// A lineSearch looks for the next wanted line, however far away.
type lineSearch struct {
	what      string
	from      index.Position
	direction int
	// wraps makes it go on from the other end.
	wraps     bool
	prefilter func(string) bool
	wanted    func(*index.Line) bool
}

func (s lineSearch) run(ctx context.Context, ix *index.Index, key pageKey, from index.Position) (*index.Line, error) {
	search := key.search(ix, s.direction, from)
	shown := search.Match
	search.Match = func(l *index.Line) bool { return s.wanted(l) && shown(l) }
	if s.prefilter != nil {
		search.Prefilter = s.prefilter
	}
	for line, err := range ix.Search(ctx, search) {
		return &line, err
	}
	return nil, nil
}

func (v *logsView) seek(m *model, s lineSearch) {
	ix, key := m.Raw, v.wanted
	m.need("seek", [3]any{s.what, s.from, s.direction}, func(ctx context.Context) func() {
		line, err := s.run(ctx, ix, key, s.from)
		wrapped := line == nil && s.wraps
		if wrapped && s.direction > 0 {
			line, err = s.run(ctx, ix, key, startOfLogs)
		} else if wrapped {
			line, err = s.run(ctx, ix, key, endOfLogs)
		}
		return func() {
			switch {
			case err != nil:
				m.say("%v", err)
			case line == nil && s.wraps:
				m.sayNotFound(s.what)
			case line == nil:
				m.say("No %s %s", earlierOrLater(s.direction), s.what)
			case v.wanted.stream == key.stream && v.wanted.merged == key.merged && v.wanted.value == key.value:
				v.goTo(line.Position())
				if wrapped {
					m.sayWrapped(s.direction)
				}
			}
		}
	})
}

// beyond is where to start so as to pass the cursor's own row.
// Lines that are only alike may hide a match, and are not passed.
func (v *logsView) beyond(p press) index.Position {
	if p.direction() < 0 {
		return v.at
	}
	if row := v.chosen(); row != nil && row.Position() == v.at && v.wanted.fold == foldEqual {
		return row.last.Next()
	}
	return v.at.Next()
}

func (v *logsView) askSearch(m *model) {
	start := v.at
	m.ask(&prompt{
		label: "Search: ", accept: func(string) {},
		change: func(text string) { v.search = text; v.seekText(m, start, 1) },
		cancel: func() { m.cancel("seek"); v.search = ""; v.goTo(start) },
	})
}

func (v *logsView) seekText(m *model, from index.Position, direction int) {
	if v.search == "" {
		m.cancel("seek")
		return
	}
	word := match.NewWord(v.search)
	v.seek(m, lineSearch{
		what: v.search, from: from, direction: direction, wraps: true, prefilter: word.In,
		wanted: func(l *index.Line) bool { return word.In(l.Payload) },
	})
}

func (v *logsView) seekLevel(m *model, p press, level index.Severity) {
	v.seek(m, lineSearch{
		what: level.String(), from: v.beyond(p), direction: p.direction(),
		wanted: func(l *index.Line) bool { return l.Severity == level },
	})
}

func (v *logsView) askFilter(m *model, keep bool) {
	p := &prompt{label: "Hide lines that match: ", remark: "a regular expression"}
	if keep {
		p.label = "Keep lines that match: "
	}
	p.accept = func(text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		re, err := match.Compile(text, true)
		if err != nil {
			m.prompt = p
			m.say("%v", err)
			return
		}
		v.addFilter(keep, "/"+text+"/", func(l *index.Line) bool { return re.MatchString(l.Payload) })
	}
	m.ask(p)
}

func (v *logsView) likeThis(keep bool) {
	if row := v.chosen(); row != nil {
		pattern := row.Pattern()
		v.addFilter(keep, `"`+prose.Clip(pattern, 24)+`"`, func(l *index.Line) bool { return l.Pattern() == pattern })
	}
}

func (v *logsView) addFilter(keep bool, label string, matches func(*index.Line) bool) {
	v.wanted.filter = &lineFilter{earlier: v.wanted.filter, keep: keep, label: label, matches: matches}
	v.wanted.around = v.at
}

func (v *logsView) dropFilter(m *model) {
	switch {
	case v.wanted.filter != nil:
		v.wanted.filter = v.wanted.filter.earlier
	case v.wanted.query != "" || v.wanted.value != "":
		v.wanted.query, v.wanted.value = "", ""
	default:
		m.say("No filter to drop")
	}
}
