package object

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/parallel"
	"inquest/internal/base/prose"
)

// findRefusedSettings is for the errors that point at an edited setting of the platform without naming it.
func findRefusedSettings(p *diagnose.Pass, lastFault index.Time, reported map[index.Ref]bool) {
	const mostChanges = 20
	changes := p.EntriesWhere(index.SourceChange, func(e *index.Entry) bool {
		return e.Reason == "Edited" && e.Time > lastFault && len(cause.Readers(p.Index, e.Object)) > 0
	})
	type question struct {
		setting index.Ref
		pattern string
	}
	asked := map[question]bool{} // an operand's pods log the same errors
	for _, change := range slices.Backward(changes[max(len(changes)-mostChanges, 0):]) {
		for _, s := range complaintsSince(p, change) {
			q := question{change.Object, index.PatternOf(s.Errors[0].Text)}
			if reported[change.Object] || asked[q] {
				continue
			}
			if asked[q] = true; !p.Investigator.BearsOn(s, change.Object) {
				continue
			}
			if culprit := p.Investigator.Investigate([]cause.Symptom{s}).Culprit; culprit != nil && culprit.Object == change.Object && culprit.IsPointedAt() {
				reported[change.Object] = true
				f := describeRefusedSetting(change.Object, s)
				f.Advise("See what happened around the change: %s", shell.Command("inquest related ARCHIVE %s", change.ID))
				p.Report(f)
			}
		}
	}
}

// complaintsSince returns what the readers of a setting have kept saying since it changed.
func complaintsSince(p *diagnose.Pass, change *index.Entry) []cause.Symptom {
	if c := p.Cluster.Conditions.Get("RetrievedUpdates"); change.Object.Kind == "ClusterVersion" && c.Is(index.False) && c.Reason != "NoChannel" &&
		(change.Time.Sub(c.Since) < time.Minute || c.Reason == "VersionNotFound") {
		return []cause.Symptom{{Object: change.Object, Since: max(c.Since, change.Time), Errors: []index.Note{{Text: c.Message, Origin: c.Origin}}}}
	}
	readers := cause.Readers(p.Index, change.Object)
	pods := collect.Without(p.Pods, func(pod *index.Pod) bool {
		return !pod.Ready || !slices.Contains(readers, cause.Answerer(p.Index, pod.Ref))
	})
	return slices.Concat(parallel.Map(pods, func(pod *index.Pod) []cause.Symptom { return errorsSince(p, pod, change.Time) })...)
}

// errorsSince returns the first few errors of a pod that began after t and went on. It reads only the index, so calls may overlap.
func errorsSince(p *diagnose.Pass, pod *index.Pod, t index.Time) (symptoms []cause.Symptom) {
	const most = 8
	add := func(count int, from, to index.Time, said index.Note) {
		if count >= 3 && from >= t && to.Sub(from) >= time.Minute && !p.Lasted(to, time.Hour) && len(symptoms) < most {
			symptoms = append(symptoms, cause.Symptom{Object: pod.Ref, Since: from, Errors: []index.Note{said}})
		}
	}
	logged := collect.Without(p.EntriesOf(pod.Ref), func(e *index.Entry) bool { return e.Source != index.SourceLog })
	for _, alike := range collect.GroupBy(logged, (*index.Entry).PatternID) {
		tally, last := facts.TallyOf(alike), alike[len(alike)-1]
		add(tally.Count, tally.From, tally.To, index.Note{Text: last.Message, Origin: last.Origin})
	}
	for _, log := range p.LogsOf(pod.Ref) {
		if log.Last.Sub(t) < time.Minute {
			continue
		}
		// An error that is logged as info makes no entry.
		infos := slices.DeleteFunc(log.Tail(), func(l index.Line) bool { return l.Severity > index.Info })
		for _, alike := range collect.GroupBy(infos, func(l index.Line) string { return l.Pattern() }) {
			if last := alike[len(alike)-1]; len(alike) > 1 && errtext.TellsOfFailure(last.Message()) {
				add(len(alike), alike[0].Time, last.Time, index.Note{Text: last.Message(), Origin: last.Origin()})
			}
		}
	}
	return symptoms
}

// findHarmfulSettings is for the errors that a customised setting is known to bring about, however old it is.
func findHarmfulSettings(p *diagnose.Pass, reported map[index.Ref]bool) {
	if slices.ContainsFunc(p.Findings(), func(f *diagnose.Finding) bool { return f.Severity > diagnose.Info && !f.Over }) || p.Installing() {
		return // the culprits of other findings are sought among the settings too
	}
	if !slices.ContainsFunc(p.Investigator.Settings(), func(s custom.Setting) bool { return !s.Installed }) {
		return
	}
	current := p.EntriesWhere(index.SourceLog, func(e *index.Entry) bool {
		return e.Object.Kind == "Pod" && e.Severity > index.Info && p.Ongoing(e.End) && !e.Routine()
	})
	for _, alike := range collect.GroupBy(current, (*index.Entry).PatternID) {
		t, last := facts.TallyOf(alike), alike[len(alike)-1]
		if t.Count < 3 || t.Length() < time.Minute {
			continue
		}
		lower := strings.ToLower(last.Message)
		for _, setting := range p.Investigator.Settings() {
			if reported[setting.Object] || setting.Installed || setting.At > t.From || setting.BearingOn(lower) != custom.Causes {
				continue
			}
			s := cause.Symptom{Object: last.Object, Since: t.From, Errors: []index.Note{{Text: last.Message, Origin: last.Origin}}}
			if culprit := p.Investigator.Investigate([]cause.Symptom{s}).Culprit; culprit != nil {
				reported[setting.Object] = true
				f := describeRefusedSetting(setting.Object, s)
				f.Advise("See the setting: %s", shell.On(p.Index, "describe", setting.Object))
				p.Report(f)
			}
		}
	}
}

func describeRefusedSetting(setting index.Ref, s cause.Symptom) *diagnose.Finding {
	said := s.Errors[0]
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Time: s.Since, Text: said.Text, Lookup: s.Object}
	f.Role = &diagnose.Role{Breaks: diagnose.NoKind, Follows: diagnose.NoKind}
	f.About(setting)
	f.Title = prose.WithCause("The platform fails on "+graph.FullName(setting), errtext.Deciding(said.Text))
	f.Facts = diagnose.Facts{"reporter": s.Object.Short()}
	f.Explain("No operator is degraded for it, but the error has kept coming since the edit.")
	f.CiteNote(said, s.Object.Short()+" reports")
	return f
}
