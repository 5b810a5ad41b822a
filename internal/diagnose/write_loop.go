package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var writeLoop = &Rule{
	ID:      "write-loop",
	Summary: "Objects are rewritten over and over",
	LooksFor: "More than 20 updates of one object, at two a minute (one, with two writers), in events or in operators' logs. It names the writers, the rate, " +
		"the update step and each event's hmsg hash; with audit logs, also the users and user agents.",
	Ignores: "The install, one ordinary certificate rotation, a high count spread over days, and combined events.",
	run:     findWriteLoops,
}

// repeatLimit is the count past which OpenShift CI calls an event pathological.
const repeatLimit = 20

// A loop is one object's run of updates.
type loop struct {
	target  index.Ref
	entries []*index.Entry
	tally
}

func findWriteLoops(p *pass) {
	updates := p.entries(index.SourceEvent, func(e *index.Entry) bool {
		if p.inInstall(e.End) || !strings.HasSuffix(e.Reason, "Updated") || e.Combined() {
			return false
		}
		w, ok := e.Write()
		return ok && w.Verb == "update" && !w.Failed
	})
	var loops []loop
	for _, entries := range groupBy(updates, writeTarget) {
		for _, run := range inRuns(entries, 10*time.Minute, func(e *index.Entry) (from, to index.Time) { return e.Time, e.End }) {
			if t := tallyOf(run); t.count > repeatLimit && float64(t.count) >= leastRate(run)*t.length().Minutes() {
				loops = append(loops, loop{writeTarget(run[0]), run, t})
			}
		}
	}
	slices.SortStableFunc(loops, func(a, b loop) int { return cmp.Compare(a.from, b.from) })
	for _, ofOperator := range groupBy(loops, func(l loop) string { return p.OperatorOf(l.entries[0].Object) }) {
		for _, together := range inRuns(ofOperator, 30*time.Minute, func(l loop) (from, to index.Time) { return l.from, l.to }) {
			p.reportWriteLoop(together)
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

func (p *pass) reportWriteLoop(loops []loop) {
	f := &Finding{Severity: Warning}
	var entries []*index.Entry
	for _, l := range loops {
		f.about(l.target)
		entries = append(entries, l.entries...)
	}
	var writers []string
	hashes := map[string]string{}
	for _, e := range mostFrequentFirst(entries) {
		p.explained[e] = true
		writers = appendNew(writers, strings.TrimSpace(e.Actor+" (on "+e.Object.Short()+")"))
		hashes[e.HMsg()] = withoutFileContent(prose.Clip(e.Message, quoteLength))
		f.cite(e, "%s on %s, hmsg/%s", e.Reason, e.Object.Short(), e.HMsg())
	}
	t := tallyOf(entries)
	rate := float64(t.count) / max(t.length().Minutes(), 1)
	f.Time, f.End, f.Over = t.from, t.to, p.lasted(t.to, recent)
	if p.lasted(t.to, 24*time.Hour) {
		f.Severity = Info
	}
	f.Facts = Facts{"writers": writers, "writes": t.count, "perMinute": math.Round(rate*10) / 10, "hmsg": hashes}
	what := loops[0].target.Short() + " was"
	if len(f.Subjects) > 1 {
		what = prose.Count(len(f.Subjects), "object") + " were"
	}
	f.Title = fmt.Sprintf("%s rewritten %s times in %s", what, prose.Number(t.count), prose.Duration(t.length()))
	if len(writers) > 1 {
		f.Title += ", by " + prose.Count(len(writers), "writer") + " at once"
		f.explain("%s keep undoing each other's changes, at %.0f writes a minute.", prose.List(writers), rate)
	} else {
		f.explain("%s keeps writing, %.0f times a minute. Either it never settles, or something that sends no events undoes its changes.", writers[0], rate)
	}
	if u, operator := p.updateAt(t.from), p.OperatorOf(entries[0].Object); u != nil {
		f.Facts["update"], f.Facts["step"] = u.Version, operator
		f.explain("It began %s into the update to %s%s, when old and new versions run side by side.", prose.Duration(t.from.Sub(u.Started)),
			u.Version, p.stepAt(operator, t.from))
	}
	p.citeConflicts(f)
	p.nameAuditedWriters(f)
	f.advise("See each write: inquest timeline ARCHIVE -q hmsg:%s", mostFrequentFirst(entries)[0].HMsg())
	f.advise("It is a bug in the writers, so report it with the hmsg hashes. A loop that an update brought on ends when both run the new version.")
	p.report(f)
}

// stepAt says which operator the update was at, as far as changes of version show.
func (p *pass) stepAt(writer string, t index.Time) string {
	if writer == "" {
		return ""
	}
	for _, e := range p.EntriesOf(operatorRef(writer)) {
		if e.Reason == "VersionChanged" && strings.HasPrefix(e.Message, "operator ") && e.Time < t.Add(-recent) && p.updateAt(e.Time) == p.updateAt(t) {
			return ", after its " + writer + " step"
		}
	}
	return ", in its " + writer + " step"
}

// citeConflicts adds the writes that failed on a rewritten object, or on a synced copy of it.
func (p *pass) citeConflicts(f *Finding) {
	for _, e := range p.From(index.SourceEvent) {
		if e.End < f.Time || e.Time > f.End.Add(time.Minute) || !strings.HasSuffix(e.Reason, "Failed") {
			continue
		}
		if w, ok := e.Write(); ok && slices.Contains(f.names(w.Target.Kind), w.Target.Name) {
			p.explained[e] = true
			f.cite(e, "%s on %s, hmsg/%s", e.Reason, e.Object.Short(), e.HMsg())
		}
	}
}

func (p *pass) nameAuditedWriters(f *Finding) {
	if !p.HasAudit() {
		f.advise("To learn which users and programs write, collect audit logs: oc adm must-gather -- /usr/bin/gather_audit_logs")
		return
	}
	counts, first := map[string]int{}, map[string]index.Request{}
	sieve := func(text string) bool {
		return slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return strings.Contains(text, r.Name) })
	}
	var users, agents []string
	for r, err := range p.Requests(p.ctx, sieve) {
		if err != nil {
			p.unreadable(err)
		} else if r.Writes() && f.listed[r.Object] && r.Time >= f.Time.Add(-time.Minute) && r.Time <= f.End.Add(time.Minute) {
			who := r.User + " using " + r.UserAgent
			counts[who]++
			if counts[who] == 1 {
				first[who], users, agents = r, appendNew(users, r.User), appendNew(agents, r.UserAgent)
			}
		}
	}
	var writers []string
	for _, who := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		writers = append(writers, fmt.Sprintf("%s (%s)", who, prose.Count(counts[who], "write")))
		f.add(Evidence{Note: "The first of " + prose.Count(counts[who], "audited write") + " by", Quote: first[who].User, Origin: first[who].Origin})
	}
	if len(writers) > 0 {
		f.Facts["users"], f.Facts["userAgents"] = users, agents
		f.explain("The audit logs show %s.", prose.List(writers))
	}
}
