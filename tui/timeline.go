package tui

import (
	"context"
	"slices"

	"inquest/index"
	"inquest/internal/casefile/marks"
)

type pane int

const (
	listPane pane = iota
	relatedPane
	detailPane
	panes
)

// wideTimeline is the width from which the detail stands beside the entries.
const wideTimeline = 150

// timelineView lists the entries that match the filter, beside the chosen one's detail and links.
type timelineView struct {
	filterKey
	shown  *filtered // nil until the first result; it may be of an earlier key
	list   cursor
	pane   pane
	scroll int // of the detail

	related    relatedList
	relatedFor *index.Entry
}

func (v *timelineView) entries() []*index.Entry {
	if v.shown == nil {
		return nil
	}
	return v.shown.entries
}

func (v *timelineView) entry() *index.Entry {
	if entries := v.entries(); v.list.at < len(entries) {
		return entries[v.list.at]
	}
	return nil
}

func (v *timelineView) follow(m *model) {
	entries := v.entries()
	if v.shown == nil || v.shown.filterKey != v.filterKey || len(entries) == 0 {
		return // it follows when its result arrives
	}
	at := index.FirstAt(entries, m.moment)
	if e := m.selection.entry; e != nil {
		if i, found := slices.BinarySearchFunc(entries, e, (*index.Entry).Compare); found {
			at = i
		}
	}
	at = min(at, len(entries)-1)
	if at != v.list.at {
		v.list.jump(at)
	}
	// While a filter is being typed, the selection stays, so that a passing query does not lose the place.
	if m.prompt != nil {
		return
	}
	asked, moment := m.selection.entry == nil, m.moment
	m.selectEntry(entries[at])
	if asked { // a time that the user named holds until they move
		m.setMoment(moment)
	}
}

func (v *timelineView) work(m *model) {
	c, key := m.Case, v.filterKey
	if _, err := index.ParseQuery(key.query); err == nil && (v.shown == nil || v.shown.filterKey != key) {
		list := v.lister(m)
		m.need("filter", key, func(ctx context.Context) func() {
			result, _ := list(ctx) // it fails only when cancelled, and then its result is dropped
			return func() {
				if v.filterKey == key {
					v.shown = result
					if m.view == timelineID {
						v.follow(m)
					}
				}
			}
		})
	}
	if e := v.entry(); e != v.relatedFor {
		v.related, v.relatedFor = relatedList{}, nil
		if e == nil || !m.cache.prepared || m.busy("filter") {
			return
		}
		m.need("related", e, func(ctx context.Context) func() {
			rows := relatedTo(ctx, c, e)
			return func() { v.related, v.relatedFor = relatedList{of: e.Object, rows: rows}, e }
		})
	}
}

func (v *timelineView) move(m *model, by int) {
	switch v.pane {
	case relatedPane:
		v.related.move(by)
	case detailPane:
		v.scroll = max(v.scroll+by, 0)
	default:
		v.list.move(by, len(v.entries()))
		v.scroll = 0
		if v.entry() != nil {
			m.selectEntry(v.entry())
		}
	}
}

// step goes to the next entry in a direction that is wanted.
func (v *timelineView) step(m *model, direction int, what string, wanted func(*index.Entry) bool) {
	entries := v.entries()
	for i := v.list.at + direction; i >= 0 && i < len(entries); i += direction {
		if wanted(entries[i]) {
			v.pane = listPane
			v.move(m, i-v.list.at)
			return
		}
	}
	m.say("No %s %s", earlierOrLater(direction), what)
}

func (v *timelineView) enter(m *model) {
	if v.pane == relatedPane {
		v.related.open(m)
	} else {
		v.pane = relatedPane
	}
}

func (v *timelineView) escape(m *model) {
	switch {
	case v.pane != listPane:
		v.pane = listPane
	case len(m.back) == 0 && v.query != "":
		v.query = ""
	default:
		m.travel(-1)
	}
}

func (v *timelineView) markable(m *model) (marks.Mark, error) {
	if row := v.related.chosen(); v.pane == relatedPane && row != nil {
		return row.mark(m), nil
	}
	if e := v.entry(); e != nil {
		return m.notebook.OfEntry(e), nil
	}
	return marks.Mark{}, errNothingToMark
}

func (v *timelineView) actions(m *model) []action {
	stepTo := func(what string, wanted func(*index.Entry) bool) func(press) {
		return func(p press) { v.step(m, p.direction(), what, wanted) }
	}
	enterHint := "related"
	if v.pane == relatedPane {
		enterHint = "open"
	}
	sameObject := func(e *index.Entry) bool { return e.Object == v.entry().Object }
	return []action{
		keyFilter.does(
			"filter",
			"filter as you type; tab completes, enter keeps, esc drops",
			func(press) { v.editFilter(m) },
		),
		keyEnter.does(enterHint, "go to the related list, and from there to the entry", func(press) { v.enter(m) }),
		keyRoutine.does("routine", "show or hide routine entries", func(press) { v.routine = !v.routine }),
		keyError.does(
			"error",
			"next or previous error",
			stepTo("error", func(e *index.Entry) bool { return e.Severity == index.Error }),
		),
		keyWarning.does(
			"",
			"next or previous warning",
			stepTo("warning", func(e *index.Entry) bool { return e.Severity == index.Warning }),
		),
		keyObject.does("", "next or previous entry of the same object", stepTo("entry of this object", sameObject)),
		keyLikeThis.does(
			"",
			"keep only, or hide, entries like this one",
			func(p press) { v.likeThis(m, p.direction() > 0) },
		),
		keyZoom.does("", "zoom the histogram in or out", m.zoom),
		keySideways.does("", "move through time by a twentieth of the histogram", func(p press) {
			v.goTo(m, m.moment+m.window.length()/20*index.Time(p.direction()), p.direction())
		}),
		keyPane.does(
			"",
			"between the list, the related entries and the detail",
			func(p press) { v.pane = (v.pane + panes + pane(p.direction())) % panes },
		),
		keyEscape.does("", "back to the list, then back", func(press) { v.escape(m) }),
	}
}

// goTo moves to the first entry from t on or, going back, to the last one before t.
func (v *timelineView) goTo(m *model, t index.Time, direction int) {
	v.pane = listPane
	v.move(m, index.FirstAt(v.entries(), t)+min(direction, 0)-v.list.at)
}

func (v *timelineView) draw(m *model, s *screen, a area) {
	top, a := a.cutTop(3)
	v.drawHistogram(m, s, top)
	v.drawFilter(m, s, top, 2)
	var entries, detail, related area
	switch {
	case a.width >= wideTimeline:
		entries, detail = a.cutLeft(a.width * 3 / 5)
	case v.pane != listPane: // on a small screen, the pane with the focus gets the room
		entries, detail = a.cutTop(min(a.height/4, 5))
	default:
		entries, detail = a.cutTop(a.height * 3 / 5)
	}
	v.drawEntries(m, s, entries)
	if a.width >= wideTimeline {
		detail = s.divider(detail)
	}
	e := v.entry()
	if e == nil {
		return
	}
	rows := m.describe(s, e, detail.width)
	share := [...]int{listPane: 6, relatedPane: 3, detailPane: 8}[v.pane]
	detail, related = detail.cutTop(min(len(rows)+1, max(detail.height*share/10, 4)))
	s.drawText(s.heading(detail, e.Object.String(), v.pane == detailPane), rows, &v.scroll)
	v.related.draw(m, s, related, v.pane == relatedPane, func(by int) { v.pane = relatedPane; v.move(m, by) })
}

func (v *timelineView) drawEntries(m *model, s *screen, a area) {
	entries := v.entries()
	if len(entries) == 0 && !m.busy("filter") {
		s.put(a, 0, "  No entry matches.")
		for row, text := range v.advice() {
			s.put(a, row+1, "  "+s.paint("", text))
		}
	}
	s.drawList(a, list{cursor: &v.list, items: len(entries), focused: v.pane == listPane, render: func(i int) []string {
		return []string{m.entryRow(s, entries[i], a.width-gutter, rowStyle{chosen: i == v.list.at})}
	}, click: func(by int) { v.pane = listPane; v.move(m, by) }})
}
