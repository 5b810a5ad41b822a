package get

import (
	"encoding/json"
	"fmt"
	"strings"

	"inquest/internal/base/match"
	"inquest/internal/kube"

	"k8s.io/client-go/util/jsonpath"
)

// A Template is text with JSONPath expressions in braces. It gives what kubectl gives. One that kubectl would
// refuse, or read to no purpose, is read as standard JSONPath instead.
type Template struct {
	text string
	// standard is nil where only kubectl can read the text.
	standard standardTemplate
}

// ParseTemplate reads a template such as {range .items[*]}{.metadata.name}{"\n"}{end}, or a lone path.
func ParseTemplate(text string) (*Template, error) {
	if !strings.Contains(text, "{") {
		text = "{" + text + "}"
	}
	t := &Template{text: text}
	standard, standardErr := parseStandard(text)
	if standardErr == nil {
		t.standard = standard
	} else if _, err := t.compile(); err != nil {
		return nil, fmt.Errorf("bad JSONPath %q: %w", text, err)
	}
	return t, nil
}

// compile is called for each use, as a JSONPath that has run a range cannot run again.
func (t *Template) compile() (*jsonpath.JSONPath, error) {
	path := jsonpath.New("").AllowMissingKeys(true)
	return path, path.Parse(t.text)
}

// Apply fills the template from data, which it may change. What a path does not find is left empty.
func (t *Template) Apply(data any) (string, error) {
	data = withGoNumbers(data)
	var out strings.Builder
	err := t.run(func(path *jsonpath.JSONPath) error { return path.Execute(&out, data) })
	if t.standard != nil && (err != nil || t.meansStandard(data)) {
		return t.standard.apply(data), nil
	}
	return out.String(), err
}

// values returns what the template's first path finds in an item.
func (t *Template) values(it kube.Item) (values []any, err error) {
	data := withGoNumbers(it.Interface())
	err = t.run(func(path *jsonpath.JSONPath) error {
		results, err := path.FindResults(data)
		if len(results) > 0 {
			for _, result := range results[0] {
				values = append(values, result.Interface())
			}
		}
		return err
	})
	if err == nil && !t.meansStandard(data) {
		return values, nil
	}
	for _, p := range t.standard {
		if p.path != nil {
			return p.path.Select(data), nil
		}
	}
	return values, err
}

// run turns the library's panics into errors: it has some for a range over null.
func (t *Template) run(use func(*jsonpath.JSONPath) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("JSONPath %q does not fit the objects: %v", t.text, cause)
		}
	}()
	path, err := t.compile()
	if err == nil {
		err = use(path)
	}
	if err != nil {
		return fmt.Errorf("JSONPath %q: %w", t.text, err)
	}
	return nil
}

var (
	dottedKey = match.MustCompile(`\['([^'\\]*\.[^'\\]*)'[\],]`)
	bareRange = match.MustCompile(`\{\s*range [^{}]*\.(\w+)\s*\}`)
)

// meansStandard finds the two forms that kubectl accepts and finds nothing for: ['a.b/c'] where that is a key and
// no path, and a range over a list that lacks its [*].
func (t *Template) meansStandard(data any) bool {
	for _, found := range dottedKey.FindAllStringSubmatch(t.text, -1) {
		if findKey(data, found[1]) != nil {
			return true
		}
	}
	for _, found := range bareRange.FindAllStringSubmatch(t.text, -1) {
		if _, isList := findKey(data, found[1]).([]any); isList {
			return true
		}
	}
	return false
}

// findKey returns a value of key, at any depth, or nil.
func findKey(data any, key string) any {
	var below []any
	switch data := data.(type) {
	case []any:
		below = data
	case map[string]any:
		if v := data[key]; v != nil {
			return v
		}
		for _, v := range data {
			below = append(below, v)
		}
	}
	for _, v := range below {
		if found := findKey(v, key); found != nil {
			return found
		}
	}
	return nil
}

// withGoNumbers gives numbers the types that kubectl's filters compare.
func withGoNumbers(data any) any {
	return kube.ReplaceScalars(data, func(scalar any) any {
		number, ok := scalar.(json.Number)
		if !ok {
			return scalar
		}
		if whole, err := number.Int64(); err == nil {
			return whole
		}
		if fraction, err := number.Float64(); err == nil {
			return fraction
		}
		return scalar
	})
}

// ParsePath reads the path of a column or of --sort-by, which may lack its braces and its first dot.
func ParsePath(text string) (*Template, error) {
	inner := strings.TrimSuffix(strings.TrimPrefix(text, "{"), "}")
	if inner == "" || strings.ContainsAny(inner, "{}") {
		return nil, fmt.Errorf("%q is not one path, such as .metadata.name", text)
	}
	if !strings.ContainsAny(inner[:1], ".$[") {
		inner = "." + inner
	}
	return ParseTemplate("{" + inner + "}")
}
