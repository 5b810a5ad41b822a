// Package listing selects and prints objects as oc get does.
package listing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"inquest/index"
	"inquest/internal/ignition"
	"inquest/internal/prose"
	"inquest/internal/report"
)

// An Item is an object with its content.
type Item struct {
	*index.Object
	*index.Value
}

// A Selector tests an object's labels.
type Selector func(labels *index.Value) bool

var requirement = regexp.MustCompile(`^\s*(!?)\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([^)]*)\))?\s*(?:,|$)`)

// ParseSelector reads a label selector such as "app=etcd,tier!=x,role in (a,b),!old".
func ParseSelector(text string) (Selector, error) {
	var tests []Selector
	for rest := text; strings.TrimSpace(rest) != ""; {
		m := requirement.FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("bad label selector at %q; write key=value, key!=value, key in (a,b), key or !key", rest)
		}
		rest = rest[len(m[0]):]
		key, anyValue, negated := m[2], m[3]+m[5] == "", m[1] == "!" || m[3] == "!=" || m[5] == "notin"
		values := strings.Split(strings.ReplaceAll(m[4]+m[6], " ", ""), ",")
		tests = append(tests, func(labels *index.Value) bool {
			label := labels.Get(key)
			return negated != (label != nil && (anyValue || slices.Contains(values, label.Text())))
		})
	}
	return func(labels *index.Value) bool {
		return !slices.ContainsFunc(tests, func(holds Selector) bool { return !holds(labels) })
	}, nil
}

// Select returns the objects of a kind. An empty namespace or name stands for any.
func Select(ix *index.Index, kind *index.Kind, namespace, name string, selector Selector) (items []Item, err error) {
	for _, o := range ix.OfKind(kind) {
		if namespace != "" && kind.Namespaced && o.Namespace != namespace || name != "" && o.Name != name {
			continue
		}
		v, err := o.Decode()
		if err != nil {
			return nil, err
		}
		if selector(v.Get("metadata", "labels")) {
			items = append(items, Item{o, v})
		}
	}
	if kind.Name == "Event" {
		slices.SortStableFunc(items, func(a, b Item) int {
			if a.Event() == nil || b.Event() == nil {
				return 0
			}
			return cmp.Or(cmp.Compare(a.Event().End, b.Event().End), a.Event().Compare(b.Event()))
		})
	}
	return items, nil
}

// QualifiedName gives the item as "kind.group/name".
func (it Item) QualifiedName() string {
	return strings.TrimSuffix(strings.ToLower(it.Kind)+"."+it.Group, ".") + "/" + it.Name
}

// Data returns a single item as it is, and otherwise a List, in the form that encoding/json decodes to.
func Data(items []Item, single bool) any {
	list := make([]any, len(items))
	for i, it := range items {
		object, _ := it.Interface().(map[string]any)
		if object["kind"] == nil {
			object["kind"] = it.Kind
		}
		list[i] = object
	}
	if single {
		return list[0]
	}
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": list}
}

// YAML returns the object as it stands in the archive, or converted where it is JSON there.
func YAML(o *index.Object) (string, error) {
	text, err := o.Source()
	if err != nil || text != "" && text[0] != '{' {
		return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n", err
	}
	v, err := o.Decode()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = cmp.Or(encoder.Encode(withPlainNumbers(v.Interface())), encoder.Close())
	return out.String(), err
}

// withPlainNumbers keeps yaml.v3 from quoting numbers as the strings that they are held in.
func withPlainNumbers(v any) any {
	switch v := v.(type) {
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.String()}
	case []any:
		for i := range v {
			v[i] = withPlainNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withPlainNumbers(v[key])
		}
	}
	return v
}

// WriteYAML writes a single item as it is, and otherwise a List.
func WriteYAML(w io.Writer, items []Item, single bool) error {
	var out strings.Builder
	for _, it := range items {
		text, err := YAML(it.Object)
		if err != nil {
			return err
		}
		if !single {
			text = "- " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
		}
		out.WriteString(text)
	}
	text := out.String()
	if len(items) == 0 {
		text = "apiVersion: v1\nitems: []\nkind: List\n"
	} else if !single {
		text = "apiVersion: v1\nitems:\n" + text + "kind: List\n"
	}
	_, err := io.WriteString(w, prose.Printable(text))
	return err
}

// WriteFiles writes the files of MachineConfigs, decoded.
func WriteFiles(p *report.Page, items []Item) {
	for _, it := range items {
		for _, f := range ignition.Files(it.Value) {
			p.Line(p.Paint(report.Bold, "==> "+it.Name+": "+f.Path+" <=="))
			p.Line(strings.TrimSuffix(prose.Printable(f.Content), "\n"))
			p.Line()
		}
	}
}
