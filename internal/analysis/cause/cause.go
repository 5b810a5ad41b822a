// Package cause names the culprit of a fault: the object and field that someone must change.
//
//	symptoms → suspects, from independent sources → signals for and against → one ranker
//
// symptom.go and scope.go say what fails and what it reads. Each source has a file of its own, and knows of no other.
// owner.go follows a suspect up to where a person sets it, and rank.go has the weights. It knows nothing of rules.
package cause

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// A Field is one field of one object or, without a Path, the whole object. Either may be absent.
type Field struct {
	Object      index.Ref
	Path, Value string
	Origin      index.Origin
	// Steps is the Path of a field that is there.
	Steps kube.Path
}

// A Kind is a kind of reason for or against a suspect.
type Kind string

// The kinds of signal. The last three speak against.
const (
	Stated      Kind = "rule"
	Violates    Kind = "violates"
	Missing     Kind = "missing"
	Quoted      Kind = "quoted"
	Changed     Kind = "changed"
	Differs     Kind = "differs"
	Governs     Kind = "governs"
	Customised  Kind = "customised"
	Shared      Kind = "shared"
	PeerHasIt   Kind = "peer-has-it"
	WorkedSince Kind = "worked-since"
	Unrelated   Kind = "unrelated"
)

// A Signal is one reason for or against a suspect. It holds for all fields below the suspect's too.
type Signal struct {
	Kind Kind
	// Strength runs from 0 to 1.
	Strength float64
	Note     string
	Origin   index.Origin
}

// A Suspect is a field that may have to change, and why.
type Suspect struct {
	Field
	// Was is its value before the change, and Want the value that would fit, where those are known.
	Was, Want string
	// Before is Was as it stood in the object, or nil.
	Before *index.Value
	// Overwritten is set where an operator would undo an edit of it.
	Overwritten bool
	// Added is set where the field was not there before the change.
	Added     bool
	ChangedBy string
	ChangedAt index.Time
	// Advice is what to do about this kind of fault, where that is more than changing the field back.
	Advice  string
	Signals []Signal
	// Score is set by Rank.
	Score float64
}

// Has reports whether s has a signal of one of the kinds.
func (s *Suspect) Has(kinds ...Kind) bool {
	return slices.ContainsFunc(s.Signals, func(signal Signal) bool { return slices.Contains(kinds, signal.Kind) })
}

// strength returns that of the strongest signal of s among some kinds, or 0.
func (s *Suspect) strength(kinds ...Kind) (strength float64) {
	for _, signal := range s.Signals {
		if slices.Contains(kinds, signal.Kind) {
			strength = max(strength, signal.Strength)
		}
	}
	return strength
}

// A Verdict is the outcome of an investigation.
type Verdict struct {
	// Culprit is nil where no suspect has enough against it.
	Culprit    *Suspect
	Rivals     []Suspect
	Confidence graph.Confidence
	// Error is the one of the root's that tells most, if it has any.
	Error index.Note
	// Hints say what the errors mean, and what to do about them.
	Hints []Hint
}

// Convicts reports whether the culprit is shown to be in the way, and has not only been edited.
func (v Verdict) Convicts() bool {
	return v.Culprit != nil && (v.Culprit.strength(Violates, Missing) >= 0.6 || v.Culprit.strength(Governs) >= 0.85)
}

// BeganWith reports whether s was changed shortly before a time, and has more against it than that.
func (s *Suspect) BeganWith(t index.Time) bool {
	gap := t.Sub(s.ChangedAt)
	return s.ChangedAt != 0 && t != 0 && gap > -time.Minute && gap < 10*time.Minute && ownWorth(*s) > 0
}

// IsPointedAt reports whether an error quotes s, or is of a kind that s governs.
func (s *Suspect) IsPointedAt() bool {
	return s.strength(Quoted) >= 0.25 && s.Has(Changed, Customised) || s.strength(Governs, Violates) >= 0.75
}

// Share notes that s is the culprit of other faults too.
func (s *Suspect) Share(others int) {
	signal := Signal{Kind: Shared, Strength: 1, Note: "it is also the culprit of " + prose.Count(others, "other finding")}
	s.Signals, s.Score = append(s.Signals, signal), s.Score+worth(signal)
}

// A Hint is what is known of a class of error.
type Hint struct{ Meaning, Advice string }

// An Investigator finds culprits in one cluster, and remembers what it has read. It is not safe for concurrent use.
type Investigator struct {
	*graph.Graph
	objects   map[index.Ref]*object
	wordbooks map[string]wordbook // by namespace
	lexicons  map[string]lexicon
	settings  func() []custom.Setting
	podEvents func() map[string][]*index.Entry
	edited    func() []index.Ref
	stopped   func() []index.Ref
	changes   func() map[index.Ref][]*index.Entry
	byName    func() map[[2]string][]index.Ref
	routes    func() map[string][]index.Ref // by host
	observed  func() []*index.Entry
}

// New returns an Investigator of a graph.
func New(g *graph.Graph) *Investigator {
	in := &Investigator{Graph: g, objects: map[index.Ref]*object{}, wordbooks: map[string]wordbook{}, lexicons: map[string]lexicon{}}
	in.changes = sync.OnceValue(func() map[index.Ref][]*index.Entry { return changesByObject(g.Index) })
	in.settings = sync.OnceValue(func() []custom.Setting { return custom.Settings(g) })
	in.podEvents = sync.OnceValue(func() map[string][]*index.Entry { return noticesByNamespace(g.Index) })
	in.edited = sync.OnceValue(func() []index.Ref { return customisedObjects(in) })
	in.stopped = sync.OnceValue(func() []index.Ref { return stoppedOperators(in) })
	in.byName = sync.OnceValue(func() map[[2]string][]index.Ref { return objectsByName(g.Index) })
	in.routes = sync.OnceValue(func() map[string][]index.Ref {
		byHost := map[string][]index.Ref{}
		for _, route := range in.everywhere("Route") {
			byHost[g.Value(route).Text("spec", "host")] = append(byHost[g.Value(route).Text("spec", "host")], route)
		}
		return byHost
	})
	in.observed = sync.OnceValue(func() []*index.Entry {
		return slices.DeleteFunc(slices.Clone(g.Index.From(index.SourceEvent)), func(e *index.Entry) bool { return e.Reason != "ObservedConfigChanged" })
	})
	return in
}

// A source proposes suspects for one symptom.
type source func(*inquiry)

// proposers look at the fault, and witnesses also at what has been proposed.
var (
	proposers = []source{
		provenance,
		spelling,
		named,
		images,
		containers,
		unsetVariables,
		governingFields,
		knownSettings,
		settingsQuoted,
		peers,
		references,
		calls,
		ownProxy,
		stoppedPartners,
		probes,
		serving,
		scheduling,
		admission,
		access,
		storage,
		operators,
		stoppedOperator,
		flawedMachineConfig,
		deletion,
	}
	witnesses = []source{namedBySettings, unmanaged, emptySettings, changes, customisation, newMachineConfig, misspelt, audited}
)

// An inquiry is one symptom under investigation.
type inquiry struct {
	*Investigator
	*symptom
	suspects []*Suspect
}

// suspect proposes a field with one signal, whose strength it scales by how near the symptom is to the root.
func (q *inquiry) suspect(field Field, kind Kind, strength float64, note string, args ...any) *Suspect {
	s := &Suspect{Field: field, Signals: []Signal{{Kind: kind, Strength: strength * q.weight, Note: fmt.Sprintf(note, args...), Origin: field.Origin}}}
	if field.Object.Name != "" && field.Object.Kind != "ClusterOperator" && strength > 0 {
		q.suspects = append(q.suspects, s)
	}
	return s
}

// Investigate ranks the suspects of one fault. The first symptom is its root. stated are those that a rule names.
func (in *Investigator) Investigate(symptoms []Symptom, stated ...Accusation) Verdict {
	var all []*Suspect
	var scope []index.Ref
	for _, a := range stated { // where a rule only knows where to look, and something is amiss there, that is looked into
		if a.Fields == "" && a.Strength < 1 && len(symptoms) > 0 && in.Health(a.Object).State >= graph.Progressing {
			symptoms = append(slices.Clip(symptoms), Symptom{Object: a.Object, Since: symptoms[0].Since})
		}
	}
	followed := in.follow(symptoms)
	for i, s := range followed {
		q := &inquiry{Investigator: in, symptom: s}
		if i == 0 {
			for _, a := range stated {
				q.accuse(a)
			}
		}
		for _, ask := range proposers {
			ask(q)
		}
		for _, suspect := range q.suspects {
			in.toTemplate(suspect)
		}
		for _, ask := range witnesses {
			ask(q)
		}
		all, scope = append(all, q.suspects...), append(scope, s.reads...)
	}
	for _, s := range followed {
		q := &inquiry{Investigator: in, symptom: s, suspects: all}
		itself(q)
		all = q.suspects
	}
	for _, suspect := range all {
		in.toTemplate(suspect)
	}
	// What a partial view lacks is unknown.
	all = slices.DeleteFunc(all, func(s *Suspect) bool {
		return s.Steps == nil && s.Path != "" && in.Object(s.Object) != nil && in.Object(s.Object).Partial
	})
	verdict := Rank(in.followUp(all, scope))
	if len(followed) > 0 {
		verdict.Hints, verdict.Error = followed[0].hints(), followed[0].errorOf(verdict.Culprit)
	}
	if verdict.Culprit != nil {
		in.narrow(verdict.Culprit)
		in.locateLine(&verdict.Culprit.Field)
		verdict.Culprit.Overwritten = in.isManaged(verdict.Culprit.Object) && !verdict.Culprit.Has(Customised, Changed, Stated)
	}
	return verdict
}

// BearsOn reports whether the first error of a symptom points at a setting. It reads nothing else, so it is far quicker than
// Investigate, which may yet find a better culprit.
func (in *Investigator) BearsOn(given Symptom, setting index.Ref) bool {
	s := &symptom{object: given.Object, since: given.Since, weight: 1, nearness: map[index.Ref]float64{}}
	s.complain(given.Errors[0], 1)
	in.readComplaints(s)
	s.terms, s.classes = termsOf(s), classify(s)
	s.add(setting, 1)
	graph.SettingReferences(in.Value(setting).Get("spec"), func(to index.Ref, _ *index.Value) { s.add(to, 1) })
	q := &inquiry{Investigator: in, symptom: s}
	for _, ask := range []source{provenance, governingFields, knownSettings, namedBySettings, changes, customisation} {
		ask(q)
	}
	ranked := Rank(slices.DeleteFunc(q.suspects, func(s *Suspect) bool { return s.Object != setting }))
	return ranked.Culprit != nil && ranked.Culprit.IsPointedAt()
}

// An Accusation is the culprit that a rule states.
type Accusation struct {
	Object index.Ref
	// Fields has alternatives parted by |: the ending of a path, or +PATH for a field that may be absent. The first that
	// the object has is the culprit and, without any, the whole object.
	Fields string
	Note   string
	// Strength is below 1 where the rule only knows where to look.
	Strength float64
}

func (q *inquiry) accuse(a Accusation) {
	field := q.whole(a.Object)
	for _, ending := range slices.Backward(strings.Split(a.Fields, "|")) {
		path, mayLack := strings.CutPrefix(ending, "+")
		if steps := q.read(a.Object).at(path); mayLack && steps != nil {
			field = q.field(a.Object, steps)
		} else if mayLack {
			field = Field{Object: a.Object, Path: path, Origin: q.OriginOf(a.Object, nil)}
		} else if found := q.read(a.Object).ending(path); len(found) > 0 {
			field = q.field(a.Object, found[0])
		}
	}
	q.suspect(field, Stated, a.Strength, "%s", a.Note)
}
