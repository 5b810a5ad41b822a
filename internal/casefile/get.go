package casefile

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/listing"
)

// A GetRequest asks for objects, as oc get does.
type GetRequest struct {
	ObjectQuery
	// SortBy is a JSONPath.
	SortBy string
	// Output is "", table, wide, name, yaml or json, or jsonpath=, go-template= or custom-columns= with its text.
	Output string
	// Decode asks for the files of MachineConfigs instead.
	Decode bool

	NoHeaders, ShowLabels bool
	LabelColumns          []string
}

// A Listing is the answer to a GetRequest. Its objects are as they stand in the files.
type Listing struct {
	*Objects
	Request GetRequest
	// Tables is set for the outputs that are tables, and Text for templates.
	Tables []Table
	Text   string
}

// A Table has a row for each of its Items.
type Table struct {
	Header []string
	Rows   [][]string
	Items  []listing.Item
}

// A layout is a request's expressions, parsed.
type layout struct {
	sortBy   *listing.Template
	template interface {
		Apply(data any) (string, error)
	}
	columns *listing.CustomColumns
}

func (r GetRequest) parseLayout() (l layout, err error) {
	switch format, text, _ := strings.Cut(r.Output, "="); {
	case format == "jsonpath":
		l.template, err = listing.ParseTemplate(text)
	case format == "go-template":
		l.template, err = listing.ParseGoTemplate(text)
	case format == "custom-columns":
		l.columns, err = listing.ParseCustomColumns(text)
	case !slices.Contains([]string{"", "table", "wide", "name", "yaml", "json"}, r.Output):
		return l, invalidf("%q is not an output format", r.Output)
	}
	if err == nil && r.SortBy != "" {
		l.sortBy, err = listing.ParsePath(r.SortBy)
	}
	if err != nil {
		return l, invalidf("%v", err)
	}
	return l, nil
}

// Selection checks r, and returns all that Get needs read.
func (r GetRequest) Selection() (*index.Selection, error) {
	if _, err := r.parseLayout(); err != nil {
		return nil, err
	}
	return r.selection()
}

// Get lists objects.
func (c *Case) Get(r GetRequest) (*Listing, error) {
	layout, err := r.parseLayout()
	if err != nil {
		return nil, err
	}
	found, err := r.find(c.Raw)
	if err != nil {
		return nil, err
	}
	for _, s := range found.Sections {
		if r.Decode && s.Kind.Name != "MachineConfig" {
			return nil, invalidf("--decode is for MachineConfigs, not %s", s.Kind.Plural)
		}
	}
	if layout.sortBy != nil {
		if err := found.sort(layout.sortBy); err != nil {
			return nil, invalidf("%v", err)
		}
	}
	l := &Listing{Objects: found, Request: r}
	items := found.Items()
	switch {
	case layout.template != nil:
		if l.Text, err = layout.template.Apply(listing.Data(items, found.Single)); err != nil {
			return nil, invalidf("%v", err)
		}
	case layout.columns != nil && len(items) > 0:
		header, rows := layout.columns.Table(items)
		l.Tables = []Table{{Header: header, Rows: rows, Items: items}}
	case r.Output == "" || r.Output == "table" || r.Output == "wide":
		l.Tables, err = r.tables(c.Raw, found.Sections)
	}
	return l, err
}

// sort orders each section by itself.
func (o *Objects) sort(path *listing.Template) error {
	items := o.Items()
	if err := listing.Sort(items, path); err != nil {
		return err
	}
	for i := range o.Sections {
		o.Sections[i].Items = nil
	}
	for _, it := range items {
		i := slices.IndexFunc(o.Sections, func(s Section) bool { return s.Kind.Ref(it.Namespace, it.Name) == it.Ref })
		o.Sections[i].Items = append(o.Sections[i].Items, it)
	}
	return nil
}

func (r GetRequest) tables(ix *index.Index, sections []Section) (tables []Table, err error) {
	opts := listing.TableOptions{
		Wide: r.Output == "wide", Namespace: r.namespace() == "", Kind: len(sections) > 1 || r.Args[0] == "all",
		LabelColumns: r.LabelColumns, ShowLabels: r.ShowLabels,
	}
	for _, s := range sections {
		header, rows, err := listing.Table(ix, s.Kind, s.Items, opts)
		if err != nil {
			return nil, err
		}
		tables = append(tables, Table{Header: header, Rows: rows, Items: s.Items})
	}
	return tables, nil
}
