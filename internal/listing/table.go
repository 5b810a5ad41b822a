package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
)

// A column is a heading and how to fill its cells. A heading that starts with "+" is shown only in wide output.
type column struct {
	heading string
	cell    func(row) string
}

type row struct {
	Item
	ix *index.Index
}

// TableOptions adjusts Table.
type TableOptions struct {
	Wide, Namespace bool
	// Kind puts the kind before each name, for output with several tables.
	Kind bool
}

// Table returns oc's columns for the items, which are of one kind.
func Table(ix *index.Index, kind *index.Kind, items []Item, opts TableOptions) (header []string, rows [][]string, err error) {
	columns := builtinColumns[kind.FullName()]
	if columns == nil {
		if columns, err = printerColumns(kind, items); err != nil {
			return nil, nil, err
		}
	}
	if name := (column{"NAME", func(r row) string { return r.Name }}); kind.Name != "Event" {
		if opts.Kind {
			name.cell = row.QualifiedName
		}
		columns = append([]column{name}, columns...)
	}
	if opts.Namespace && kind.Namespaced {
		columns = append([]column{{"NAMESPACE", func(r row) string { return r.Namespace }}}, columns...)
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return strings.HasPrefix(c.heading, "+") && !opts.Wide })
	for _, c := range columns {
		header = append(header, strings.TrimPrefix(c.heading, "+"))
	}
	for _, it := range items {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = c.cell(row{it, ix})
		}
		rows = append(rows, cells)
	}
	return header, rows, nil
}

// printerColumns reads the columns from the kind's definition, for the version of the items.
func printerColumns(kind *index.Kind, items []Item) (columns []column, err error) {
	var definition *index.Value
	if kind.Definition != nil {
		if definition, err = kind.Definition.Decode(); err != nil {
			return nil, err
		}
	}
	listed := definition.Each("spec", "additionalPrinterColumns")
	for _, version := range definition.Each("spec", "versions") {
		if own := version.Each("additionalPrinterColumns"); own != nil &&
			(listed == nil || len(items) > 0 && strings.HasSuffix(items[0].Text("apiVersion"), "/"+version.Text("name"))) {
			listed = own
		}
	}
	for _, c := range listed {
		path, err := parsePath(cmp.Or(c.Text("jsonPath"), c.Text("JSONPath")))
		columns = append(columns, column{strings.Repeat("+", min(max(c.Int("priority"), 0), 1)) + strings.ToUpper(c.Text("name")), func(r row) string {
			if err != nil {
				return "<invalid>"
			}
			text := plain(append(path.Select(r.Interface()), nil)[0])
			if c.Text("type") == "date" && text != "" {
				return r.age(index.ParseTime(text))
			}
			return text
		}})
	}
	if columns == nil {
		return []column{ageColumn}, nil
	}
	return columns, nil
}

var ageColumn = column{"AGE", func(r row) string { return r.age(r.Created) }}

// age is as precise as oc's, and counts from the gather.
func (r row) age(t index.Time) string {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	d := r.ix.Now.Sub(t)
	if t == 0 || d < -time.Minute {
		return "<unknown>"
	}
	names := map[time.Duration]string{time.Second: "s", time.Minute: "m", time.Hour: "h", day: "d", year: "y"}
	for _, step := range []struct{ below, large, small time.Duration }{
		{2 * time.Minute, time.Second, 0}, {10 * time.Minute, time.Minute, time.Second}, {3 * time.Hour, time.Minute, 0},
		{8 * time.Hour, time.Hour, time.Minute}, {2 * day, time.Hour, 0}, {8 * day, day, time.Hour}, {2 * year, day, 0}, {8 * year, year, day},
	} {
		if d >= step.below {
			continue
		}
		text := fmt.Sprintf("%d%s", max(d, 0)/step.large, names[step.large])
		if step.small != 0 && d%step.large >= step.small {
			text += fmt.Sprintf("%d%s", d%step.large/step.small, names[step.small])
		}
		return text
	}
	return fmt.Sprintf("%dy", d/year)
}
