package mcp

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"inquest/internal/casefile"
	"inquest/internal/view/describe"
	"inquest/internal/view/get"
	"inquest/internal/view/report"
)

// objectArguments name objects as oc's arguments do.
type objectArguments struct {
	Kind      string `json:"kind,omitempty" jsonschema:"a plural, singular or short name such as pods or co; also KIND/NAME"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty" jsonschema:"all namespaces by default"`
	Selector  string `json:"selector,omitempty" jsonschema:"a label selector, such as app=etcd"`
}

func (o objectArguments) query() (casefile.ObjectQuery, error) {
	if strings.TrimSpace(o.Kind) == "" {
		return casefile.ObjectQuery{}, errors.New("give a kind, such as pods")
	}
	return casefile.ObjectQuery{Args: strings.Fields(o.Kind + " " + o.Name), Namespace: o.Namespace, Labels: o.Selector}, nil
}

// originArguments ask for the place that another answer cites.
type originArguments struct {
	Origin  string `json:"origin,omitempty" jsonschema:"FILE:LINE as another answer cites it, in place of the other arguments"`
	Context *int   `json:"context,omitempty" jsonschema:"lines to give on each side of origin; 10 by default"`
}

func (o originArguments) answer(c *casefile.Case, a *answer) error {
	lines := 10
	if o.Context != nil {
		lines = *o.Context
	}
	excerpt, err := c.Excerpt(o.Origin, lines)
	if err != nil {
		return err
	}
	a.heading = "==> " + report.PathsOf(c.Index).Short(excerpt.Origin) + " <=="
	if excerpt.Rewritten {
		a.Line("Note: the object holds a credential, so it is written anew, whole and without line numbers.")
	}
	for _, line := range excerpt.Lines {
		switch {
		case excerpt.Rewritten:
			a.Line(line.Text)
		case line.Number == excerpt.Origin.Line:
			a.Line("> ", strconv.Itoa(line.Number), ": ", line.Text)
		default:
			a.Line("  ", strconv.Itoa(line.Number), ": ", line.Text)
		}
	}
	return a.Err
}

type getQuestion struct {
	objectArguments
	FieldSelector string `json:"fieldSelector,omitempty" jsonschema:"such as status.phase!=Running"`
	SortBy        string `json:"sortBy,omitempty" jsonschema:"a JSONPath"`
	Output        string `json:"output,omitempty" jsonschema:"wide, name, yaml, json, jsonpath=... or custom-columns=..."`
	Decode        bool   `json:"decode,omitempty" jsonschema:"print the files of MachineConfigs"`
	originArguments
	paging
}

func (q getQuestion) answer(_ context.Context, c *casefile.Case, a *answer) error {
	if q.Origin != "" {
		return q.originArguments.answer(c, a)
	}
	objects, err := q.query()
	if err != nil {
		return err
	}
	objects.Fields = q.FieldSelector
	listing, err := get.List(c, get.Request{ObjectQuery: objects, SortBy: q.SortBy, Output: q.Output, Decode: q.Decode})
	if err != nil {
		return err
	}
	if err := a.found(listing.Objects); err != nil {
		return err
	}
	paths := report.PathsOf(c.Index)
	for i, table := range listing.Tables {
		listing.Tables[i].Header = withItem(table.Header, "ORIGIN")
		for row, item := range table.Items {
			table.Rows[row] = append(table.Rows[row], paths.Short(item.Origin))
		}
	}
	if len(listing.Tables) == 0 || q.Decode {
		a.origins(listing.Objects)
	}
	return a.Listing(listing)
}

// found notes what a question for objects missed, and fails if it missed all that it named.
func (a *answer) found(objects *casefile.Objects) error {
	if objects.NotFound != nil {
		if len(objects.Items()) == 0 {
			return objects.NotFound
		}
		a.notes([]string{objects.NotFound.Error()})
	}
	a.notes(objects.Notes)
	return nil
}

// origins says where the first objects stand, for an output that has no place for it.
func (a *answer) origins(objects *casefile.Objects) {
	const most = 20
	items, paths := objects.Items(), report.PathsOf(a.c.Index)
	for _, item := range items[:min(len(items), most)] {
		a.Line("# ", a.Paint("", item.String()+" is at "+paths.Short(item.Origin)))
	}
	if len(items) > most {
		a.Line("# The table of get has the origins of the others.")
	}
}

type describeQuestion struct {
	objectArguments
	paging
}

func (q describeQuestion) answer(_ context.Context, c *casefile.Case, a *answer) error {
	objects, err := q.query()
	if err != nil {
		return err
	}
	found, err := describe.Find(c, objects)
	if err != nil {
		return err
	}
	if err := a.found(found.Objects); err != nil {
		return err
	}
	for i, description := range found.List {
		if i > 0 {
			a.Line()
		}
		a.Description(description, report.PathsOf(c.Index))
	}
	return a.Err
}
