package kube

import (
	"encoding/json"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Data returns a single item as it is, and otherwise a List, in the form that encoding/json decodes to.
func Data(items []Item, single, withManagers bool) any {
	list := make([]any, len(items))
	for i, it := range items {
		object, _ := it.Interface().(map[string]any)
		if object != nil && object["kind"] == nil {
			object["kind"] = it.Kind
		}
		if !withManagers {
			dropManagers(object)
		}
		list[i] = object
	}
	if single {
		return list[0]
	}
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": list}
}

func dropManagers(object any) {
	fields, _ := object.(map[string]any)
	metadata, _ := fields["metadata"].(map[string]any)
	delete(metadata, "managedFields")
}

// managers finds managedFields in YAML as the API's clients write it.
var managers = match.MustCompile(`(?m)^(metadata:\n(?: .*\n|\n)*?)  managedFields:.*\n(?:  [- ].*\n|[ \t]*(?:#.*)?\n)*`)

// yamlWithoutManagers keeps the rest of the text as it stands, where it can.
func yamlWithoutManagers(it Item) (string, error) {
	text, err := YAML(it.Object)
	if err != nil || it.Get("metadata", "managedFields") == nil {
		return text, err
	}
	if shorter := managers.ReplaceAllString(text, "$1"); shorter != text {
		return shorter, nil
	}
	object := it.Interface()
	dropManagers(object)
	return encodeYAML(object)
}

// keepsBlankLines matches the header of a block whose value includes the blank lines after it.
var keepsBlankLines = match.MustCompile(`[|>]\d?\+`)

// YAML returns the object as it stands in the archive, or converted where it is JSON there.
func YAML(o *index.Object) (string, error) {
	text, err := o.Source()
	if err != nil || text != "" && text[0] != '{' {
		if text = strings.ReplaceAll(text, "\r\n", "\n"); keepsBlankLines.MatchString(text) {
			return strings.TrimSuffix(text, "\n") + "\n", err
		}
		return strings.TrimRight(text, "\n") + "\n", err
	}
	v, err := o.Decode()
	if err != nil {
		return "", err
	}
	return encodeYAML(v.Interface())
}

func encodeYAML(object any) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(forYAML(object)); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}

// forYAML keeps yaml.v3 from quoting numbers as the strings that they are held in, and from writing text that
// starts with white space as a block, which it cannot read back.
func forYAML(v any) any {
	return ReplaceScalars(v, func(scalar any) any {
		switch scalar := scalar.(type) {
		case json.Number:
			return &yaml.Node{Kind: yaml.ScalarNode, Value: scalar.String()}
		case string:
			if strings.TrimLeft(scalar, " \t\n") != scalar {
				return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: scalar}
			}
		}
		return scalar
	})
}

// ReplaceScalars changes v in place, and returns it.
func ReplaceScalars(v any, replace func(any) any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = ReplaceScalars(v[i], replace)
		}
	case map[string]any:
		for key := range v {
			v[key] = ReplaceScalars(v[key], replace)
		}
	default:
		return replace(v)
	}
	return v
}

// WriteYAML writes a single item as it is, and otherwise a List.
func WriteYAML(w io.Writer, items []Item, single, withManagers bool) error {
	var out strings.Builder
	for _, it := range items {
		write := yamlWithoutManagers
		if withManagers {
			write = func(it Item) (string, error) { return YAML(it.Object) }
		}
		text, err := write(it)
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
