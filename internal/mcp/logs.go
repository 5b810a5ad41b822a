package mcp

import (
	"context"
	"errors"
	"strconv"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

type logsQuestion struct {
	Pod           string `json:"pod,omitempty" jsonschema:"a pod's name, KIND/NAME of a workload, or node/NAME for a journal"`
	Namespace     string `json:"namespace,omitempty"`
	Selector      string `json:"selector,omitempty" jsonschema:"a label selector, in place of pod"`
	Container     string `json:"container,omitempty" jsonschema:"the pod's first by default"`
	AllContainers bool   `json:"allContainers,omitempty"`
	Unit          string `json:"unit,omitempty" jsonschema:"a journal's unit; kubelet by default"`
	Previous      bool   `json:"previous,omitempty" jsonschema:"the log of the container's last dead instance"`
	Since         string `json:"since,omitempty" jsonschema:"15m, 09:20 or 2021-08-03T09:20:00Z"`
	Until         string `json:"until,omitempty"`
	Tail          *int   `json:"tail,omitempty" jsonschema:"only this many last lines, or -1 for all; 100 unless since is given"`
	originArguments
	paging
}

func (q logsQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	if q.Origin != "" {
		return q.originArguments.answer(c, a)
	}
	if q.Pod == "" && q.Selector == "" {
		return errors.New("give a pod, a selector or an origin")
	}
	request := casefile.LogsRequest{
		Target: q.Pod, Selector: q.Selector, Namespace: q.Namespace, Container: q.Container, AllContainers: q.AllContainers,
		Unit: q.Unit, Previous: q.Previous, Since: q.Since, Until: q.Until, Tail: -1,
	}
	if q.Tail != nil {
		request.Tail = *q.Tail
	} else if q.Since == "" {
		request.Tail = 100
		a.notes([]string{"at most the last 100 lines; tail=-1 gives all"})
	}
	stream, err := c.ReadLogs(ctx, request)
	if err != nil {
		return err
	}
	a.notes(stream.Notes)
	paths := report.PathsOf(c.Index)
	for line, err := range stream.Lines {
		if err != nil {
			return err
		}
		a.heading = "==> " + paths.Short(index.Origin{Archive: line.Log.Origin.Archive, File: line.Log.Origin.File}) + " <=="
		if a.Line(strconv.Itoa(line.Number), ": ", line.Raw); a.Err != nil {
			break
		}
	}
	return a.Err
}

type grepQuestion struct {
	Pattern    string `json:"pattern" jsonschema:"a regular expression in Go's syntax"`
	Fixed      bool   `json:"fixed,omitempty" jsonschema:"take pattern as plain text"`
	IgnoreCase bool   `json:"ignoreCase,omitempty"`
	Query      string `json:"query,omitempty" jsonschema:"such as: ns:openshift-etcd since:-1h"`
	Context    uint8  `json:"context,omitempty" jsonschema:"lines to give on each side of a hit"`
	Objects    bool   `json:"objects,omitempty" jsonschema:"search objects and other files too"`
	CountBy    string `json:"countBy,omitempty" jsonschema:"count the hits instead, by node, pod, pattern or time"`
	paging
}

func (q grepQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	query, err := parseQuery(q.Query, a)
	if err != nil {
		return err
	}
	request := casefile.GrepRequest{
		Pattern: q.Pattern, Fixed: q.Fixed, IgnoreCase: q.IgnoreCase, Query: query, Context: int(q.Context), Objects: q.Objects,
	}
	switch q.CountBy {
	case "":
		err = writeHits(ctx, c, request, a)
	case "time":
		var histogram *casefile.Histogram
		if histogram, err = c.GrepOverTime(ctx, request); err == nil {
			a.Histogram(histogram)
		}
	default:
		var tallies []casefile.Tally
		if tallies, err = c.GrepTop(ctx, request, q.CountBy); err == nil {
			a.Tallies(q.CountBy, tallies)
		}
	}
	if errors.Is(err, casefile.ErrNotFound) { // that nothing matches is an answer too
		a.notes([]string{err.Error()})
		return nil
	}
	return err
}

func writeHits(ctx context.Context, c *casefile.Case, request casefile.GrepRequest, a *answer) error {
	style := report.HitStyle{Paths: report.PathsOf(c.Index), Origins: true}
	for hit, err := range c.Grep(ctx, request) {
		if err != nil {
			return err
		}
		if a.Hit(hit, style); a.Err != nil {
			break
		}
	}
	return a.Err
}
