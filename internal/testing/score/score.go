// Package score judges a diagnosis by the culprit of its first finding. Words do not score.
package score

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"text/tabwriter"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
)

// An Answer is an object and a field. Name is a pattern for the whole name, and Field one for any part of the path.
// Without a Field, the object is enough. Group and Namespace count only where they are set.
type Answer struct {
	Kind      string `json:"kind" yaml:"kind"`
	Group     string `json:"group,omitempty" yaml:"group"`
	Namespace string `json:"namespace,omitempty" yaml:"namespace"`
	Name      string `json:"name" yaml:"name"`
	Field     string `json:"field" yaml:"field"`
}

func (a Answer) names(r index.Ref) bool {
	return a.Kind == r.Kind && (a.Group == "" || a.Group == r.Group) && (a.Namespace == "" || a.Namespace == r.Namespace) &&
		regexp.MustCompile("^(?:"+a.Name+")$").MatchString(r.Name)
}

func (a Answer) is(f cause.Field) bool {
	return a.names(f.Object) && regexp.MustCompile(a.Field).MatchString(f.Path)
}

// A Truth is what is known of a case.
type Truth struct {
	// Culprits is empty for a healthy case. Any one of them is right.
	Culprits []Answer `json:"culprits" yaml:"culprits"`
	// Harmless are the edits near the onset that broke nothing.
	Harmless []Answer `json:"harmless,omitempty" yaml:"harmless"`
}

// An Outcome is how a diagnosis stands to the truth.
type Outcome string

// The outcomes of a broken case, and then of a healthy one.
const (
	Right       Outcome = "right"
	WrongField  Outcome = "wrong field"
	WrongObject Outcome = "wrong object"
	NoCulprit   Outcome = "no culprit"
	Silent      Outcome = "silent"
	Calm        Outcome = "calm"
	FalseAlarm  Outcome = "false alarm"
)

// A Result is the score of one case.
type Result struct {
	Outcome Outcome
	// First is the first finding above info, or nil.
	First *diagnose.Finding
	// BlamesHarmless is set where a harmless edit is the culprit of any finding.
	BlamesHarmless bool
}

// Passes reports whether the diagnosis is the right one.
func (r Result) Passes() bool { return (r.Outcome == Right || r.Outcome == Calm) && !r.BlamesHarmless }

func (r Result) String() string {
	text := string(r.Outcome)
	if r.First != nil && r.First.Culprit != nil {
		text += fmt.Sprintf(" (%s %s, %s)", r.First.Culprit.Object.Short(), r.First.Culprit.Path, r.First.Confidence)
	}
	if r.BlamesHarmless {
		text += ", and blames a harmless edit"
	}
	return text
}

// Judge scores a diagnosis.
func Judge(d *diagnose.Diagnosis, truth Truth) (r Result) {
	for _, f := range d.Findings {
		if f.Severity == diagnose.Info {
			continue
		}
		if r.First == nil {
			r.First = f
		}
		is := func(a Answer) bool { return f.Culprit != nil && a.is(f.Culprit.Field) }
		r.BlamesHarmless = r.BlamesHarmless || slices.ContainsFunc(truth.Harmless, is) && !slices.ContainsFunc(truth.Culprits, is)
	}
	switch broken := len(truth.Culprits) > 0; {
	case !broken && r.First == nil:
		r.Outcome = Calm
	case !broken:
		r.Outcome = FalseAlarm
	case r.First == nil:
		r.Outcome = Silent
	case r.First.Culprit == nil:
		r.Outcome = NoCulprit
	case slices.ContainsFunc(truth.Culprits, func(a Answer) bool { return a.is(r.First.Culprit.Field) }):
		r.Outcome = Right
	case slices.ContainsFunc(truth.Culprits, func(a Answer) bool { return a.names(r.First.Culprit.Object) }):
		r.Outcome = WrongField
	default:
		r.Outcome = WrongObject
	}
	return r
}

// A Tally counts outcomes under headings, such as kinds of change or confidences.
type Tally map[string]map[Outcome]int

// Add counts a result under a heading.
func (t Tally) Add(heading string, r Result) {
	if t[heading] == nil {
		t[heading] = map[Outcome]int{}
	}
	t[heading][r.Outcome]++
}

// Write gives the counts as a table, with title over the headings.
func (t Tally) Write(w io.Writer, title string) error {
	outcomes := []Outcome{Right, WrongField, WrongObject, NoCulprit, Silent, Calm, FalseAlarm}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, title, "\tcases")
	for _, outcome := range outcomes {
		fmt.Fprint(table, "\t", outcome)
	}
	for _, heading := range slices.Sorted(maps.Keys(t)) {
		cases, row := 0, ""
		for _, outcome := range outcomes {
			cases, row = cases+t[heading][outcome], row+fmt.Sprint("\t", t[heading][outcome])
		}
		fmt.Fprint(table, "\n", heading, "\t", cases, row)
	}
	fmt.Fprintln(table)
	return table.Flush()
}
