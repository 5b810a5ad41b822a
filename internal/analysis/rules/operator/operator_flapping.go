package operator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/noise"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// Flapping is the rule operator-flapping.
var Flapping = &diagnose.Rule{
	ID:      "operator-flapping",
	Summary: "An operator's condition keeps changing back and forth",
	LooksFor: "After the install, 6 or more changes of Degraded or Available in close succession, or more than 20 " +
		"flips of the message alone between the same two texts.",
	Ignores: []string{
		"Fewer than 6 changes of status, or up to 20 flips of a message.",
		"The many different messages of a rollout.",
		"Changes that come less often than every 10 minutes.",
		"One change there and back for each node reboot.",
		"Changes during the install.",
		"Up to 20 changes within an update that has completed are info.",
		"So are those that ended over a day before the gather.",
	},
	Supersedes: []*diagnose.Rule{noise.RepeatedEvent},
	Role:       diagnose.Role{Layer: diagnose.Symptom},
	Run:        findFlappingOperators,
}

type flip struct {
	index.Change
	entry *index.Entry
}

func (f flip) span() (from, to index.Time) { return f.entry.Time, f.entry.End }

func findFlappingOperators(p *diagnose.Pass) {
	var flips []flip
	for _, e := range p.From(index.SourceEvent) {
		if e.Reason != "OperatorStatusChanged" || p.InInstall(e.End) || e.Combined() {
			continue
		}
		for _, c := range e.Changes() {
			if c.From+c.To != "" && (c.Condition == "Degraded" || c.Condition == "Failing" || c.Condition == "Available") {
				flips = append(flips, flip{Change: c, entry: e})
			}
		}
	}
	for _, ofOperator := range collect.GroupBy(flips, func(f flip) string { return f.Operator }) {
		var worst []flip
		for _, alike := range collect.GroupBy(ofOperator, flipKind) {
			for _, run := range collect.InRuns(alike, 20*time.Minute, flip.span) {
				if flaps(p, run) && (worst == nil || mattersMore(run, worst)) {
					worst = run
				}
			}
		}
		if worst != nil {
			reportFlapping(p, worst, ofOperator)
		}
	}
}

// mattersMore prefers changes of status to those of the message alone, and then the later run.
func mattersMore(run, other []flip) bool {
	if run[0].MessageOnly != other[0].MessageOnly {
		return other[0].MessageOnly
	}
	return flipTally(run).To > flipTally(other).To
}

// flipKind is the same for a change and its reverse.
func flipKind(f flip) string {
	if !f.MessageOnly {
		return f.Condition
	}
	from, to := index.PatternOf(f.From), index.PatternOf(f.To)
	return f.Condition + "\n" + min(from, to) + "\n" + max(from, to)
}

func flipEntries(flips []flip) (entries []*index.Entry) {
	for _, f := range flips {
		entries = append(entries, f.entry)
	}
	return entries
}

func flipTally(flips []flip) facts.Tally { return facts.TallyOf(flipEntries(flips)) }

func flaps(p *diagnose.Pass, run []flip) bool {
	t := flipTally(run)
	if t.Length() > time.Duration(t.Count)*10*time.Minute {
		return false
	}
	if run[0].MessageOnly {
		return t.Count > facts.RepeatLimit
	}
	reboots := p.EntriesWhere(index.SourcePool, func(e *index.Entry) bool {
		return e.Reason == "Reboot" && e.Time >= t.From.Add(-index.Recent) && e.Time <= t.To
	})
	return t.Count >= 6+2*len(reboots)
}

func reportFlapping(p *diagnose.Pass, run, all []flip) {
	first, t := run[0], flipTally(run)
	f := &diagnose.Finding{Severity: diagnose.Warning, Time: t.From, End: t.To, Over: p.Quiet(t.To) >= index.Recent}
	update := p.UpdateAt(t.From)
	passed := f.Over && update != nil && update.Done() && p.UpdateAt(t.To) == update && t.Count <= facts.RepeatLimit
	if passed || p.Lasted(t.To, 24*time.Hour) {
		f.Severity = diagnose.Info
	}
	f.About(facts.OperatorRef(first.Operator))
	for _, e := range facts.MostFrequentFirst(flipEntries(run)) {
		p.Claim(e)
		f.Cite(e, "hmsg/%s", e.HMsg())
		f.Text += e.Message + "\n"
	}
	changed := slices.ContainsFunc(all, func(o flip) bool {
		return !o.MessageOnly && o.Condition == first.Condition && o.entry.End >= t.From && o.entry.Time <= t.To
	})
	f.Facts = diagnose.Facts{"condition": first.Condition, "flips": t.Count, "statusChanged": changed}
	if first.MessageOnly {
		f.Title = fmt.Sprintf("%s's %s message flipped %s times in %s", first.Operator, first.Condition,
			prose.Number(t.Count), prose.Duration(t.Length()))
		if !changed {
			f.Explain("The status itself never changed.")
		}
		f.Explain("What comes and goes in the message is: %s",
			errtext.Deciding(strings.Join(append(prose.LinesOnlyIn(first.To, first.From),
				prose.LinesOnlyIn(first.From, first.To)...), "\n")))
	} else {
		f.Title = fmt.Sprintf("%s's %s status changed %s times in %s", first.Operator, first.Condition,
			prose.Number(t.Count), prose.Duration(t.Length()))
		f.Explain("Whatever it depends on fails and recovers repeatedly, so a single look at it may show it healthy.")
	}
	f.Advise("See what happens at each change: %s",
		shell.Command("inquest timeline ARCHIVE -q %s", "operator:"+first.Operator+" since:"+t.From.UTC().Format(time.RFC3339)))
	p.Report(f)
}
