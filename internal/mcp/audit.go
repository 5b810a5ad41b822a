package mcp

import (
	"context"

	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

type auditQuestion struct {
	Query string `json:"query,omitempty" jsonschema:"such as: kind:secret name:tls verb:update user:system:admin code:>=400"`
	Top   string `json:"top,omitempty" jsonschema:"count instead, by one or more of user, verb, resource, object, code, agent, ip, namespace, latency and time, with commas"`
	paging
}

func (q auditQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	query, err := parseQuery(q.Query, a)
	if err != nil {
		return err
	}
	if q.Top != "" {
		tallies, err := c.AuditTop(ctx, query, q.Top)
		if err == nil {
			a.Tallies(q.Top, tallies)
		}
		return err
	}
	r := report.Of(c)
	for request, err := range c.Audit(ctx, query) {
		if err != nil {
			return err
		}
		if r.RequestText(a.Page, &request); a.Err != nil {
			break
		}
	}
	return a.Err
}
