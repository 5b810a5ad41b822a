package report

import (
	"io"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/casefile/marks"
)

// NotesSchema names the format of a write-up in JSON.
const NotesSchema = "inquest-notes/v1"

// A writeUp is a case as it is told to someone else. Markdown, JSON and the HTML report are all made from it.
// Its text has any stand-ins already, except that of its findings.
type writeUp struct {
	cluster []Fact
	// chains are the root causes that the story is about, and others the roots of all other faults.
	chains, others []*diagnose.Finding
	// unrelated is set where there is a story, and none of it is part of the chain.
	unrelated bool
	story     []storyItem
	next      []string
}

// A storyItem is a mark in words.
type storyItem struct {
	Time                string // "" for a mark that has none
	Note, Label, Object string
	Severity, Text      string
	Origin              string
	// Gather is set where only another gather has what was marked.
	Gather string
}

func (r *Report) writeUp(d *diagnose.Diagnosis, marked []marks.Placed) writeUp {
	const mostSteps = 10
	var w writeUp
	for _, fact := range Summary(r.Index, d) {
		w.cluster = append(w.cluster, Fact{Name: fact.Name, Value: r.Anonymize(fact.Value)})
	}
	w.chains, w.others = markedChains(d, marked)
	if len(w.chains) == 0 && len(w.others) > 0 {
		w.chains, w.others, w.unrelated = w.others[:1], w.others[1:], len(marked) > 0
	}
	for _, step := range nextSteps(w.chains) {
		if step = r.Anonymize(step); len(w.next) < mostSteps && !slices.Contains(w.next, step) {
			w.next = append(w.next, step)
		}
	}
	paths := PathsOf(r.Index)
	for _, p := range marked {
		w.story = append(w.story, r.storyItem(p, paths))
	}
	return w
}

// nextSteps gives the advice of each root. That of its symptoms counts only where no culprit is known.
func nextSteps(roots []*diagnose.Finding) (steps []string) {
	for _, root := range roots {
		steps = append(steps, root.Next...)
		if root.Culprit == nil {
			steps = append(steps, nextSteps(root.Effects)...)
		}
	}
	return steps
}

// markedChains picks the chains in which a finding or its evidence is marked.
func markedChains(d *diagnose.Diagnosis, marked []marks.Placed) (chains, others []*diagnose.Finding) {
	findings, origins := map[*diagnose.Finding]bool{}, map[index.Origin]bool{}
	for _, p := range marked {
		if p.Finding != nil {
			findings[p.Finding] = true
		} else if p.Here() {
			origins[p.Origin] = true
		}
	}
	isMarked := func(f *diagnose.Finding) bool {
		cited := slices.ContainsFunc(f.Evidence, func(e graph.Evidence) bool { return origins[e.Origin] })
		return findings[f] || cited && f.Severity > diagnose.Info
	}
	for _, f := range d.Findings {
		switch {
		case f.Depth > 0:
		case slices.ContainsFunc(chainFindings([]*diagnose.Finding{f}), isMarked):
			chains = append(chains, f)
		case f.Severity > diagnose.Info:
			others = append(others, f)
		}
	}
	return chains, others
}

// chainFindings returns each root, followed by all that hangs below it.
func chainFindings(roots []*diagnose.Finding) (all []*diagnose.Finding) {
	for _, f := range roots {
		all = append(all, f)
		all = append(all, chainFindings(f.Effects)...)
	}
	return all
}

func (r *Report) storyItem(p marks.Placed, paths Paths) storyItem {
	m := r.maskedMark(p.Mark)
	item := storyItem{Note: m.Note, Label: MarkLabel(&m), Severity: m.Record.Severity, Text: MarkText(&m)}
	if m.Record.Time != 0 {
		item.Time = index.Time(m.Record.Time).String()
	}
	if m.Record.Object.Name != "" {
		item.Object = index.Ref(m.Record.Object).String()
	}
	switch {
	case p.Origin.File != "":
		item.Origin = r.Mask(paths.Short(p.Origin))
	case m.Record.Origin.File != "":
		item.Origin, item.Gather = index.Origin(m.Record.Origin).String(), m.Gather
		if item.Gather == "" || item.Gather == "-" {
			item.Gather = "another gather"
		}
	}
	return item
}

// MarkLabel says in a word or two what sort of thing is marked.
func MarkLabel(m *marks.Mark) string {
	if m.Kind == marks.Entry {
		return m.Record.Source
	}
	return strings.ReplaceAll(string(m.Kind), "-", " ")
}

// MarkText gives the words of what is marked, as Headline does for an entry. An object has none.
func MarkText(m *marks.Mark) string {
	r := &m.Record
	if m.Kind != marks.Entry {
		return strings.TrimSpace(r.Message)
	}
	e := index.Entry{
		Actor: r.Actor, Reason: r.Reason, Message: r.Message, Condition: r.Condition, Status: r.Status,
		Count: r.Count, Derived: r.Derived,
	}
	for _, source := range []index.Source{index.SourceLog, index.SourceAudit} { // those that Label tells apart
		if r.Source == source.String() {
			e.Source = source
		}
	}
	return Headline(&e)
}

// MarksJSON writes marks as the array that --marks reads.
func (r *Report) MarksJSON(w io.Writer, list []marks.Mark) error {
	j := &jsonWriter{w: w}
	writeArray(j, list, r.maskedMark)
	j.text("\n")
	return j.err
}

// NotesJSON writes the case's write-up for scripts. --marks reads it too.
func (r *Report) NotesJSON(out io.Writer, d *diagnose.Diagnosis, marked []marks.Placed) error {
	type markJSON struct {
		marks.Mark
		// Origin is null where this gather lacks what was marked.
		Origin *marks.Origin `json:"origin"`
	}
	w := r.writeUp(d, marked)
	return WriteJSON(out, struct {
		Schema   string        `json:"schema"`
		Archives []string      `json:"archives"`
		Now      Moment        `json:"now"`
		Cluster  []Fact        `json:"cluster"`
		Findings []FindingJSON `json:"findings"`
		Marks    []markJSON    `json:"marks"`
		Next     []string      `json:"next"`
	}{
		Schema: NotesSchema, Archives: each(r.Names(), r.Mask), Now: Moment(r.Now), Cluster: w.cluster,
		Findings: each(chainFindings(w.chains), r.FindingJSON),
		Marks: each(marked, func(p marks.Placed) markJSON {
			m := markJSON{Mark: r.maskedMark(p.Mark)}
			if p.Origin.File != "" {
				m.Origin = &marks.Origin{Archive: p.Origin.Archive, File: r.Mask(p.Origin.File), Line: p.Origin.Line}
			}
			return m
		}),
		Next: append([]string{}, w.next...),
	}, "  ")
}
