package diagnose

import (
	"cmp"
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
		// An alert's labels, and not the alert, say what is concerned.
		subject := broken[0]
		if f.Role.Layer == Symptom && len(f.Affects) > 0 {
			subject = f.Affects[0]
		}
		// An update is held up by the operator that it waits for.
		if i := slices.IndexFunc(f.Subjects, func(r index.Ref) bool { return r.Kind == "ClusterOperator" }); i >= 0 && subject.Kind == "ClusterVersion" {
			subject, broken = f.Subjects[i], append(broken, f.Subjects[i])
			if h := g.Health(subject); h.Message != "" && !strings.Contains(f.Title+f.Explanation, errtext.Deciding(h.Message)) {
				f.Explain("%s says: %s.", subject.Name, errtext.Whole(h.Message))
			}
		}
		failedCall := tellingLine(f.Text)
		if f.Role.Layer <= State && (subject.Kind != "Pod" || g.Health(subject).Problem != graph.PodNoImage) {
			f.adoptCause(explain.Call(g, subject, failedCall))
		}
		if slices.Contains(broken, index.RefTo("ClusterOperator", "", "authentication")) {
			f.Adopt(explain.IdentityProviders(g, f.Text))
		}
		for _, r := range slices.Clone(f.Subjects) {
			if r.Kind == "ClusterOperator" && f.Role.Layer == State {
				f.adoptCause(explain.Overrides(g, r))
			}
		}
		f.Adopt(explain.Setting(g, subject, cmp.Or(failedCall, f.Text)))
		f.adoptCause(explain.Changes(g, withSettings(g, f, broken), f.Time, f.Text))
		f.Adopt(explain.OddOneOut(g, broken))
		// A failing pod's last errors are in its finding already.
		if subject.Kind != "Pod" || g.Health(subject).State == graph.Healthy {
			f.Adopt(explain.NewInLogs(g, subject, f.Time, f.Title+f.Explanation))
		}
		f.adoptCause(explain.Permission(g, f.Text+f.Explanation))
		f.Adopt(explain.Known(f.Text + f.Explanation))
	}
}

// withSettings puts before the broken objects the subjects that are to be mended without being broken.
func withSettings(g *graph.Graph, f *Finding, broken []index.Ref) []index.Ref {
	settings := slices.DeleteFunc(slices.Clone(f.Subjects), func(r index.Ref) bool { return !f.isSetting(r) })
	// A node whose update fails has its new config as a setting.
	for _, name := range f.Names("Node") {
		if node := g.Index.Node(name); node != nil && node.State == "Degraded" && !node.Draining && broken[0].Kind == "MachineConfigPool" {
			return slices.Concat(settings, broken, []index.Ref{node.Ref})
		}
	}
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
