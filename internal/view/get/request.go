// Package get lays objects out as oc get does: as columns, YAML, JSON or a template.
package get

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/scanplan"
	"inquest/internal/casefile"
	"inquest/internal/kube"
)

// A Request asks for objects, as oc get does.
type Request struct {
	casefile.ObjectQuery
	// SortBy is a JSONPath.
	SortBy string
	// Output is "", table, wide, name, yaml or json, or jsonpath=, go-template= or custom-columns= with its text.
	Output string
	// Decode asks for the files of MachineConfigs instead.
	Decode bool

	NoHeaders, ShowLabels, ShowKind, ShowManagedFields bool
	LabelColumns                                       []string
}

// A Listing is the answer to a Request. Its objects are as they stand in the files.
type Listing struct {
	*casefile.Objects
	Request Request
	// Tables is set for the outputs that are tables, and Text for templates.
	Tables []Table
	Text   string
}

// A Table has a row for each of its Items.
type Table struct {
	Header []string
	Rows   [][]string
	Items  []kube.Item
}

// A layout is a request's expressions, parsed.
type layout struct {
	sortBy   *Template
	template interface {
		Apply(data any) (string, error)
	}
	columns *CustomColumns
}

func (r Request) parseLayout() (l layout, err error) {
	switch format, text, _ := strings.Cut(r.Output, "="); {
	case format == "jsonpath":
		l.template, err = ParseTemplate(text)
	case format == "go-template":
		l.template, err = ParseGoTemplate(text)
	case format == "custom-columns":
		l.columns, err = ParseCustomColumns(text)
	case !slices.Contains([]string{"", "table", "wide", "name", "yaml", "json"}, r.Output):
		return l, casefile.Invalidf("%q is not an output format", r.Output)
	}
	if err == nil && r.SortBy != "" {
		l.sortBy, err = ParsePath(r.SortBy)
	}
	if err != nil {
		return l, casefile.Invalidf("%v", err)
	}
	return l, nil
}

// Selection checks r, and returns all that List needs read.
func (r Request) Selection() (*scanplan.Selection, error) {
	if _, err := r.parseLayout(); err != nil {
		return nil, err
	}
	return r.ObjectQuery.Selection()
}

// List lists objects.
func List(c *casefile.Case, r Request) (*Listing, error) {
	layout, err := r.parseLayout()
	if err != nil {
		return nil, err
	}
	found, err := r.Find(c.Raw)
	if err != nil {
		return nil, err
	}
	for _, s := range found.Sections {
		if r.Decode && s.Kind.Name != "MachineConfig" {
			return nil, casefile.Invalidf("--decode is for MachineConfigs, not %s", s.Kind.Plural)
		}
	}
	if layout.sortBy != nil {
		if err := sortObjects(found, layout.sortBy); err != nil {
			return nil, casefile.Invalidf("%v", err)
		}
	}
	l := &Listing{Objects: found, Request: r}
	items := found.Items()
	switch {
	case layout.template != nil:
		if l.Text, err = layout.template.Apply(kube.Data(items, found.Single, true)); err != nil {
			return nil, casefile.Invalidf("%v", err)
		}
	case layout.columns != nil && len(items) > 0:
		header, rows := layout.columns.Table(items)
		l.Tables = []Table{{Header: header, Rows: rows, Items: items}}
	case r.Output == "" || r.Output == "table" || r.Output == "wide":
		l.Tables, err = r.tables(c.Raw, found.Sections)
	}
	return l, err
}

// sortObjects orders each section by itself.
func sortObjects(o *casefile.Objects, path *Template) error {
	items := o.Items()
	if err := Sort(items, path); err != nil {
		return err
	}
	for i := range o.Sections {
		o.Sections[i].Items = nil
	}
	for _, it := range items {
		i := slices.IndexFunc(o.Sections, func(s casefile.Section) bool { return s.Kind.Ref(it.Namespace, it.Name) == it.Ref })
		o.Sections[i].Items = append(o.Sections[i].Items, it)
	}
	return nil
}

func (r Request) tables(ix *index.Index, sections []casefile.Section) (tables []Table, err error) {
	opts := TableOptions{
		Wide: r.Output == "wide", Namespace: r.InNamespace() == "", Kind: r.ShowKind || len(sections) > 1 || r.Args[0] == "all",
		LabelColumns: r.LabelColumns, ShowLabels: r.ShowLabels,
	}
	for _, s := range sections {
		header, rows, err := Rows(ix, s.Kind, s.Items, opts)
		if err != nil {
			return nil, err
		}
		tables = append(tables, Table{Header: header, Rows: rows, Items: s.Items})
	}
	return tables, nil
}
