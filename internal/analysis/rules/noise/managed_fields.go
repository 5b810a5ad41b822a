package noise

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// ManagedFields is the rule managed-fields.
var ManagedFields = &diagnose.Rule{
	ID:      "managed-fields",
	Summary: "The API server logs SHOULD NOT HAPPEN over managedFields",
	LooksFor: "Lines that say \"failed to update managedFields\", as one finding for each kind and field, counted by " +
		"node in facts.byNode.",
	Ignores: []string{
		"Other lines that mention managedFields.",
	},
	Role:      diagnose.Role{Breaks: diagnose.NoKind},
	Blameless: true,
	Run:       findManagedFieldErrors,
}

var (
	convertedKind = match.MustCompile(`Kind=([A-Za-z]\w*)`)
	faultyField   = match.MustCompile(`typed: (?:errors:(?:\\n|\s)+)?(\.(?:[^\s:\[]|\[[^\]]*\])+): ([^\n]*)`)
	listSelector  = match.MustCompile(`\[[^\]]*\]`)
)

func findManagedFieldErrors(p *diagnose.Pass) {
	type fault struct{ kind, field string }
	faultOf := func(e *index.Entry) fault {
		return fault{
			kind:  message.Capture(convertedKind, e.Message),
			field: listSelector.ReplaceAllString(message.Capture(faultyField, e.Message), "[]"),
		}
	}
	lines := p.EntriesWhere(
		index.SourceLog,
		func(e *index.Entry) bool { return strings.Contains(e.Message, "failed to update managedFields") },
	)
	for _, entries := range collect.GroupBy(lines, faultOf) {
		at, t := faultOf(entries[0]), facts.TallyOf(entries)
		f := &diagnose.Finding{
			Severity: diagnose.Warning,
			Time:     t.From,
			End:      t.To,
			Over:     !p.Ongoing(t.To),
			Key:      at.kind + at.field,
		}
		byNode := map[string]int{}
		for _, e := range entries {
			node := cmp.Or(e.Node, "unknown")
			byNode[node] += e.Count
			if byNode[node] == e.Count {
				f.Cite(e, "On %s", node)
			}
			f.About(e.Object)
		}
		var counts []string
		for _, node := range slices.Sorted(maps.Keys(byNode)) {
			counts = append(counts, fmt.Sprintf("%d on %s", byNode[node], node))
		}
		f.Title = "The API server could not track the fields of a " + cmp.Or(at.kind, "resource") + prose.InBrackets(at.field)
		f.Facts = diagnose.Facts{"kind": at.kind, "field": at.field, "byNode": byNode}
		f.Explain("It logged SHOULD NOT HAPPEN %s: %s. The requests did not fail; only the record of who owns which "+
			"field was dropped.",
			prose.Count(t.Count, "time"), strings.Join(counts, ", "))
		if at.kind == "CertificateSigningRequest" && message.HasAny(entries[0].Message, "duplicate") {
			blameApprover(p, f)
		} else {
			f.Advise(
				"The client that writes this field sends a malformed list. To name it, collect audit logs: oc adm " +
					"must-gather -- /usr/bin/gather_audit_logs",
			)
		}
		p.Report(f)
	}
}

func blameApprover(p *diagnose.Pass, f *diagnose.Finding) {
	f.Explain("The likely writer is cluster-machine-approver, which added Approved to requests that already had it " +
		"until that was fixed in 4.11.")
	stored := 0
	for _, o := range p.Objects("CertificateSigningRequest") {
		conditions := index.ConditionsOf(o, p.Decode(o))
		for _, c := range conditions {
			if conditions.Get(c.Type) != c {
				stored++
				f.Add(graph.Evidence{Note: o.Short() + " has a second condition of this type", Quote: c.Type, Origin: c.Origin})
				break
			}
		}
	}
	if stored == 0 {
		f.Explain("No stored request shows the duplicate.")
	}
	f.Advise("Nothing needs repair. The lines stop with an update to 4.11 or later.")
}
