package object

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// ChangeRefused is the rule change-refused.
var ChangeRefused = &diagnose.Rule{
	ID:      "change-refused",
	Summary: "A controller has logged an error ever since a change, while no status shows it",
	LooksFor: "An error or a warning event that first appeared within 10 minutes after an object was made or edited, that names that " +
		"object, and that has gone on for 10 minutes and still does. Also an error that an operator has kept " +
		"logging since a setting that it reads was edited, and whose culprit is that setting, and one that any pod " +
		"keeps logging and that a customised setting is known to bring about.",
	Ignores: []string{
		"Errors that were there before the change.",
		"Errors that do not name the object, nor point at one of its fields.",
		"Errors that have ended, or that name the object and have lasted under 10 minutes.",
		"A change after which another finding began, as that one tells of it.",
	},
	Role:     diagnose.Role{Follows: diagnose.NoKind},
	Stage:    diagnose.General,
	Requires: []*diagnose.Rule{SharedError, DependencyMissing, Failing},
	Run:      findRefusedChanges,
}

// account matches the name of a service account, which many other objects share.
var account = match.MustCompile(`system:serviceaccount:[\w:-]+`)

func findRefusedChanges(p *diagnose.Pass) {
	const mostChanges, soon = 50, 10 * time.Minute
	var lastFault index.Time
	for _, f := range p.Findings() {
		if f.Severity > diagnose.Info && !f.Over {
			lastFault = max(lastFault, f.Time)
		}
	}
	changes := p.EntriesWhere(index.SourceChange, func(e *index.Entry) bool {
		return e.Reason != "Rollout" && e.Time > lastFault && p.Lasted(e.Time, soon) && len(e.Object.Name) >= 4 &&
			e.Object.Name != "cluster" && e.Object.Name != "default"
	})
	told, reported := map[string]bool{}, map[index.Ref]bool{}
	for _, change := range slices.Backward(changes[max(len(changes)-mostChanges, 0):]) {
		naming := p.EntriesWhere(index.SourceLog, func(e *index.Entry) bool {
			return e.Object.Kind == "Pod" && e.Severity > index.Info &&
				errtext.Names(account.ReplaceAllString(e.Message, ""), change.Object.Name) && !cause.NamesAnother(p.Index, e.Message, change.Object)
		})
		naming = append(naming, p.Graph.Warnings(change.Object)...)
		patternOf := func(e *index.Entry) string { return index.PatternOf(errtext.Deciding(e.Message)) }
		for _, alike := range collect.GroupBy(naming, patternOf) {
			t := facts.TallyOf(alike)
			began := t.From >= change.Time && t.From.Sub(change.Time) <= soon
			if began && t.Length() >= soon && t.Count >= 3 && p.Ongoing(t.To) && !told[patternOf(alike[0])] {
				told[patternOf(alike[0])], reported[change.Object] = true, true
				p.Report(describeRefusedChange(change, alike[len(alike)-1], t))
				break
			}
		}
	}
	findRefusedSettings(p, lastFault, reported)
	findHarmfulSettings(p, reported)
}

func describeRefusedChange(change, last *index.Entry, t facts.Tally) *diagnose.Finding {
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Time: t.From, Text: last.Message}
	f.About(change.Object)
	f.Affects = []index.Ref{last.Object}
	who := cmp.Or(last.Actor, last.Object.Name)
	f.Title = prose.WithCause(who+" has failed on "+graph.FullName(change.Object)+" ever since it changed",
		errtext.Deciding(last.Message))
	f.Facts = diagnose.Facts{"errors": t.Count}
	f.Explain("No status shows it, but it has logged this %s: %s.", prose.Count(t.Count, "time"),
		errtext.Whole(last.Message))
	f.Cite(last, "%s logs", last.Object.Short())
	f.Advise("See what happened around the change: %s", shell.Command("inquest related ARCHIVE %s", change.ID))
	return f
}
