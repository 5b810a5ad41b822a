package report

import (
	"cmp"
	"fmt"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
)

// Bounds that keep the page small enough to attach to a case.
const (
	timelineBytes  = 3_000_000
	longestMessage = 500
)

type htmlTimeline struct {
	Count, LeftOut string
	Data           htmlData
}

// htmlData is what the page's script reads.
type htmlData struct {
	Files []string  `json:"files"`
	Rows  []htmlRow `json:"rows"`
}

type htmlRow struct {
	Time     string `json:"t"`
	Severity int    `json:"v"`
	Source   string `json:"s"`
	Object   string `json:"o"`
	Text     string `json:"m"`
	File     int    `json:"f"`
	Line     int    `json:"l"`
	Routine  bool   `json:"r,omitempty"`
}

// worth ranks entries for the page: evidence and marks, failing states, then the rest by severity, and routine last.
func worth(e *index.Entry, picked bool) int {
	noisy := e.Source == index.SourceLog || e.Source == index.SourceAudit
	switch {
	case picked:
		return 8
	case e.Routine():
		return -1
	case !noisy && e.Severity > index.Info:
		return 4 + int(e.Severity)
	case !noisy && e.Source != index.SourceEvent:
		return 2
	}
	return int(e.Severity)
}

// htmlTimeline fills the page's budget with the entries of most worth, the newest first.
func (r *Report) htmlTimeline(d *diagnose.Diagnosis, marked []marks.Placed, paths Paths) htmlTimeline {
	picked := map[*index.Entry]bool{}
	for e := range casefile.Cited(d) {
		picked[e] = true
	}
	for _, p := range marked {
		picked[p.Entry] = true
	}
	chosen := slices.SortedFunc(slices.Values(r.Entries()), func(a, b *index.Entry) int {
		return cmp.Or(worth(b, picked[b])-worth(a, picked[a]), b.Compare(a))
	})
	rows, files := map[*index.Entry]htmlRow{}, map[string]int{}
	data := htmlData{Files: []string{}, Rows: []htmlRow{}}
	for room := timelineBytes; room > 0 && len(rows) < len(chosen); {
		e := chosen[len(rows)]
		file := paths.Short(index.Origin{Archive: e.Origin.Archive, File: e.Origin.File})
		if _, seen := files[file]; !seen {
			files[file], data.Files = len(files), append(data.Files, r.shown(file))
			room -= len(file)
		}
		row := htmlRow{
			Time:     e.Time.String(),
			Severity: int(e.Severity),
			Source:   e.Source.String(),
			Object:   r.shown(e.Object.String()),
			Text:     prose.Clip(r.shown(Headline(e)), longestMessage),
			File:     files[file],
			Line:     e.Origin.Line,
			Routine:  e.Routine() && !picked[e],
		}
		const markup = 90
		rows[e], room = row, room-markup-len(row.Object)-len(row.Text)
	}
	var left [index.Error + 1]int
	for _, e := range r.Entries() {
		if row, ok := rows[e]; ok {
			data.Rows = append(data.Rows, row)
		} else {
			left[e.Severity]++
		}
	}
	leftOut := fmt.Sprintf("All %s are here.", prose.Count(len(rows), "entry"))
	if len(rows) < len(r.Entries()) {
		leftOut = fmt.Sprintf(
			"%s of %s are here. Left out, to keep the page small: %s info, %s warning and %s error entries, "+
				"the routine and the oldest first.",
			prose.Number(len(rows)),
			prose.Count(len(r.Entries()), "entry"),
			prose.Number(left[index.Info]),
			prose.Number(left[index.Warning]),
			prose.Number(left[index.Error]),
		)
	}
	leftOut += fmt.Sprintf(
		" Messages are cut at %d characters; objects and ordinary log lines are left out.",
		longestMessage,
	)
	return htmlTimeline{Count: prose.Number(len(rows)), LeftOut: leftOut, Data: data}
}
