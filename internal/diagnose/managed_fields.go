package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/prose"
)

var managedFields = &Rule{
	ID:       "managed-fields",
	Summary:  "The API server logs SHOULD NOT HAPPEN over managedFields",
	LooksFor: "Lines that say \"failed to update managedFields\", as one finding for each kind and field, counted by node in facts.byNode.",
	Ignores:  "Other lines that mention managedFields.",
	run:      findManagedFieldErrors,
}

var (
	convertedKind = regexp.MustCompile(`Kind=([A-Za-z]\w*)`)
	faultyField   = regexp.MustCompile(`typed: (?:errors:(?:\\n|\s)+)?(\.(?:[^\s:\[]|\[[^\]]*\])+): ([^\n]*)`)
	listSelector  = regexp.MustCompile(`\[[^\]]*\]`)
)

func findManagedFieldErrors(p *pass) {
	type fault struct{ kind, field string }
	faultOf := func(e *index.Entry) fault {
		return fault{capture(convertedKind, e.Message), listSelector.ReplaceAllString(capture(faultyField, e.Message), "[]")}
	}
	lines := p.entries(index.SourceLog, func(e *index.Entry) bool { return strings.Contains(e.Message, "failed to update managedFields") })
	for _, entries := range groupBy(lines, faultOf) {
		at, t := faultOf(entries[0]), tallyOf(entries)
		f := &Finding{Severity: Warning, Time: t.from, End: t.to, Over: !p.ongoing(t.to), key: at.kind + at.field}
		byNode := map[string]int{}
		for _, e := range entries {
			node := cmp.Or(e.Node, "unknown")
			byNode[node] += e.Count
			if byNode[node] == e.Count {
				f.cite(e, "On %s", node)
			}
			f.about(e.Object)
		}
		var counts []string
		for _, node := range slices.Sorted(maps.Keys(byNode)) {
			counts = append(counts, fmt.Sprintf("%d on %s", byNode[node], node))
		}
		f.Title = "The API server could not track the fields of a " + cmp.Or(at.kind, "resource") + inBrackets(at.field)
		f.Facts = Facts{"kind": at.kind, "field": at.field, "byNode": byNode}
		f.explain("It logged SHOULD NOT HAPPEN %s: %s. The requests did not fail; only the record of who owns which field was dropped.",
			prose.Count(t.count, "time"), strings.Join(counts, ", "))
		if at.kind == "CertificateSigningRequest" && says(entries[0].Message, "duplicate") {
			p.blameApprover(f)
		} else {
			f.advise(
				"The client that writes this field sends a malformed list. To name it, collect audit logs: oc adm must-gather -- /usr/bin/gather_audit_logs",
			)
		}
		p.report(f)
	}
}

func (p *pass) blameApprover(f *Finding) {
	f.explain("The likely writer is cluster-machine-approver, which added Approved to requests that already had it until that was fixed in 4.11.")
	stored := 0
	for _, o := range p.present("CertificateSigningRequest") {
		conditions := index.ConditionsOf(o, p.decode(o))
		for _, c := range conditions {
			if conditions.Get(c.Type) != c {
				stored++
				f.add(Evidence{Note: o.Short() + " has a second condition of this type", Quote: c.Type, Origin: c.Origin})
				break
			}
		}
	}
	if stored == 0 {
		f.explain("No stored request shows the duplicate.")
	}
	f.advise("Nothing needs repair. The lines stop with an update to 4.11 or later.")
}
