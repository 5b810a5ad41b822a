package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// streamChooser lists the containers and units that have a log.
type streamChooser struct {
	list   cursor
	filter string
	ticked []*index.Log // never written to, as earlier states share it
	// forBeside is set where the choice opens as the second log.
	forBeside bool
}

// takes narrows the list by a key that is a part of a name, and reports whether it was one.
func (c *streamChooser) takes(msg tea.KeyPressMsg) bool {
	switch runes := []rune(c.filter); {
	case keyUndo.matches(msg):
		c.filter = string(runes[:max(len(runes)-1, 0)])
	case msg.Text == "" || keyTick.matches(msg) || keyBeside.matches(msg) || keyHelp.matches(msg):
		return false
	case keyFilter.matches(msg) && c.filter == "": // as other lists are narrowed
	default:
		c.filter += msg.Text
	}
	c.list = cursor{}
	return true
}

// key gives the ticked logs, or else the one under the cursor.
func (c *streamChooser) key(m *model) (k pageKey, ok bool) {
	choices := c.choices(m)
	switch {
	case len(c.ticked) > 1:
		k.merged = new([]*index.Log)
		for _, log := range c.ticked {
			*k.merged = append(*k.merged, log.Stream()...)
		}
	case len(c.ticked) == 1:
		k.stream = c.ticked[0]
	case c.list.at < len(choices):
		k.stream = choices[c.list.at].log
	default:
		return k, false
	}
	return k, true
}

func (c *streamChooser) tick(m *model) {
	choices := c.choices(m)
	if c.list.at >= len(choices) || choices[c.list.at].log == nil {
		return
	}
	log, before := choices[c.list.at].log, len(c.ticked)
	if c.ticked = slices.DeleteFunc(slices.Clone(c.ticked), func(l *index.Log) bool { return l == log }); len(c.ticked) == before {
		c.ticked = append(c.ticked, log)
	}
	c.list.move(1, len(choices))
}

func streamName(log *index.Log) string {
	switch {
	case log == nil:
		return "All logs, merged"
	case log.Unit != "":
		return "journal/" + log.Unit
	}
	return strings.TrimPrefix(log.Object.Namespace+"/"+log.Name(), "/")
}

// A stream is a container's or unit's first file, and the name to choose it by. A nil log stands for all.
type stream struct {
	name string
	log  *index.Log
}

func (c *streamChooser) choices(m *model) []stream {
	if m.cache.streams == nil {
		m.cache.streams = []stream{{name: streamName(nil)}}
		for _, log := range m.Raw.Logs {
			if log.Stream()[0] == log {
				m.cache.streams = append(m.cache.streams, stream{name: streamName(log), log: log})
			}
		}
	}
	if c.filter == "" {
		return m.cache.streams
	}
	word := match.NewWord(c.filter)
	return slices.DeleteFunc(slices.Clone(m.cache.streams), func(s stream) bool { return !word.In(s.name) })
}

func (c *streamChooser) actions(m *model, v *logsView) []action {
	closeList := func(press) { v.choosing, *c = false, streamChooser{} }
	open := func(beside bool) {
		k, ok := c.key(m)
		if !ok {
			return
		}
		closeList(0)
		m.remember()
		if beside {
			v.beside = besidePane{open: true, wanted: k}
			return
		}
		v.open(k.stream, "")
		v.wanted.merged = k.merged
		v.goTo(index.Position{Time: m.moment})
	}
	return []action{
		keyEnter.does("open", "open this log, or the ticked ones merged, at this moment", func(press) { open(c.forBeside) }),
		keyTick.does("tick", "tick or untick it", func(press) { c.tick(m) }),
		keyBeside.does("beside", "open it beside the log that is shown", func(press) { open(true) }),
		keyEscape.does("back", "back to the lines", closeList), keyPane.does("", "back to the lines", closeList),
	}
}

func (c *streamChooser) draw(m *model, s *screen, a area) {
	choices := c.choices(m)
	title := "Logs: " + cmp.Or(c.filter, "type to narrow")
	if len(c.ticked) > 0 {
		title += ", " + prose.Number(len(c.ticked)) + " ticked"
	}
	a = s.heading(a, title, true)
	s.drawList(a, list{cursor: &c.list, items: len(choices), focused: true, render: func(i int) []string {
		row, lines := s.paint("", choices[i].name), 0
		if choices[i].log == nil {
			return []string{row}
		}
		if slices.Contains(c.ticked, choices[i].log) {
			row = s.styled(green, "✓ ") + row
		}
		for _, file := range choices[i].log.Stream() {
			lines += file.Lines()
		}
		return []string{row + "  " + s.styled(faint, prose.Count(lines, "line"))}
	}, click: func(by int) { c.list.move(by, len(choices)) }})
}

// ownLog finds the log that the selection lies in, or else that of its pod or node.
func (m *model) ownLog() (log *index.Log, node string) {
	chosen := m.selection
	if chosen.object.Kind == "Node" {
		node = chosen.object.Name
	}
	log = m.Raw.LogAt(chosen.origin)
	if log == nil {
		logs := m.Raw.LogsOf(chosen.object)
		if len(logs) == 0 { // an operator or a Deployment speaks through its pods
			logs = slices.DeleteFunc(slices.Clone(m.Raw.Logs), func(l *index.Log) bool {
				return !slices.Contains(m.OwnersOf(l.Object), chosen.object) &&
					(chosen.object.Kind != "ClusterOperator" || m.OperatorOf(l.Object) != chosen.object.Name)
			})
		}
		if len(logs) == 0 {
			return nil, ""
		}
		log = slices.MaxFunc(logs, func(a, b *index.Log) int { return cmp.Or(m.fit(a)-m.fit(b), a.Lines()-b.Lines()) })
	}
	if log.Unit == "" {
		node = ""
	}
	return log, node
}

// fit scores how likely a log is the one that the selection calls for.
func (m *model) fit(log *index.Log) (score int) {
	e := m.selection.entry
	for _, holds := range []bool{
		e != nil && e.Actor != "" && log.Container == e.Actor, log.Unit == "kubelet",
		match.NewWord("operator").In(log.Container), log.First <= m.moment && m.moment <= log.Last,
	} {
		score *= 2
		if holds {
			score++
		}
	}
	return score
}

func (m *model) openOwnLog() {
	if log, _ := m.ownLog(); log == nil {
		m.say(
			"The archive has no log of %s; %s shows all logs",
			cmp.Or(m.selection.object.Short(), "the selection"),
			keyAllLogs.label,
		)
		return
	}
	m.remember()
	m.show(logsID)
}

// openAllLogs takes the timeline's filter along. Where it is already in force, it is dropped.
func (m *model) openAllLogs() {
	query := m.timeline.query
	if m.view == logsID && m.logs.wanted.query != "" {
		query = ""
	}
	filter := m.logs.wanted.filter
	wasAll := m.logs.wanted.stream == nil
	m.remember()
	m.show(logsID)
	m.logs.open(nil, "")
	m.logs.wanted.query = query
	if wasAll {
		m.logs.wanted.filter = filter
	}
}
