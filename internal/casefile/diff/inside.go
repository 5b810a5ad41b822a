package diff

import (
	"fmt"
	"strconv"

	"gopkg.in/yaml.v3"

	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// inside compares a value of a ConfigMap field by field, where both sides are YAML or JSON mappings. It gives nil for other texts, and
// where only layout or comments differ.
func inside(path string, was, is content) (fields []Field) {
	var sides []kube.Fields
	for _, text := range []string{was.shown[path], is.shown[path], was.actual[path], is.actual[path]} {
		var document map[string]any
		if yaml.Unmarshal([]byte(text), &document) != nil || len(document) == 0 || laterDocument.MatchString(text) {
			return nil
		}
		leaves := kube.Fields{}
		for key, v := range document {
			addLeaves(leaves, path+" > "+key, v)
		}
		sides = append(sides, leaves)
	}
	for _, d := range kube.Diff(sides[2], sides[3]) {
		before, had := sides[0][d.Path]
		after, has := sides[1][d.Path]
		if had == d.Added || has == d.Removed { // masking has changed its shape
			return nil
		}
		d.Before, d.After = before, after
		fields = append(fields, fieldOf(d))
	}
	return fields
}

var laterDocument = match.MustCompile(`\n---`)

// addLeaves names the items of a list by their names where they have them, so that one more does not shift the rest.
func addLeaves(fields kube.Fields, path string, v any) {
	switch v := v.(type) {
	case map[string]any:
		for key, inner := range v {
			addLeaves(fields, path+"."+key, inner)
		}
		if len(v) == 0 {
			fields[path] = "{}"
		}
	case []any:
		named := map[string]bool{}
		for i, item := range v {
			key := strconv.Itoa(i)
			if object, ok := item.(map[string]any); ok {
				if name, ok := object["name"].(string); ok && !named[name] {
					key, named[name] = "name="+name, true
				}
			}
			addLeaves(fields, path+"["+key+"]", item)
		}
		if len(v) == 0 {
			fields[path] = "[]"
		}
	case nil:
		fields[path] = "null"
	default:
		fields[path] = fmt.Sprint(v)
	}
}
