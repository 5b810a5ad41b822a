package report

import (
	"fmt"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/readiness"
	"inquest/internal/base/prose"
)

// Verdict is for a diagnosis with nothing above info. It never calls a cluster healthy in which something has failed, or of
// which next to nothing is known.
func Verdict(d *diagnose.Diagnosis) string {
	switch {
	case d.Failed > 0:
		return "Nothing is above info, but " + prose.Count(d.Failed, "object") + prose.Pick(d.Failed, " has", " have") + " failed."
	case d.Examined.IsLittle():
		return "There is too little to judge."
	}
	return "No faults found."
}

// isCalm reports whether the Verdict is that no faults were found.
func isCalm(d *diagnose.Diagnosis) bool { return d.Failed == 0 && !d.Examined.IsLittle() }

// Grounds says what a Verdict rests on, and what is still settling.
func Grounds(d *diagnose.Diagnosis) string {
	e := d.Examined
	var parts []string
	for _, part := range []struct {
		n    int
		noun string
	}{{e.Operators, "operator"}, {e.Nodes, "node"}, {e.Pools, "pool"}, {e.Pods, "pod"}, {e.Others, "other object"}, {e.Events, "event"}, {e.Logs, "log"}, {e.Alerts, "alert"}} {
		if part.n > 0 {
			parts = append(parts, prose.Count(part.n, part.noun))
		}
	}
	text := "Nothing with a state was examined."
	if len(parts) > 0 {
		text = "Examined: " + strings.Join(parts, ", ") + "."
	}
	if n := len(d.Settling); n > 0 {
		text += fmt.Sprintf(" %s %s still settling: %s.", prose.Count(n, "object"), prose.Pick(n, "is", "are"), prose.List(each(d.Settling, index.Ref.Short)))
	}
	return text
}

func verdict(p *Page, d *diagnose.Diagnosis) {
	style := Yellow
	if isCalm(d) {
		style = Green
	}
	p.Line(p.Paint(style, Verdict(d)))
	p.paragraph("", "", "", Grounds(d))
	if d.Progress != nil && d.Progress.From == "" {
		p.paragraph("", "", "", "The install is still running, so operators and pods that are not up yet do not count as faults.")
	}
}

// beforeItBreaks points to what is no fault, but will be asked about. It is "" where there is nothing.
func (r *Report) beforeItBreaks() string {
	var parts []string
	r.WithGraph(func(g *graph.Graph) {
		if readiness.IsBlocked(g) {
			parts = append(parts, "The next minor update is blocked (show readiness).")
		}
		if n := len(custom.Unsupported(g)); n > 0 {
			parts = append(parts, prose.Count(n, "setting")+prose.Pick(n, " is", " are")+" unsupported (show custom).")
		}
	})
	return strings.Join(parts, " ")
}
