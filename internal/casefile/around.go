package casefile

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// Surroundings answer "it broke at 09:40". Each list has the most telling first.
type Surroundings struct {
	// Changed is what was made, edited, restarted or rolled out.
	Changed []Highlight
	// BeganToFail is what went wrong for the first time.
	BeganToFail []Highlight
	// AlreadyFailing are the operators, pools and nodes that had failed before, and not yet recovered at the moment.
	AlreadyFailing []Highlight
	// NewInLogs are the patterns that their logs had not shown before.
	NewInLogs []Highlight
}

// A Highlight is an entry that stands for all like it nearby.
type Highlight struct {
	Entry *index.Entry
	// Objects counts the objects that show it.
	Objects int

	score float64
}

// Around returns what happened within reach of a moment.
func (c *Case) Around(ctx context.Context, at index.Time, reach time.Duration) Surroundings {
	first, last := index.FirstAt(c.Entries(), at.Add(-reach)), index.FirstAt(c.Entries(), at.Add(reach)+1)
	cited := Cited(c.Diagnose(ctx))
	var changed, failing, logs clueSet
	for _, e := range c.Entries()[first:last] {
		if e.Routine() && cited[e] == nil {
			continue
		}
		// Halfway to the edge an entry counts for half. Causes come first, so what came later counts for less.
		distance := float64(e.Time.Sub(at).Abs()) / float64(max(reach, 1))
		if e.Time > at {
			distance *= 1.5
		}
		weight := 1 / (1 + 2*distance)
		if f := cited[e]; f != nil && f.Severity > diagnose.Info {
			weight *= 3
		}
		switch {
		case e.Source == index.SourceLog && e.Reason == "":
			if e.New() {
				logs.add(e, weight*c.logWeight(e))
			}
		case e.Severity == index.Info || isChange(e):
			changed.add(e, weight*changeWeight(e))
		case e.Source != index.SourceEvent || e.New():
			failing.add(e, weight*failureWeight(e))
		}
	}
	logs.discountKnown(c.Entries()[:first])
	return Surroundings{
		Changed: changed.ranked(), BeganToFail: failing.ranked(), NewInLogs: logs.ranked(),
		AlreadyFailing: c.failingSince(at.Add(-reach), at),
	}
}

// Cited returns the entries that findings give as evidence, each with the worst of those findings.
// Front ends never hide them as routine.
func Cited(d *diagnose.Diagnosis) map[*index.Entry]*diagnose.Finding {
	cited := map[*index.Entry]*diagnose.Finding{}
	for _, f := range d.Findings {
		for _, e := range f.Evidence {
			if e.Entry != nil && (cited[e.Entry] == nil || f.Severity > cited[e.Entry].Severity) {
				cited[e.Entry] = f
			}
		}
	}
	return cited
}

// isChange picks the warnings that tell of a change rather than of a failure.
func isChange(e *index.Entry) bool {
	return e.Reason == "Rebooted" || e.Reason == "ObservedConfigChanged"
}

// changeWeight is highest for what a person or an update did, and lowest for a recovery.
func changeWeight(e *index.Entry) float64 {
	switch {
	case e.Source == index.SourceVersion && e.Condition == "", e.Source == index.SourceChange:
		return 10
	case e.Source == index.SourceAudit, isChange(e):
		return 7
	case e.Condition != "" && e.Status != index.True || e.Condition == "Available" || e.Condition == "Ready":
		return 2
	case e.Source == index.SourcePool, e.Source == index.SourceRevision, e.Source == index.SourceNode:
		return 5
	case e.Source == index.SourceEvent:
		return 4
	}
	return 3
}

// failureWeight is highest for the state of the platform, and lowest for a warning that came once.
func failureWeight(e *index.Entry) float64 {
	weight := 2 * float64(e.Severity)
	switch e.Source {
	case index.SourceEvent, index.SourceAudit:
		return weight * persistence(e) / 2
	case index.SourceOperator, index.SourceVersion, index.SourceNode, index.SourcePool:
		return 2 * weight
	}
	return weight
}

func (c *Case) logWeight(e *index.Entry) float64 {
	weight := float64(e.Severity*e.Severity) * persistence(e)
	if log := c.LogAt(e.Origin); log != nil && e.Time.Sub(log.Stream()[0].First) < time.Minute {
		weight /= 4 // to a log that has just begun, everything is new
	}
	return weight
}

// persistence grows slowly with how often something came.
func persistence(e *index.Entry) float64 { return 1 + math.Log10(float64(max(e.Count, 1))) }

// failingSince returns the entries that began the failing states which lasted from before from until at.
func (c *Case) failingSince(from, at index.Time) []Highlight {
	var set clueSet
	for _, s := range c.Spans {
		if s.From >= from || s.To < at || s.Reason == index.NoRecord {
			continue
		}
		var began *index.Entry
		for _, e := range c.EntriesOf(s.Object) {
			// It may be dated earlier, by the first of an event's repeats, or a moment later, by the condition itself.
			inTime := e.Time <= s.From.Add(5*time.Second)
			if e.Condition == s.Condition && e.Status == s.Status && inTime && e.Severity > index.Info && !e.Routine() {
				began = e
			}
		}
		if began != nil {
			set.add(began, failureWeight(began)+1/(1+at.Sub(s.From).Hours()))
		}
	}
	return set.ranked()
}

// A clueSet groups entries that tell the same.
type clueSet struct {
	highlights []Highlight
	byKey      map[string]int
	objects    map[clueObject]bool
}

type clueObject struct {
	highlight int
	object    index.Ref
}

func clueKey(e *index.Entry) string {
	switch e.Source {
	case index.SourceLog:
		return e.PatternID()
	case index.SourceEvent, index.SourcePod, index.SourceNode, index.SourceRevision, index.SourceAlert:
		return strings.Join(
			[]string{e.Source.String(), e.Object.Kind, e.Reason, e.Condition, e.Status, e.Pattern()},
			" ",
		)
	case index.SourceObject:
		return strings.Join([]string{e.Source.String(), e.Object.Kind, e.Reason, e.Condition, e.Status}, " ")
	}
	return strings.Join([]string{e.Source.String(), e.Object.String(), e.Reason, e.Condition, e.Status}, " ")
}

func (s *clueSet) add(e *index.Entry, score float64) {
	if s.byKey == nil {
		s.byKey, s.objects = map[string]int{}, map[clueObject]bool{}
	}
	key := clueKey(e)
	i, known := s.byKey[key]
	if !known {
		i = len(s.highlights)
		s.byKey[key], s.highlights = i, append(s.highlights, Highlight{})
	}
	highlight := &s.highlights[i]
	if score > highlight.score {
		highlight.Entry, highlight.score = e, score
	}
	if seen := (clueObject{highlight: i, object: e.Object}); !s.objects[seen] {
		s.objects[seen] = true
		highlight.Objects++
	}
}

// discountKnown lowers the log patterns that some other log had shown before.
func (s *clueSet) discountKnown(earlier []*index.Entry) {
	known := map[int]bool{}
	for _, e := range earlier {
		if e.Source != index.SourceLog || !e.New() {
			continue
		}
		if i, ok := s.byKey[clueKey(e)]; ok && !known[i] {
			known[i] = true
			s.highlights[i].score /= 3
		}
	}
}

// ranked puts what many objects show above what one does.
func (s *clueSet) ranked() []Highlight {
	score := func(c Highlight) float64 { return c.score * (1 + math.Log10(float64(c.Objects))) }
	slices.SortStableFunc(s.highlights, func(a, b Highlight) int { return cmp.Compare(score(b), score(a)) })
	return s.highlights
}
