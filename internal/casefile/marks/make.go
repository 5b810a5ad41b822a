package marks

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/casefile/mask"
)

// The methods of this file make the mark for a thing of the open case, without a note and without keeping it.

// OfEntry returns the mark for an entry of the timeline.
func (n *Notebook) OfEntry(e *index.Entry) Mark { return n.mark(Entry, recordOf(e)) }

// OfFinding returns the mark for a finding.
func (n *Notebook) OfFinding(f *diagnose.Finding) Mark {
	r := findingRecord(f)
	if len(f.Evidence) > 0 {
		r.Origin = Origin(f.Evidence[0].Origin)
	}
	return n.mark(Finding, r)
}

// OfEvidence returns the mark for one piece of a finding's evidence.
func (n *Notebook) OfEvidence(f *diagnose.Finding, e *graph.Evidence) Mark {
	if e.Entry != nil {
		return n.OfEntry(e.Entry)
	}
	r := findingRecord(f)
	r.ID, r.Source, r.Message, r.Origin = EvidenceKey(f, e).ID, string(Evidence), e.Text(), Origin(e.Origin)
	return n.mark(Evidence, r)
}

// OfObject returns the mark for an object, whether or not the archive holds it.
func (n *Notebook) OfObject(ref index.Ref) Mark {
	r := Record{
		ID:       ObjectKey(ref).ID,
		Source:   string(Object),
		Severity: index.Info.String(),
		Object:   Ref(ref),
		Count:    1,
	}
	if o := n.c.Object(ref); o != nil {
		r.Origin = Origin(o.Origin)
	}
	return n.mark(Object, r)
}

// OfLine returns the mark for any line of any file. A line of a log has its time, and its pod or node.
func (n *Notebook) OfLine(at index.Origin) (Mark, error) {
	text, err := n.LineText(at)
	if err != nil {
		return Mark{}, err
	}
	if line := n.logLine(at); line != nil {
		m := n.mark(LogLine, recordOf(new(line.Entry())))
		if text == mask.Redacted {
			m.Record.Message = text
		}
		m.Record.ID = logLineID(&m.Record)
		return m, nil
	}

	id := hash(at.File, strconv.Itoa(at.Line), text)
	r := Record{ID: id, Source: "file", Severity: index.Info.String(), Message: text, Count: 1, Origin: Origin(at)}
	return n.mark(FileLine, r), nil
}

func (n *Notebook) logLine(at index.Origin) *index.Line {
	if log := n.c.Raw.LogAt(at); log != nil {
		for line, err := range log.Read(at.Line) {
			if err == nil && line.Number == at.Line {
				return &line
			}
			break
		}
	}
	return nil
}

// mark masks even where the case shows secrets: the mark will be read beside later gathers,
// which may no longer hold the Secret by which a value is known for a credential.
func (n *Notebook) mark(kind Kind, r Record) Mark {
	r.Reason, r.Message = n.masker().Mask(r.Reason), n.masker().Mask(r.Message)
	return n.unmasked(kind, r)
}

func (n *Notebook) unmasked(kind Kind, r Record) Mark {
	return n.owned(Mark{Version: Version, Kind: kind, Gather: filepath.Base(n.c.Raw.Archives[r.Origin.Archive].Path), Record: r})
}

// OfEntries returns the marks that stand for entries in a saved timeline. Their text is as the entries have it.
// Unlike the other methods, it may be called from any goroutine.
func (n *Notebook) OfEntries(entries []*index.Entry) []Mark {
	list := make([]Mark, len(entries))
	for i, e := range entries {
		list[i] = n.unmasked(Entry, recordOf(e))
	}
	return list
}

func recordOf(e *index.Entry) Record {
	return Record{
		ID:        e.ID.String(),
		Time:      Time(e.Time),
		End:       Time(e.End),
		Source:    e.Source.String(),
		Severity:  e.Severity.String(),
		Object:    Ref(e.Object),
		Node:      e.Node,
		Actor:     e.Actor,
		Reason:    e.Reason,
		Message:   e.Message,
		Condition: e.Condition,
		Status:    e.Status,
		Count:     e.Count,
		Derived:   e.Derived,
		Origin:    Origin(e.Origin),
	}
}

func findingRecord(f *diagnose.Finding) Record {
	r := Record{
		ID: f.ID, Time: Time(f.Time), End: Time(cmp.Or(f.End, f.Time)), Source: string(Finding),
		Severity: f.Severity.String(), Reason: f.Rule, Message: f.Title, Count: 1,
	}
	if len(f.Subjects) > 0 {
		r.Object = Ref(f.Subjects[0])
	}
	return r
}

// EntryKey returns the key of the mark for an entry.
func EntryKey(e *index.Entry) Key { return Key{Kind: Entry, ID: e.ID.String()} }

// FindingKey returns the key of the mark for a finding.
func FindingKey(f *diagnose.Finding) Key { return Key{Kind: Finding, ID: f.ID} }

// EvidenceKey returns the key of the mark for a piece of evidence.
func EvidenceKey(f *diagnose.Finding, e *graph.Evidence) Key {
	if e.Entry != nil {
		return EntryKey(e.Entry)
	}
	return Key{Kind: Evidence, ID: hash(f.ID, growing.ReplaceAllString(e.Text(), ""))}
}

// growing matches the ages and counts that a later gather gives anew.
var growing = regexp.MustCompile(`\b(\d+[dhms]){1,2}\b|\b[\d,]+ times\b`)

// ObjectKey returns the key of the mark for an object.
func ObjectKey(r index.Ref) Key {
	return Key{Kind: Object, ID: hash(r.Group, r.Kind, r.Namespace, r.Name)}
}

// logLineID leaves out the line's place where it has a time, as logs are rotated between gathers.
func logLineID(r *Record) string {
	when := strconv.FormatInt(int64(r.Time), 10)
	if r.Time == 0 {
		when = "line " + strconv.Itoa(r.Origin.Line)
	}
	return hash(when, index.Ref(r.Object).String(), r.Actor, r.Message)
}

func hash(parts ...string) string {
	return index.ID(xxhash.Sum64String(strings.Join(parts, "\x00"))).String()
}
