package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

// lanesView draws each operator's, pool's, node's and static pod's state as a bar over time.
type lanesView struct {
	list       cursor
	bySettling bool
}

var (
	stateGlyphs = []rune("─═╌·░▒█")
	stateStyles = [...]style{green, green, magenta, faint, cyan, yellow, red}
)

func (v *lanesView) lanes(m *model) []report.Lane {
	if m.cache.laneStates == nil {
		m.cache.lanes = report.Lanes(m.Index)
		m.cache.settledLanes, m.cache.laneStates = report.BySettling(m.cache.lanes), report.StatesIn(m.cache.lanes)
	}
	if v.bySettling {
		return m.cache.settledLanes
	}
	return m.cache.lanes
}

func (v *lanesView) lane(m *model) *report.Lane {
	if lanes := v.lanes(m); v.list.at < len(lanes) {
		return &lanes[v.list.at]
	}
	return nil
}

func (v *lanesView) follow(m *model) {
	operator := index.RefTo("ClusterOperator", "", m.OperatorOf(m.selection.object))
	for _, r := range []index.Ref{m.selection.object, operator} {
		if i := slices.IndexFunc(v.lanes(m), func(l report.Lane) bool { return l.Object == r }); i >= 0 {
			v.list = cursor{at: i, row: farthest}
			return
		}
	}
}

func (v *lanesView) work(*model) {}

func (v *lanesView) move(m *model, by int) {
	v.list.move(by, len(v.lanes(m)))
	if lane := v.lane(m); lane != nil {
		m.selectObject(lane.Object)
	}
}

func (v *lanesView) goTo(m *model, t index.Time) {
	m.selection.entry = nil
	m.setMoment(min(t, m.Now))
}

// step goes to the next start of a state at least as bad as least.
func (v *lanesView) step(m *model, direction int, least report.State) {
	if lane := v.lane(m); lane != nil {
		segments := slices.Clone(lane.Segments)
		if direction < 0 {
			slices.Reverse(segments)
		}
		for _, s := range segments {
			if s.State >= least && (s.From-m.moment)*index.Time(direction) > 0 {
				v.goTo(m, s.From)
				return
			}
		}
	}
	m.say("No more of that in this lane")
}

// laneFields are the query fields that pick a lane's entries, by its kind.
var laneFields = map[string]string{
	"ClusterOperator": "operator:", "MachineConfigPool": "pool:", "Node": "node:", "Pod": "name:",
}

func (v *lanesView) open(m *model) {
	lane := v.lane(m)
	if lane == nil {
		return
	}
	m.remember()
	field := laneFields[lane.Object.Kind]
	m.timeline.query = field + index.QuoteValue(lane.Object.Name)
	if field == "" {
		m.timeline.query = "source:version,operator"
	}
	m.selection.entry, m.timeline.pane = nil, listPane
	m.show(timelineID)
}

func (v *lanesView) markable(m *model) (marks.Mark, error) {
	if lane := v.lane(m); lane != nil {
		return m.notebook.OfObject(lane.Object), nil
	}
	return marks.Mark{}, errNothingToMark
}

func (v *lanesView) actions(m *model) []action {
	return []action{
		keyEnter.does("timeline", "open this lane's timeline at this moment", func(press) { v.open(m) }),
		keySideways.does(
			"time",
			"move through time",
			func(p press) { v.goTo(m, m.moment+m.window.length()/50*index.Time(p.direction())) },
		),
		keyZoom.does("zoom", "zoom in or out", m.zoom),
		keyOrder.does("order", "order the lanes by when each settled, or with the worst first", func(press) {
			v.bySettling = !v.bySettling
			v.list = cursor{}
			v.move(m, 0)
		}),
		keyError.does(
			"fault",
			"next or previous time that the lane turned degraded or down",
			func(p press) { v.step(m, p.direction(), report.Degraded) },
		),
		keyObject.does(
			"",
			"next or previous change in the lane",
			func(p press) { v.step(m, p.direction(), report.Healthy) },
		),
	}
}

func (v *lanesView) draw(m *model, s *screen, a area) {
	lanes := v.lanes(m)
	if len(lanes) == 0 {
		s.put(a, 1, "  The archive has no operators, pools or nodes, so their state is unknown.")
		return
	}
	nameWidth := clamp(a.width*3/10, 20, 50)
	endWidth := 1 // for the state at the end, which may have been known for only an instant
	if a.width >= 100 {
		endWidth = len("outdated")
	}
	columns := max(a.width-gutter-nameWidth-endWidth-2, 1)
	here := m.window.column(m.moment, columns)
	axis, a := a.cutTop(2)
	a, status := a.cutTop(a.height - 3)
	corner, axis := axis.cutLeft(gutter + nameWidth + 1)
	order := "worst first"
	if v.bySettling {
		order = "as they settled"
	}
	s.put(corner, 0, "  "+s.styled(faint, prose.Duration(m.window.to.Sub(m.window.from))+" shown"))
	s.put(corner, 1, "  "+s.styled(faint, order))
	m.drawTicks(s, axis, columns)
	s.onClick(axis, 1, func(x int) { v.goTo(m, m.window.start(x, columns)) })
	s.drawList(a, list{cursor: &v.list, items: len(lanes), focused: true, render: func(i int) []string {
		name := s.safe(lanes[i].Name)
		if lanes[i].Nested {
			name = "  " + name
		}
		name = report.Pad(s.styled(bold.when(i == v.list.at), report.Shorten(name, nameWidth)), nameWidth)
		star := s.star(m.notebook.Find(marks.ObjectKey(lanes[i].Object)))
		return []string{name + star + v.bar(m, s, &lanes[i], columns, here) + " " + lastState(s, &lanes[i], endWidth)}
	}, click: func(by int) { v.move(m, by) }})
	v.drawStatus(m, s, status)
}

// drawStatus takes three rows: the chosen lane, its state at the moment, and the legend.
func (v *lanesView) drawStatus(m *model, s *screen, status area) {
	if lane := v.lane(m); lane != nil {
		settled := "has not settled"
		if at := lane.Settled; at != 0 {
			settled = "settled " + m.fullTime(at)
		}
		s.spread(status, 0, " "+s.paint(bold, lane.Name), s.styled(faint, settled+" "))
		s.put(status, 1, " "+s.paint("", describeSegment(m, lane, lane.Worst(m.moment, m.moment))))
	}
	var legend string
	for _, state := range m.cache.laneStates {
		glyph := s.styled(stateStyles[state], string(stateGlyphs[state]))
		legend += " " + glyph + " " + s.styled(faint, state.String()) + " "
	}
	if revision := s.styled(faint, " 7 revision"); ansi.StringWidth(legend+revision) < status.width {
		legend += revision
	}
	s.put(status, 2, legend)
}

func describeSegment(m *model, lane *report.Lane, s report.Segment) string {
	switch {
	case s.State == report.Unknown:
		return "is unknown at this moment: the archive has no record"
	case s.State == report.Healthy && s.Label != "":
		return "is at revision " + s.Label + " since " + m.fullTime(s.From)
	}
	if n := m.Node(lane.Object.Name); n != nil && n.Reason != "" && s.State == report.Degraded && s.To == m.Now {
		s.Label = n.Reason
	}
	when := " for " + prose.Duration(s.To.Sub(s.From)) + " from " + m.fullTime(s.From)
	if s.From == s.To {
		when = " since an unknown time"
	}
	return strings.TrimSuffix("is "+lane.Word(s.State)+when+": "+s.Label, ": ")
}

func lastState(s *screen, lane *report.Lane, width int) string {
	if width == 1 {
		return s.styled(stateStyles[lane.Now()], string(stateGlyphs[lane.Now()]))
	}
	return s.styled(stateStyles[lane.Now()], lane.Word(lane.Now()))
}

func (v *lanesView) bar(m *model, s *screen, lane *report.Lane, columns, here int) string {
	var bar runs
	var revision string
	var digits []rune
	for column := range columns {
		segment := lane.Worst(m.window.start(column, columns), m.window.start(column+1, columns)-1)
		glyph, st := stateGlyphs[segment.State], stateStyles[segment.State]
		if segment.State == report.Healthy && segment.Label != revision {
			revision, digits = segment.Label, []rune(s.safe(segment.Label))
		}
		if len(digits) > 0 {
			glyph, digits, st = digits[0], digits[1:], ""
		} else if column == here && segment.State <= report.Unknown {
			glyph = []rune("┼╪┼┊")[segment.State]
		}
		bar.add(st, glyph)
	}
	return bar.paint(s)
}
