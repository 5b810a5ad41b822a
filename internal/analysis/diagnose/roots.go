package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
)

// findCulprits investigates the first finding of each chain.
func findCulprits(p *Pass, findings []*Finding) {
	effects := map[*Finding][]*Finding{}
	for _, f := range findings {
		for _, root := range f.Ancestors() {
			effects[root] = append(effects[root], f)
		}
	}
	for _, f := range findings {
		if len(f.CausedBy) > 0 || f.Severity == Info || len(f.Subjects) == 0 || f.blameless || p.ctx.Err() != nil {
			continue
		}
		symptoms := symptomsOf(p.Graph, f)
		for _, effect := range effects[f][:min(len(effects[f]), 3)] {
			for _, s := range symptomsOf(p.Graph, effect)[:min(len(effect.Subjects), 1)] {
				s.Effect = true
				symptoms = append(symptoms, s)
			}
		}
		f.adopt(p.Graph, p.Investigator.Investigate(symptoms, f.accusations...))
	}
}

// symptomsOf returns the objects to look into: for an alert what its labels name, and for an update the operator that
// it waits for.
func symptomsOf(g *graph.Graph, f *Finding) (symptoms []cause.Symptom) {
	const most = 3
	refs := brokenBy(f)
	switch {
	case f.Lookup.Name != "":
		refs = []index.Ref{f.Lookup}
	case f.Role.Layer == Symptom && len(f.Affects) > 0:
		refs = f.Affects
	case len(refs) == 0:
		refs = f.Subjects
	case refs[0].Kind == "ClusterVersion":
		refs = slices.Concat(subjectsOf(f, Kinds("ClusterOperator")), refs)
	case refs[0].Kind == "MachineConfigPool":
		refs = slices.Concat(refs[:1], subjectsOf(f, Kinds("Node")), refs[1:])
	}
	var errors []index.Note
	for line := range strings.Lines(f.Text) {
		errors = append(errors, index.Note{Text: line, Origin: f.originOf(line)})
	}
	for _, e := range f.Evidence {
		if len(errors) < 8 && f.Role.Layer != State && errtext.TellsOfFailure(e.Quote) {
			errors = append(errors, index.Note{Text: e.Quote, Origin: e.Origin})
		}
	}
	since := f.Time
	if f.Undated {
		since = 0
	}
	for _, r := range refs {
		isKnown := func(s cause.Symptom) bool { return graph.WorkloadOf(g, s.Object) == graph.WorkloadOf(g, r) }
		if len(symptoms) < most && !slices.ContainsFunc(symptoms, isKnown) {
			symptoms = append(symptoms, cause.Symptom{Object: r, Since: cmp.Or(since, g.Health(r).Since), Errors: errors})
		}
	}
	return symptoms
}

// originOf returns where the evidence quotes the start of a text, or no origin.
func (f *Finding) originOf(text string) index.Origin {
	text = strings.TrimSpace(text[:min(len(text), 60)])
	for _, e := range f.Evidence {
		if strings.Contains(e.Quote, text) {
			return e.Origin
		}
	}
	return index.Origin{}
}

func (f *Finding) adopt(g *graph.Graph, v cause.Verdict) {
	f.Culprit, f.Rivals, f.Error = v.Culprit, v.Rivals, v.Error
	if clause := errtext.Deciding(
		v.Error.Text,
	); v.Culprit != nil && v.Culprit.Has(cause.Stated) && !errtext.TellsOfFailure(clause) &&
		!strings.Contains(f.Title, clause) {
		f.Error = index.Note{} // the rule says it better
	}
	var advice []string
	for _, hint := range v.Hints {
		f.Explain("%s", hint.Meaning)
		advice = append(advice, hint.Advice)
	}
	if v.Culprit == nil {
		f.Confidence = max(f.Confidence, graph.Likely)
		f.Next = collect.AppendNew(advice, f.Next...)
		return
	}
	f.Confidence, f.Fix = max(f.Confidence, v.Confidence), fixOf(g, v.Culprit)
	if v.Culprit.Advice != "" {
		advice = []string{v.Culprit.Advice}
	}
	if immutable.MatchString(v.Culprit.Object.Kind+" "+v.Culprit.Path) && v.Culprit.Path != "" {
		advice = append(advice, "That field cannot be edited: correct the manifest, and create the object anew.")
	}
	f.Next = collect.AppendNew(advice, f.Next...)
	if (v.Confidence != graph.Possible || v.Convicts()) && v.Culprit.Object != graph.WorkloadOf(g, f.Subjects[0]) {
		f.Blame(v.Culprit.Object)
	}
}

// joinByCulprit makes one chain of the roots that have one culprit, under the surest of them. One node may have several faults.
func joinByCulprit(findings []*Finding) {
	type key struct {
		object index.Ref
		path   string
	}
	roots := collect.Without(findings, func(f *Finding) bool { return f.Culprit == nil })
	for _, alike := range collect.GroupBy(roots, func(f *Finding) key { return key{f.Culprit.Object, f.Culprit.Path} }) {
		first := slices.MaxFunc(alike, func(a, b *Finding) int {
			return cmp.Or(
				collect.Rank(a.Culprit.Has(cause.Stated))-collect.Rank(b.Culprit.Has(cause.Stated)),
				cmp.Compare(a.Severity, b.Severity),
				cmp.Compare(a.Culprit.Score, b.Culprit.Score),
			)
		})
		joined := 0
		for _, f := range alike {
			apart := f.Culprit.Object.Kind == "Node" && f.Culprit.Path == "" && (f.Culprit.Has(cause.Stated) || !graph.InOrder(first.Time, f.Time))
			if f != first && !apart {
				f.CausedBy = []*Finding{first}
				f.Causes = []Cause{{Finding: first, Why: "Both have the culprit " + f.Culprit.Object.Short() + ".", Confidence: f.Confidence,
					Path: []index.Ref{f.Culprit.Object}}}
				f.Culprit, f.Rivals, f.Fix, joined = nil, nil, "", joined+1
			}
		}
		if joined > 0 {
			first.Culprit.Share(joined)
		}
	}
}
