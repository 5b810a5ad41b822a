package diagnose

import (
	"context"
	"fmt"
	"slices"

	"inquest/index"
)

// A Diagnosis is the outcome of all rules.
type Diagnosis struct {
	// Findings holds each chain from its root cause down, the worst chain first.
	Findings []*Finding
	// Failed is the number of objects whose health is failed.
	Failed int
	// Settling are the objects that are still on their way, and so no faults yet.
	Settling []index.Ref
	Examined Examined
	// Progress is nil unless an install or update is under way.
	Progress *Progress
	// Problems are the index's, and those of rules that could not finish.
	Problems []index.Problem
}

// Count returns the number of findings of a severity.
func (d *Diagnosis) Count(s Severity) (n int) {
	for _, f := range d.Findings {
		if f.Severity == s {
			n++
		}
	}
	return n
}

// Progress is how far an install or update has come.
type Progress struct {
	From, To string // From is "" for an install
	Started  index.Time
	// Updated of the Operators report the new version.
	Updated, Operators int
	// WaitingFor is empty once only pools remain.
	WaitingFor []string
	Stalled    bool
}

// Run applies the rules, each after those that it requires or that supersede it, links their findings,
// and then calls conclude, which sees them all. The rules must have passed Validate.
func Run(ctx context.Context, ix *index.Index, rules []*Rule, conclude func(*Pass, *Diagnosis)) *Diagnosis {
	go ix.EntriesOf(index.Ref{}) // another core has time to build that table
	p := newPass(ctx, ix)
	ordered, err := inOrder(rules)
	if err != nil {
		p.problems = append(p.problems, index.Problem{Message: err.Error()})
	}
	for _, rule := range ordered {
		if ctx.Err() == nil {
			runRule(p, rule)
			p.done = append(p.done, rule)
		}
	}
	d := &Diagnosis{}
	runRule(p, &Rule{ID: "linker", Requires: ordered, Run: func(p *Pass) {
		d.Findings = p.Findings()
		link(p.Graph, d.Findings)
		d.Findings = inChains(d.Findings)
		findCulprits(p, d.Findings)
		joinByCulprit(d.Findings)
		d.Findings = inChains(d.Findings)
		d.Failed, d.Settling, d.Examined = len(p.Graph.Failed()), stillSettling(p.Graph), examinedIn(ix)
		conclude(p, d)
	}})
	d.Problems = slices.Concat(ix.Problems, p.problems, p.Graph.Problems())
	return d
}

// runRule runs one rule. If it panics, that is a problem of the diagnosis, and the other rules go on.
func runRule(p *Pass, rule *Rule) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := fmt.Sprintf("rule %s failed, so its findings may be missing: %v", rule.ID, cause)
			p.problems = append(p.problems, index.Problem{Message: failure})
		}
	}()
	p.rule = rule
	rule.Run(p)
}
