package tui

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

// This file has all that leaves the UI: copies and saved files. Both are masked.

func (m *model) copySelection() {
	text, at := m.selection.text, m.selection.origin
	switch e := m.selection.entry; {
	case m.selection.line && m.Masker != nil:
		line, err := m.notebook.LineText(at)
		if err != nil {
			m.say("%v", err)
			return
		}
		text = line + "\n" + at.String()
	case text == "" && e != nil:
		text = e.Time.String() + " " + e.Object.String() + " " + report.Headline(e) + "\n" + e.Origin.String()
	case text == "":
		m.say("Nothing is selected")
		return
	}
	m.LearnObject(m.selection.object, "") // a mark may be of another gather
	m.commands = append(m.commands, tea.SetClipboard(prose.Printable(m.Mask(text))))
	m.say("Copied, if the terminal allows OSC 52")
}

// askSave asks where to save the write-up or else the entries that the timeline shows.
func (m *model) askSave(writeUp bool) {
	m.reloadMarks()
	p := &prompt{
		label:  "Save the timeline as filtered to: ",
		text:   "case-timeline.md",
		remark: ".md or .json; tab switches",
	}
	if writeUp {
		p.label = "Save the write-up of " + prose.Count(len(m.notebook.All()), "mark") + " to: "
		p.text = cmp.Or(m.savedTo, "case-notes.md")
	}
	p.tab = func() { m.askSave(!writeUp) }
	p.accept = func(path string) { m.confirmSave(path, false, m.saveTimeline) }
	if writeUp {
		p.accept = func(path string) { m.confirmSave(path, strings.TrimSpace(path) == m.savedTo, m.saveWriteUp) }
	}
	m.ask(p)
}

// confirmSave asks before a file is replaced, unless it is this window's own.
func (m *model) confirmSave(path string, isOwn bool, save func(path string)) {
	path = strings.TrimSpace(path)
	_, err := os.Stat(path)
	switch refusal := m.checkSave(path); {
	case path == "":
	case refusal != nil:
		m.say("%v", refusal)
	case err != nil || isOwn:
		save(path)
	default:
		m.ask(&prompt{label: path + " exists. Replace it? (y/n) ", confirm: true, accept: func(string) { save(path) }})
	}
}

func (v *logsView) askSave(m *model) {
	key := v.wanted
	m.ask(&prompt{
		label: "Save the log as filtered to: ", text: "case-log.txt", remark: "tab: the write-up", tab: func() { m.askSave(true) },
		accept: func(path string) { m.confirmSave(path, false, func(path string) { m.saveLog(key, path) }) },
	})
}

func (m *model) saveLog(key pageKey, path string) {
	c, notebook := m.Case, m.notebook
	var saved int
	fill := func(ctx context.Context, w io.Writer) error {
		for line, err := range c.Raw.Search(ctx, key.search(c.Raw, 1, index.Position{})) {
			text := line.Raw
			// A line of a word or two may be part of a secret that only the lines around it show to be one.
			if err == nil && c.Masker != nil && len(strings.Fields(line.Payload)) <= 2 {
				text, err = notebook.LineText(line.Origin())
			}
			if err != nil {
				return err
			}
			if key.stream == nil {
				text = "[" + streamName(line.Log) + "] " + text
			}
			if _, err := io.WriteString(w, prose.Printable(c.Mask(text))+"\n"); err != nil {
				return err
			}
			saved++
		}
		return ctx.Err()
	}
	m.saveFile(path, fill, func() { m.say("Saved %s to %s", prose.Count(saved, "line"), path) })
}

func (m *model) saveWriteUp(path string) {
	r, d, marked := m.Report, m.diagnosis, m.notebook.All()
	fill := func(_ context.Context, w io.Writer) error {
		switch {
		case hasExtension(path, ".json"):
			return r.MarksJSON(w, marks.Bare(marked))
		case hasExtension(path, ".html"):
			return r.HTML(w, d, marked...)
		}
		return r.NotesMarkdown(w, d, marked)
	}
	m.saveFile(path, fill, func() {
		m.savedTo, m.savedMarks = path, true
		m.say("Saved %s to %s", prose.Count(len(marked), "mark"), path)
	})
}

func (m *model) saveTimeline(path string) {
	r, list := m.Report, m.timeline.lister(m)
	var saved int
	fill := func(ctx context.Context, w io.Writer) error {
		result, err := list(ctx)
		if err != nil {
			return err
		}
		saved = len(result.entries)
		if hasExtension(path, ".json") {
			return r.MarksJSON(w, m.notebook.OfEntries(result.entries))
		}
		return r.TimelineMarkdown(w, result.entries)
	}
	m.saveFile(path, fill, func() { m.say("Saved %s to %s", prose.Count(saved, "entry"), path) })
}

const saveSlot = "save "

func (m *model) saving() bool {
	for slot := range m.jobs {
		if strings.HasPrefix(slot, saveSlot) {
			return true
		}
	}
	return false
}

// saveFile runs fill as a job, and done once the file is whole.
func (m *model) saveFile(path string, fill func(context.Context, io.Writer) error, done func()) {
	c := m.Case
	m.say("Saving…")
	m.need(saveSlot+path, new(int), func(ctx context.Context) func() {
		if err := c.WriteFile(path, func(w io.Writer) error { return fill(ctx, w) }); err != nil {
			return func() { m.say("%v", err) }
		}
		return done
	})
}

func hasExtension(path, extension string) bool {
	return strings.HasSuffix(strings.ToLower(path), extension)
}
