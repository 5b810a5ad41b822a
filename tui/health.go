package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

const healthHeading = "HEALTH"

// fewNeighbours is how many needs, and how many dependants, may stand before an entry's related entries.
const fewNeighbours = 3

var healthStyles = map[string]style{
	graph.Missing.String(): red, graph.Failed.String(): red, graph.Progressing.String(): yellow,
	graph.Unknown.String(): faint, graph.Healthy.String(): green,
}

func (s *screen) healthWord(h graph.Health) string {
	return s.styled(healthStyles[h.State.String()], h.State.String())
}

// healthText follows the state's word: what is wrong, and the cluster's own words for it.
func healthText(h graph.Health) string {
	if strings.Contains(strings.ToLower(h.Phrase()), strings.ToLower(h.Reason)) {
		h.Reason = ""
	}
	parts := []string{h.Phrase(), h.Reason, h.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// addHealth gives a table of objects a column for the state, after the name, and a last one for what is wrong.
func addHealth(ctx context.Context, c *casefile.Case, t *show.Table) {
	at := 1 + slices.IndexFunc(t.Columns, func(column show.Column) bool { return column.Heading == "NAME" })
	if at == 0 { // events
		return
	}
	t.Columns = append(
		slices.Insert(t.Columns, at, show.Column{Heading: healthHeading}),
		show.Column{Heading: "PROBLEM"},
	)
	for i := range t.Rows {
		row := &t.Rows[i]
		var h graph.Health
		if ctx.Err() == nil {
			h = c.Health(row.Object)
		}
		state := show.Cell{Text: h.State.String(), Value: -float64(h.State)} // sorting brings the worst up
		var problem show.Cell
		if h.State != graph.Healthy {
			problem.Text = prose.Clip(healthText(h), 300)
		}
		if h.State.Broken() {
			row.Severity = index.Error
		}
		row.Cells = append(slices.Insert(row.Cells, at, state), problem)
	}
}

// neighbours returns what an object needs and what needs it, each with the least healthy first.
// Past most of either, one row stands for the rest. It runs as a job.
func neighbours(c *casefile.Case, ref index.Ref, most int) []relatedRow {
	needs, dependants := c.Neighbours(ref)
	all := slices.Concat(needs, dependants)
	if most == fewNeighbours && len(all) > 0 && !slices.ContainsFunc(all, inTrouble) {
		return []relatedRow{{object: ref, rest: calmNeighbours(len(needs), all)}}
	}
	return append(neighbourRows("needs", needs, ref, most), neighbourRows("is needed by", dependants, ref, most)...)
}

func inTrouble(n casefile.Neighbour) bool { return n.Health.State >= graph.Progressing }

// calmNeighbours puts on one row the neighbours of which none is in trouble.
func calmNeighbours(needs int, all []casefile.Neighbour) string {
	healthy := 0
	for _, n := range all {
		if n.Health.State == graph.Healthy {
			healthy++
		}
	}
	text := fmt.Sprintf("needs %s, is needed by %d: ", prose.Count(needs, "object"), len(all)-needs)
	if healthy == len(all) {
		return text + "all healthy"
	}
	return text + fmt.Sprintf("%d healthy, %d unknown", healthy, len(all)-healthy)
}

func neighbourRows(title string, all []casefile.Neighbour, of index.Ref, most int) (rows []relatedRow) {
	troubled := 0
	for _, n := range all {
		rows = append(rows, relatedRow{title: title, object: n.Object, health: n.Health})
		if inTrouble(n) {
			troubled++
		}
	}
	if len(rows) <= most {
		return rows
	}
	if troubled == 0 && most == fewNeighbours {
		return []relatedRow{
			{object: of, rest: title + " " + prose.Count(len(rows), "object") + ", none known to be in trouble"},
		}
	}
	shown := most - 1
	rest := "… " + prose.Number(len(rows)-shown) + " more"
	if troubled > shown {
		rest += ", " + prose.Number(troubled-shown) + " of them in trouble"
	}
	return append(rows[:shown], relatedRow{title: title, object: of, rest: rest})
}

func (m *model) neighbourRow(s *screen, row *relatedRow) string {
	const wordWidth = len("progressing ")
	if row.rest != "" {
		return s.styled(faint, row.rest)
	}
	text := report.Pad(s.healthWord(row.health), wordWidth) + s.paint(cyan, m.withoutDomain(row.object.Short()))
	if row.health.State != graph.Healthy && healthText(row.health) != "" {
		return text + " " + s.paint("", healthText(row.health))
	}
	return text + " " + s.paint(faint, row.object.Namespace)
}
