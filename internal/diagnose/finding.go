// Package diagnose says what went wrong in a cluster, and what followed from it.
//
// A rule is one value in one file. Rules report findings; links.go alone decides
// which finding causes which.
package diagnose

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

// Severity is how much a finding matters.
type Severity int

// The severities, in rising order.
const (
	Info     Severity = iota // expected, harmless, or over and done with
	Warning                  // a real fault that is not taking anything down
	Critical                 // broken now, or sure to break
)

var severityNames = []string{"info", "warning", "critical"}

func (s Severity) String() string { return severityNames[s] }

// ParseSeverity reads the name of a severity.
func ParseSeverity(name string) (Severity, bool) {
	i := slices.Index(severityNames, name)
	return Severity(max(i, 0)), i >= 0
}

// Confidence is how well the archive supports a finding.
type Confidence int

// The confidences, in falling order.
const (
	Certain Confidence = iota
	Likely
	Possible
)

func (c Confidence) String() string { return [...]string{"certain", "likely", "possible"}[c] }

// A Finding is one fault, however many nodes or lines show it.
type Finding struct {
	ID, Rule           string
	Severity           Severity
	Confidence         Confidence
	Title, Explanation string
	// Over is set where the fault has ended. End is when it was last seen.
	Over      bool
	Time, End index.Time
	Subjects  []index.Ref
	Evidence  []Evidence // the most telling first
	Facts     Facts
	Next      []string
	CausedBy  []*Finding
	// Effects are the findings drawn under this one. Each finding is under one cause at most.
	Effects []*Finding
	Depth   int

	// text is what the cluster said of the fault, which links search for causes.
	text string
	// key tells apart findings of one rule that have the same subjects.
	key    string
	listed map[index.Ref]bool // the Subjects
}

// Facts are a finding's figures, for scripts. Each rule has its own.
type Facts map[string]any

// Evidence is a place in the archive and what it shows.
type Evidence struct {
	Note string
	// Quote is the cluster's own words, as they stand in the item or line at Origin.
	Quote  string
	Entry  *index.Entry // nil where the place is not on the timeline
	Origin index.Origin
}

// Text joins the note and the quote.
func (e Evidence) Text() string {
	if e.Quote == "" {
		return e.Note
	}
	return e.Note + ": " + e.Quote
}

const (
	quoteLength  = 480
	mostEvidence = 24
)

func (f *Finding) about(refs ...index.Ref) {
	for _, r := range refs {
		if f.listed == nil {
			f.listed = map[index.Ref]bool{}
		}
		if r.Name != "" && !f.listed[r] {
			f.Subjects, f.listed[r] = append(f.Subjects, r), true
		}
	}
}

// during widens the finding's time to take in from and to.
func (f *Finding) during(from, to index.Time) {
	if from != 0 {
		f.Time = min(cmp.Or(f.Time, from), from)
	}
	f.End = max(f.End, to)
}

func (f *Finding) add(e Evidence) {
	if len(f.Evidence) == mostEvidence {
		return
	}
	e.Quote = prose.Clip(withoutFileContent(e.Quote), quoteLength)
	if !slices.Contains(f.Evidence, e) {
		f.Evidence = append(f.Evidence, e)
	}
}

// cite adds an entry as evidence, quoting its message.
func (f *Finding) cite(e *index.Entry, note string, args ...any) {
	if e == nil {
		return
	}
	quote := e.Message
	if !e.Derived && e.Condition != "" {
		quote = cmp.Or(e.Message, e.Reason, e.Condition)
	} else if e.Source != index.SourceEvent && e.Source != index.SourceLog { // its message is ours, not the cluster's
		_, quote, _ = strings.Cut(e.Message, ": ")
	}
	f.quote(e, quote, note, args...)
}

// quote adds an entry as evidence, quoting a part of what the cluster said.
func (f *Finding) quote(e *index.Entry, quote, note string, args ...any) {
	note = fmt.Sprintf(note, args...)
	if e.Count > 1 {
		note += fmt.Sprintf(" (×%s)", prose.Number(e.Count))
	}
	f.add(Evidence{note, quote, e, e.Origin})
}

// citeField adds one field of an object as evidence. A missing field adds nothing.
func (f *Finding) citeField(o *index.Object, field *index.Value, note string, args ...any) {
	if field != nil {
		f.add(Evidence{Note: fmt.Sprintf(note, args...), Quote: field.Text(), Origin: o.Origin.At(field)})
	}
}

func (f *Finding) citeLine(l index.Line, note string, args ...any) {
	f.add(Evidence{Note: fmt.Sprintf(note, args...), Quote: l.Message(), Origin: l.Origin()})
}

func (f *Finding) citeCondition(c *index.Condition, note string, args ...any) {
	f.add(Evidence{fmt.Sprintf(note, args...), cmp.Or(c.Message, c.Reason, c.Type), c.Entry, c.Origin})
}

func (f *Finding) explain(format string, args ...any) {
	f.Explanation = strings.TrimSpace(f.Explanation + " " + fmt.Sprintf(format, args...))
}

func (f *Finding) advise(format string, args ...any) {
	f.Next = append(f.Next, fmt.Sprintf(format, args...))
}

// names returns the names of the subjects of one kind.
func (f *Finding) names(kind string) (names []string) {
	for _, r := range f.Subjects {
		if r.Kind == kind {
			names = append(names, r.Name)
		}
	}
	return names
}

func (f *Finding) identify() string {
	hash := sha256.New()
	fmt.Fprint(hash, f.Rule, f.key, slices.SortedFunc(slices.Values(f.Subjects), index.Ref.Compare))
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
