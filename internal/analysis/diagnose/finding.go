// Package diagnose says what went wrong in a cluster, and what followed from it.
//
// It holds the driver and knows no single rule: those are in rules/<area>, each one value in one file.
// Rules report findings; the linker alone decides which finding causes which.
package diagnose

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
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

// A Finding is one fault, however many nodes or lines show it.
type Finding struct {
	ID, Rule           string
	Severity           Severity
	Confidence         graph.Confidence
	Title, Explanation string
	// Over is set where the fault has ended. End is when it was last seen.
	Over      bool
	Time, End index.Time
	Subjects  []index.Ref
	Evidence  []graph.Evidence // the most telling first
	Facts     Facts            `codec:"-"`
	Next      []string
	// Culprit is what to change, or nil where that is not known. Rivals are the other suspects, the likeliest first.
	Culprit *cause.Suspect
	Rivals  []cause.Suspect
	// Error is the error that tells most, and Fix the command that changes the Culprit. Only the root of a chain may have them.
	Error index.Note
	Fix   string
	// CausedBy are the findings of Causes, which say why.
	CausedBy []*Finding
	Causes   []Cause
	// Effects are the findings drawn under this one. Each finding is under one cause at most.
	Effects []*Finding
	Depth   int

	// Text is what the cluster said of the fault, in which the linker looks for names and addresses.
	Text string
	// Role is its rule's, unless the rule sets one. Affects are what it breaks beside its subjects.
	Role    *Role
	Affects []index.Ref
	// Lookup, where it is set, is the object to investigate in place of the broken ones.
	Lookup index.Ref
	// Undated is set where Time is only when the fault was seen, and it may have begun at any time.
	Undated bool
	// Unseen is set where no status shows the fault.
	Unseen bool
	// Harmless is set where it does not become critical by what it brings on.
	Harmless bool
	// Key tells apart findings of one rule that have the same subjects.
	Key    string
	listed map[index.Ref]bool // the Subjects
	// settings are the Subjects that are to be fixed without being broken themselves.
	settings    []index.Ref
	accusations []cause.Accusation
	blameless   bool
}

// Facts are a finding's figures, for scripts. Each rule has its own.
type Facts map[string]any

const (
	// QuoteLength is the most bytes that evidence quotes.
	QuoteLength  = 480
	mostEvidence = 24
)

// IsAbout reports whether r is one of the Subjects.
func (f *Finding) IsAbout(r index.Ref) bool { return f.listed[r] }

// Concerns reports whether the fault puts r out of order, or r is the thing to fix.
func (f *Finding) Concerns(r index.Ref) bool {
	return len(f.Subjects) > 0 && f.Subjects[0] == r || slices.Contains(brokenBy(f), r)
}

// IsFrom reports whether one of the rules reported f.
func (f *Finding) IsFrom(rules ...*Rule) bool {
	return slices.ContainsFunc(rules, func(rule *Rule) bool { return rule.ID == f.Rule })
}

// About adds subjects. The first of a finding is the thing to fix.
func (f *Finding) About(refs ...index.Ref) {
	for _, r := range refs {
		if f.listed == nil {
			f.listed = map[index.Ref]bool{}
		}
		if r.Name != "" && !f.listed[r] {
			f.Subjects, f.listed[r] = append(f.Subjects, r), true
		}
	}
}

// Blame puts first the subject to fix, which is not broken itself: a setting, a quota, a policy.
func (f *Finding) Blame(r index.Ref) {
	if r.Name == "" {
		return
	}
	if !f.IsAbout(r) {
		f.About(r)
		f.settings = append(f.settings, r)
	}
	f.Subjects = slices.Insert(slices.DeleteFunc(f.Subjects, func(other index.Ref) bool { return other == r }), 0, r)
}

func (f *Finding) isSetting(r index.Ref) bool { return slices.Contains(f.settings, r) }

// Accuse states the culprit. See cause.Accusation for fields.
func (f *Finding) Accuse(r index.Ref, fields, note string) { f.Suspect(r, fields, 1, note) }

// Suspect is Accuse for a rule that only knows where to look. Strength runs from 0 to 1.
func (f *Finding) Suspect(r index.Ref, fields string, strength float64, note string) {
	f.accusations = append(f.accusations, cause.Accusation{Object: r, Fields: fields, Note: note, Strength: strength})
}

// During widens the finding's time to take in from and to.
func (f *Finding) During(from, to index.Time) {
	if from != 0 {
		f.Time = min(cmp.Or(f.Time, from), from)
	}
	f.End = max(f.End, to)
}

// Add appends evidence, up to a limit and without repeats.
func (f *Finding) Add(e graph.Evidence) {
	if len(f.Evidence) == mostEvidence || e.Origin.File == "" {
		return
	}
	e.Quote = prose.Clip(errtext.WithoutFileContent(e.Quote), QuoteLength)
	if !slices.Contains(f.Evidence, e) {
		f.Evidence = append(f.Evidence, e)
	}
}

// Cite adds an entry as evidence, quoting its message.
func (f *Finding) Cite(e *index.Entry, note string, args ...any) {
	if e == nil {
		return
	}
	quote := e.Message
	if !e.Derived && e.Condition != "" || e.Source == index.SourceObject {
		quote = cmp.Or(e.Message, e.Reason, e.Condition)
	} else if e.Source != index.SourceEvent && e.Source != index.SourceLog { // its message is ours, not the cluster's
		_, quote, _ = strings.Cut(e.Message, ": ")
	}
	f.Quote(e, quote, note, args...)
}

// Quote adds an entry as evidence, quoting a part of what the cluster said.
func (f *Finding) Quote(e *index.Entry, quote, note string, args ...any) {
	note = fmt.Sprintf(note, args...)
	if e.Count > 1 {
		note += fmt.Sprintf(" (×%s)", prose.Number(e.Count))
	}
	f.Add(graph.Evidence{Note: note, Quote: quote, Entry: e, Origin: e.Origin})
}

// CiteField adds one field of an object as evidence. A missing field adds nothing.
func (f *Finding) CiteField(o *index.Object, field *index.Value, note string, args ...any) {
	if field != nil {
		f.Add(graph.Evidence{Note: fmt.Sprintf(note, args...), Quote: field.Text(), Origin: o.Origin.At(field)})
	}
}

// CiteNote adds the first line of an error, which is the one at its origin, as evidence.
func (f *Finding) CiteNote(said index.Note, note string) {
	line, _, _ := strings.Cut(said.Text, "\n")
	f.Add(graph.Evidence{Note: note, Quote: line, Origin: said.Origin})
}

// CiteLine adds a raw log line as evidence.
func (f *Finding) CiteLine(l index.Line, note string, args ...any) {
	f.Add(graph.Evidence{Note: fmt.Sprintf(note, args...), Quote: l.Message(), Origin: l.Origin()})
}

// CiteCondition adds a condition as evidence, quoting its message.
func (f *Finding) CiteCondition(c *index.Condition, note string, args ...any) {
	f.Add(
		graph.Evidence{Note: fmt.Sprintf(note, args...), Quote: cmp.Or(c.Message, c.Reason, c.Type), Entry: c.Entry, Origin: c.Origin},
	)
}

// CiteHealth adds an object's state as evidence.
func (f *Finding) CiteHealth(p *Pass, r index.Ref) {
	h := p.Graph.Health(r)
	evidence := graph.Evidence{
		Note:   r.Short() + " " + h.Phrase() + p.Since(h.Since),
		Quote:  h.Message,
		Entry:  h.Entry,
		Origin: h.Origin,
	}
	if h.Entry != nil && h.Entry.Count > 1 {
		evidence.Note += fmt.Sprintf(" (×%s)", prose.Number(h.Entry.Count))
	}
	if h.Message == "" || h.Reason == "Deleting" {
		evidence.Quote, evidence.Entry = r.Name, nil
		evidence.Origin = p.Graph.OriginOf(r, p.Graph.Value(r).Get("metadata", "name"))
	}
	f.Add(evidence)
}

// Explain adds a sentence to the Explanation.
func (f *Finding) Explain(format string, args ...any) {
	f.Explanation = strings.TrimSpace(f.Explanation + " " + fmt.Sprintf(format, args...))
}

// Advise adds a next step.
func (f *Finding) Advise(format string, args ...any) {
	f.Next = append(f.Next, fmt.Sprintf(format, args...))
}

// Names returns the names of the subjects of one kind.
func (f *Finding) Names(kind string) (names []string) {
	for _, r := range f.Subjects {
		if r.Kind == kind {
			names = append(names, r.Name)
		}
	}
	return names
}

func (f *Finding) identify() string {
	hash := sha256.New()
	fmt.Fprint(hash, f.Rule, f.Key, slices.SortedFunc(slices.Values(f.Subjects), index.Ref.Compare))
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// TimeFact writes a time as the JSON output does.
func TimeFact(t index.Time) string { return t.UTC().Format(prose.JSONTime) }
