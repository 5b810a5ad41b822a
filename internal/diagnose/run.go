package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
)

// A Rule looks for one kind of fault.
type Rule struct {
	ID      string
	Summary string
	// LooksFor and Ignores are its help: what makes it report, and the healthy look-alikes that do not.
	LooksFor, Ignores string

	run func(*pass)
	// readsAllLogs is set on a user's rule that searches raw lines.
	readsAllLogs bool
}

// LogsRead returns index.Options.KeepLogs for a Run with the extra rules.
func LogsRead(extra ...*Rule) []string {
	if slices.ContainsFunc(extra, func(r *Rule) bool { return r.readsAllLogs }) {
		return nil
	}
	return []string{mcoNamespace, etcdNamespace, approverNamespace}
}

const (
	mcoNamespace      = "openshift-machine-config-operator"
	etcdNamespace     = "openshift-etcd"
	approverNamespace = "openshift-cluster-machine-approver"
)

// Rules returns the built-in rules in the order in which they run. A rule may
// look at what those before it have found.
func Rules() []*Rule {
	return []*Rule{
		nodeNotReady, nodePressure,
		staleMachineConfig, drainBlocked, configDrift, renderedConfigMissing, renderFailed, nodeUpdateFailed, poolPaused, poolStarved,
		csrPending, machineFailed,
		oomKilled, panicking, sccMismatch, crashLoop, imagePull, unschedulable, missingConfigField,
		certExpired, certNotRotating, etcdSlow, etcdUnhealthy, clockSkew,
		ingressCertificate, ingressUnreachable, podNetwork, webhookBlocking,
		falseAlarm, revisionStuck, upgradeRefused, upgradeStalled, operatorDegraded,
		writeLoop, operatorFlapping, repeatedEvent, managedFields, alertFiring, gatherIncomplete,
	}
}

// A Diagnosis is the outcome of all rules.
type Diagnosis struct {
	// Findings holds each chain from its root cause down, the worst chain first.
	Findings []*Finding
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

// Run applies the built-in rules, and then extra.
func Run(ctx context.Context, ix *index.Index, extra ...*Rule) *Diagnosis {
	p := newPass(ctx, ix)
	for _, p.rule = range append(Rules(), extra...) {
		if ctx.Err() == nil {
			p.runRule()
		}
	}
	p.link()
	return &Diagnosis{Findings: inChains(p.findings), Progress: p.progress(), Problems: slices.Concat(ix.Problems, p.problems)}
}

func (p *pass) runRule() {
	defer func() {
		if cause := recover(); cause != nil {
			p.problems = append(p.problems, index.Problem{Message: fmt.Sprintf("rule %s failed, so its findings may be missing: %v", p.rule.ID, cause)})
		}
	}()
	p.rule.run(p)
}

func (p *pass) report(f *Finding) {
	f.Rule = p.rule.ID
	if !f.Over {
		f.End = max(f.End, p.Now)
	}
	f.Time = cmp.Or(f.Time, f.End)
	f.End = max(f.End, f.Time)
	for f.ID = f.identify(); p.ids[f.ID]; f.ID = f.identify() {
		f.key += "+"
	}
	p.findings, p.ids[f.ID] = append(p.findings, f), true
}

// A ruleSet is rule ids, separated by spaces.
type ruleSet string

func (s ruleSet) has(f *Finding) bool {
	for id := range strings.FieldsSeq(string(s)) {
		if id == f.Rule {
			return true
		}
	}
	return false
}

// found returns what earlier rules have reported above Info.
func (p *pass) found(rules ruleSet) (findings []*Finding) {
	for _, f := range p.findings {
		if f.Severity > Info && rules.has(f) {
			findings = append(findings, f)
		}
	}
	return findings
}

// covered reports whether one of the rules has a finding about r.
func (p *pass) covered(r index.Ref, rules ruleSet) bool {
	return slices.ContainsFunc(p.found(rules), func(f *Finding) bool { return f.listed[r] })
}
