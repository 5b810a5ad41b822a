package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

type level int

const (
	menuLevel level = iota
	tableLevel
	objectLevel
)

// objectsView goes from a menu of topics and kinds to a table, and from one of its rows to an object.
type objectsView struct {
	level      level
	menu       cursor
	menuFilter string
	table      tablePane
	page       objectPage
	// jumped is set where the page was not opened from the table, so that esc goes back and not up.
	jumped bool
}

// firstKinds lead the menu.
var firstKinds = []string{"ClusterOperator", "Node", "MachineConfigPool", "Pod", "Deployment"}

// sheets returns the topics, and the kinds that have objects.
func (m *model) sheets() []sheetKey {
	if m.cache.menu != nil {
		return m.cache.menu
	}
	for _, topic := range show.Topics() {
		m.cache.menu = append(m.cache.menu, sheetKey{topic: topic})
	}
	kinds := slices.Clone(m.Kinds())
	position := func(k *index.Kind) int {
		if i := slices.Index(firstKinds, k.Name); i >= 0 && k == m.Kind(k.Name) {
			return i
		}
		return len(firstKinds)
	}
	slices.SortStableFunc(kinds, func(a, b *index.Kind) int { return position(a) - position(b) })
	for _, k := range kinds {
		if m.objectCount(k) > 0 {
			m.cache.menu = append(m.cache.menu, sheetKey{kind: k})
		}
	}
	return m.cache.menu
}

func (m *model) objectCount(k *index.Kind) int {
	if _, known := m.cache.objectCounts[k]; !known {
		m.cache.objectCounts[k] = len(m.OfKind(k))
	}
	return m.cache.objectCounts[k]
}

func (v *objectsView) choices(m *model) []sheetKey {
	word := match.NewWord(v.menuFilter)
	return slices.DeleteFunc(slices.Clone(m.sheets()), func(k sheetKey) bool {
		if k.topic != nil {
			return !word.In(k.topic.Name)
		}
		return !word.In(k.kind.FullName()) && !slices.Contains(k.kind.ShortNames, v.menuFilter)
	})
}

// openSheet jumps to a topic's or a kind's table.
func (m *model) openSheet(key sheetKey) {
	m.remember()
	m.selection = selection{}
	m.objects = objectsView{level: tableLevel}
	m.objects.menu.jump(slices.Index(m.sheets(), key))
	m.show(objectsID)
}

// openObject jumps to an object, which the archive need not hold: what needs it may still be known.
func (m *model) openObject(r index.Ref) {
	m.remember()
	m.selectObject(r)
	m.objects.level = menuLevel
	m.show(objectsID)
	m.objects.showObject(m, r)
	m.objects.jumped = true
}

func (v *objectsView) follow(m *model) {
	r := m.selection.object
	row := v.table.chosen().row
	switch {
	case m.Object(r) == nil:
	case v.level == objectLevel && v.page.ref == r:
	case v.level == tableLevel && row != nil && row.Object == r:
	default:
		v.showObject(m, r)
	}
}

// showObject opens an object's page, above the table of its kind.
func (v *objectsView) showObject(m *model, r index.Ref) {
	*v = objectsView{level: objectLevel, page: objectPage{ref: r}}
	at := slices.IndexFunc(
		m.sheets(),
		func(k sheetKey) bool { return k.kind != nil && k.kind.Ref(r.Namespace, r.Name) == r },
	)
	if at >= 0 {
		v.menu.jump(at)
		v.table = tablePane{source: m.sheets()[at], seek: r}
	}
}

func (v *objectsView) work(m *model) {
	if v.level == objectLevel {
		v.page.work(m)
		return
	}
	var source sheetKey
	if choices := v.choices(m); v.menu.at < len(choices) {
		source = choices[v.menu.at]
	}
	v.table.turnTo(source)
	v.table.work(m, func() { v.move(m, 0) })
}

func (v *objectsView) move(m *model, by int) {
	switch {
	case m.view != objectsID:
	case v.level == menuLevel:
		v.menu.move(by, len(v.choices(m)))
	case v.level == objectLevel:
		v.page.move(m, by)
	default:
		v.table.line.move(by, len(v.table.lines()))
		if row := v.table.chosen().row; row != nil {
			m.selection = selection{object: row.Object, origin: row.Origin, text: rowText(row)}
		}
	}
}

func (v *objectsView) focus(m *model, l level, by int) {
	v.level = l
	v.move(m, by)
}

func (v *objectsView) markable(m *model) (marks.Mark, error) {
	switch row := v.table.chosen().row; {
	case v.level == objectLevel:
		return v.page.markable(m)
	case v.level == menuLevel || row == nil:
	case row.Object != index.Ref{}:
		return m.notebook.OfObject(row.Object), nil
	case row.Origin.File != "":
		return m.notebook.OfLine(row.Origin)
	}
	return marks.Mark{}, errNothingToMark
}

func (v *objectsView) openRow(m *model) {
	switch line := v.table.chosen(); {
	case line.folded:
		v.table.allRows = true
	case line.row == nil:
	case m.Object(line.row.Object) != nil:
		v.page, v.jumped = objectPage{ref: line.row.Object}, false
		v.focus(m, objectLevel, 0)
	default:
		m.openSource(line.row.Origin)
	}
}

func (v *objectsView) actions(m *model) []action {
	up := func(press) {
		if v.level == objectLevel && v.jumped {
			m.travel(-1)
		} else {
			v.focus(m, v.level-1, 0)
		}
	}
	switch v.level {
	case objectLevel:
		return slices.Concat(
			v.page.actions(m),
			m.objectActions(true),
			[]action{keyEscape.does("", "back, or up to the table", up)},
		)
	case tableLevel:
		open := keyEnter.does("open", "go to the row's object, or else to its file", func(press) { v.openRow(m) })
		return slices.Concat([]action{open}, v.table.actions(m), m.objectActions(true), []action{
			keyEscape.does("", "up to the topics and kinds", up), keyPane.does("", "up to the topics and kinds", up),
		})
	}
	down := func(press) { v.focus(m, tableLevel, 0) }
	return []action{
		keyEnter.does("open", "go to the table", down), keyPane.does("", "go to the table", down),
		keyFilter.does("narrow", "narrow the list as you type", func(press) {
			set := func(text string) { v.menuFilter, v.menu = strings.TrimSpace(text), cursor{} }
			m.ask(
				&prompt{
					label:  "Narrow: ",
					text:   v.menuFilter,
					change: set,
					cancel: func() { set("") },
					accept: func(string) {},
				},
			)
		}),
	}
}

func (v *objectsView) draw(m *model, s *screen, a area) {
	const wide = 180
	if v.level == objectLevel {
		v.page.draw(m, s, a)
		return
	}
	if v.level == menuLevel || a.width >= wide {
		var menu area
		menu, a = a.cutLeft(min(a.width/3, 36))
		v.drawMenu(m, s, menu)
		a = s.divider(a)
	}
	v.table.draw(m, s, a, v.level == tableLevel, func(by int) { v.focus(m, tableLevel, by) })
}

func (v *objectsView) drawMenu(m *model, s *screen, a area) {
	choices := v.choices(m)
	a = s.heading(a, strings.TrimSpace("Topics and kinds "+v.menuFilter), v.level == menuLevel)
	s.drawList(a, list{cursor: &v.menu, items: len(choices), focused: v.level == menuLevel,
		render: func(i int) []string {
			if topic := choices[i].topic; topic != nil {
				return []string{s.styled(faint, "topic ") + s.paint(cyan, topic.Name)}
			}
			k := choices[i].kind
			count := s.styled(faint, fmt.Sprintf("%5d ", m.objectCount(k)))
			return []string{count + s.paint("", k.Name) + " " + s.paint(faint, k.Group)}
		},
		click: func(by int) { v.focus(m, menuLevel, by) },
	})
}

// askTopic offers the topics, each under a letter of its name.
func (m *model) askTopic() {
	p := &prompt{label: "Show: ", remark: "a topic's letter, or enter", rows: len(show.Topics())}
	var letters []string
	for i, topic := range show.Topics() {
		at := strings.IndexFunc(topic.Name, func(r rune) bool { return !slices.Contains(letters, string(r)) })
		letter := " " // it can still be chosen with the arrows
		if at >= 0 {
			letter = topic.Name[at : at+1]
		}
		letters = append(letters, letter)
		label := letter + "  " + report.Pad(topic.Name, 11) + topic.Answers
		p.choices = append(p.choices, fuzzy.Match{Str: label, Index: i, MatchedIndexes: []int{0}})
	}
	open := func(i int) { m.prompt = nil; m.openSheet(sheetKey{topic: show.Topics()[i]}) }
	p.accept = func(string) { open(p.chosen.at) }
	p.change = func(text string) {
		if i := slices.Index(letters, text); i >= 0 {
			open(i)
		} else if text != "" {
			p.setText("")
		}
	}
	m.ask(p)
}
