package mcp

import (
	"context"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

type openQuestion struct {
	Archive string   `json:"archive" jsonschema:"path of a tarball, a zip or a folder on the server's machine"`
	With    []string `json:"with,omitempty" jsonschema:"more paths of the same cluster, to merge into one timeline"`
	Root    string   `json:"root,omitempty" jsonschema:"the cluster's folder, where the archive holds several"`
}

func (openQuestion) offset() int { return 0 }

func (openQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	d := c.Diagnose(ctx)
	for _, fact := range report.Summary(c.Index, d) {
		a.Line(fact.Name, ": ", fact.Value)
	}
	a.Line(prose.Count(len(d.Findings), "finding"), "; diagnose gives them.")
	return a.Err
}

type diagnoseQuestion struct {
	All bool `json:"all,omitempty" jsonschema:"also info findings, and all evidence"`
	paging
}

func (q diagnoseQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	d := c.Diagnose(ctx)
	report.Of(c).DiagnosisText(a.Page, d, q.All)
	for _, p := range d.Problems {
		a.Line(a.Paint("", report.ProblemText(c.Index, p)))
	}
	return a.Err
}

type whyQuestion struct {
	Object    string `json:"object" jsonschema:"KIND/NAME, such as co/ingress or deploy/router-default"`
	Namespace string `json:"namespace,omitempty" jsonschema:"where the name is not unique"`
	Output    string `json:"output,omitempty" jsonschema:"json gives every path, need and dependant"`
	paging
}

func (q whyQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	object, err := c.FindObject(q.Object, q.Namespace)
	if err != nil {
		return err
	}
	why := c.Why(ctx, object)
	if q.Output == "json" {
		return report.Of(c).WhyJSON(a, why)
	}
	if o := c.Object(object); o != nil {
		a.Line("# ", a.Paint("", o.String()+" is at "+report.PathsOf(c.Index).Short(o.Origin)))
	}
	report.Of(c).WhyText(a.Page, why)
	return a.Err
}

type timelineQuestion struct {
	Query string `json:"query,omitempty" jsonschema:"such as: operator:etcd sev:warning since:-1h"`
	paging
}

func parseQuery(text string, a *answer) (*index.Query, error) {
	q, err := index.ParseQuery(text)
	if err == nil {
		a.notes(q.Hints)
	}
	return q, err
}

func (q timelineQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	query, err := parseQuery(q.Query, a)
	if err != nil {
		return err
	}
	entries, err := c.Timeline(ctx, query)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		a.Line("No entry matches; grep searches every log line.")
		return a.Err
	}
	first, last := entries[0].Time, entries[len(entries)-1].Time
	a.Line("Entries: ", prose.Number(len(entries)), ", from ", first.String(), " to ", last.String())
	report.Of(c).Timeline(a.Page, entries)
	return a.Err
}

type relatedQuestion struct {
	ID    string `json:"id" jsonschema:"an entry's id, or its start, as timeline gives it"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most links to give; 30 by default"`
	paging
}

func (q relatedQuestion) answer(_ context.Context, c *casefile.Case, a *answer) error {
	if q.Limit <= 0 {
		q.Limit = 30
	}
	e, links, err := c.RelatedTo(q.ID, q.Limit)
	if err != nil {
		return err
	}
	report.Of(c).RelatedText(a.Page, e, links)
	return a.Err
}
