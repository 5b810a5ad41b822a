package index

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/layout"
	"inquest/index/internal/query"
	"inquest/internal/base/match"
)

// A field is the name in a term name:value.
type field struct {
	names   []string // the first is the one to show
	example string
	parse   func(value string) (func(*Index) test, error)
	// values lists what to offer for completion.
	values func(*Index) []string
}

// aroundWidth is how far "around" reaches to either side.
const aroundWidth = time.Minute

var fields = []*field{
	textField("ns namespace", "openshift-etcd*", func(e *Entry) string { return e.Object.scope() }),
	{names: []string{"kind"}, example: "pod", parse: parseKind, values: kindValues},
	textField("name", "etcd-*", func(e *Entry) string { return e.Object.Name }),
	{names: []string{"node"}, example: "master-0", parse: parseNode, values: valuesOf(func(e *Entry) string { return e.Node })},
	{names: []string{"operator"}, example: "etcd", parse: parseOperator, values: namesOf("ClusterOperator")},
	{names: []string{"pool"}, example: "worker", parse: parsePool, values: namesOf("MachineConfigPool")},
	{names: []string{"source"}, example: "event", parse: parseSource, values: fixedValues(sourceNames[:]...)},
	textField("reason verb", "Unhealthy", func(e *Entry) string { return e.Reason }),
	{names: []string{"sev", "severity"}, example: "warning", parse: parseSeverity, values: fixedValues(severityNames[:]...)},
	{names: []string{"count"}, example: ">20", parse: parseCount, values: fixedValues(">1", ">20")},
	{names: []string{"is"}, example: "new", parse: parseIs, values: fixedValues("routine", "new")},
	timeField("since", func(e *Entry, t Time) bool { return max(e.End, e.Time) >= t }),
	timeField("until", func(e *Entry, t Time) bool { return e.Time <= t }),
	timeField("around", func(e *Entry, t Time) bool {
		return e.Time <= t.Add(aroundWidth) && max(e.End, e.Time) >= t.Add(-aroundWidth)
	}),
	hashField("hmsg", "cf99229525", func(e *Entry) string {
		if e.Source != SourceEvent {
			return ""
		}
		return e.HMsg()
	}),
	textField("container unit user", "kubelet", func(e *Entry) string { return e.Actor }),
	textField("condition", "Degraded", func(e *Entry) string { return e.Condition }),
	textField("status", "True", func(e *Entry) string { return e.Status }),
	{names: []string{"code"}, example: ">=400", parse: parseCode, values: fixedValues(">=400", "409", ">=500")},
	numberField("pattern", func(e *Entry) uint64 { return e.pattern }),
	numberField("id", func(e *Entry) uint64 { return uint64(e.ID) }),
}

func fieldNamed(name string) *field {
	for _, f := range fields {
		if slices.Contains(f.names, strings.ToLower(name)) {
			return f
		}
	}
	return nil
}

// fieldSyntax tells the parser of the fields.
func fieldSyntax() (syntax []query.Field) {
	for _, f := range fields {
		check := func(value string) error {
			_, err := f.parse(value)
			return err
		}
		syntax = append(syntax, query.Field{Names: f.names, Example: f.example, Check: check})
	}
	return syntax
}

func unbound(t test) func(*Index) test { return func(*Index) test { return t } }

func hashField(names, example string, get func(*Entry) string) *field {
	parse := func(value string) (func(*Index) test, error) {
		is := match.Glob(value)
		return unbound(func(e *Entry) bool {
			text := get(e)
			return text != "" && is(text)
		}), nil
	}
	return &field{names: strings.Fields(names), example: example, parse: parse, values: fixedValues()}
}

func textField(names, example string, get func(*Entry) string) *field {
	f := hashField(names, example, get)
	f.values = valuesOf(get)
	return f
}

func numberField(name string, get func(*Entry) uint64) *field {
	parse := func(value string) (func(*Index) test, error) {
		n, err := strconv.ParseUint(value, 16, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not 16 hexadecimal digits", value)
		}
		return unbound(func(e *Entry) bool { return get(e) == n }), nil
	}
	return &field{names: []string{name}, example: "3f9c0a5d17e2b864", parse: parse, values: fixedValues()}
}

func timeField(name string, holds func(*Entry, Time) bool) *field {
	parse := func(value string) (func(*Index) test, error) {
		_, err := ParseMoment(value, 0)
		return func(ix *Index) test {
			t, _ := ParseMoment(value, ix.Now)
			return func(e *Entry) bool { return holds(e, t) }
		}, err
	}
	return &field{names: []string{name}, example: "09:20", parse: parse, values: fixedValues("-15m", "-1h", "-1d")}
}

func parseKind(value string) (func(*Index) test, error) {
	return func(ix *Index) test {
		if k := ix.Kind(value); k != nil {
			return func(e *Entry) bool { return e.Object.Kind == k.Name && e.Object.Group == k.Group }
		}
		// Entries also name kinds of which the archive holds no object.
		is, singular := match.Glob(value), strings.TrimSuffix(value, "s")
		return func(e *Entry) bool { return is(e.Object.Kind) || strings.EqualFold(e.Object.Kind, singular) }
	}, nil
}

// parseNode also accepts a host name without its domain, as journals write it.
func parseNode(value string) (func(*Index) test, error) {
	is := match.Glob(value)
	return unbound(func(e *Entry) bool { return e.Node != "" && (is(e.Node) || is(layout.Stem(e.Node))) }), nil
}

func parseOperator(value string) (func(*Index) test, error) {
	is := match.Glob(value)
	return func(ix *Index) test {
		return func(e *Entry) bool {
			name := "machine-config"
			if e.Source != SourcePool {
				name = ix.OperatorOf(e.Object)
			}
			return name != "" && is(name)
		}
	}, nil
}

func parsePool(value string) (func(*Index) test, error) {
	is := match.Glob(value)
	return func(ix *Index) test {
		return func(e *Entry) bool {
			r := e.Object
			if strings.HasPrefix(r.Name, "machine-config-daemon-") {
				r = Ref{Kind: "Node", Name: e.Node}
			}
			return slices.ContainsFunc(ix.PoolsOf(r), is)
		}
	}, nil
}

func parseSource(value string) (func(*Index) test, error) {
	is := match.Glob(value)
	var chosen [len(sourceNames)]bool
	for i, name := range sourceNames {
		chosen[i] = is(name) || is(name+"s")
	}
	if !slices.Contains(chosen[:], true) {
		return nil, fmt.Errorf("%q is not a source; use %s", value, strings.Join(sourceNames[:], ", "))
	}
	return unbound(func(e *Entry) bool { return chosen[e.Source] }), nil
}

func parseSeverity(value string) (func(*Index) test, error) {
	for i, name := range severityNames {
		if lower := strings.ToLower(value); lower == name || len(lower) >= 3 && strings.HasPrefix(name, lower) {
			return unbound(func(e *Entry) bool { return e.Severity >= Severity(i) }), nil
		}
	}
	return nil, fmt.Errorf("%q is not a severity; use info, warning or error", value)
}

func parseIs(value string) (func(*Index) test, error) {
	switch strings.ToLower(value) {
	case "routine":
		return unbound((*Entry).Routine), nil
	case "new":
		return unbound((*Entry).New), nil
	}
	return nil, fmt.Errorf("%q is not a property of entries; use routine or new", value)
}

func parseCount(value string) (func(*Index) test, error) {
	holds, err := parseComparison(value)
	return unbound(func(e *Entry) bool { return holds(e.Count) }), err
}

func parseCode(value string) (func(*Index) test, error) {
	if strings.Contains(value, "*") {
		is := match.Glob(value)
		return unbound(func(e *Entry) bool { return e.Source == SourceAudit && is(e.Status) }), nil
	}
	holds, err := parseComparison(value)
	return unbound(func(e *Entry) bool {
		if e.Source != SourceAudit {
			return false
		}
		code, _ := strconv.Atoi(e.Status)
		return holds(code)
	}), err
}

// comparisons gives the results of cmp.Compare that each operator accepts.
var comparisons = map[string][]int{"": {0}, "=": {0}, ">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}}

func parseComparison(value string) (func(int) bool, error) {
	number := strings.TrimLeft(value, "<>=")
	accepted, ok := comparisons[value[:len(value)-len(number)]]
	n, err := strconv.Atoi(number)
	if !ok || err != nil {
		return nil, fmt.Errorf("%q is not a number; write 20, >20, >=20, <20 or <=20", value)
	}
	return func(got int) bool { return slices.Contains(accepted, cmp.Compare(got, n)) }, nil
}

func fixedValues(values ...string) func(*Index) []string {
	return func(*Index) []string { return values }
}

func namesOf(kind string) func(*Index) []string {
	return func(ix *Index) (names []string) {
		for _, o := range ix.Objects(kind) {
			names = append(names, o.Name)
		}
		return names
	}
}

// valuesOf lists the values that entries have, the most frequent first.
func valuesOf(get func(*Entry) string) func(*Index) []string {
	return func(ix *Index) []string {
		counts := map[string]int{}
		for _, e := range ix.Entries() {
			counts[get(e)]++
		}
		delete(counts, "")
		return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	}
}

func kindValues(ix *Index) []string {
	kinds := valuesOf(func(e *Entry) string { return e.Object.Kind })(ix)
	for i, kind := range kinds {
		kinds[i] = strings.ToLower(kind)
	}
	return kinds
}

// QueryFields returns the names of the query language's fields.
func QueryFields() (names []string) {
	for _, f := range fields {
		names = append(names, f.names[0])
	}
	return names
}
