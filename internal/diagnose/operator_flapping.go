package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var operatorFlapping = &Rule{
	ID:      "operator-flapping",
	Summary: "An operator's condition keeps changing back and forth",
	LooksFor: "After the install, 6 or more changes of Degraded or Available in close succession, or more than 20 flips of " +
		"the message alone between the same two texts.",
	Ignores: "A few changes of message, the many different messages of a rollout, and one change there and back for each node reboot. " +
		"Up to 20 changes within an update that has completed are info.",
	run: findFlappingOperators,
}

type flip struct {
	index.Change
	entry *index.Entry
}

func (f flip) span() (from, to index.Time) { return f.entry.Time, f.entry.End }

func findFlappingOperators(p *pass) {
	var flips []flip
	for _, e := range p.From(index.SourceEvent) {
		if e.Reason != "OperatorStatusChanged" || p.inInstall(e.End) || e.Combined() {
			continue
		}
		for _, c := range e.Changes() {
			if c.From+c.To != "" && (c.Condition == "Degraded" || c.Condition == "Failing" || c.Condition == "Available") {
				flips = append(flips, flip{c, e})
			}
		}
	}
	for _, ofOperator := range groupBy(flips, func(f flip) string { return f.Operator }) {
		var worst []flip
		for _, alike := range groupBy(ofOperator, flipKind) {
			for _, run := range inRuns(alike, 20*time.Minute, flip.span) {
				if p.flaps(run) && (worst == nil || mattersMore(run, worst)) {
					worst = run
				}
			}
		}
		if worst != nil {
			p.reportFlapping(worst, ofOperator)
		}
	}
}

// mattersMore prefers changes of status to those of the message alone, and then the later run.
func mattersMore(run, other []flip) bool {
	if run[0].MessageOnly != other[0].MessageOnly {
		return other[0].MessageOnly
	}
	return flipTally(run).to > flipTally(other).to
}

// flipKind is the same for a change and its reverse.
func flipKind(f flip) string {
	if !f.MessageOnly {
		return f.Condition
	}
	from, to := patternOf(f.From), patternOf(f.To)
	return f.Condition + "\n" + min(from, to) + "\n" + max(from, to)
}

func flipEntries(flips []flip) (entries []*index.Entry) {
	for _, f := range flips {
		entries = append(entries, f.entry)
	}
	return entries
}

func flipTally(flips []flip) tally { return tallyOf(flipEntries(flips)) }

func (p *pass) flaps(run []flip) bool {
	t := flipTally(run)
	if t.length() > time.Duration(t.count)*10*time.Minute {
		return false
	}
	if run[0].MessageOnly {
		return t.count > repeatLimit
	}
	reboots := p.entries(index.SourcePool, func(e *index.Entry) bool {
		return e.Reason == "Reboot" && e.Time >= t.from.Add(-recent) && e.Time <= t.to
	})
	return t.count >= 6+2*len(reboots)
}

func (p *pass) reportFlapping(run, all []flip) {
	first, t := run[0], flipTally(run)
	f := &Finding{Severity: Warning, Time: t.from, End: t.to, Over: p.lasted(t.to, recent)}
	update := p.updateAt(t.from)
	passed := f.Over && update != nil && update.Done() && p.updateAt(t.to) == update && t.count <= repeatLimit
	if passed || p.lasted(t.to, 24*time.Hour) {
		f.Severity = Info
	}
	f.about(operatorRef(first.Operator))
	for _, e := range mostFrequentFirst(flipEntries(run)) {
		p.explained[e] = true
		f.cite(e, "hmsg/%s", e.HMsg())
		f.text += e.Message + "\n"
	}
	changed := slices.ContainsFunc(all, func(o flip) bool {
		return !o.MessageOnly && o.Condition == first.Condition && o.entry.End >= t.from && o.entry.Time <= t.to
	})
	f.Facts = Facts{"condition": first.Condition, "flips": t.count, "statusChanged": changed}
	if first.MessageOnly {
		f.Title = fmt.Sprintf("%s's %s message flipped %s times in %s", first.Operator, first.Condition, prose.Number(t.count), prose.Duration(t.length()))
		if !changed {
			f.explain("The status itself never changed.")
		}
		f.explain("What comes and goes in the message is: %s",
			gist(strings.Join(append(prose.LinesOnlyIn(first.To, first.From), prose.LinesOnlyIn(first.From, first.To)...), "\n")))
	} else {
		f.Title = fmt.Sprintf("%s's %s status changed %s times in %s", first.Operator, first.Condition, prose.Number(t.count), prose.Duration(t.length()))
		f.explain("Whatever it depends on fails and recovers repeatedly, so a single look at it may show it healthy.")
	}
	f.advise("See what happens at each change: inquest timeline ARCHIVE -q 'operator:%s since:%s'", first.Operator, t.from.UTC().Format(time.RFC3339))
	p.report(f)
}
