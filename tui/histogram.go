package tui

import (
	"math"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
)

var bars = []rune(" ▁▂▃▄▅▆▇█")

// drawHistogram takes two rows: how much happened, and under it how bad the worst of it was.
func (v *timelineView) drawHistogram(m *model, s *screen, a area) {
	const margin = 8
	left, rest := a.cutLeft(margin)
	plot, right := rest.cutLeft(rest.width - margin)
	if v.shown == nil || plot.width == 0 {
		return
	}
	edges := make([]int, plot.width+1)
	for column := range edges {
		edges[column] = index.FirstAt(v.entries(), m.window.start(column, plot.width))
	}
	sizes := make([]int, plot.width)
	for column := range sizes {
		sizes[column] = edges[column+1] - edges[column]
	}
	var heights, marks runs
	tallest, here := math.Sqrt(float64(max(slices.Max(sizes), 1))), m.window.column(m.moment, plot.width)
	for column, size := range sizes {
		severity, before, after := index.Info, v.shown.counts[edges[column]], v.shown.counts[edges[column+1]]
		if after[1] > before[1] {
			severity = index.Error
		} else if after[0] > before[0] {
			severity = index.Warning
		}
		heights.add(severityStyles[severity], bars[int(math.Ceil(math.Sqrt(float64(size))/tallest*8))])
		if column == here {
			marks.add(bold, '▲')
		} else {
			marks.add(severityStyles[severity], []rune("─wE")[severity])
		}
	}
	s.put(left, 0, "  "+s.styled(faint, m.axisTime(m.window.from)))
	s.put(plot, 0, heights.paint(s))
	s.put(right, 0, " "+s.styled(faint, m.axisTime(m.window.to)))
	s.put(plot, 1, marks.paint(s))
	s.put(right, 1, " "+s.styled(faint, prose.Duration(m.window.to.Sub(m.window.from))))
	for row := range 2 {
		s.onClick(plot, row, func(x int) { v.goTo(m, m.window.start(x, plot.width), 1) })
	}
}

// runs collects characters, joining neighbours of one style.
type runs struct {
	styles []style
	texts  [][]rune
}

func (r *runs) add(st style, c rune) {
	if last := len(r.styles) - 1; last >= 0 && r.styles[last] == st {
		r.texts[last] = append(r.texts[last], c)
	} else {
		r.styles, r.texts = append(r.styles, st), append(r.texts, []rune{c})
	}
}

func (r *runs) paint(s *screen) string {
	var out strings.Builder
	for i, st := range r.styles {
		out.WriteString(s.styled(st, string(r.texts[i])))
	}
	return out.String()
}
