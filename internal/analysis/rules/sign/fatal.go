package sign

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// findFatalLines reports the programs whose logs end in their death, where no status tells what became of them.
func findFatalLines(p *diagnose.Pass) {
	cited := map[string]bool{}
	for _, f := range p.Findings() {
		for _, e := range f.Evidence {
			cited[e.Origin.File] = cited[e.Origin.File] || f.Severity > diagnose.Info || f.Over
		}
	}
	untold := collect.Without(p.Logs, func(log *index.Log) bool {
		return p.Object(log.Object) != nil || p.Graph.Health(log.Object).State == graph.Missing || log.Earlier
	})
	type program struct {
		object index.Ref
		name   string
	}
	var deaths []index.Statement
	for _, instances := range collect.GroupBy(untold, func(log *index.Log) program { return program{log.Object, log.Name()} }) {
		last := slices.MaxFunc(instances, func(a, b *index.Log) int {
			return cmp.Or(cmp.Compare(a.Last, b.Last), collect.Rank(b.Previous)-collect.Rank(a.Previous))
		})
		if death, died := deathIn(p, last); died && !cited[last.Origin.File] {
			deaths = append(deaths, death)
		}
	}
	for _, alike := range collect.GroupBy(deaths, func(s index.Statement) string { return index.PatternOf(s.Text) }) {
		p.Report(describeDeaths(alike))
	}
}

// deathIn returns the fatal line that a log ends with. A journal goes on after a death, so there any late one counts.
func deathIn(p *diagnose.Pass, log *index.Log) (index.Statement, bool) {
	const lastWords = 3
	said := index.Statements(log.Tail())
	if log.Unit == "" {
		said = said[max(len(said)-lastWords, 0):]
	}
	for _, s := range slices.Backward(said) {
		isLate := s.Time == 0 || p.Quiet(s.Time) <= index.Recent || log.Unit == "" && !log.Previous
		if (s.Fatal() || errtext.GivesUp(s.Payload) && log.Unit == "") && isLate && (s.Time == 0 || !p.InInstall(s.Time) || p.Installing()) {
			return s, true
		}
	}
	if log.Unit == "" { // a Go program's last words may be followed by more stacks than a tail holds
		for _, e := range slices.Backward(p.EntriesOf(log.Object)) {
			if isDeath := e.Reason == index.ReasonFatal ||
				e.Reason == index.ReasonPanic; isDeath && e.Origin.File == log.Origin.File &&
				log.Last.Sub(e.End) < time.Second {
				return index.Statement{Line: index.Line{Log: log, Number: e.Origin.Line, Time: e.Time}, Text: e.Message}, !p.InInstall(e.End)
			}
		}
	}
	return index.Statement{}, false
}

func describeDeaths(deaths []index.Statement) *diagnose.Finding {
	first := deaths[0]
	who := first.Log.Name()
	if first.Log.Unit != "" && first.Node != "" {
		who = cmp.Or(first.Entry().Actor, who) + " on " + first.Node
	} else if first.Log.Object.Namespace != "" {
		who += " in " + first.Log.Object.Namespace
	}
	f := &diagnose.Finding{Severity: diagnose.Warning, Confidence: graph.Likely, Text: first.Text, Harmless: true}
	f.Title = prose.WithCause(who+" dies", errtext.Deciding(first.Text))
	f.Facts = diagnose.Facts{"sign": "log"}
	f.Explain("Its log ends in a fatal line, and no status in the archive says that it has come back.")
	for _, s := range deaths {
		f.About(s.Log.Object)
		f.During(s.Time, 0)
		f.CiteNote(index.Note{Text: s.Text, Origin: s.Origin()}, "The last words of "+s.Log.Name())
	}
	namespace := ""
	if first.Log.Object.Kind == "Pod" {
		namespace = first.Log.Object.Namespace
	}
	f.Advise("%s", whatToCollect(namespace))
	return f
}
