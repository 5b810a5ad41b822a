package diagnose

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
)

// A Rule looks for one kind of fault.
type Rule struct {
	ID      string
	Summary string
	// LooksFor is what makes it report.
	LooksFor string
	// Ignores are the healthy look-alikes and the grace periods, a sentence each. Each has a test; see ruletest.
	Ignores []string

	// Role tells the linker how its findings bear on the objects that they are about.
	Role Role

	// Blames are the culprits of its findings: for each, the first subject of that Object's kind.
	Blames []cause.Accusation
	// Blameless is set where nothing has to be changed, so that no culprit is looked for.
	Blameless bool

	Stage Stage
	// Requires are the rules whose findings it may look at. They run before it.
	Requires []*Rule
	// Supersedes are the more general rules, which run after it and leave alone what it has claimed.
	Supersedes []*Rule
	// Reads are the namespaces in whose logs it may search raw lines. ReadsAllLogs lifts that limit.
	Reads        []string
	ReadsAllLogs bool

	Run func(*Pass)
}

// Blame is for Rule.Blames. An empty kind stands for any.
func Blame(kind, fields string, strength float64, note string) []cause.Accusation {
	return []cause.Accusation{{Object: index.Ref{Kind: kind}, Fields: fields, Strength: strength, Note: note}}
}

// LogsRead returns the scanplan.Plan.KeepLogs that the rules need.
func LogsRead(rules []*Rule) []string {
	namespaces := []string{}
	for _, rule := range rules {
		if rule.ReadsAllLogs {
			return nil
		}
		namespaces = append(namespaces, rule.Reads...)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// Validate checks that each rule is complete, that the ids differ, and that every rule that
// is required or superseded is in the list, without a cycle.
func Validate(rules []*Rule) error {
	var errs []error
	ids := map[string]bool{}
	for _, rule := range rules {
		switch {
		case rule.ID == "" || strings.ContainsAny(rule.ID, " \t\n"):
			errs = append(errs, fmt.Errorf("the id %q is not one word", rule.ID))
		case ids[rule.ID]:
			errs = append(errs, fmt.Errorf("two rules have the id %s", rule.ID))
		case rule.Summary == "" || rule.LooksFor == "" || rule.Run == nil:
			errs = append(errs, fmt.Errorf("rule %s lacks its Summary, LooksFor or Run", rule.ID))
		}
		ids[rule.ID] = true
		for _, other := range slices.Concat(rule.Requires, rule.Supersedes) {
			if !slices.Contains(rules, other) {
				errs = append(errs, fmt.Errorf("rule %s declares %s, which is not in the list", rule.ID, other.ID))
			}
		}
	}
	_, err := inOrder(rules)
	return errors.Join(append(errs, err)...)
}

func byID(a, b *Rule) int { return strings.Compare(a.ID, b.ID) }

// inOrder puts each rule after those that it waits for. The result does not depend on the order of the list.
func inOrder(rules []*Rule) ([]*Rule, error) {
	waiting := slices.SortedFunc(slices.Values(rules), byID)
	mayRun := func(rule *Rule) bool {
		return !slices.ContainsFunc(waiting, func(other *Rule) bool {
			return other.Stage < rule.Stage || slices.Contains(rule.Requires, other) || slices.Contains(other.Supersedes, rule)
		})
	}
	var ordered []*Rule
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, mayRun)
		if next < 0 {
			var ids []string
			for _, rule := range waiting {
				ids = append(ids, rule.ID)
			}
			return ordered, fmt.Errorf("a cycle keeps these rules from running: %s", strings.Join(ids, ", "))
		}
		ordered = append(ordered, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return ordered, nil
}

// IgnoresText gives Ignores as one paragraph.
func (r *Rule) IgnoresText() string { return strings.Join(r.Ignores, " ") }
