package diagnose

import (
	"fmt"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

func newRule(id string, run func(*Pass)) *Rule {
	return &Rule{ID: id, Summary: id, LooksFor: id, Run: run}
}

func reportOne(p *Pass) { p.Report(&Finding{Severity: Warning}) }

// outcome lists the rules of the findings, and then the problems.
func outcome(t *testing.T, rules ...*Rule) (lines []string) {
	ix := testkit.Index(t, demo.New(0, "4.14.8").Files())
	d := Run(t.Context(), ix, rules, func(*Pass, *Diagnosis) {})
	for _, f := range d.Findings {
		lines = append(lines, f.Rule)
	}
	for _, problem := range d.Problems {
		lines = append(lines, problem.Message)
	}
	return lines
}

func TestAPanickingRuleIsAProblemAndTheOthersGoOn(t *testing.T) {
	got := outcome(t, newRule("broken", func(*Pass) { panic("boom") }), newRule("later", reportOne))
	testkit.Equal(t, "outcome", got, []string{"later", "rule broken failed, so its findings may be missing: boom"})
}

func TestARuleSeesOnlyTheFindingsThatItRequires(t *testing.T) {
	cause := newRule("z", reportOne)
	echo := newRule("a", func(p *Pass) {
		for range p.Found(cause) {
			reportOne(p)
		}
	})
	testkit.Equal(t, "undeclared", outcome(t, echo, cause), []string{
		"z", "rule a failed, so its findings may be missing: it looks at the findings of z, which it does not require",
	})
	echo.Requires = []*Rule{cause}
	testkit.Equal(t, "declared", outcome(t, echo, cause), []string{"a", "z"})
}

func TestAClaimBindsOnlyTheRulesThatAreSuperseded(t *testing.T) {
	unlessClaimed := func(p *Pass) {
		if !p.Claimed(p.Nodes[0]) {
			reportOne(p)
		}
	}
	general, other := newRule("general", unlessClaimed), newRule("unrelated", unlessClaimed)
	special := newRule("special", func(p *Pass) { p.Claim(p.Nodes[0]) })
	special.Supersedes = []*Rule{general}
	testkit.Equal(t, "outcome", outcome(t, general, other, special), []string{"unrelated"})
}

func TestARuleSearchesOnlyTheLogsThatItReads(t *testing.T) {
	rule := newRule("a", func(p *Pass) {
		p.Lines(0, func(log *index.Log) bool { return log.Object.Namespace == "openshift-etcd" }, "slow")
	})
	testkit.Equal(t, "undeclared", outcome(t, rule), []string{
		"rule a failed, so its findings may be missing: it searches the logs of openshift-etcd, which is not in its Reads",
	})
	rule.Reads = []string{"openshift-etcd"}
	testkit.Equal(t, "declared", outcome(t, rule), nil)
}

func TestValidate(t *testing.T) {
	a, b, c := newRule("a", reportOne), newRule("b", reportOne), newRule("c", reportOne)
	b.Requires, b.Supersedes = []*Rule{a}, []*Rule{a}
	c.Requires = []*Rule{a}
	for want, rules := range map[string][]*Rule{
		"<nil>":                                        {c, a},
		"two rules have the id a":                      {a, newRule("a", reportOne)},
		`the id "a b" is not one word`:                 {newRule("a b", reportOne)},
		"rule d lacks its Summary, LooksFor or Run":    {newRule("d", nil)},
		"rule c declares a, which is not in the list":  {c},
		"a cycle keeps these rules from running: a, b": {a, b},
	} {
		testkit.Equal(t, "error", fmt.Sprint(Validate(rules)), want)
	}
}
