package report

import (
	"io"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
)

// A LogStyle says how to write the lines of a log.
type LogStyle struct {
	// Timestamps keeps the time that the collector put before each line.
	Timestamps bool
	// Prefix names the pod and container, as oc does.
	Prefix bool
}

// LogLine writes a line as it stands in its file. Only on a terminal are control characters spelt out.
func (p *Page) LogLine(l *index.Line, style LogStyle) {
	text := l.Payload
	if style.Timestamps {
		text = l.Raw
	}
	if p.Width > 0 {
		text = prose.Printable(text)
	}
	if style.Prefix && l.Log.Unit == "" {
		text = p.Paint(Cyan, "[pod/"+l.Log.Object.Name+"/"+l.Log.Container+"]") + " " + text
	}
	if p.Err == nil {
		_, p.Err = io.WriteString(p.Out, text+"\n")
	}
}

// A HitStyle says how to write the hits of a search.
type HitStyle struct {
	// Highlight, if set, is what to colour.
	Highlight *match.Regexp
	Paths     Paths
	// Origins gives each line's file:line as its source.
	Origins bool
}

// Hit writes a line that a search found, after its time, if it is from a log, and its source.
func (p *Page) Hit(h casefile.Hit, style HitStyle) {
	if h.Gap {
		p.Line(p.Paint(Faint, "--"))
	}
	var parts []string
	if h.Line != nil {
		parts = append(parts, p.Paint(Faint, h.Line.Time.UTC().Format("2006-01-02T15:04:05.000000Z")), " ")
	}
	source, mark := h.Source, ": "
	if style.Origins || source == "" {
		source = style.Paths.Short(h.Origin)
	}
	if h.Context {
		mark = "- "
	}
	parts = append(parts, p.Paint(Cyan, source), mark)
	end := 0
	if p.Colour && style.Highlight != nil {
		for _, at := range style.Highlight.FindAllStringIndex(h.Text, -1) {
			parts = append(parts, p.Paint("", h.Text[end:at[0]]), p.Paint(Bold+";"+Red, h.Text[at[0]:at[1]]))
			end = at[1]
		}
	}
	p.Line(append(parts, p.Paint("", h.Text[end:]))...)
}

// Histogram draws a bar for each stretch of time.
func (p *Page) Histogram(h *casefile.Histogram) {
	const longestBar = 50
	most := 1
	for _, n := range h.Counts {
		most = max(most, n)
	}
	var rows [][]string
	for bin, n := range h.Counts {
		bar := strings.Repeat("█", (n*longestBar+most-1)/most)
		rows = append(rows, []string{h.From(bin).UTC().Format("2006-01-02T15:04:05Z"), strconv.Itoa(n), bar})
	}
	if h.Undated > 0 {
		rows = append(rows, []string{"(no time)", strconv.Itoa(h.Undated)})
	}
	header := []string{"TIME", "COUNT"}
	if len(h.Counts) > 0 {
		header = append(header, "PER "+prose.Duration(h.Width))
	}
	p.Table(header, rows)
}
