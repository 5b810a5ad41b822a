package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/explain"
	"inquest/internal/analysis/graph"
)

// explainRoots adds to the first finding of each chain what no one rule looks at.
func explainRoots(g *graph.Graph, findings []*Finding) {
	for _, f := range findings {
		if len(f.CausedBy) == 0 && f.Severity > Info && len(brokenBy(f)) > 0 {
			explainRoot(g, f)
			f.Culprit = culpritOf(g, f)
		}
	}
}

// explainRoot looks at the way to what it could not reach, at where a value was set, at what changed just
// before, at what sets it apart, at what is new in the logs, and at what is known of its error.
func explainRoot(g *graph.Graph, f *Finding) {
	subject := subjectOf(f)
	broken := append(brokenBy(f), subject)
	health, failedCall := g.Health(subject), firstFailedCall(f)
	if f.Subjects[0].Kind == "ClusterVersion" && subject.Kind == "ClusterOperator" && health.Message != "" {
		f.Explain("%s says: %s.", subject.Name, errtext.Whole(health.Message))
	}
	if f.Role.Layer <= State && health.Problem != graph.PodNoImage {
		f.adoptCause(explain.Call(g, subject, failedCall))
	}
	if slices.Contains(broken, index.RefTo("ClusterOperator", "", "authentication")) {
		f.Adopt(explain.IdentityProviders(g, f.Text))
	}
	if subject.Kind == "ClusterOperator" && f.Role.Layer == State {
		f.adoptCause(explain.Overrides(g, subject))
	}
	f.adoptCause(explain.RegistryRemoved(g, f.Text))
	f.Adopt(explain.Setting(g, subject, cmp.Or(failedCall, f.Text)))
	f.adoptCause(explain.Changes(g, withSettings(g, f, broken), f.Time, f.Text))
	f.Adopt(explain.OddOneOut(g, brokenBy(f)))
	// A failing pod's last errors are in its finding already.
	if subject.Kind != "Pod" || health.State == graph.Healthy {
		f.Adopt(explain.NewInLogs(g, subject, f.Time, f.Title+f.Explanation))
	}
	f.adoptCause(explain.Permission(g, f.Text+f.Explanation))
	f.Adopt(explain.Known(f.Text + f.Explanation))
}

// culpritOf takes the first subject, and the first field of it that is cited.
func culpritOf(g *graph.Graph, f *Finding) *cause.Culprit {
	subject := f.Subjects[0]
	if subject.Kind == "ClusterOperator" || subject.Kind == "ClusterVersion" && !f.isSetting(subject) {
		return nil
	}
	field := cause.At(g, subject, index.Origin{})
	for _, e := range f.Evidence {
		if field.Path == "" {
			field = cause.At(g, subject, e.Origin)
		}
	}
	if workload := graph.WorkloadOf(g, subject); workload != subject {
		if field.Object = workload; field.Path != "" && subject.Kind == "Pod" {
			field.Path = "spec.template." + field.Path
		}
	}
	return &cause.Culprit{Field: field}
}

// subjectOf returns the object to look into: for an alert what its labels name, and for an update the operator that
// it waits for.
func subjectOf(f *Finding) index.Ref {
	subject := brokenBy(f)[0]
	if f.Role.Layer == Symptom && len(f.Affects) > 0 {
		return f.Affects[0]
	}
	for _, r := range f.Subjects {
		if subject.Kind == "ClusterVersion" && r.Kind == "ClusterOperator" {
			return r
		}
	}
	return subject
}

// withSettings puts before the broken objects those that are to be fixed without being broken.
func withSettings(g *graph.Graph, f *Finding, broken []index.Ref) []index.Ref {
	refs := slices.Concat(f.settings, broken)
	// A node whose update fails has its new config as a setting.
	for _, name := range f.Names("Node") {
		node := g.Index.Node(name)
		if node != nil && node.State == "Degraded" && !node.Draining && broken[0].Kind == "MachineConfigPool" {
			return append(refs, node.Ref)
		}
	}
	return refs
}

// firstFailedCall returns the first error of a finding that tells of a failed call, or "". One that names its host goes first.
func firstFailedCall(f *Finding) (first string) {
	said := slices.Collect(strings.Lines(f.Text))
	for _, e := range f.Evidence {
		if !strings.Contains(e.Quote, " probe ") && f.Role.Layer == State {
			said = append(said, e.Quote)
		}
	}
	for _, line := range said {
		call := errtext.CallIn(line)
		if call.Fault != errtext.NoCall && call.Host != "" {
			return line
		}
		if call.Fault != errtext.NoCall && first == "" {
			first = line
		}
	}
	return first
}
