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

// describe returns the rows of an entry's detail.
func (m *model) describe(s *screen, e *index.Entry, width int) []string {
	facts := []string{e.Severity.String() + " " + e.Source.String(), m.fullTime(e.Time)}
	if e.Count > 1 {
		facts = append(facts, prose.Count(e.Count, "time")+" in "+prose.Duration(e.End.Sub(e.Time)))
	}
	if e.Node != "" && e.Object.Kind != "Node" {
		facts = append(facts, "on "+e.Node)
	}
	if e.Derived {
		facts = append(facts, "derived")
	}
	if e.Source == index.SourceEvent {
		facts = append(facts, "hmsg "+e.HMsg())
	}
	rows := s.noteRows(m.notebook.Find(marks.EntryKey(e)), width)
	message := m.changeRows(s, e, width)
	if message == nil {
		message = s.wrap("", report.Headline(e), width)
	}
	about := append(s.wrap(faint, strings.Join(facts, ", "), width), m.place(s, e.Origin, width))
	const long = 12
	if len(message) > long && s.width >= wideTimeline { // its end is out of sight, and there is room above it
		return slices.Concat(rows, about, message)
	}
	return slices.Concat(rows, message, about)
}

// changeRows shows an operator's changed message as a diff of its lines. It returns nil for any other entry.
func (m *model) changeRows(s *screen, e *index.Entry, width int) (rows []string) {
	changes := e.Changes()
	if !slices.ContainsFunc(changes, func(c index.Change) bool { return c.MessageOnly }) {
		return nil
	}
	for _, c := range changes {
		if !c.MessageOnly {
			rows = append(rows, s.wrap(bold, c.Operator+" "+c.Condition+": "+c.From+" → "+c.To, width)...)
			continue
		}
		rows = append(rows, s.wrap(bold, c.Operator+" "+c.Condition+" message changed", width)...)
		from, to := c.From, c.To
		for _, line := range prose.LinesOnlyIn(from, to) {
			rows = append(rows, indent(s.styled(red, "- "), s.wrap(red, line, width-2))...)
		}
		before := strings.Split(from, "\n")
		for line := range strings.SplitSeq(to, "\n") {
			if slices.Contains(before, line) {
				rows = append(rows, "  "+s.paint(faint, line))
			} else if line != "" {
				rows = append(rows, indent(s.styled(green, "+ "), s.wrap(green, line, width-2))...)
			}
		}
	}
	return rows
}

// place gives an origin on one row. A long path loses its start, as its end says most.
func (m *model) place(s *screen, o index.Origin, width int) string {
	return s.styled(cyan, tail(s.safe(m.paths.Short(o)), width))
}

func tail(text string, width int) string {
	if over := ansi.StringWidth(text) - width; over > 0 {
		return ansi.TruncateLeft(text, over+1, "…")
	}
	return text
}

// nameColumn fits a name into room columns and a space. A long one loses its middle.
func (s *screen) nameColumn(name string, room int) string {
	return report.Pad(s.styled(cyan, report.Shorten(s.safe(name), room)), room+1)
}

// A rowStyle adjusts an entry's row.
type rowStyle struct {
	chosen bool
	// unnamed leaves out the object, where the list is about it.
	unnamed bool
	// remark stands before the message.
	remark string
}

// entryRow is an entry on one row. The source is left out where room is short.
func (m *model) entryRow(s *screen, e *index.Entry, width int, look rowStyle) string {
	row := s.styled(faint, m.rowTime(e.Time)) + s.star(m.notebook.Find(marks.EntryKey(e))) +
		s.styled(severityStyles[e.Severity], report.Letter(e.Severity)) + " "
	if width >= 100 {
		row += s.styled(faint, report.Pad(e.Source.String(), 9))
	}
	text := report.Brief(e)
	if e.Source == index.SourceLog && e.Actor != "" && (width < 100 || strings.Contains(e.Object.Name, e.Actor)) {
		plain := *e
		plain.Actor = "" // a container's name can fill the row, and the detail has it
		text = report.Brief(&plain)
	}
	if !look.unnamed {
		row += s.nameColumn(m.withoutDomain(report.ObjectName(e)), clamp(width*3/10, 12, 44))
	}
	return row + s.styled(faint, look.remark) + s.paint(bold.when(look.chosen), prose.Clip(text, 2*width))
}

// withoutDomain takes the domain of the cluster's nodes out of a name, such as a static pod's.
func (m *model) withoutDomain(name string) string {
	if len(m.Nodes) == 0 {
		return name
	}
	return report.WithoutDomain(name, m.Nodes[0].Name)
}
