package report

import (
	"io"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/marks"
)

// A markdown page keeps the archive's text out of markup. Only a user's own notes are written as they were typed.
type markdown struct {
	*Report
	page  *Page
	paths Paths
}

// NotesMarkdown writes the case's write-up: the cluster, the cause and its chain, the marked story, and the next steps.
func (r *Report) NotesMarkdown(out io.Writer, d *diagnose.Diagnosis, marked []marks.Placed) error {
	m := markdown{Report: r, page: &Page{Out: out}, paths: PathsOf(r.Index)}
	w := r.writeUp(d, marked)
	m.page.Line("# Case notes: ", m.words(strings.Join(r.Names(), ", ")))
	m.heading("Cluster")
	for _, fact := range w.cluster {
		m.page.Line("- **", fact.Name, ":** ", m.words(fact.Value))
	}
	m.causes(d, w)
	if len(w.story) > 0 {
		m.story(w.story)
	}
	if len(w.next) > 0 {
		m.heading("Next steps")
	}
	for i, step := range w.next {
		m.page.Line(prose.Number(i+1), ". ", m.words(step))
	}
	m.footer()
	return m.page.Err
}

// TimelineMarkdown writes entries as a list.
func (r *Report) TimelineMarkdown(out io.Writer, entries []*index.Entry) error {
	m := markdown{Report: r, page: &Page{Out: out}, paths: PathsOf(r.Index)}
	m.page.Line("# Case timeline")
	m.page.Line()
	m.page.Line("From ", m.code(strings.Join(r.Names(), ", ")), ", as of ", r.Now.String(), ".")
	m.page.Line()
	for _, e := range entries {
		m.page.Line(
			"- **",
			e.Time.String(),
			"** ",
			e.Severity.String(),
			" ",
			e.Source.String(),
			" ",
			m.code(e.Object.String()),
		)
		m.page.Line("  - ", m.code(Headline(e)))
		m.page.Line("  - ", m.code(m.paths.Short(e.Origin)))
	}
	m.footer()
	return m.page.Err
}

func (m markdown) heading(title string) {
	m.page.Line()
	m.page.Line("## ", title)
	m.page.Line()
}

func (m markdown) causes(d *diagnose.Diagnosis, w writeUp) {
	const mostOthers = 10
	m.heading("Cause")
	if len(w.chains) == 0 {
		m.page.Line(Verdict(d))
		m.page.Line(m.words(Grounds(d)))
	}
	if w.unrelated {
		m.page.Line("This is the worst fault that inquest found. Nothing that was marked is among its evidence.")
	}
	for i, root := range w.chains {
		if i > 0 || w.unrelated {
			m.page.Line()
		}
		m.page.Line("### ", m.words(Title(root)))
		m.page.Line()
		m.page.Line("*", root.Severity.String(), "; ", m.words(Tags(root)), "*")
		m.page.Line()
		m.rows(append(m.chainRows(root), FixRows(root.Fix, nil)...))
	}
	if len(w.others) > 0 {
		m.heading("Also found")
	}
	for _, f := range w.others[:min(len(w.others), mostOthers)] {
		m.page.Line("- ", f.Severity.String(), ": ", m.words(f.Title))
	}
	if more := len(w.others) - mostOthers; more > 0 {
		m.page.Line("- and ", prose.Number(more), " more, which `inquest diagnose --all` lists")
	}
}

func (m markdown) rows(rows []Row) {
	for _, row := range rows {
		text := m.words(row.Text)
		if row.IsLiteral() {
			text = m.code(row.Text)
		}
		if place := row.Place(m.paths); place != "" {
			text += " (" + m.code(place) + ")"
		}
		m.page.Line("- **", row.Label, ":** ", text)
		for _, note := range row.Notes {
			m.page.Line("  - ", m.words(note))
		}
	}
}

func (m markdown) story(items []storyItem) {
	for i, item := range items {
		switch {
		case item.Time != "" && i == 0:
			m.heading("What happened")
		case item.Time == "" && (i == 0 || items[i-1].Time != ""):
			m.heading("Marked objects and lines")
		}
		what := m.words(item.Label)
		if item.Severity != index.Info.String() {
			what = m.words(item.Severity) + " " + what
		}
		if item.Object != "" {
			what += " " + m.code(item.Object)
		}
		lead := "- "
		if item.Time != "" {
			lead += "**" + item.Time + "** "
		}
		if item.Note != "" {
			m.page.Line(lead, prose.OneLine(item.Note))
			lead = "  - "
		}
		if item.Text != "" {
			what += ": " + m.code(prose.Clip(item.Text, longestQuotation))
		}
		m.page.Line(lead, what)
		if item.Gather != "" {
			m.page.Line("  - ", m.code(item.Origin), " in ", m.words(item.Gather), "; this gather does not have it")
		} else if item.Origin != "" {
			m.page.Line("  - ", m.code(item.Origin))
		}
	}
}

// longestQuotation keeps a marked stack trace from filling a write-up. Its origin leads to the rest.
const longestQuotation = 1000

func (m markdown) footer() {
	line := "Times are UTC. Credentials are masked."
	if m.Masker == nil {
		line = "Times are UTC. Credentials are **not** masked."
	}
	if m.paths.Root != "" {
		line += " Paths are under " + m.code(m.paths.Root) + "."
	}
	m.page.Line()
	m.page.Line(line)
}

var (
	// markup matches a word that Markdown could take for emphasis, a link, a tag, an entity or a mention.
	markup = match.MustCompile("[\\\\`*_\\[\\]<>|~&#@$]|://|(?i:www\\.)")
	// blockStart matches a first word that would start a list or a rule.
	blockStart = match.MustCompile(`^([-+=]+|\d+[.)])$`)
)

// words masks a sentence, and puts those of its words in code spans that could become markup.
func (m markdown) words(text string) string {
	words := strings.Fields(prose.OneLine(m.Mask(text)))
	for i, word := range words {
		if markup.MatchString(word) || i == 0 && blockStart.MatchString(word) {
			words[i] = codeSpan(word)
		}
	}
	return strings.Join(words, " ")
}

// code masks text, and puts all of it in a code span.
func (m markdown) code(text string) string { return codeSpan(prose.OneLine(m.Mask(text))) }

func codeSpan(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
