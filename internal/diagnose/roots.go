package diagnose

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/errtext"
	"inquest/internal/explain"
	"inquest/internal/graph"
)

// mostExplained bounds the work on a cluster with thousands of faults. The worst chains come first.
const mostExplained = 200

// explainRoots adds to the first finding of each chain what no one rule looks at: the way to what it
// could not reach, what changed just before, what sets it apart, and what is known of its error.
func explainRoots(g *graph.Graph, findings []*Finding) {
	explained := 0
	for _, f := range findings {
		broken := brokenBy(f)
		if len(f.CausedBy) > 0 || f.Severity == Info || len(broken) == 0 {
			continue
		}
		if explained++; explained > mostExplained {
			return
		}
		if f.Role.Layer <= State {
			f.adoptCause(explain.Call(g, broken[0], tellingLine(f.Text)))
		}
		f.adoptCause(explain.Changes(g, withSettings(f, broken), f.Time, f.Text))
		f.Adopt(explain.OddOneOut(g, broken))
		f.Adopt(explain.Known(f.Text))
	}
}

// withSettings puts before the broken objects the subjects that are to be mended without being broken.
func withSettings(f *Finding, broken []index.Ref) []index.Ref {
	settings := slices.DeleteFunc(slices.Clone(f.Subjects), func(r index.Ref) bool { return !f.isSetting(r) })
	return slices.Concat(settings, broken)
}

// tellingLine returns the first line of text that tells of a failed call.
func tellingLine(text string) string {
	for line := range strings.Lines(text) {
		if errtext.CallIn(line).Fault != errtext.NoCall {
			return line
		}
	}
	return ""
}
