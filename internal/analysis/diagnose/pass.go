package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/parallel"
	"inquest/internal/base/prose"
)

// A Pass is what a rule sees of one diagnosis: the index, the cluster's clock, and the findings that it requires.
type Pass struct {
	*index.Index
	// Graph is the needs and health of the index's objects.
	Graph *graph.Graph
	// Investigator finds culprits in it.
	Investigator *cause.Investigator
	// Update is the install or update under way, or nil.
	Update *index.Update

	ctx         context.Context
	rule        *Rule   // the one that is running
	done        []*Rule // those that have run, in order
	findings    map[*Rule][]*Finding
	ids         map[string]bool
	claims      map[any][]*Rule
	shared      map[any]any
	decoded     map[*index.Object]*index.Value
	annotations map[*index.Object]*index.Value
	verdicts    map[failure]cause.Verdict
	problems    []index.Problem
}

func newPass(ctx context.Context, ix *index.Index) *Pass {
	p := &Pass{
		Index:       ix,
		Graph:       graph.New(ix),
		ctx:         ctx,
		ids:         map[string]bool{},
		decoded:     map[*index.Object]*index.Value{},
		annotations: map[*index.Object]*index.Value{},
		findings:    map[*Rule][]*Finding{},
		claims:      map[any][]*Rule{},
		shared:      map[any]any{},
		verdicts:    map[failure]cause.Verdict{},
	}
	p.Investigator = cause.New(p.Graph)
	if history := ix.Cluster.History; len(history) > 0 && !history[0].Done() {
		p.Update = &history[0]
	}
	return p
}

// Shared makes a fact that several rules use, and that is worked out once in a diagnosis.
// compute must not depend on findings or claims.
func Shared[T any](compute func(*Pass) T) func(*Pass) T {
	key := &compute
	return func(p *Pass) T {
		if _, known := p.shared[key]; !known {
			p.shared[key] = compute(p)
		}
		return p.shared[key].(T)
	}
}

// Report adds a finding of the running rule.
func (p *Pass) Report(f *Finding) {
	f.Rule, f.blameless = p.rule.ID, p.rule.Blameless
	if f.Role == nil {
		f.Role = &p.rule.Role
	}
	for _, a := range p.rule.Blames {
		if at := slices.IndexFunc(f.Subjects, func(r index.Ref) bool { return a.Object.Kind == "" || r.Kind == a.Object.Kind }); at >= 0 {
			f.Suspect(f.Subjects[at], a.Fields, a.Strength, a.Note)
		}
	}
	if !f.Over {
		f.End = max(f.End, p.Now)
	}
	f.Undated = f.Undated || f.Time == 0
	f.Time = cmp.Or(f.Time, f.End)
	f.End = max(f.End, f.Time)
	for f.ID = f.identify(); p.ids[f.ID]; f.ID = f.identify() {
		f.Key += "+"
	}
	p.ids[f.ID] = true
	p.findings[p.rule] = append(p.findings[p.rule], f)
}

// Findings returns every finding of the rules that the running one requires, and of the stages before its own.
func (p *Pass) Findings() (findings []*Finding) {
	for _, rule := range slices.SortedFunc(slices.Values(p.done), byID) {
		if p.sees(rule) {
			findings = append(findings, p.findings[rule]...)
		}
	}
	return findings
}

func (p *Pass) sees(rule *Rule) bool {
	return rule.Stage < p.rule.Stage || slices.Contains(p.rule.Requires, rule)
}

// Faults returns the Findings by the objects that they account for.
func (p *Pass) Faults() *Faults { return newFaults(p.Graph, p.Findings()) }

// Found returns what some of the required rules have reported above Info.
func (p *Pass) Found(rules ...*Rule) (findings []*Finding) {
	for _, rule := range rules {
		if !p.sees(rule) {
			panic(fmt.Sprintf("it looks at the findings of %s, which it does not require", rule.ID))
		}
		for _, f := range p.findings[rule] {
			if f.Severity > Info {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// Covered reports whether one of the rules has a finding above Info about r.
func (p *Pass) Covered(r index.Ref, rules ...*Rule) bool {
	return slices.ContainsFunc(p.Found(rules...), func(f *Finding) bool { return f.IsAbout(r) })
}

// Claim says that the running rule accounts for an item, which is a pointer into the index.
func (p *Pass) Claim(item any) { p.claims[item] = append(p.claims[item], p.rule) }

// Claimed reports whether a rule that supersedes the running one accounts for an item.
func (p *Pass) Claimed(item any) bool {
	return slices.ContainsFunc(p.claims[item], func(by *Rule) bool { return slices.Contains(by.Supersedes, p.rule) })
}

// A failure is what the pods of a workload have in common where one verdict holds for them all.
type failure struct {
	workload index.Ref
	problem  graph.Problem
}

// Verdict investigates one failing object by itself, for a rule that reports objects with one culprit together.
func (p *Pass) Verdict(r index.Ref) cause.Verdict {
	alike := failure{graph.WorkloadOf(p.Graph, r), p.Graph.Health(r).Problem}
	v, known := p.verdicts[alike]
	if !known {
		v = p.Investigator.Investigate([]cause.Symptom{{Object: r, Since: p.Graph.Health(r).Since}})
		p.verdicts[alike] = v
	}
	return v
}

// Context ends when the diagnosis is cancelled.
func (p *Pass) Context() context.Context { return p.ctx }

// Age is how long before the gather t was.
func (p *Pass) Age(t index.Time) time.Duration { return p.Now.Sub(t) }

// Lasted reports whether something is known to have held since t for d. An unknown start counts as long ago.
func (p *Pass) Lasted(t index.Time, d time.Duration) bool { return t == 0 || p.Quiet(t) >= d }

// Since words how long something has held: " for 2h10m", or "" where that is not known.
func (p *Pass) Since(t index.Time) string {
	if t == 0 || t > p.Now {
		return ""
	}
	return " for " + prose.Duration(p.Age(t))
}

// UpdateAt returns the update, not the install, that was running at t, or nil.
func (p *Pass) UpdateAt(t index.Time) *index.Update {
	history := p.Cluster.History
	for i := range max(len(history)-1, 0) {
		if u := &history[i]; t >= u.Started && (u.Completed == 0 || t <= u.Completed) {
			return u
		}
	}
	return nil
}

// Rolling reports whether the cluster or a pool is updating, when brief outages are normal.
func (p *Pass) Rolling() bool {
	return p.Update != nil || slices.ContainsFunc(p.Nodes, (*index.Node).IsUpdating)
}

// Annotations returns those of o, which may be nil. For a large object, that is much faster than Decode.
func (p *Pass) Annotations(o *index.Object) *index.Value {
	v, seen := p.annotations[o]
	if !seen && o != nil {
		var err error
		if v, err = o.Metadata("annotations"); err != nil {
			p.Decode(o) // which lists the problem
		}
		p.annotations[o] = v
	}
	return v
}

// Decode returns the content of o, which may be nil.
func (p *Pass) Decode(o *index.Object) *index.Value {
	if o == nil {
		return nil
	}
	v, seen := p.decoded[o]
	if !seen {
		var err error
		if v, err = o.Decode(); err != nil {
			p.problems = append(p.problems, index.Problem{Origin: o.Origin, Damage: true, Message: err.Error()})
		}
		p.decoded[o] = v
	}
	return v
}

// EntriesWhere returns the entries of a source that keep accepts.
func (p *Pass) EntriesWhere(source index.Source, keep func(*index.Entry) bool) (kept []*index.Entry) {
	for _, e := range p.From(source) {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// CurrentWith returns the current events and log entries that hold one of the lower-case fragments.
func (p *Pass) CurrentWith(fragments ...string) []*index.Entry {
	var words []match.Word
	for _, fragment := range fragments {
		words = append(words, match.NewWord(fragment))
	}
	keep := func(e *index.Entry) bool {
		return p.Ongoing(e.End) && slices.ContainsFunc(words, func(w match.Word) bool { return w.In(e.Message) })
	}
	return append(parallel.Filter(p.From(index.SourceEvent), keep), parallel.Filter(p.From(index.SourceLog), keep)...)
}

// Lines yields the raw lines, from a time on, that hold one of the fragments in the logs that choose accepts.
// Those of pods must be in a namespace that the rule Reads.
func (p *Pass) Lines(from index.Time, choose func(*index.Log) bool, fragments ...string) iter.Seq[index.Line] {
	holds := func(text string) bool {
		return slices.ContainsFunc(fragments, func(f string) bool { return strings.Contains(text, f) })
	}
	s := index.Search{
		From:      index.Position{Time: from},
		Prefilter: holds,
		Match:     func(l *index.Line) bool { return holds(l.Payload) },
	}
	for _, log := range p.Logs {
		if !choose(log) {
			continue
		}
		if ns := log.Object.Namespace; log.Object.Kind == "Pod" && ns != "" && !p.rule.ReadsAllLogs &&
			!slices.Contains(p.rule.Reads, ns) {
			panic(fmt.Sprintf("it searches the logs of %s, which is not in its Reads", ns))
		}
		s.Logs = append(s.Logs, log)
	}
	return p.search(s)
}

func (p *Pass) search(s index.Search) iter.Seq[index.Line] {
	return func(yield func(index.Line) bool) {
		for line, err := range p.Search(p.ctx, s) {
			if err != nil {
				p.Unreadable(err)
				return
			}
			if !yield(line) {
				return
			}
		}
	}
}

// Unreadable records an error in reading the archive as a problem of the diagnosis.
func (p *Pass) Unreadable(err error) {
	if p.ctx.Err() == nil {
		p.problems = append(p.problems, index.Problem{Damage: true, Message: err.Error()})
	}
}
