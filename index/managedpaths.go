package index

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ManagedPaths lists the leaves of a manager's fieldsV1, such as spec.containers[name=api].image. An item's keys are
// not listed as its fields, nor is the copy of the object that kubectl apply keeps.
func ManagedPaths(fieldsV1 *Value) []string { return leavesOf(fieldsV1, "", nil) }

// leavesOf lists the leaves below path. keys are the fields that identify it, where it is an item of a list.
func leavesOf(fields *Value, path string, keys []string) (paths []string) {
	for _, field := range fields.Each() {
		kind, name, _ := strings.Cut(field.Key(), ":")
		var inner string
		var innerKeys []string
		switch {
		case kind == "f" && !slices.Contains(keys, name) && !strings.HasSuffix(name, "last-applied-configuration"):
			inner = strings.TrimPrefix(path+"."+name, ".")
		case kind == "k":
			var pairs []string
			for key, value := range gjson.Parse(name).All() {
				innerKeys, pairs = append(innerKeys, key.Str), append(pairs, key.Str+"="+value.String())
			}
			inner = path + "[" + strings.Join(pairs, ",") + "]"
		default:
			continue
		}
		leaves := leavesOf(field, inner, innerKeys)
		hasFields := slices.ContainsFunc(field.Each(), func(v *Value) bool { return strings.HasPrefix(v.Key(), "f:") })
		if len(leaves) == 0 && (kind == "k" || !hasFields) {
			leaves = []string{inner}
		}
		paths = append(paths, leaves...)
	}
	return paths
}
