package report

import (
	"io"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

// A Mark is an entry that an engineer has picked for the case, with a note.
type Mark struct {
	Entry *index.Entry
	Note  string
}

// MarksJSON writes a case timeline as an array of {note, entry}.
func (r *Report) MarksJSON(w io.Writer, marks []Mark) error {
	type markJSON struct {
		Note  string    `json:"note"`
		Entry entryJSON `json:"entry"`
	}
	j := &jsonWriter{w: w}
	writeArray(j, marks, func(m Mark) markJSON { return markJSON{r.Mask(m.Note), r.entryJSON(m.Entry)} })
	j.text("\n")
	return j.err
}

// MarksMarkdown writes a case timeline as a list. The archive's text stands in code spans, where it cannot become markup.
func (r *Report) MarksMarkdown(w io.Writer, marks []Mark) error {
	p := &Page{Out: w}
	p.Line("# Case timeline")
	p.Line()
	p.Line("From ", codeSpan(r.Archives[0].Path), ", as of ", r.Now.String(), ".")
	for _, m := range marks {
		e := m.Entry
		p.Line()
		p.Line("- **", e.Time.String(), "** ", e.Severity.String(), " ", e.Source.String(), " ", codeSpan(e.Object.String()))
		if m.Note != "" {
			p.Line("  - Note: ", prose.OneLine(r.Mask(m.Note)))
		}
		p.Line("  - ", codeSpan(r.Mask(Headline(e))))
		p.Line("  - ", codeSpan(Paths{archives: r.Archives}.Short(e.Origin)))
	}
	return p.Err
}

func codeSpan(text string) string {
	text = prose.OneLine(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
