package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/listing"
	"inquest/internal/marks"
	"inquest/internal/match"
	"inquest/internal/prose"
	"inquest/internal/report"
)

type level int

const (
	kindLevel level = iota
	objectLevel
	yamlLevel
	entryLevel
	levels
)

// objectsView goes from a kind to an object, and shows its YAML and its entries.
type objectsView struct {
	level               level
	kind, object, entry cursor
	kindFilter          string
	objectFilter        string

	listed  listKey
	objects []*index.Object
	opened  *index.Object
	yaml    reader
	entries []*index.Entry
}

// listKey says which objects are listed.
type listKey struct {
	kind   *index.Kind
	filter string
}

func (v *objectsView) kinds(m *model) []*index.Kind {
	if m.cache.kinds == nil {
		m.cache.kinds = slices.DeleteFunc(slices.Clone(m.Kinds()), func(k *index.Kind) bool { return len(m.OfKind(k)) == 0 })
	}
	word := match.NewWord(v.kindFilter)
	return slices.DeleteFunc(slices.Clone(m.cache.kinds), func(k *index.Kind) bool {
		return !word.In(k.FullName()) && !slices.Contains(k.ShortNames, v.kindFilter)
	})
}

func (v *objectsView) wanted(m *model) listKey {
	if kinds := v.kinds(m); v.kind.at < len(kinds) {
		return listKey{kinds[v.kind.at], v.objectFilter}
	}
	return listKey{}
}

func (v *objectsView) chosen(m *model) *index.Object {
	if v.listed != v.wanted(m) || v.object.at >= len(v.objects) {
		return nil
	}
	return v.objects[v.object.at]
}

func (v *objectsView) follow(m *model) {
	o := m.Object(m.selection.object)
	if o == nil || o == v.chosen(m) && v.level > kindLevel {
		return
	}
	*v = objectsView{level: yamlLevel}
	v.kind.jump(slices.IndexFunc(v.kinds(m), func(k *index.Kind) bool { return k.Ref(o.Namespace, o.Name) == o.Ref }))
	v.listed = v.wanted(m)
	v.objects = m.OfKind(v.listed.kind)
	v.object.jump(slices.Index(v.objects, o))
}

func (v *objectsView) work(m *model) {
	ix := m.Index
	if key := v.wanted(m); key != v.listed && (key.kind == nil || key.filter == "") {
		v.listed, v.objects = key, nil
		if key.kind != nil {
			v.objects = ix.OfKind(key.kind)
		}
	} else if key != v.listed {
		m.need("objects", key, func(context.Context) func() {
			word := match.NewWord(key.filter)
			objects := slices.DeleteFunc(slices.Clone(ix.OfKind(key.kind)), func(o *index.Object) bool { return !word.In(o.Name) && !word.In(o.Namespace) })
			return func() { v.listed, v.objects = key, objects; v.move(m, 0) }
		})
	}
	if o := v.chosen(m); o != nil && o != v.opened {
		m.need("object", o, func(context.Context) func() {
			text, err := listing.YAML(o)
			if err != nil {
				text = "# " + err.Error()
			}
			doc, entries := document{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n"), yaml: true}, ix.EntriesOf(o.Ref)
			return func() {
				v.opened, v.yaml, v.entries = o, reader{doc: doc}, entries
				v.entry.jump(min(index.FirstAt(entries, m.moment), len(entries)-1))
			}
		})
	}
}

func (v *objectsView) move(m *model, by int) {
	if m.view != objectsID {
		return
	}
	switch v.level {
	case kindLevel:
		v.kind.move(by, len(v.kinds(m)))
		v.object, v.objectFilter = cursor{}, ""
		return
	case objectLevel:
		v.object.move(by, len(v.objects))
	case yamlLevel:
		v.yaml.line.move(by, v.yaml.doc.length())
	default:
		v.entry.move(by, len(v.entries))
		if len(v.entries) > 0 {
			m.selectEntry(v.entries[v.entry.at])
			return
		}
	}
	if o := v.chosen(m); o != nil {
		m.selection = selection{object: o.Ref, origin: o.Origin, text: o.String()}
	}
}

func (v *objectsView) focus(m *model, l level, by int) {
	if l > objectLevel && v.chosen(m) == nil {
		return
	}
	v.level = l
	if l > kindLevel || by != 0 {
		v.move(m, by)
	}
}

func (v *objectsView) narrow(m *model) {
	filter, place := &v.kindFilter, &v.kind
	if v.level == objectLevel {
		filter, place = &v.objectFilter, &v.object
	}
	set := func(text string) { *filter, *place = strings.TrimSpace(text), cursor{} }
	m.ask(&prompt{label: "Narrow: ", text: *filter, change: set, cancel: func() { set("") }, accept: func(string) { v.move(m, 0) }})
}

func (v *objectsView) markable(m *model) (marks.Mark, error) {
	switch o := v.chosen(m); {
	case v.level == entryLevel && len(v.entries) > 0:
		return m.notebook.OfEntry(v.entries[v.entry.at]), nil
	case v.level > kindLevel && o != nil:
		return m.notebook.OfObject(o.Ref), nil
	}
	return marks.Mark{}, errNothingToMark
}

func (v *objectsView) actions(m *model) []action {
	actions := []action{
		{keyEnter, "open", "go from a kind to an object, its YAML, its entries and the timeline", func(press) {
			if v.level < entryLevel {
				v.focus(m, v.level+1, 0)
			} else if len(v.entries) > 0 {
				m.openEntry(v.entries[v.entry.at])
			}
		}},
		{keyPane, "", "next pane", func(p press) { v.focus(m, (v.level+levels+level(p.direction()))%levels, 0) }},
	}
	if v.level > kindLevel {
		actions = append(actions, action{keyEscape, "up", "up a level", func(press) { v.focus(m, v.level-1, 0) }})
	}
	if v.level >= yamlLevel {
		return append(actions, v.yaml.actions(m, func() { v.level = yamlLevel })...)
	}
	return append(actions, action{keyFilter, "narrow", "narrow the list as you type", func(press) { v.narrow(m) }})
}

func (v *objectsView) draw(m *model, s *screen, a area) {
	const wide = 180
	switch {
	case a.width >= wide:
		lists, content := a.cutLeft(a.width * 9 / 20)
		v.drawLists(m, s, lists)
		v.drawContent(m, s, s.divider(content))
	case v.level <= objectLevel:
		v.drawLists(m, s, a)
	default:
		v.drawContent(m, s, a)
	}
}

func (v *objectsView) drawLists(m *model, s *screen, a area) {
	kinds := v.kinds(m)
	left, right := a.cutLeft(min(a.width*2/5, 44))
	left = s.heading(left, strings.TrimSpace("Kinds "+v.kindFilter), v.level == kindLevel)
	s.drawList(left, list{cursor: &v.kind, items: len(kinds), focused: v.level == kindLevel, render: func(i int) []string {
		k := kinds[i]
		return []string{s.styled(faint, fmt.Sprintf("%5d ", len(m.OfKind(k)))) + s.paint("", k.Name) + " " + s.paint(faint, k.Group)}
	}, click: func(by int) { v.focus(m, kindLevel, by) }})
	right = s.heading(s.divider(right), strings.TrimSpace(prose.Count(len(v.objects), "object")+" "+v.objectFilter), v.level == objectLevel)
	s.drawList(right, list{cursor: &v.object, items: len(v.objects), focused: v.level == objectLevel, render: func(i int) []string {
		return []string{s.paint("", v.objects[i].Name) + "  " + s.paint(faint, v.objects[i].Namespace)}
	}, click: func(by int) { v.focus(m, objectLevel, by) }})
}

func (v *objectsView) drawContent(m *model, s *screen, a area) {
	o := v.chosen(m)
	if o == nil || o != v.opened {
		return
	}
	room := a.height / 4
	if v.level == entryLevel {
		room = a.height / 2
	}
	top, bottom := a.cutTop(a.height - 1 - min(len(v.entries), room))
	top = s.heading(top, report.Shorten(prose.OneLine(o.String()), a.width-6), v.level == yamlLevel)
	v.yaml.draw(s, top, v.level == yamlLevel, nil, func(by int) { v.focus(m, yamlLevel, by) })
	bottom = s.heading(bottom, prose.Count(len(v.entries), "entry"), v.level == entryLevel)
	s.drawList(bottom, list{cursor: &v.entry, items: len(v.entries), focused: v.level == entryLevel, render: func(i int) []string {
		return []string{m.entryRow(s, v.entries[i], bottom.width-gutter, false)}
	}, click: func(by int) { v.focus(m, entryLevel, by) }})
}

func (m *model) openKind(k *index.Kind) {
	m.remember()
	m.selection = selection{}
	m.objects = objectsView{level: objectLevel}
	m.objects.kind.jump(slices.Index(m.objects.kinds(m), k))
	m.show(objectsID)
}
