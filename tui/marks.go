package tui

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"inquest/index"
	"inquest/internal/atomicfile"
	"inquest/internal/prose"
	"inquest/internal/report"
)

// A markList is the case timeline, in time order.
type markList []report.Mark

// find goes by id and origin, as the entry for a log line is made anew each time.
func (l markList) find(e *index.Entry) int {
	return slices.IndexFunc(l, func(m report.Mark) bool { return m.Entry.ID == e.ID && m.Entry.Origin == e.Origin })
}

func (m *model) toggleMark() {
	e := m.selection.entry
	if e == nil {
		m.say("Only an entry or a log line can be marked")
	} else if i := m.marks.find(e); i >= 0 {
		m.marks = slices.Delete(slices.Clone(m.marks), i, i+1)
		m.say("Unmarked")
	} else {
		m.ask(&prompt{label: "Note: ", remark: "enter marks, with or without a note", accept: func(note string) {
			m.marks = append(slices.Clone(m.marks), report.Mark{Entry: e, Note: strings.TrimSpace(note)})
			slices.SortStableFunc(m.marks, func(a, b report.Mark) int { return a.Entry.Compare(b.Entry) })
		}})
	}
}

func (m *model) stepToMark(direction int) {
	here := cmp.Or(m.selection.entry, &index.Entry{Time: m.moment})
	marks := slices.Clone(m.marks)
	if direction < 0 {
		slices.Reverse(marks)
	}
	i := slices.IndexFunc(marks, func(mark report.Mark) bool { return mark.Entry.Compare(here)*direction > 0 })
	switch {
	case i < 0:
		m.say("No %s mark", earlierOrLater(direction))
	case marks[i].Entry.ID == 0: // a log line
		m.remember()
		m.selectEntry(marks[i].Entry)
		m.show(logsID)
	default:
		m.openEntry(marks[i].Entry)
	}
}

func (m *model) copySelection() {
	text := m.selection.text
	if e := m.selection.entry; e != nil && text == "" {
		text = fmt.Sprintf("%s %s %s\n%s", e.Time, e.Object, report.Headline(e), e.Origin)
	}
	if text == "" {
		m.say("Nothing is selected")
		return
	}
	m.commands = append(m.commands, tea.SetClipboard(prose.Printable(m.Mask(text))))
	m.say("Copied, if the terminal allows OSC 52")
}

// askSave asks where to save the marks or, without marks, the entries that the filter shows.
func (m *model) askSave(marks bool) {
	what := "the timeline as filtered"
	if marks {
		what = prose.Count(len(m.marks), "mark")
	}
	p := &prompt{label: "Save " + what + " to: ", text: cmp.Or(m.savedTo, "case-timeline.md"), remark: ".md or .json"}
	if len(m.marks) > 0 {
		p.tab, p.remark = func() { m.askSave(!marks) }, ".md or .json; tab switches"
	}
	p.accept = func(path string) {
		path = strings.TrimSpace(path)
		target, err := os.Stat(path)
		isInput := func(a *index.Archive) bool {
			input, missing := os.Stat(a.Path)
			return missing == nil && os.SameFile(input, target)
		}
		switch {
		case path == "":
		case err != nil || path == m.savedTo && marks:
			m.save(path, marks)
		case slices.ContainsFunc(m.Archives, isInput):
			m.say("%s is the input, and was left alone", path)
		default:
			m.ask(&prompt{label: path + " exists. Replace it? (y/n) ", confirm: true, accept: func(string) { m.save(path, marks) }})
		}
	}
	m.ask(p)
}

func (m *model) save(path string, marks bool) {
	r, list, query := m.Report, m.marks, m.timeline.query
	write := r.MarksMarkdown
	if strings.HasSuffix(strings.ToLower(path), ".json") {
		write = r.MarksJSON
	}
	m.need("save "+path, new(int), func(ctx context.Context) func() {
		err := atomicfile.Write(path, func(w io.Writer) error {
			if marks {
				return write(w, list)
			}
			q, err := index.ParseQuery(query)
			if err != nil {
				return err
			}
			entries, err := r.Case.Timeline(ctx, q)
			list = make(markList, len(entries))
			for i, e := range entries {
				list[i].Entry = e
			}
			return cmp.Or(err, write(w, list))
		})
		return func() {
			if err != nil {
				m.say("%v", err)
				return
			}
			m.say("Saved %s to %s", prose.Count(len(list), "entry"), path)
			if marks {
				m.saved, m.savedTo = list, path
			}
		}
	})
}

func (m *model) askQuit() {
	if len(m.marks) == 0 || slices.Equal(m.marks, m.saved) {
		m.quit()
		return
	}
	m.ask(&prompt{label: "Marks are not saved (" + keySave.label + " saves). Quit anyway? (y/n) ", confirm: true, accept: func(string) { m.quit() }})
}
