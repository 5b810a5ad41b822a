package noise

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// RepeatedEvent is the rule repeated-event.
var RepeatedEvent = &diagnose.Rule{
	ID:      "repeated-event",
	Summary: "An event repeats more than 20 times",
	LooksFor: "Events past the count at which OpenShift CI calls them pathological, unless a write loop or a flapping " +
		"operator accounts for them. Events of one reason and wording are one finding.",
	Ignores: []string{
		"Events that repeat 20 times or fewer.",
		"It is info where CI tolerates the event.",
		"It is info where the event is normal during an update.",
		"It is info where a claim only waits for its first pod.",
		"It is info where it was over by the end of the install, or an hour before the gather.",
		"It is info where it is combined from different messages.",
		"It is info where the count is spread over days, or it comes only every few minutes.",
	},
	Role:  diagnose.Role{Layer: diagnose.Symptom},
	Stage: diagnose.Signs,
	Run:   findRepeatedEvents,
}

var toleratedInUpdates = []string{"MultipleVersions", "UnhealthyEtcdMember", "NetworkNotReady", "FailedScheduling"}

// excuse says why a repeated event is no fault, or returns "".
func excuse(p *diagnose.Pass, e *index.Entry) string {
	switch {
	case p.InInstall(e.End):
		return "It was over by the end of the install."
	case isTolerated(p, e):
		return "OpenShift CI tolerates this event."
	case slices.Contains(toleratedInUpdates, e.Reason) && (p.UpdateAt(e.End) != nil || p.Rolling()):
		return "It is normal during an update."
	case e.Reason == "WaitForFirstConsumer":
		return "A claim of its class waits for a pod that uses it."
	case e.Combined():
		return "Its count covers different messages."
	case e.End.Sub(e.Time) > 24*time.Hour:
		return "Its count is spread over days."
	case e.End.Sub(e.Time) > time.Duration(e.Count)*4*time.Minute:
		return "It comes only every few minutes, as periodic checks do."
	case p.Lasted(e.End, time.Hour) && (e.Derived || p.UpdateAt(e.End) == nil):
		return "It ended over an hour ago."
	}
	return ""
}

func findRepeatedEvents(p *diagnose.Pass) {
	repeated := p.EntriesWhere(
		index.SourceEvent,
		func(e *index.Entry) bool { return e.Count > facts.RepeatLimit && !p.Claimed(e) },
	)
	faults := p.Faults()
	repeated = slices.DeleteFunc(repeated, func(e *index.Entry) bool {
		f := faults.Behind(e.Object, e.End, e.Message)
		if f == nil && p.Graph.Health(facts.NodeRef(e.Node)).State == graph.Failed {
			f = faults.Behind(facts.NodeRef(e.Node), e.Time, "")
		}
		// What ended before the fault began is not of that fault.
		if f == nil || e.End < f.Time {
			return false
		}
		f.Cite(e, "%s on %s", cmp.Or(e.Reason, "An event"), e.Object.Short())
		return true
	})
	type key struct {
		pattern string
		excused bool
	}
	for _, entries := range collect.GroupBy(facts.MostFrequentFirst(repeated), func(e *index.Entry) key { return key{pattern: e.PatternID(), excused: excuse(p, e) != ""} }) {
		top, t := entries[0], facts.TallyOf(entries)
		f := &diagnose.Finding{
			Severity: diagnose.Warning,
			Time:     t.From,
			End:      t.To,
			Over:     !p.Ongoing(t.To),
			Text:     top.Message,
			Key:      top.PatternID(),
		}
		for _, e := range entries {
			f.About(e.Object)
			f.Cite(e, "On %s, hmsg/%s", e.Object.Short(), e.HMsg())
		}
		on := top.Object.Short()
		if top.Object.Namespace != "" {
			on += " in " + top.Object.Namespace
		}
		f.Title = prose.WithCause(fmt.Sprintf("%s repeated %s times on %s", cmp.Or(top.Reason, "An event"),
			prose.Number(top.Count), on),
			errtext.Deciding(top.Message))
		f.Facts = diagnose.Facts{"reason": top.Reason, "count": top.Count, "hmsg": top.HMsg()}
		f.Explain("It ran from %s for %s.", top.Time, prose.Duration(top.End.Sub(top.Time)))
		if excuse := excuse(p, top); excuse != "" {
			f.Severity = diagnose.Info
			f.Explain("%s", excuse)
		}
		f.Advise("See what surrounds it: %s", shell.Command("inquest related ARCHIVE %s", top.ID))
		p.Report(f)
	}
}
