package diagnose

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// A Stage is when a rule runs. A rule sees all findings of the stages before its own.
type Stage int

// The stages.
const (
	// Named rules know a fault.
	Named Stage = iota
	// General rules report what is failing and no finding accounts for.
	General
	// Signs are events and alerts, which are evidence wherever a finding accounts for them.
	Signs
	// Last is for the signs of failure that no finding accounts for.
	Last
)

// A Layer orders the findings that break one and the same object: the deeper is the cause.
type Layer int

// The layers.
const (
	Symptom   Layer = iota - 1 // it shows that something is wrong with the object
	State                      // the object is failing
	Mechanism                  // how it fails
	Condition                  // what it suffers from
	Origin                     // what brings that about
)

// A Role tells the linker what the subjects of a rule's findings are, by their kinds.
// The zero Role has every subject broken, and looks for the cause among the needs of each.
type Role struct {
	Layer Layer
	// Breaks are the kinds that the fault puts out of order.
	Breaks []string
	// Follows are the kinds whose faults, or those of their needs, may be the cause. If nil, it is all that the finding
	// breaks.
	Follows []string
}

// NoKind is for a Role that breaks, or follows, none of its subjects.
var NoKind = []string{}

// Kinds lists kinds for a Role.
func Kinds(names ...string) []string { return names }

// A Cause is a link from a finding to one that brought it on.
type Cause struct {
	*Finding
	// Why is the reason for the link, as a sentence.
	Why string
	// Confidence is how sure the link is, which is as sure as its weakest edge.
	Confidence graph.Confidence
	// Path leads from an object of the symptom to one of the cause.
	Path []index.Ref
	// Edges are the steps of Path.
	Edges graph.Path
}

// subjectsOf returns the subjects of some kinds, or of all for nil. Nodes that are only where pods run are not among all.
func subjectsOf(f *Finding, kinds []string) (refs []index.Ref) {
	aboutPods := slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return r.Kind == "Pod" })
	for _, r := range f.Subjects {
		if slices.Contains(kinds, r.Kind) || kinds == nil && (!aboutPods || r.Kind != "Node") {
			refs = append(refs, r)
		}
	}
	return refs
}

// brokenBy returns the objects that a finding puts out of order.
func brokenBy(f *Finding) []index.Ref {
	return slices.Concat(slices.DeleteFunc(subjectsOf(f, f.Role.Breaks), f.isSetting), f.Affects)
}

// followedBy returns the objects from which the search for a finding's cause starts.
func followedBy(f *Finding) []index.Ref {
	if f.Role.Follows == nil {
		return brokenBy(f)
	}
	return subjectsOf(f, f.Role.Follows)
}
