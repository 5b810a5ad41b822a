package get

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// A column is a heading and how to fill its cells.
type column struct {
	heading  string
	cell     func(row) string
	wideOnly bool
}

// A row is an item, and the index that its ages and relations come from.
type row struct {
	kube.Item
	ix *index.Index
}

// TableOptions adjusts Table.
type TableOptions struct {
	Wide, Namespace bool
	// Kind puts the kind before each name, for output with several tables.
	Kind bool
	// LabelColumns are labels to give a column each. ShowLabels adds one column with all labels.
	LabelColumns []string
	ShowLabels   bool
}

// Table returns oc's columns for the items, which are of one kind. The rows are in the order of the items.
func Rows(
	ix *index.Index, kind *index.Kind, items []kube.Item, opts TableOptions,
) (header []string, rows [][]string, err error) {
	own := builtinColumns[kind.FullName()]
	if own == nil {
		if own, err = printerColumns(kind, items); err != nil {
			return nil, nil, err
		}
	}
	var columns []column
	if opts.Namespace && kind.Namespaced {
		columns = append(columns, computed("NAMESPACE", func(r row) string { return r.Namespace }))
	}
	if kind.FullName() != "events" {
		columns = append(columns, nameColumn(opts.Kind))
	}
	for _, c := range own {
		if opts.Wide || !c.wideOnly {
			columns = append(columns, c)
		}
	}
	for _, key := range opts.LabelColumns {
		heading := strings.ToUpper(key[strings.LastIndex(key, "/")+1:])
		columns = append(columns, computed(heading, func(r row) string { return r.Text("metadata", "labels", key) }))
	}
	if opts.ShowLabels {
		columns = append(columns, pairs("LABELS", "metadata.labels"))
	}
	header, rows = fill(ix, columns, items)
	return header, rows, nil
}

func nameColumn(withKind bool) column {
	return computed("NAME", func(r row) string {
		name := r.Name
		if withKind {
			name = r.QualifiedName()
		}
		if r.Kind == "StorageClass" && kube.IsDefaultClass(r.Item) {
			name += " (default)"
		}
		return name
	})
}

func fill(ix *index.Index, columns []column, items []kube.Item) (header []string, rows [][]string) {
	for _, c := range columns {
		header = append(header, c.heading)
	}
	for _, it := range items {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = c.cell(row{Item: it, ix: ix})
		}
		rows = append(rows, cells)
	}
	return header, rows
}

// printerColumns reads the columns from the kind's definition, for the version of the items.
func printerColumns(kind *index.Kind, items []kube.Item) (columns []column, err error) {
	var definition *index.Value
	if kind.Definition != nil {
		if definition, err = kind.Definition.Decode(); err != nil {
			return nil, err
		}
	}
	listed := definition.Each("spec", "additionalPrinterColumns")
	for _, version := range definition.Each("spec", "versions") {
		own := version.Each("additionalPrinterColumns")
		isOfItems := len(items) > 0 && strings.HasSuffix(items[0].Text("apiVersion"), "/"+version.Text("name"))
		if own != nil && (listed == nil || isOfItems) {
			listed = own
		}
	}
	for _, c := range listed {
		columns = append(columns, printerColumn(c))
	}
	if columns == nil {
		columns = usualColumns[kind.FullName()]
	}
	if columns == nil {
		columns = []column{age}
	}
	return columns, nil
}

func printerColumn(definition *index.Value) column {
	path, pathErr := ParsePath(cmp.Or(definition.Text("jsonPath"), definition.Text("JSONPath")))
	cell := func(r row) string {
		if pathErr != nil {
			return invalid
		}
		values, err := path.values(r.Item)
		if err != nil || len(values) == 0 {
			return ""
		}
		text := plain(values[0])
		if definition.Text("type") == "date" && text != "" {
			return kube.Age(index.ParseTime(text), r.ix.Now)
		}
		return text
	}
	return column{heading: strings.ToUpper(definition.Text("name")), cell: cell, wideOnly: definition.Int("priority") > 0}
}

// CustomColumns are columns that the user defines.
type CustomColumns struct{ columns []column }

// ParseCustomColumns reads HEADING:PATH,HEADING:PATH.
func ParseCustomColumns(text string) (*CustomColumns, error) {
	custom := new(CustomColumns)
	for definition := range strings.SplitSeq(text, ",") {
		heading, expression, ok := strings.Cut(definition, ":")
		if !ok {
			return nil, fmt.Errorf("bad custom column %q; write HEADING:PATH, such as NAME:.metadata.name", definition)
		}
		path, err := ParsePath(expression)
		if err != nil {
			return nil, err
		}
		custom.columns = append(custom.columns, computed(heading, func(r row) string {
			values, err := path.values(r.Item)
			if err != nil {
				return invalid
			}
			var texts []string
			for _, v := range slices.DeleteFunc(values, func(v any) bool { return v == nil }) {
				texts = append(texts, plain(v))
			}
			return joinOrNone(texts)
		}))
	}
	return custom, nil
}

// Table fills the columns from items of any kinds.
func (c *CustomColumns) Table(items []kube.Item) (header []string, rows [][]string) {
	return fill(nil, c.columns, items)
}
