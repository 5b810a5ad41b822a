package runner

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"inquest/internal/testing/score"
	"inquest/internal/tools/lab/answers"
	"inquest/internal/tools/lab/mutate"
)

func (t *trial) answer() answers.Case {
	a := answers.Case{App: t.Name, Level: t.level, Audit: t.audit, CreatedBroken: t.createdBroken, Truth: score.Truth{Culprits: []score.Answer{}}}
	var faults []string
	for _, e := range t.edits {
		object := e.Object()
		record := answers.Edit{Change: e.Kind, Object: mutate.ID(object), Path: e.Path, By: e.user, Manager: e.manager, At: e.at, Harmless: !e.harmful}
		if mutate.Kind(object) != "Secret" || e.Kind == "key renamed" {
			record.Was, record.Now = fmt.Sprintf("%.200s", e.Was), fmt.Sprintf("%.200s", e.Now)
		}
		a.Edits = append(a.Edits, record)
		field := score.Answer{Kind: mutate.Kind(object), Name: regexp.QuoteMeta(mutate.Name(object)), Field: e.Pattern}
		if !e.harmful {
			a.Harmless = append(a.Harmless, field)
			continue
		}
		a.Culprits, a.Change = append(a.Culprits, field), e.Kind
		if !t.createdBroken {
			a.ChangedBy = cmp.Or(a.ChangedBy, e.user)
		}
		fault := strings.TrimSpace(record.Object+" "+e.Path) + ": " + e.Kind
		if record.Was != "" || record.Now != "" {
			fault += fmt.Sprintf(", %q to %q", record.Was, record.Now)
		}
		faults = append(faults, fault)
	}
	a.Summary = cmp.Or(strings.Join(faults, "; "), "Healthy.")
	if len(faults) > 1 {
		a.Change = "two faults"
	}
	if len(faults) > 0 {
		a.Symptom = t.symptom.Error()
	}
	return a
}
