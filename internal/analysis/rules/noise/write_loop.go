package noise

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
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

// WriteLoop is the rule write-loop.
var WriteLoop = &diagnose.Rule{
	ID:      "write-loop",
	Summary: "Objects are rewritten over and over",
	LooksFor: "More than 20 updates of one object, at two a minute (one, with two writers), in events or in " +
		"operators' logs. It names the writers, the rate, the update step and each event's hmsg hash; with audit logs, " +
		"also the users and user agents.",
	Ignores: []string{
		"Up to 20 updates, as in an ordinary certificate rotation.",
		"A slower rate, such as a high count spread over days.",
		"Combined events.",
		"The install.",
		"A loop that ended over a day before the gather is info.",
	},
	Supersedes: []*diagnose.Rule{RepeatedEvent},
	Role:       diagnose.Role{Layer: diagnose.Mechanism, Follows: diagnose.NoKind},
	Blames:     diagnose.Blame("", "", 0.6, "it is written again and again"),
	Run:        findWriteLoops,
}

// A loop is one object's run of updates.
type loop struct {
	target  index.Ref
	entries []*index.Entry
	facts.Tally
}

func findWriteLoops(p *diagnose.Pass) {
	updates := p.EntriesWhere(index.SourceEvent, func(e *index.Entry) bool {
		if p.InInstall(e.End) || !strings.HasSuffix(e.Reason, "Updated") || e.Combined() {
			return false
		}
		w, ok := e.Write()
		return ok && w.Verb == "update" && !w.Failed
	})
	var loops []loop
	for _, entries := range collect.GroupBy(updates, writeTarget) {
		for _, run := range collect.InRuns(entries, 10*time.Minute, func(e *index.Entry) (from, to index.Time) { return e.Time, e.End }) {
			if t := facts.TallyOf(run); t.Count > facts.RepeatLimit && float64(t.Count) >= leastRate(run)*t.Length().Minutes() {
				loops = append(loops, loop{target: writeTarget(run[0]), entries: run, Tally: t})
			}
		}
	}
	slices.SortStableFunc(loops, func(a, b loop) int { return cmp.Compare(a.From, b.From) })
	for _, ofOperator := range collect.GroupBy(loops, func(l loop) string { return p.OperatorOf(l.entries[0].Object) }) {
		for _, together := range collect.InRuns(ofOperator, 30*time.Minute, func(l loop) (from, to index.Time) { return l.From, l.To }) {
			reportWriteLoop(p, together)
		}
	}
}

// leastRate is in writes a minute. One writer at one a minute is just a controller's periodic resync.
func leastRate(run []*index.Entry) float64 {
	if slices.ContainsFunc(run, func(e *index.Entry) bool { return e.Object != run[0].Object }) {
		return 1
	}
	return 2
}

func writeTarget(e *index.Entry) index.Ref {
	w, _ := e.Write()
	return w.Target
}

func reportWriteLoop(p *diagnose.Pass, loops []loop) {
	f := &diagnose.Finding{Severity: diagnose.Warning}
	var entries []*index.Entry
	for _, l := range loops {
		f.About(l.target)
		entries = append(entries, l.entries...)
	}
	var writers []string
	hashes := map[string]string{}
	for _, e := range facts.MostFrequentFirst(entries) {
		p.Claim(e)
		writers = collect.AppendNew(writers, strings.TrimSpace(e.Actor+" (on "+e.Object.Short()+")"))
		hashes[e.HMsg()] = errtext.WithoutFileContent(prose.Clip(e.Message, diagnose.QuoteLength))
		f.Cite(e, "%s on %s, hmsg/%s", e.Reason, e.Object.Short(), e.HMsg())
	}
	t := facts.TallyOf(entries)
	rate := float64(t.Count) / max(t.Length().Minutes(), 1)
	f.Time, f.End, f.Over = t.From, t.To, p.Quiet(t.To) >= index.Recent
	if p.Lasted(t.To, 24*time.Hour) {
		f.Severity = diagnose.Info
	}
	f.Facts = diagnose.Facts{"writers": writers, "writes": t.Count, "perMinute": math.Round(rate*10) / 10, "hmsg": hashes}
	what := loops[0].target.Short() + facts.InNamespaces(f) + " was"
	if len(f.Subjects) > 1 {
		what = prose.Count(len(f.Subjects), "object") + facts.InNamespaces(f) + " were"
	}
	f.Title = fmt.Sprintf("%s rewritten %s times in %s", what, prose.Number(t.Count), prose.Duration(t.Length()))
	if len(writers) > 1 {
		f.Title += ", by " + prose.Count(len(writers), "writer") + " at once"
		f.Explain("%s keep undoing each other's changes, at %.0f writes a minute.", prose.List(writers), rate)
	} else {
		f.Explain("%s keeps writing, %.0f times a minute. Either it never settles, or something that sends no events "+
			"undoes its changes.", writers[0], rate)
	}
	if u, operator := p.UpdateAt(t.From), p.OperatorOf(entries[0].Object); u != nil {
		f.Facts["update"], f.Facts["step"] = u.Version, operator
		f.Explain("It began %s into the update to %s%s, when old and new versions run side by side.",
			prose.Duration(t.From.Sub(u.Started)),
			u.Version, stepAt(p, operator, t.From))
	}
	citeConflicts(p, f)
	nameAuditedWriters(p, f)
	f.Advise("See each write: %s", shell.Command("inquest timeline ARCHIVE -q hmsg:%s", facts.MostFrequentFirst(entries)[0].HMsg()))
	f.Advise("It is a bug in the writers, so report it with the hmsg hashes. A loop that an update brought on ends " +
		"when both run the new version.")
	p.Report(f)
}

// stepAt says which operator the update was at, as far as changes of version show.
func stepAt(p *diagnose.Pass, writer string, t index.Time) string {
	if writer == "" {
		return ""
	}
	for _, e := range p.EntriesOf(facts.OperatorRef(writer)) {
		if e.Reason == "VersionChanged" && strings.HasPrefix(e.Message, "operator ") && e.Time < t.Add(-index.Recent) &&
			p.UpdateAt(e.Time) == p.UpdateAt(t) {
			return ", after its " + writer + " step"
		}
	}
	return ", in its " + writer + " step"
}

// citeConflicts adds the writes that failed on a rewritten object, or on a synced copy of it.
func citeConflicts(p *diagnose.Pass, f *diagnose.Finding) {
	for _, e := range p.From(index.SourceEvent) {
		if e.End < f.Time || e.Time > f.End.Add(time.Minute) || !strings.HasSuffix(e.Reason, "Failed") {
			continue
		}
		if w, ok := e.Write(); ok && slices.Contains(f.Names(w.Target.Kind), w.Target.Name) {
			p.Claim(e)
			f.Cite(e, "%s on %s, hmsg/%s", e.Reason, e.Object.Short(), e.HMsg())
		}
	}
}

func nameAuditedWriters(p *diagnose.Pass, f *diagnose.Finding) {
	if !p.HasAudit() {
		f.Advise("To learn which users and programs write, collect audit logs: oc adm must-gather -- " +
			"/usr/bin/gather_audit_logs")
		return
	}
	counts, first := map[string]int{}, map[string]index.Request{}
	prefilter := func(text string) bool {
		return slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return strings.Contains(text, r.Name) })
	}
	var users, agents []string
	for r, err := range p.Requests(p.Context(), prefilter) {
		if err != nil {
			p.Unreadable(err)
		} else if r.Writes() && f.IsAbout(r.Object) && r.Time >= f.Time.Add(-time.Minute) &&
			r.Time <= f.End.Add(time.Minute) {
			who := r.User + " using " + r.UserAgent
			counts[who]++
			if counts[who] == 1 {
				first[who], users, agents = r, collect.AppendNew(users, r.User), collect.AppendNew(agents, r.UserAgent)
			}
		}
	}
	var writers []string
	busiestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, who := range slices.SortedFunc(maps.Keys(counts), busiestFirst) {
		writers = append(writers, fmt.Sprintf("%s (%s)", who, prose.Count(counts[who], "write")))
		f.Add(
			graph.Evidence{
				Note:   "The first of " + prose.Count(counts[who], "audited write") + " by",
				Quote:  first[who].User,
				Origin: first[who].Origin,
			},
		)
	}
	if len(writers) > 0 {
		f.Facts["users"], f.Facts["userAgents"] = users, agents
		f.Explain("The audit logs show %s.", prose.List(writers))
	}
}
