package index

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"sort"
	"strings"

	"inquest/index/internal/entryid"
	"inquest/index/internal/grammar"
	"inquest/index/internal/kinds"
	"inquest/index/internal/logline"
)

// An Entry is one thing that happened.
type Entry struct {
	ID        ID
	Time, End Time
	Object    Ref
	Node      string
	// Actor is the container or unit of a log entry, the sender of an event, or the user of a request.
	Actor           string
	Reason, Message string
	// Condition and Status are set on entries for conditions. An audit entry's Status is its HTTP code.
	Condition, Status string
	Origin            Origin
	Count             int
	Source            Source
	Severity          Severity
	// Derived is set where the entry was recovered from an event or a log line.
	Derived bool

	routine, novel bool
	order          int64  // among entries of the same Time
	pattern        uint64 // of a log entry or an event
}

// An ID hashes the identity of an entry. It is the same in every run, packaging and later gather.
type ID uint64

func (id ID) String() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(id)))
}

func identify(source Source, at Time, r Ref, parts ...string) ID {
	return ID(entryid.Hash(source.String(), int64(at), kinds.Ref(r), parts...))
}

// Source is the kind of record that an entry comes from.
type Source uint8

// The sources.
const (
	SourceEvent Source = iota
	SourceOperator
	SourceVersion
	SourcePool
	SourceNode
	SourcePod
	SourceRevision
	SourceCert
	SourceAlert
	SourceLog
	SourceAudit
	SourceObject
	SourceChange
)

var sourceNames = [...]string{"event", "operator", "version", "pool", "node", "pod", "revision", "cert", "alert", "log", "audit", "object", "change"}

func (s Source) String() string { return sourceNames[s] }

// Severity is how bad an entry or a log line is.
type Severity uint8

// The severities, in rising order.
const (
	Info Severity = iota
	Warning
	Error
)

var severityNames = [...]string{"info", "warning", "error"}

func (s Severity) String() string { return severityNames[s] }

// HMsg returns the hash by which OpenShift CI refers to the entry's message.
func (e *Entry) HMsg() string {
	sum := sha256.Sum256([]byte(e.Message))
	return hex.EncodeToString(sum[:5])
}

// Pattern returns the message with numbers, hashes, addresses, times and generated names blanked out.
func (e *Entry) Pattern() string { return PatternOf(e.Message) }

// PatternOf is Pattern for any text.
func PatternOf(text string) string { return string(logline.AppendPattern(nil, text)) }

// PatternID returns the value of the query field "pattern" that finds log entries or events like e, or "".
func (e *Entry) PatternID() string {
	if e.pattern == 0 {
		return ""
	}
	return ID(e.pattern).String()
}

// A Write is an operator's report that it changed an object, or failed to.
type Write struct {
	Verb   string // create, update or delete
	Target Ref
	Failed bool
}

// Write reads an event such as SecretUpdated, whose target is named only in its message.
func (e *Entry) Write() (Write, bool) {
	w, ok := grammar.ParseWrite(e.Message)
	if !ok || e.Source != SourceEvent {
		return Write{}, false
	}
	return Write{Verb: w.Verb, Target: normalRef(w.Group+"/", w.Kind, w.Namespace, w.Name), Failed: w.Failed}, true
}

// A Change is one change to a ClusterOperator's condition.
type Change struct {
	Operator, Condition string
	// From and To are statuses or, with MessageOnly, messages. From is "" for a new condition.
	From, To    string
	MessageOnly bool
}

// Changes reads an OperatorStatusChanged event.
func (e *Entry) Changes() (changes []Change) {
	operator, clauses, _ := grammar.StatusChange(e.Message)
	for _, c := range clauses {
		if c.Kind != grammar.Removed {
			changes = append(changes, Change{
				Operator: operator, Condition: c.Condition, From: c.From, To: c.To, MessageOnly: c.Kind == grammar.MessageChanged,
			})
		}
	}
	return changes
}

// Routine reports whether e is what every healthy cluster does all day, or the second telling of one fact.
func (e *Entry) Routine() bool { return e.routine }

// New reports whether e is the first of its pattern in its log or, for an event or a request, on its object.
func (e *Entry) New() bool { return e.novel }

// Combined reports whether the event stands for several different messages.
func (e *Entry) Combined() bool { return strings.HasPrefix(e.Message, grammar.CombinedPrefix) }

// Compare orders entries as the timeline does.
func (e *Entry) Compare(o *Entry) int {
	if e.Time != o.Time {
		return cmp.Compare(e.Time, o.Time)
	}
	if c := cmp.Or(cmp.Compare(e.order, o.order), cmp.Compare(e.ID, o.ID)); c != 0 {
		return c
	}
	// Of two records of one thing, the one that saw more comes first.
	return cmp.Or(cmp.Compare(o.End, e.End), e.Origin.compare(o.Origin))
}

// FirstAt returns the position of the first of the entries, which are in time order, at or after t.
func FirstAt(entries []*Entry, t Time) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].Time >= t })
}
