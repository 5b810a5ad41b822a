package show

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// A Table is rows of one type.
type Table struct {
	// Name is for programs, and Title for people.
	Name, Title string
	Columns     []Column
	Rows        []Row
	// Top, if not 0, is how many rows are worth showing at first.
	Top int
	// Missing says what was not collected, where the table lacks rows or cells for that reason.
	Missing string
	// Listed is set where rows are sentences: the first column labels each, and the others are wrapped beside it.
	Listed bool
}

// A Column has a Name for programs, and a Heading for people.
type Column struct {
	Name, Heading string
	// Wide is set where it is worth showing only on request.
	Wide bool
}

// A Row has a cell for each column.
type Row struct {
	Cells []Cell
	// Object is what the row is about, and is zero if that is no object.
	Object   index.Ref
	Origin   index.Origin
	Severity index.Severity
}

// A Cell is a value, and its text for people.
type Cell struct {
	Text string
	// Value is a string, []string, bool, float64 or index.Time, or nil where it is not known. Durations are in
	// seconds, sizes in bytes and processors in cores.
	Value any
}

// Compare orders two cells of one column. What is not known comes first.
func Compare(a, b Cell) int {
	switch x := a.Value.(type) {
	case nil:
		if b.Value != nil {
			return -1
		}
	case float64:
		if y, ok := b.Value.(float64); ok {
			return cmp.Compare(x, y)
		}
	case index.Time:
		if y, ok := b.Value.(index.Time); ok {
			return cmp.Compare(x, y)
		}
	}
	if a.Value != nil && b.Value == nil {
		return 1
	}
	return strings.Compare(a.Text, b.Text)
}

// about is the first field of each topic's row types. Each later field is a column, named by its tag
// `show:"name"` or `show:"name,wide"`. A nil pointer, and a zero time, stand for what is not known.
type about struct {
	object   index.Ref
	origin   index.Origin
	severity index.Severity
}

func aboutObject(o *index.Object) about { return about{object: o.Ref, origin: o.Origin} }

func (a about) row() Row { return Row{Object: a.object, Origin: a.origin, Severity: a.severity} }

// The units that a field may have, beside time.Duration and index.Time.
type (
	size    float64
	cores   float64
	percent int
)

func (s size) String() string {
	n := float64(s)
	for _, unit := range []string{"B", "KiB", "MiB", "GiB"} {
		if n < 1024 {
			return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + unit
		}
		n /= 1024
	}
	return fmt.Sprintf("%.1fTiB", n)
}

var capital = match.MustCompile(`[A-Z]`)

// addTable adds rows to the summary.
func addTable[R interface{ row() Row }](p *pass, name, title string, rows []R) *Table {
	t := &Table{Name: name, Title: title}
	fields := reflect.TypeFor[R]()
	for i := 1; i < fields.NumField(); i++ {
		name, wide := strings.CutSuffix(fields.Field(i).Tag.Get("show"), ",wide")
		heading := strings.ToUpper(capital.ReplaceAllString(name, "-$0"))
		t.Columns = append(t.Columns, Column{Name: name, Heading: heading, Wide: wide})
	}
	for _, r := range rows {
		row := r.row()
		for i := range t.Columns {
			row.Cells = append(row.Cells, cellOf(reflect.ValueOf(r).Field(i+1)))
		}
		t.Rows = append(t.Rows, row)
	}
	p.summary.Tables = append(p.summary.Tables, t)
	return t
}

func cellOf(field reflect.Value) Cell {
	unknown := Cell{Text: "-"}
	if field.Kind() == reflect.Pointer && field.IsNil() {
		return unknown
	}
	switch v := reflect.Indirect(field).Interface().(type) {
	case string:
		return Cell{Text: v, Value: v}
	case []string:
		return Cell{Text: strings.Join(v, ","), Value: append([]string{}, v...)}
	case bool:
		return Cell{Text: map[bool]string{true: "yes", false: "no"}[v], Value: v}
	case int:
		return Cell{Text: strconv.Itoa(v), Value: float64(v)}
	case size:
		return Cell{Text: v.String(), Value: float64(v)}
	case cores:
		const millicores = 1000
		rounded := math.Round(float64(v)*millicores) / millicores
		return Cell{Text: strconv.FormatFloat(rounded, 'f', -1, 64), Value: rounded}
	case percent:
		return Cell{Text: fmt.Sprintf("%d%%", v), Value: float64(v)}
	case time.Duration:
		return Cell{Text: durationText(v), Value: v.Seconds()}
	case index.Time:
		if v == 0 {
			return unknown
		}
		return Cell{Text: v.String(), Value: v}
	}
	panic("show: a column of type " + field.Type().String()) // any run of the topic with a row finds this
}

func durationText(d time.Duration) string {
	switch {
	case d < 0:
		return "-" + durationText(max(-d, 0))
	case d > 0 && d < 10*time.Second:
		return d.Round(time.Millisecond).String()
	}
	return prose.Duration(d)
}

// between is the time from one moment to another, or nil unless both are known.
func between(from, to index.Time) *time.Duration {
	if from == 0 || to == 0 {
		return nil
	}
	return new(to.Sub(from).Round(time.Second))
}
